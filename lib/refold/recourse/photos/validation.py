"""What `fit_photos` measured on held-out objects."""

import textwrap
from dataclasses import asdict, astuple, dataclass, field
from typing import Any

import pandas as pd

from refold.recourse.photos.policy import Rule
from refold.recourse.photos.replay import Estimate

_NESTED = {"accuracy": Estimate, "at_random": Estimate, "rule": Rule}  # fields, in a file's header
_SETTINGS_SHOWN = 4  # how many of the best are printed, and of the worst
_HELPS = "Retakes help."
_DOES_NOT_HELP = (
    "Retakes did not help on held-out objects, or not clearly, so the model will never ask for "
    "one. More objects, or settings that differ more, may change that."
)


def is_shown_to_help(by_rule: Estimate, at_random: Estimate) -> bool:
    """Return whether held-out objects show that retakes help.

    One setting helps some objects and harms others, so with few objects the rule's rise has a wide
    interval. A random setting averages over them all, and can show what the rule cannot.
    """
    return by_rule.low > 0 or (at_random.low > 0 and by_rule.mean > 0)


@dataclass(frozen=True, repr=False)
class Validation:
    """What `fit_photos` measured on objects held out in turn. Print it to read it."""

    n_objects: int
    """The number of training objects. Objects that have a photo in common count as one."""
    n_folds: int
    """The number of cross-validation splits, each of which holds out whole objects."""
    head: str
    """The kind of classifier on the network's features that had the lower held-out loss, which is
    "logistic regression" or "linear discriminant"."""
    accuracy: Estimate
    """The held-out accuracy with no retake."""
    rises: dict[Rule, Estimate]
    """A dict from a `Rule` to an `Estimate` of its rise in accuracy, averaged over retaking
    10%, 20%, ..., 50% of the photos."""
    at_random: Estimate
    """The same rise in accuracy, if each retake's setting is chosen at random."""
    rule: Rule
    """The rule by which the model retakes."""
    by_setting: pd.DataFrame | None = field(default=None, compare=False)
    """The held-out accuracy of one photo, with a row for each setting, the best first, and a column
    for each class. It is None for a model that Refold 0.1.0 or earlier saved."""

    @property
    def retakes_help(self) -> bool:
        """Whether retakes were shown to help. The rule's rise in accuracy must be positive, and the
        interval of that rise or of `at_random` must lie above zero. Otherwise the model never asks
        for a retake."""
        return is_shown_to_help(self.rises[self.rule], self.at_random)

    @property
    def conclusion(self) -> str:
        """A sentence that says whether the model will ask for retakes."""
        return _HELPS if self.retakes_help else _DOES_NOT_HELP

    def __repr__(self) -> str:
        lines = [
            f"Held-out accuracy (%) with no retake: {self.accuracy:.1f}",
            f"({self.head}; {self.n_objects:,} objects in {self.n_folds} folds; 95% intervals)",
            "\nRise in accuracy, in points, when 10% to 50% of the photos are retaken:",
            f"  {self.rises[self.rule]:+.1f} by the rule ({', '.join(astuple(self.rule))})",
            f"  {self.at_random:+.1f} under a random setting",
        ]
        if self.by_setting is not None:
            rows = [f"  {x:4.0%}  {name}" for name, x in self.by_setting.mean(axis=1).items()]
            if len(rows) > 2 * _SETTINGS_SHOWN + 1:
                rows[_SETTINGS_SHOWN:-_SETTINGS_SHOWN] = ["   ..."]
            lines += ["\nSettings, from best to worst, by the mean accuracy of the classes:", *rows]
        return "\n".join([*lines, "", textwrap.fill(self.conclusion, 80)])


def to_header(validation: Validation) -> dict[str, Any]:
    header = vars(validation) | {name: asdict(vars(validation)[name]) for name in _NESTED}
    header["rises"] = [[astuple(rule), astuple(rise)] for rule, rise in validation.rises.items()]
    if validation.by_setting is not None:
        header["by_setting"] = validation.by_setting.to_dict("split")
    return header


def from_header(header: dict[str, Any]) -> Validation:
    parsed: dict[str, Any] = {name: kind(**header[name]) for name, kind in _NESTED.items()}
    parsed["rises"] = {Rule(*rule): Estimate(*rise) for rule, rise in header["rises"]}
    if table := header.get("by_setting"):
        parsed["by_setting"] = pd.DataFrame(**table)
    return Validation(**header | parsed)
