"""No claim and no measurement is lost between a claims.yml and the verdicts."""

from types import SimpleNamespace

import pytest
import yaml

import toy
from refold.files import UserError
from refold.reporting import claims, ledger, verdicts
from refold.reporting.statistics import interval
from refold.trials.config import Config
from refold.trials.runner import run_trials
from refold.trials.settings import settings
from refold.trials.study import Study

STUDY = Study("one", Config, lambda profile, chosen: {"all": toy.trials(1)}, checks=[])


@pytest.fixture
def state(tmp_path):
    def state(chapter, ids, **others):
        plain = {"whose": "refold", "statement": "", "test": "", "side": "above"}
        stated = {"paper": "ORIGAMI", "claims": [{"id": id} | plain for id in ids]}
        (tmp_path / chapter).mkdir()
        (tmp_path / chapter / "claims.yml").write_text(yaml.safe_dump(stated | others))
        return claims.read_ledgers(tmp_path)

    return state


@pytest.fixture
def judged(state, tmp_path, monkeypatch):
    """The verdicts of a chapter that states a and b, beside another that states c."""
    state("one", ["a", "b"])
    stated = state("two", ["c"])
    for module in (ledger, verdicts):
        monkeypatch.setattr(module, "ledgers", lambda: stated)
    results = run_trials(toy.trials(1), settings(out_dir=tmp_path / "out", device="cpu"))

    def judged(measured, profile="standard"):
        evidence = [
            verdicts.Measurement(claim, data_id, "one title", interval([1, 1.1]))
            for claim, data_id in measured.split()
        ]
        monkeypatch.setattr(Study, "report", lambda _: SimpleNamespace(evidence=lambda _: evidence))
        rows = ledger.verdicts([ledger.Chapter(STUDY, profile, STUDY.plan(profile), results)])
        return [(row.claim.id, row.data_id, row.verdict) for row in rows]

    return judged


def test_each_measurement_gets_a_row_in_the_order_of_the_claims(judged):
    assert judged("b1 a1 a2") == [("a", "1", "holds"), ("a", "2", "holds"), ("b", "1", "holds")]


@pytest.mark.parametrize(
    ("measured", "message"),
    [
        ("a1 b1 z1", "one measures z, which its claims.yml does not state"),
        ("a1 b1 c1", "one measures c, which its claims.yml does not state"),
        ("a1 b1 a1", "one measures a twice"),
        ("a1", "states b, which nothing measures"),
    ],
)
def test_a_measurement_or_a_claim_without_a_row_is_an_error(judged, measured, message):
    with pytest.raises(UserError, match=message):
        judged(measured)


def test_another_profile_may_leave_a_claim_unrun(judged):
    assert judged("a1", "quick") == [("a", "1", "holds"), ("b", "", "not_run")]


@pytest.mark.parametrize(("ids", "owner"), [(["a"], "one"), (["b", "b"], "two")])
def test_a_repeated_id_is_an_error(state, ids, owner):
    state("one", ["a"])
    with pytest.raises(UserError, match=f"two/claims.yml states {ids[0]}, which {owner}/"):
        state("two", ids)


def test_a_finding_rests_only_on_its_own_chapters_claims(state):
    state("one", ["a"])
    with pytest.raises(UserError, match="rests on a, which that file does not state"):
        state("two", ["b"], findings=[{"text": "", "rests_on": {"a": {"1": "holds"}}}])
