"""Parse a command's `-p NAME VALUE` pairs, and hand each to the studies that take it."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from refold.files import UserError
from refold.trials.config import annotations_of, checked
from refold.trials.study import Study

# Every notebook has these, and a command sets them from its own options.
SHARED = {
    "profile": "--profile",
    "data_dir": "--data",
    "out_dir": "--out",
    "fresh": "--fresh",
    "device": "--device",
    "scheduler": "--scheduler",
}
# A number as Python reads it, alone or in a list. After a comma, 0,05 or 1,000 is not taken for
# two numbers, since it may be one.
_NUMBER = re.compile(
    r"(?<![^\s,\[])(?!(?<=,)0\d)[-+]?(\d+(_\d+)*\.?\d*|\.\d+)([eE][-+]?\d+)?(?![^\s,\]])"
)


def split_words(words: list[str]) -> tuple[list[str], dict[str, str]]:
    """Split a command's arguments into chapter names and `-p NAME VALUE` pairs."""
    chapters, parameters, rest = [], {}, list(words)
    while rest:
        word = rest.pop(0)
        if word == "-p":
            if len(rest) < 2:
                raise UserError("-p takes a name and a value, as in: -p seeds 3")
            name, value, *rest = rest
            parameters[name] = value
        elif word.startswith("-"):
            raise UserError(f"there is no option {word}; see --help")
        else:
            chapters.append(word)
    return chapters, parameters


def assign(given: dict[str, str], studies: Sequence[Study]) -> dict[str, dict[str, Any]]:
    """Return the parsed parameter values of each study, by the study's name.

    A parameter goes to the studies that declare it or, if none does, to those with a config field
    of that name.
    """
    values: dict[str, dict[str, Any]] = {study.name: {} for study in studies}
    for name, text in given.items():
        if name in SHARED:
            raise UserError(f"set {name} with {SHARED[name]}, not with -p")
        declaring = [study for study in studies if name in annotations_of(study.parameters)]
        taking = declaring or [study for study in studies if name in study.parameter_types()]
        if not taking:
            known = sorted({name for study in studies for name in study.parameter_types()})
            raise UserError(
                f"there is no parameter {name!r} in {', '.join(values) or 'these chapters'}; "
                f"the parameters are: {', '.join(known) or 'none'}"
            )
        for study in taking:
            values[study.name][name] = _parsed(name, text, study.parameter_types()[name])
    return values


def _parsed(name: str, text: str, annotation: Any) -> Any:
    """Return the first reading of `text` that suits the type: as JSON, as text, or as a list
    without brackets. Numbers need not be spelt as JSON spells them."""
    readings: list[Any] = [text]
    as_json = _NUMBER.sub(_json_number, text.replace("\N{MINUS SIGN}", "-"))
    with suppress(ValueError):
        readings.insert(0, json.loads(as_json if text.startswith("[") else as_json.lower()))
    with suppress(ValueError):
        readings.append(json.loads(f"[{as_json}]"))
    readings.append(text.split(","))
    errors = []
    for reading in readings:
        try:
            checked(name, reading, annotation)
        except UserError as error:
            errors.append(error)
        else:
            return reading
    raise errors[0]


def _json_number(match: re.Match[str]) -> str:
    """Spell a number as JSON. A whole one, such as 1e3, becomes an integer to suit a count."""
    number = float(match[0])
    return json.dumps(int(number) if number.is_integer() and abs(number) < 2**53 else number)
