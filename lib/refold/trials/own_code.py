"""A function from a reader's own file, as a field of a config."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

from refold.files import UserError
from refold.trials.trial import Trial

_PREFIX = "own:"  # so that a reader's method never has the id of one of ours


@dataclass(frozen=True)
class OwnCode:
    """A reader's function, held as its name and the text of its file.

    So a trial's key changes with any edit, and a cluster's workers need no copy of the file. Other
    files that it imports are not covered.
    """

    name: str
    source: str

    @classmethod
    def read(cls, address: str) -> "OwnCode":
        """Load the function that `address` names, in the form FILE.py:FUNCTION."""
        file, _, name = address.rpartition(":")
        if not file or not name.isidentifier():
            raise UserError(f"name your function as FILE.py:FUNCTION, not as {address!r}")
        try:
            code = cls(name, Path(file).expanduser().read_text(encoding="utf-8-sig"))
            found = getattr(_module(code.source), name, None)
        except Exception as error:  # it is the reader's code, and may raise anything
            raise UserError(f"{file} could not be run: {type(error).__name__}: {error}") from None
        if not callable(found):
            raise UserError(f"{file} has no function {name}")
        return code

    @property
    def method(self) -> str:
        """Return the id that labels this function in the `method` column of the results."""
        return _PREFIX + self.name

    def function(self) -> Callable[..., Any]:
        return getattr(_module(self.source), self.name)


def runs_own_code(trial: Trial) -> bool:
    """Return whether a field of the trial's config is a reader's function."""
    return any(isinstance(value, OwnCode) for value in vars(trial.config).values())


def own_name(method: str) -> str | None:
    """Return the function's name if `method` is the id of a reader's method, or else None."""
    return method.removeprefix(_PREFIX) if method.startswith(_PREFIX) else None


@cache
def _module(source: str) -> ModuleType:
    module = ModuleType(f"_own_code_{abs(hash(source))}")
    sys.modules[module.__name__] = module  # a dataclass looks its module up there
    exec(compile(source, "<your file>", "exec"), vars(module))
    return module
