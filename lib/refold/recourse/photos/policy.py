"""From the logits of an object's photos so far to the setting and gain of a retake.

Everything here is plain tensor arithmetic, so the same code advises, validates and exports to ONNX.
Shapes name the objects B, their photos so far V, the classes C and the settings S.
"""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import torch
from torch import Tensor

# The first of each is the default.
Combine = Literal["add", "fuse", "replace"]
Recommend = Literal["complement", "constant", "learnt"]
Trigger = Literal["margin", "confidence", "value"]

UNKNOWN = -1  # in place of a setting's number
_LEAST_PROBABILITY = 1e-12


@dataclass(frozen=True)
class Rule:
    """The three choices that make up a way of retaking."""

    combine: Combine | Literal["last"] = "add"
    """Whether to "add" the photos' logits, "fuse" their probabilities by averaging, or let a more
    confident photo "replace" an earlier one. To keep only the "last" photo is the paper's rule,
    which is no option of `fit_photos`. The "replace" baselines of `Evaluation` use it."""
    recommend: Recommend = "complement"
    """Whether to ask for a good setting that is unlike those used ("complement"), for the best
    unused one ("constant"), or for one that is "learnt" from the photo's likely class."""
    trigger: Trigger = "margin"
    """Whether a small "margin" between the two likeliest classes prompts a retake, or low
    "confidence", or a high "value", which is the rise in accuracy that a regression predicts."""


class Assessment(NamedTuple):
    probabilities: Tensor  # (B, C)
    setting: Tensor  # (B,): the one to retake under, or UNKNOWN if none is left
    gain: Tensor  # (B,)


def counted(usable: Tensor) -> Tensor:
    """Return (B, V), with 1 for each photo that counts. Unusable ones count if all are so."""
    return torch.where(usable.sum(dim=1, keepdim=True) > 0, usable, 1.0)


def last_of(weights: Tensor) -> Tensor:
    """Return the index of each object's last photo that counts, (B,)."""
    return (weights * weights.cumsum(dim=1)).argmax(dim=1)


def combined(logits: Tensor, combine: str, weights: Tensor | None = None) -> Tensor:
    """Return class probabilities, (B, C), from logits (B, V, C) and the weights of `counted`."""
    weights = torch.ones_like(logits[..., 0]) if weights is None else weights
    shares = (weights / weights.sum(dim=1, keepdim=True))[..., None]
    if combine == "add":  # a mean, since the calibration then sets the scale
        return (shares * logits).sum(dim=1).softmax(dim=1)
    each = logits.softmax(dim=2)
    if combine == "fuse":
        return (shares * each).sum(dim=1)
    kept = last_of(weights) if combine == "last" else (weights * each.amax(dim=2)).argmax(dim=1)
    return each.take_along_dim(kept[:, None, None], dim=1)[:, 0]


def as_logits(probabilities: Tensor) -> Tensor:
    return probabilities.clamp(min=_LEAST_PROBABILITY).log()


def doubt_of(belief: Tensor) -> Tensor:
    return 1 - belief.amax(dim=1)


def urgency_of(belief: Tensor, trigger: Trigger) -> Tensor:
    """Return each retake's urgency, from 0 to 1. For "margin" it is exp(-logit margin)."""
    if trigger != "margin":
        return doubt_of(belief)
    top = belief.topk(2, dim=1).values
    return top[:, 1] / top[:, 0]


def unused(used: Tensor, n_settings: int) -> Tensor:
    """Return whether each setting is still unused, (B, S), given the settings used, (B, V)."""
    return (used[:, :, None] == torch.arange(n_settings)).long().sum(dim=1) == 0


def best_allowed(preferences: Tensor, allowed: Tensor) -> Tensor:
    """Return each row's most preferred setting, or UNKNOWN if it allows none."""
    best = torch.where(allowed, preferences, -torch.inf).argmax(dim=1)
    return torch.where(allowed.long().sum(dim=1) > 0, best, UNKNOWN)


@dataclass(frozen=True)
class Values:
    """The worth of each setting for a retake, as learnt from held-out objects.

    The first three add up to the rise in accuracy from a retake, for each unit of doubt. A table
    of (1 + S, S) has a row for an unknown setting, and then one for each setting used.
    """

    by_setting: Tensor  # (S,)
    by_class: Tensor  # (C, S)
    by_used_setting: Tensor  # (1 + S, S)
    complements: Tensor  # (1 + S, S): how good a setting is, plus how unlike the one used


def propose(
    rule: Rule, values: Values, belief: Tensor, used: Tensor, available: Tensor | None
) -> tuple[Tensor, Tensor]:
    """Return each object's next setting among the `available` ones, and that retake's urgency."""
    allowed = unused(used, len(values.by_setting))
    allowed = allowed if available is None else allowed & available
    effects = belief @ values.by_class + values.by_used_setting[used + 1].mean(dim=1)
    expected = doubt_of(belief)[:, None] * (values.by_setting + effects)
    preferences = {
        "complement": values.complements[used + 1].mean(dim=1),
        "constant": values.by_setting,
        "learnt": expected,
    }
    setting = best_allowed(preferences[rule.recommend], allowed)
    if rule.trigger == "value":
        return setting, expected.gather(1, setting.clamp(min=0)[:, None])[:, 0]
    return setting, urgency_of(belief, rule.trigger)


@dataclass(frozen=True)
class Calibration:
    """Rising curves from urgency to gain, learnt on held-out objects, one for each situation.

    The situations are a first photo, a first photo of unknown setting, and two or more photos.
    """

    urgencies: Tensor  # (3, knots)
    gains: Tensor  # (3, knots)
    sharpness: Tensor  # (): the factor on the logits that calibrates two or more photos

    def gain(self, situation: Tensor, urgency: Tensor) -> Tensor:
        knots, gains = self.urgencies[situation], self.gains[situation]
        widths, rises = knots[:, 1:] - knots[:, :-1], gains[:, 1:] - gains[:, :-1]
        passed = ((urgency[:, None] - knots[:, :-1]) / widths.clamp(min=1e-9)).clamp(0, 1)
        return gains[:, 0] + (passed * rises).sum(dim=1)


@dataclass(frozen=True)
class Policy:
    rule: Rule
    values: Values
    calibration: Calibration

    def assess(self, encoded: Tensor, used: Tensor, available: Tensor | None = None) -> Assessment:
        """Return each object's class probabilities, the setting to ask for, and the gain.

        `encoded`, (B, V, C + 1), is from `Head.encode`. `used`, (B, V), holds the photos' settings.
        """
        weights = counted(encoded[..., -1])
        belief = combined(encoded[..., :-1], self.rule.combine, weights)
        setting, urgency = propose(self.rule, self.values, belief, used, available)
        several = weights.sum(dim=1) > 1
        situation = torch.where(several, 2, (used[:, 0] == UNKNOWN).long())
        sharpened = (as_logits(belief) * self.calibration.sharpness).softmax(dim=1)
        belief = torch.where(several[:, None], sharpened, belief)
        # A retake can mend no more than the chance of being wrong.
        gain = torch.minimum(self.calibration.gain(situation, urgency), doubt_of(belief))
        return Assessment(belief, setting, torch.where(setting == UNKNOWN, 0.0, gain))
