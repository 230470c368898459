"""A study: all that one chapter declares about its parameters and trials."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from importlib import import_module
from types import ModuleType
from typing import Any

from refold.files import UserError
from refold.trials.config import Config, annotations_of
from refold.trials.trial import Plan, Profile, Trial


@dataclass(frozen=True)
class Study:
    package: str
    """The `__name__` of the study's package, whose folder has the same name as its notebook."""
    parameters: type[Config]
    """The parameters that a reader may set besides the config fields. Each has a default."""
    parts: Callable[[Profile, Any], Plan]
    """A function that returns the trials, in named parts, for a profile and those parameters."""
    checks: Sequence[Trial]
    """Tiny trials on built-in data, which together run every method from end to end."""
    is_headline: Callable[[str, Any], bool] = lambda part, config: False
    """A function that says whether a part's config decides a headline claim, and so runs first."""
    compared: tuple[str, ...] = ()
    """The config fields whose values the chapter compares, so that its page needs them all."""
    benchmark: Callable[[], Plan] = dict
    """The trials that `refold benchmark` runs, and hands to the report's `benchmarks`."""

    @property
    def name(self) -> str:
        return self.package.rpartition(".")[2]

    def report(self) -> ModuleType:
        """Import and return the study's report module. Trials never do, so need no Matplotlib."""
        return import_module(f"{self.package}.report")

    def parameter_types(self) -> dict[str, Any]:
        """Return the type of each name that can be set: the parameters, then the config fields."""
        types = dict(annotations_of(self.parameters))
        for trial in self.checks:
            for name, annotation in annotations_of(trial.experiment.config).items():
                types.setdefault(name, annotation)
        return types

    def chosen(self, values: Mapping[str, Any]) -> Any:
        """Return the study's parameters, with defaults replaced by the matching `values`."""
        return _changed(self.parameters(), values)

    def plan(self, profile: Profile, values: Mapping[str, Any] | None = None) -> Plan:
        """Return the study's trials under a profile, with `values` applied.

        A value that is not one of the parameters is set in every config with such a field.
        """
        values, known = values or {}, self.parameter_types()
        if unknown := [name for name in values if name not in known]:
            raise UserError(
                f"there is no parameter {unknown[0]!r} in {self.name}; "
                f"the parameters are: {', '.join(sorted(known))}"
            )
        declared = annotations_of(self.parameters)
        fields = {name: value for name, value in values.items() if name not in declared}
        return {
            part: list(dict.fromkeys(replace(t, config=_changed(t.config, fields)) for t in trials))
            for part, trials in self.parts(profile, self.chosen(values)).items()
        }

    def narrowed_fields(self, values: Mapping[str, Any]) -> list[str]:
        """Return the compared fields that `values` fixes, though the report needs them to vary."""
        declared = annotations_of(self.parameters)
        return [name for name in self.compared if name in values and name not in declared]


def _changed(config: Config, values: Mapping[str, Any]) -> Config:
    """Return `config` with its fields set from `values`. Other names in `values` are ignored."""
    fields = annotations_of(type(config))
    changes = {name: value for name, value in values.items() if name in fields}
    return replace(config, **changes) if changes else config
