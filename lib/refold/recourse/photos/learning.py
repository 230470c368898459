"""Learn which setting to ask for, and what a retake gains, from objects held out in turn."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from scipy import optimize
from torch import Tensor

from refold.recourse.photos.head import calibrate
from refold.recourse.photos.policy import (
    UNKNOWN,
    Calibration,
    Policy,
    Rule,
    Values,
    as_logits,
    doubt_of,
    propose,
    unused,
    urgency_of,
)
from refold.recourse.photos.replay import (
    MISSING,
    Estimate,
    Replay,
    most_urgent,
    over_objects,
    retakable,
    under,
)
from refold.recourse.photos.validation import is_shown_to_help

SHARES = (0.1, 0.2, 0.3, 0.4, 0.5)  # a rule is judged by its mean rise in accuracy over these
_MOST_FIRST_PHOTOS, _MOST_RETAKES = 5_000, 1_000_000  # larger tables are sampled down
_MOST_BINS, _LEAST_IN_A_BIN = 20, 10
_TIE_BREAK = 1e-3  # the least slope of a curve, so that gains keep the order of urgencies
# Effects are pulled toward zero, as if by further evidence that they are nothing.
_SETTING_SHRINKAGE = 0.25  # times the evidence that a setting usually has
_PRIOR_OBJECTS = 12  # of each class, since a few objects say little about their class
_PRIOR_PAIRS = 2  # of the usual spread, added to those seen for each pair of settings
_TINY = 1e-12


class Learnt(NamedTuple):
    policy: Policy
    rise: Estimate
    at_random: Estimate  # the rise from a random setting
    constants: dict[str, Tensor]  # for each baseline's way to combine, the worth of each setting


@dataclass(frozen=True)
class FirstPhotos:
    """Photos whose object was also photographed under another setting."""

    photos: Tensor  # (rows,)
    objects: Tensor  # (rows,)
    belief: Tensor  # (rows, classes)
    setting: Tensor  # (rows,)
    retakes: Tensor  # (rows, settings): the photos that stand for them, or MISSING
    possible: Tensor  # (rows, settings): whether a retake is there, and under a new setting
    spreads: Tensor  # (rows, settings): of the difference between the photo's logits and a retake's
    benefits: Tensor  # (rows, settings): what adding a retake does to the true class's probability

    @classmethod
    def of(cls, replay: Replay, photos: Tensor) -> "FirstPhotos":
        setting, retakes = replay.settings[photos], replay.retakes_of(photos)
        possible = (retakes != MISSING) & unused(setting[:, None], replay.n_settings)
        belief, labels = replay.belief(photos[:, None]), replay.labels[photos]
        spreads, benefits = torch.empty(2, *retakes.shape)
        for k, retake in enumerate(retakes.T):
            spreads[:, k] = (replay.logits[photos] - replay.logits[retake]).std(dim=1)
            after = replay.belief(torch.column_stack((photos, retake)), "add")
            benefits[:, k] = under(after - belief, labels, 0)
        objects = replay.objects[photos]
        return cls(photos, objects, belief, setting, retakes, possible, spreads, benefits)


def learn_policy(replay: Replay, folds: Tensor, rule: Rule, seed: int) -> Learnt:
    """Learn a policy from replayed retakes, and return it with its rise in accuracy.

    Each retake is chosen by values that were learnt without its object. Unless those retakes are
    shown to help, every gain is zero.
    """
    photos = retakable(replay.objects, replay.settings)
    shuffled = torch.randperm(len(photos), generator=torch.Generator().manual_seed(seed))
    photos = photos[shuffled[: min(_MOST_FIRST_PHOTOS, _MOST_RETAKES // replay.n_settings)]]
    first, one, folds = FirstPhotos.of(replay, photos), photos[:, None], folds[photos]
    changes = {c: replay.changes(one, first.retakes, c) for c in {rule.combine, "fuse", "last"}}
    held_out = [
        (folds == fold, fit_values(first, changes[rule.combine], folds != fold))
        for fold in folds.unique()
    ]

    def play(views: Tensor, used: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Return each row's next photo, its urgency, and the change that it makes."""
        belief, available = replay.belief(views, rule.combine), first.retakes != MISSING
        setting, urgency = torch.empty_like(photos), torch.empty(len(photos))
        for rows, values in held_out:
            proposed = propose(rule, values, belief[rows], used[rows], available[rows])
            setting[rows], urgency[rows] = proposed
        retake = under(first.retakes, setting, MISSING)
        return retake, urgency, replay.changes(views, retake[:, None], rule.combine)[:, 0]

    def rise(urgency: Tensor, change: Tensor) -> Estimate:
        retaken = torch.stack([most_urgent(urgency, share) for share in SHARES]).float().mean(dim=0)
        return over_objects(change * retaken, first.objects)

    known = play(one, replay.settings[one])
    two = torch.column_stack((one, known[0]))
    situations = known, play(one, torch.full_like(one, UNKNOWN)), play(two, replay.settings[two])
    curves = [gain_curve(u[retake != MISSING], c[retake != MISSING]) for retake, u, c in situations]
    urgencies, gains = torch.stack(curves, dim=1)
    sharpness, _ = calibrate(as_logits(replay.belief(two, rule.combine)), replay.labels[photos])

    mean_change = (changes[rule.combine] * first.possible).sum(dim=1) / first.possible.sum(dim=1)
    rises = rise(*known[1:]), rise(urgency_of(first.belief, rule.trigger), mean_change)
    calibration = Calibration(urgencies, gains * is_shown_to_help(*rises), torch.tensor(sharpness))
    values = {c: fit_values(first, change, folds >= 0) for c, change in changes.items()}
    constants = {"fuse": values["fuse"].by_setting, "replace": values["last"].by_setting}
    constants["add"] = values[rule.combine].complements[0]
    return Learnt(Policy(rule, values[rule.combine], calibration), *rises, constants)


def fit_values(first: FirstPhotos, changes: Tensor, included: Tensor) -> Values:
    """Regress the `changes` of the `included` rows on doubt, one effect after another.

    Only a doubtful photo has much to gain, so each effect is a slope on doubt. The order is: all
    retakes alike, the setting, its novelty beside the one used, the class, and class and setting.
    """
    seen = (first.possible & included[:, None]).float()
    doubt = doubt_of(first.belief)[:, None]
    left = changes * seen

    def slope(factor: Tensor) -> Tensor:
        """Fit and remove one slope for all settings. `factor` is (rows, 1 or settings)."""
        found = (factor * left).sum() / ((factor**2 * seen).sum() + _TINY)
        left.sub_(found * factor * seen)
        return found

    def slopes(factors: Tensor, shrinkage: float, pooled: bool = False) -> Tensor:
        """Fit and remove a slope per column of `factors`, and unless `pooled`, per setting."""
        sums, evidence = factors.T @ left, (factors**2).T @ seen
        if pooled:
            sums, evidence = sums.sum(dim=1, keepdim=True), evidence.sum(dim=1, keepdim=True)
        found = sums / (evidence + shrinkage * evidence.mean() + _TINY)
        left.sub_(factors @ found * seen)
        return found

    usual, novelty = _spreads(first, seen)
    by_setting = slope(doubt) + slopes(doubt, _SETTING_SHRINKAGE)[0]
    by_used_setting = novelty * slope(doubt * novelty[first.setting])
    objects_a_class = max(len(first.objects[included].unique()), 1) / first.belief.shape[1]
    shrinkage = _PRIOR_OBJECTS / objects_a_class
    by_class = slopes(doubt * first.belief, shrinkage, pooled=True)
    by_class = by_class + slopes(doubt * first.belief, shrinkage)
    by_used_setting = torch.vstack((torch.zeros_like(by_setting), by_used_setting))
    return Values(by_setting, by_class, by_used_setting, _complements(first, seen, usual + novelty))


def _spreads(first: FirstPhotos, seen: Tensor) -> tuple[Tensor, Tensor]:
    """Return each setting's mean logit spread from a first photo, and each pair's excess."""
    usual = (first.spreads * seen).sum(dim=0) / seen.sum(dim=0).clamp(min=1)
    empty = torch.zeros(len(usual), len(usual))
    sums = empty.index_add(0, first.setting, (first.spreads - usual) * seen)
    return usual, sums / (empty.index_add(0, first.setting, seen) + _PRIOR_PAIRS)


def _complements(first: FirstPhotos, seen: Tensor, unlike: Tensor) -> Tensor:
    """Return each setting's quality plus its novelty after the one used, both standardised."""
    counts, overall = seen.sum(dim=0), (first.benefits * seen).sum() / (seen.sum() + _TINY)
    good = ((first.benefits - overall) * seen).sum(dim=0)
    good = _standardised(good / (counts + _SETTING_SHRINKAGE * counts.mean() + _TINY), counts > 0)
    candidates = (counts > 0) & ~torch.eye(len(good), dtype=torch.bool)
    return torch.vstack((good, good + _standardised(unlike, candidates)))


def _standardised(values: Tensor, among: Tensor) -> Tensor:
    count = among.sum(dim=-1, keepdim=True).clamp(min=1)
    centred = (values - (values * among).sum(dim=-1, keepdim=True) / count) * among
    return centred / ((centred**2).sum(dim=-1, keepdim=True) / count + _TINY).sqrt()


def gain_curve(urgency: Tensor, change: Tensor) -> Tensor:
    """Return (2, knots) of urgencies and gains, by isotonic regression on bins of urgency."""
    knots = np.zeros((2, _MOST_BINS + 2))
    if len(urgency):
        n_bins = min(max(len(urgency) // _LEAST_IN_A_BIN, 1), _MOST_BINS)
        bins = urgency.argsort(stable=True).tensor_split(n_bins)
        places, means = (
            np.array([float(x[rows].mean()) for rows in bins]) for x in (urgency, change)
        )
        fitted = optimize.isotonic_regression(means, weights=[len(rows) for rows in bins])
        centres = [block.mean() for block in np.split(places, fitted.blocks[1:-1])]
        ends = (1, _MOST_BINS + 1 - len(centres))  # the outer knots lie beyond any urgency
        knots[0] = np.pad(centres, ends, constant_values=(centres[0] - 1, centres[-1] + 1))
        knots[1] = np.pad(fitted.x[fitted.blocks[:-1]], ends, "edge") + _TIE_BREAK * knots[0]
    return torch.from_numpy(knots).float()
