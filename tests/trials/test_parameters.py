"""From a command's words to a study's trials."""

import pytest

from refold.files import UserError
from refold.studies import catalog
from refold.trials.own_code import OwnCode
from refold.trials.parameters import assign, split_words
from refold.trials.trial import trials_of


def plans(words):
    chapters, given = split_words(words.split())
    studies = catalog.chosen(chapters)
    values = assign(given, studies)
    return {study.name: study.plan("quick", values[study.name]) for study in studies}


@pytest.mark.parametrize(
    ("words", "field", "value"),
    [
        ("wildfire -p learning_rate 1e-2", "learning_rate", 0.01),
        ("active_learning -p learning_rate 1", "learning_rate", 1.0),
        ("recourse -p budget_share .05", "budget_share", 0.05),
        ("wildfire -p learning_rate +.5E-1", "learning_rate", 0.05),
        ("wildfire -p learning_rate 2.", "learning_rate", 2.0),
        ("wildfire -p batch_size 08", "batch_size", 8),
        ("objectives -p sample_counts 1e3,2_000,8.0", "sample_counts", (1000, 2000, 8)),
        ("objectives -p sample_counts [+8,1e2]", "sample_counts", (8, 100)),
        ("retakes -p anneal False", "anneal", False),
        ("retakes -p margin 0", "margin", 0.0),
        ("amortization -p relative_to entry", "relative_to", ("entry",)),
        ("objectives -p sample_counts 8,32", "sample_counts", (8, 32)),
        ("objectives -p sample_counts 8", "sample_counts", (8,)),
    ],
)
def test_any_field_is_set_in_every_config_that_has_it(words, field, value):
    (plan,) = plans(words).values()
    assert {getattr(t.config, field) for t in trials_of(plan) if hasattr(t.config, field)} == {
        value
    }


def test_a_declared_parameter_does_not_leak_into_other_chapters_fields():
    changed, default = plans("-p samples 50 -p loss [[0,1,2]]"), plans("")
    assert [name for name in default if changed[name] != default[name]] == ["objectives"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("wildfire -p learning_rate nan", "learning_rate must be"),
        ("wildfire -p learning_rate Infinity", "learning_rate must be"),
        ("wildfire -p batch_size 0", "batch_size must be greater than 0, not 0"),
        ("wildfire -p batch_size true", "batch_size must be a valid integer"),
        ("wildfire -p batch_size 2.5", "batch_size must be a valid integer"),
        ("wildfire -p learning_rate -.5", "greater than 0, not -0.5"),
        ("wildfire -p learning_rate 0,05", "learning_rate must be a valid number, not '0,05'"),
        ("objectives -p sample_counts 1,024", "sample_counts must"),
        ("wildfire -p set_counts []", "set_counts must"),
        ("speed -p learning_rate 1", "no parameter 'learning_rate' in speed"),
    ],
)
def test_a_bad_value_is_named(words, message):
    with pytest.raises(UserError, match=message):
        plans(words)


@pytest.mark.parametrize(
    ("text", "address", "message"),
    [
        ("", "mine.py", "FILE.py:FUNCTION"),
        ("", "absent.py:f", "absent.py could not be run: FileNotFoundError"),
        ("def f(:", "mine.py:f", "could not be run: SyntaxError"),
        ("f = 3", "mine.py:f", "has no function f"),
    ],
)
def test_a_readers_function_that_cannot_be_had_is_named(
    tmp_path, monkeypatch, text, address, message
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.py").write_text(text)
    with pytest.raises(UserError, match=message):
        OwnCode.read(address)
