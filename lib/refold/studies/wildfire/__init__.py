"""The trials of the wildfire chapter, under each profile."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from pydantic import PositiveInt

from refold.datasets.wildfire.builder import RecordName
from refold.datasets.wildfire.grid import TURKEY_BOXES
from refold.studies.wildfire.config import (
    TASK_FIELDS,
    Criterion,
    KnownSetsConfig,
    MapConfig,
    Model,
    PolicyConfig,
    SetCount,
    TaskConfig,
)
from refold.studies.wildfire.controls import CONTROLS, VALIDATION
from refold.studies.wildfire.experiment import EXPERIMENT
from refold.studies.wildfire.known_sets import KNOWN_SETS
from refold.studies.wildfire.maps import MAPS, TEST_WEEKS
from refold.studies.wildfire.partitions import IGNORES_SET_COUNT, PARTITIONS
from refold.trials.config import Config, given
from refold.trials.own_code import OwnCode
from refold.trials.study import Study
from refold.trials.trial import Plan, Profile, Trial, over_seeds, trials_of

_PAPERS_METHODS = ("direct", "location", "vertex")
_SWEPT_METHODS = ("vertex", "regret", "location", "direct")
_HEADLINE_PARTS = (
    "daily",
    "boxes",
    "table",
    "controls",
    "validation",
    "table_on_validation",
    "test_weeks",
)
_SEEDS_A_BOX = 3
_PARTLY_OBSERVED = ("modis", "modis_daily", "ignitions", "turkey")  # these miss some cells


@dataclass(frozen=True)
class _Scale:
    records: tuple[RecordName, ...]  # the first is that of the maps and of the robustness checks
    seeds: int
    epochs: int
    widths: dict[str, int]
    training_sizes: tuple[int, ...] = (40, 160, 640)  # in the simulator
    train_weeks: int | None = None
    misalignments: tuple[float, ...] = (0.0, 0.5, 1.0)  # these two span the sweep
    predictabilities: tuple[float, ...] = (0.0, 1.0)
    boxes: int = 0  # of Turkey
    daily_epochs: int = 0  # on the daily record, which has more examples; 0 leaves that record out
    two_year_studies: tuple[tuple[RecordName, range], ...] = ()  # with their first years


_SCALES = {
    "quick": _Scale(("simulated",), 2, 3, {"resnet18": 4, "unet": 2}, (16, 48), 48, (0, 1), (1,)),
    "standard": _Scale(
        ("modis", "ignitions"),
        seeds=5,
        epochs=30,
        widths={"resnet18": 8, "unet": 4},
        boxes=len(TURKEY_BOXES),
        daily_epochs=8,
        two_year_studies=(
            ("modis", range(2003, 2018, 2)),
            ("ignitions", range(2012, 2015, 2)),
            ("turkey", range(2015, 2020, 2)),
        ),
    ),
    "paper": _Scale(("viirs",), 5, 100, {"resnet18": 64, "unet": 64}),
}


@dataclass(frozen=True)
class Parameters(Config):
    """What a reader may set. None leaves a value to the profile, or to the trials' config."""

    seeds: PositiveInt | None = None
    epochs: PositiveInt | None = None
    model: Model | None = None  # that of the main table; the other is run as a check on it
    width: PositiveInt | None = None
    criterion: Criterion | None = None
    set_counts: tuple[SetCount, ...] | None = None
    partition: str | None = None  # FILE.py:FUNCTION, a reader's own way to make the sets


def parts(profile: Profile, chosen: Parameters) -> Plan:
    scale = replace(_SCALES[profile], **given(seeds=chosen.seeds, epochs=chosen.epochs))
    counts = chosen.set_counts or MapConfig.set_counts
    main = PolicyConfig(scale.records[0], train_weeks=scale.train_weeks, epochs=scale.epochs)
    main = replace(main, **given(model=chosen.model, criterion=chosen.criterion))
    main = replace(main, width=chosen.width or scale.widths[main.model])

    plan = _papers_comparison(main, scale, counts) | _in_the_simulator(main, scale, counts)
    central = replace(main, scored_on="both")  # the set-up in which we vary the sets
    if scale.daily_epochs:
        central = replace(central, record="modis_daily", epochs=chosen.epochs or scale.daily_epochs)
    central = replace(central, observed_only=central.record in _PARTLY_OBSERVED)
    if scale.daily_epochs:
        daily = _pipelines(central, _PAPERS_METHODS, counts)
        plan = {"daily": over_seeds(EXPERIMENT, daily, scale.seeds)} | plan
    plan |= _with_other_sets(central, scale)
    judged = _tasks(trials_of(plan))
    plan |= _robustness_checks(main, scale, counts, chosen.partition)
    maps = MapConfig(main.record, train_weeks=main.train_weeks)
    maps = replace(maps, observed_only=main.record in _PARTLY_OBSERVED)
    maps = replace(maps, set_counts=counts if profile == "quick" else tuple(range(2, 11)))
    return plan | {
        "controls": over_seeds(CONTROLS, _tasks(trials_of(plan)), 1),
        "validation": over_seeds(VALIDATION, judged, 1),
        "test_weeks": over_seeds(TEST_WEEKS, _tasks(plan["table"]), 1),
        "maps": over_seeds(MAPS, [maps], 1),
    }


def _papers_comparison(main: PolicyConfig, scale: _Scale, counts: tuple[int, ...]) -> Plan:
    """Return the trials of Table 5.1 on the weekly records and on two-year cuts of them."""

    def pipelines(methods: Iterable[str], **changes: Any) -> list[PolicyConfig]:
        base = replace(main, scored_on="both", **changes)
        base = replace(base, observed_only=base.record in _PARTLY_OBSERVED)
        return _pipelines(base, methods, counts)

    table, weekly_map = [], []
    for record in scale.records:
        table += _pipelines(replace(main, record=record), ("direct", "location"), counts)
        table += pipelines(["vertex"], record=record, stores_sets=True)
        weekly_map += pipelines(["location", "regret"], record=record, stores_sets=True)
    on_validation = [replace(c, scored_on="validation") for c in table if c.scored_on == "test"]
    # Each box and each two-year study is one replicate, and is trained with seeds of its own.
    boxes = [
        Trial(EXPERIMENT, config, 100 * repeat + box)
        for repeat in range(min(scale.seeds, _SEEDS_A_BOX))
        for box in range(scale.boxes)
        for config in pipelines(_PAPERS_METHODS, record="turkey", box=box)
    ]
    two_years = [
        Trial(EXPERIMENT, config, 100 * year + box)
        for record, first_years in scale.two_year_studies
        for year in first_years
        for box in range(scale.boxes if record == "turkey" else 1)
        for config in pipelines(_PAPERS_METHODS, record=record, box=box, first_year=year)
    ]
    plan = {
        "table": over_seeds(EXPERIMENT, table, scale.seeds),
        "table_on_validation": over_seeds(EXPERIMENT, on_validation, scale.seeds),
        "weekly_map": over_seeds(EXPERIMENT, weekly_map, 1),
        "boxes": boxes,
        "two_years": two_years,
    }
    return {part: trials for part, trials in plan.items() if trials}


def _with_other_sets(central: PolicyConfig, scale: _Scale) -> Plan:
    """Return the trials that fold rewritten losses into five sets, with and without a network."""
    task = KnownSetsConfig(central.record, train_weeks=central.train_weeks)
    tasks = [replace(task, observed_only=central.observed_only)]
    tasks += [KnownSetsConfig("turkey", box=box, observed_only=True) for box in range(scale.boxes)]
    known = [replace(task, method=method) for task in tasks for method in ("vertex", "regret")]
    trained = _pipelines(central, ("shifted_vertex", "regret"), (5,))
    return {
        "other_sets": over_seeds(EXPERIMENT, trained, scale.seeds),
        "known_sets": over_seeds(KNOWN_SETS, known, 1),
    }


def _in_the_simulator(main: PolicyConfig, scale: _Scale, counts: tuple[int, ...]) -> Plan:
    sizes = [replace(main, record="simulated", train_weeks=n) for n in scale.training_sizes]
    by_size = [c for size in sizes for c in _pipelines(size, ("location", "vertex"), counts)]
    by_size += [replace(size, method="regret", n_sets=counts[0]) for size in sizes]
    tasks = [
        replace(sizes[1], loss="aligned", misalignment=misalignment, predictability=predictability)
        for predictability in scale.predictabilities
        for misalignment in scale.misalignments
    ]
    # The aligned loss has five bands, so it is always folded into five sets.
    swept = [config for task in tasks for config in _pipelines(task, _SWEPT_METHODS, (5,))]
    return {
        "training_size": _in_own_worlds(by_size, scale.seeds),
        "sweep": _in_own_worlds(swept, scale.seeds),
    }


def _robustness_checks(
    main: PolicyConfig, scale: _Scale, counts: tuple[int, ...], partition: str | None
) -> Plan:
    """Return the trials of other partitions and the other model, in which every cell votes."""

    def trials(bases: list[PolicyConfig], methods: Iterable[str]) -> list[Trial]:
        configs = [config for base in bases for config in _pipelines(base, methods, counts)]
        return over_seeds(EXPERIMENT, configs, scale.seeds)

    on_records = [replace(main, record=record) for record in scale.records]
    partitions = trials(on_records, PARTITIONS)
    if partition is not None:
        code = OwnCode.read(partition)
        readers = [replace(base, method="own", partition=code) for base in on_records]
        partitions += trials(readers, ["own"])
    model: Model = "unet" if main.model == "resnet18" else "resnet18"
    other_model = replace(main, model=model, width=scale.widths[model])
    return {
        "partitions": partitions,
        "other_model": trials([other_model], _PAPERS_METHODS),
    }


def _pipelines(
    base: PolicyConfig, methods: Iterable[str], counts: tuple[int, ...]
) -> list[PolicyConfig]:
    """Return a config for each method, and for each number of sets if the method takes one."""
    return [
        replace(base, method=method, n_sets=n_sets)
        for method in methods
        for n_sets in ([None] if method in ("direct", "location", *IGNORES_SET_COUNT) else counts)
    ]


def _in_own_worlds(configs: list[PolicyConfig], seeds: int) -> list[Trial]:
    """Return trials in which each seed simulates its own landscape and fires."""
    return [
        Trial(EXPERIMENT, replace(c, world=seed), seed) for c in configs for seed in range(seeds)
    ]


def _tasks(trials: Iterable[Trial]) -> list[TaskConfig]:
    tasks = (TaskConfig(**{name: getattr(t.config, name) for name in TASK_FIELDS}) for t in trials)
    return list(dict.fromkeys(tasks))


def _checks() -> list[Trial]:
    task = TaskConfig("simulated", train_weeks=32, grid_size=8)
    # In batches of 8, so small a network amplifies a processor's rounding past the tolerance.
    tiny = PolicyConfig(**vars(task), width=2, epochs=2, batch_size=16)
    policies = _pipelines(tiny, ("direct", "location", *PARTITIONS, "shifted_vertex"), (5,))
    policies += _pipelines(replace(tiny, model="unet"), ("direct", "vertex"), (5,))
    policies += [replace(tiny, criterion="binary", loss="aligned", n_sets=5)]
    policies += [replace(tiny, n_sets=5, scored_on="both", observed_only=True, stores_sets=True)]
    swept = replace(task, loss="aligned", misalignment=0.5, predictability=2)
    return [
        *over_seeds(EXPERIMENT, policies, 1),
        *over_seeds(CONTROLS, [task, swept, replace(task, first_year=2010)], 1),
        Trial(VALIDATION, task, 0),
        Trial(TEST_WEEKS, task, 0),
        Trial(KNOWN_SETS, KnownSetsConfig(**vars(task)), 0),
        Trial(MAPS, MapConfig(**vars(task), set_counts=(5,)), 0),
    ]


STUDY = Study(
    __name__,
    Parameters,
    parts,
    checks=_checks(),
    is_headline=lambda part, config: part in _HEADLINE_PARTS,
    compared=(
        "method",
        "n_sets",
        "record",
        "loss",
        "world",
        "train_weeks",
        "misalignment",
        "predictability",
        "box",
        "first_year",
        "observed_only",
        "scored_on",
        "stores_sets",
    ),
)
