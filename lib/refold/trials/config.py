"""The base of every config, whose fields pydantic checks against their annotations."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, get_type_hints

from pydantic import ConfigDict, TypeAdapter, ValidationError
from pydantic_core import to_json

from refold.files import UserError

annotations_of: Callable[[type], dict[str, Any]] = cache(
    partial(get_type_hints, include_extras=True)
)


@dataclass(frozen=True)
class Config:
    """The frozen, checked hyperparameters of an experiment.

    A field added later needs a default under which the results stay as they were. Stored trials
    that lack the field are then taken to have run with that default.
    """

    def __post_init__(self) -> None:
        for name, annotation in annotations_of(type(self)).items():
            object.__setattr__(self, name, checked(name, getattr(self, name), annotation))

    def data_id(self) -> str:
        """Return the data set's id, for the `data` column of the results."""
        return "generated"

    def sources(self) -> tuple[str, ...]:
        """Return the names, in data/sources, of the data that a trial reads."""
        return ()

    def objectives(self) -> tuple[str, ...]:
        """Return the folding objectives that a trial uses. Revising one makes the trial stale."""
        return ()


def checked(name: str, value: Any, annotation: Any) -> Any:
    """Return `value` converted to the annotated type, or raise a UserError that names it.

    It is judged as JSON, so a list may stand for a tuple and 1 for 1.0, but "1" not for 1.
    """
    if isinstance(value, list | tuple) and not value:
        raise UserError(f"{name} must not be an empty list")
    try:
        return _adapter(annotation).validate_json(to_json(value, fallback=repr), strict=True)
    except ValidationError as error:
        first = error.errors()[0]
        is_item = any(isinstance(step, int) for step in first["loc"])
        subject = f"each item of {name}" if is_item else name
        problem = first["msg"].replace("Input should", "must").replace("array", "list")
        raise UserError(f"{subject} {problem}, not {value!r:.80}") from None


@cache
def _adapter(annotation: Any) -> TypeAdapter:
    return TypeAdapter(annotation, config=ConfigDict(allow_inf_nan=False))


def given(**values: Any) -> dict[str, Any]:
    """Return the arguments that are not None. None leaves a parameter to the profile."""
    return {name: value for name, value in values.items() if value is not None}
