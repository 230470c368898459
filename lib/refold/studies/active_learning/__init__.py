"""The trials of the active-learning chapter, under each profile."""

from dataclasses import dataclass, replace
from typing import Any, TypeVar, get_args

from pydantic import PositiveInt

from refold.studies.active_learning.config import (
    HEADS,
    MIXES,
    N_CLASSES,
    THROUGHPUT,
    VITS,
    WHOLE_CLASSES,
    Augmentation,
    HeadsConfig,
    MixConfig,
    Objective,
    PaperStrategy,
    ProtocolConfig,
    Strategy,
    ThroughputConfig,
    ViTConfig,
    WholeClassesConfig,
)
from refold.trials.config import Config, given
from refold.trials.own_code import OwnCode
from refold.trials.study import Study
from refold.trials.trial import Plan, Profile, Trial, over_seeds

_Config = TypeVar("_Config", ViTConfig, HeadsConfig, WholeClassesConfig)

_SMALL_VIT = ViTConfig("cifar100", held_out=20, image_size=32, mlp_ratio=2, pooling="avg")
# Three shapes of about equal cost. The standard profile takes the shape and the augmentation that
# score best on held-out images in the "selection" trials; a test holds it to that.
_SHAPES = [
    replace(_SMALL_VIT, patch=8, width=64, depth=2, heads=2),
    replace(_SMALL_VIT, patch=8, width=96, depth=1, heads=3),
    replace(_SMALL_VIT, patch=16, width=96, depth=3, heads=3),
]
_CHOSEN = replace(_SHAPES[0], augmentation="crop_and_flip")
_DIGITS: dict[str, Any] = {"epochs": 10, "batch_size": 16, "held_out": 10, "n_sets": 3}
_TINY_VIT = ViTConfig(
    "digits", image_size=8, patch=4, width=16, depth=1, heads=2, learning_rate=0.01, **_DIGITS
)
_TINY_HEADS = HeadsConfig("digits", backbone="pixels", image_size=8, learning_rate=0.01, **_DIGITS)
_TINY_TIMED = ThroughputConfig(**vars(_TINY_VIT), repeats=1)
_OBJECTIVES = ("vertex", "integral", "max_increase", "amortized", "regret")
_SIDE_CHECK_SEEDS = 3  # for the trials that decide none of the authors' claims


@dataclass(frozen=True)
class _Scale:
    vits: ViTConfig
    vit_seeds: int
    shapes: list[ViTConfig]
    heads: HeadsConfig
    head_seeds: int
    set_counts: tuple[int, ...] = (2, 5, 10, 25, 50)


_SCALES = {
    "quick": _Scale(_TINY_VIT, 2, [_TINY_VIT], _TINY_HEADS, 2, (2, 3, 5)),
    "standard": _Scale(_CHOSEN, 8, _SHAPES, HeadsConfig("cifar100", image_size=64), 10),
    "paper": _Scale(ViTConfig("cifar100"), 3, [], HeadsConfig("cifar100"), 10),
}


@dataclass(frozen=True)
class Parameters(Config):
    """None leaves a value to the profile."""

    seeds: PositiveInt | None = None
    epochs: PositiveInt | None = None
    n_sets: PositiveInt | None = None  # for ORIGAMI
    objective: Objective = "vertex"  # for ORIGAMI
    width: PositiveInt | None = None  # of the ViTs
    depth: PositiveInt | None = None
    augmentation: Augmentation | None = None
    full_passes: bool = False  # give the runs with twice the labels twice the steps too
    rule: str | None = None  # your own acquisition rule, as FILE.py:FUNCTION


def parts(profile: Profile, chosen: Parameters) -> Plan:
    """Return the trials of a profile by part, with the reader's parameters applied."""
    scale = replace(_SCALES[profile], **given(vit_seeds=chosen.seeds, head_seeds=chosen.seeds))
    vits = replace(
        scale.vits,
        **given(
            epochs=chosen.epochs,
            width=chosen.width,
            depth=chosen.depth,
            augmentation=chosen.augmentation,
        ),
    )
    heads = replace(scale.heads, **given(epochs=chosen.epochs))
    folding = given(n_sets=chosen.n_sets, objective=chosen.objective)

    def acquiring(base: _Config, strategy: Strategy | OwnCode, **changes: Any) -> _Config:
        """Return `base` with that strategy and those changes.

        Only ORIGAMI takes the folding settings, so changing them reruns no other strategy.
        """
        settings: dict[str, Any] = {"strategy": strategy}
        settings |= folding if strategy == "origami" else {}
        return replace(base, **settings | changes)

    def with_heads(configs: list[HeadsConfig]) -> list[Trial]:
        return over_seeds(HEADS, configs, scale.head_seeds)

    own_rule = [] if chosen.rule is None else [OwnCode.read(chosen.rule)]
    paper_strategies = get_args(PaperStrategy)
    unaugmented = [acquiring(vits, s, augmentation="none") for s in ("random", "origami")]
    side_check_seeds = chosen.seeds or min(scale.vit_seeds, _SIDE_CHECK_SEEDS)
    rare = replace(heads, rare_classes=N_CLASSES[heads.dataset] // 5)
    on_rare: list[Strategy | OwnCode] = [*paper_strategies, "balanced", *own_rule]
    candidates = [
        replace(shape, augmentation=kind, members=1, scored_on="held_out")
        for shape in scale.shapes
        for kind in get_args(Augmentation)
    ]
    single = replace(vits, members=1, augmentation="none")  # a third of the ensemble's cost
    twice = replace(single, budget="twice", full_passes=chosen.full_passes)
    # This run asks whether the small ViT can reach the paper's accuracy at all.
    in_full = replace(scale.vits, members=1, budget="whole_pool", full_passes=True)
    # To save time, the pool and the batches are a quarter of their size. That keeps the steps.
    smaller: dict[str, Any] = {"members": 1, "batch_size": vits.batch_size // 4, "pool_share": 0.25}
    whole_classes = WholeClassesConfig(**vars(vits) | smaller)
    timed = _TINY_TIMED if profile == "quick" else ThroughputConfig(**vars(vits))
    return {
        "selection": over_seeds(VITS, candidates, 1),
        "vits": over_seeds(
            VITS, [acquiring(vits, s) for s in (*paper_strategies, *own_rule)], scale.vit_seeds
        ),
        "unaugmented": over_seeds(VITS, unaugmented, side_check_seeds),
        "budgets": over_seeds(VITS, [single, twice], side_check_seeds),
        "full_training": over_seeds(VITS, [] if profile == "paper" else [in_full], 1),
        "whole_classes": over_seeds(
            WHOLE_CLASSES,
            [] if profile == "paper" else [acquiring(whole_classes, s) for s in paper_strategies],
            side_check_seeds,
        ),
        "best_mix": over_seeds(MIXES, [MixConfig(**vars(heads))], side_check_seeds),
        "heads": with_heads([acquiring(heads, s) for s in (*get_args(Strategy), *own_rule)]),
        "set_counts": with_heads([acquiring(heads, "origami", n_sets=n) for n in scale.set_counts]),
        "objectives": with_heads(
            [acquiring(heads, "origami", objective=name) for name in _OBJECTIVES]
        ),
        "on_acquired": with_heads(
            [acquiring(heads, s, losses_on="acquired") for s in ("worst_3", "origami")]
        ),
        "rare": with_heads([acquiring(rare, s) for s in on_rare]),
        "throughput": over_seeds(THROUGHPUT, [replace(timed, strategy="origami")], 1),
    }


def _is_headline(part: str, config: ProtocolConfig) -> bool:
    return part == "vits" and config.strategy in ("random", "origami")


def _checks() -> list[Trial]:
    """Return tiny trials that run every strategy and option, for `refold verify`.

    They take so few steps that rounding cannot change what is acquired. The ViTs run only the
    paper's strategies, since their uncertainties nearly tie.
    """
    vits = replace(_TINY_VIT, epochs=4, augmentation="crop_and_flip")
    heads = replace(_TINY_HEADS, epochs=4)
    every_vit = [replace(vits, strategy=strategy) for strategy in get_args(PaperStrategy)]
    every_vit.append(replace(vits, image_size=16, patch=8, pooling="avg", augmentation="none"))
    every_head = [replace(heads, strategy=strategy) for strategy in get_args(Strategy)]
    every_head.append(replace(heads, strategy="origami", losses_on="acquired", rare_classes=2))
    every_head.append(replace(heads, strategy="worst_1", budget="whole_pool"))
    every_head.append(replace(heads, budget="twice", full_passes=True))
    mix = Trial(MIXES, MixConfig(**vars(heads), moves=20), 0)
    timed = Trial(THROUGHPUT, _TINY_TIMED, 0)
    whole_classes = WholeClassesConfig(**vars(vits), pool_share=0.1)
    every_whole = [replace(whole_classes, strategy=s) for s in get_args(PaperStrategy)]
    return [
        *over_seeds(VITS, every_vit, 1),
        *over_seeds(HEADS, every_head, 1),
        *over_seeds(WHOLE_CLASSES, every_whole, 1),
        mix,
        timed,
    ]


def _benchmark() -> Plan:
    """Return the trials that time the loop. The paper's ViTs need a card with bfloat16.

    They acquire at random, because ORIGAMI adds forward passes that the bare steps lack.
    """
    import torch  # reading results must not need it

    from refold.recourse.devices import chosen_device
    from refold.studies.active_learning.learner import precision_on

    plan = {"throughput": parts("standard", Parameters())["throughput"]}
    if precision_on(chosen_device("auto")) == torch.bfloat16:
        full_size = ThroughputConfig("cifar100", repeats=3)
        plan["full_size"] = over_seeds(THROUGHPUT, [full_size], 1)
    return plan


STUDY = Study(
    __name__,
    Parameters,
    parts,
    checks=_checks(),
    is_headline=_is_headline,
    compared=("strategy", "rare_classes", "budget"),
    benchmark=_benchmark,
)
