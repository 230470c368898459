"""The chapter's evidence, tables and figures, and the targets that `refold benchmark` judges."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from refold.reporting import style
from refold.reporting.frames import setting, values
from refold.reporting.statistics import Interval, interval_over_objects
from refold.reporting.tables import decimals, table
from refold.reporting.targets import Judged
from refold.reporting.text import Text, listed
from refold.reporting.verdicts import Measurement
from refold.studies.real_retakes.config import SHARE, SHARES

_TITLES = {"kth_tips2": "KTH-TIPS2-b", "eth80": "ETH-80", "leaves": "generated leaves"}
_ERRORS_TO_REMOVE = {"kth_tips2": 30, "eth80": 65}  # percent
# Each method's name, colour and dashes.
_METHODS = {
    "none": ("no retake", style.GREY, ":"),
    "random_replace": ("random setting, replacing", style.ORANGE, "--"),
    "constant_replace": ("constant setting, replacing", style.ORANGE, "-"),
    "random_fuse": ("random setting, fused", style.GREEN, "--"),
    "constant_fuse": ("constant setting, fused", style.GREEN, "-"),
    "random_add": ("random setting, added", style.PINK, "--"),
    "constant_add": ("constant setting, added", style.PINK, "-"),
    "model": ("fit_photos", style.RED, "-"),
    "oracle": ("oracle", style.BLACK, "-."),
}
_BASELINES = [method for method in _METHODS if method.startswith(("random", "constant"))]
_DELTAS = {"recoursenet": "automatic δ", "recoursenet_delta_0": "δ = 0"}
# Each call's title, and how many times the bare backbone's time it may take.
_LIMITS = {
    "fit": ("fit_photos", 1.5),
    "advise": ("advice on one photo", 1.2),
    "advise_all": ("advice on many photos", 1.2),
}
_ALLOWANCE = 10e6  # bytes, for the table's own rows and the allocator's slack


@dataclass(frozen=True)
class SetUp:
    """The trials of one data set and one number of settings. Arrays are (seeds, objects)."""

    data_id: str
    dataset: str
    n_settings: int  # 0 stands for all
    rows: pd.DataFrame

    @property
    def title(self) -> str:
        return _TITLES[self.dataset] + f", {self.n_settings} settings" * bool(self.n_settings)

    @property
    def deltas(self) -> list[str]:
        """The variants of RecourseNet that were run."""
        return [method for method in _DELTAS if (self.rows["method"] == method).any()]

    def measured(self, method: str, metric: str = "after") -> np.ndarray:
        return values(self.rows, metric, method=method)

    def rise(self, method: str) -> np.ndarray:
        return self.measured(method) - self.measured(method, "before")

    def leads(self, method: str) -> np.ndarray:
        theirs = self.measured(method)  # RecourseNet has only the first seeds
        return self.measured("model")[: len(theirs)] - theirs

    def lead_over(self, method: str) -> Interval:
        return interval_over_objects(self.leads(method))

    def errors_removed(self) -> Interval:
        """A ratio of two means. Its interval is that of its linear approximation."""
        rise, errors = self.rise("model"), 1 - self.measured("none")
        error_rate = errors.mean() or 1.0
        ratio = rise.mean() / error_rate
        return interval_over_objects(ratio + (rise - ratio * errors) / error_rate)

    def overstatement(self) -> Interval:
        """The gain less the real change, on the scale of one retaken photo."""
        return interval_over_objects(-self.leads("promised") / SHARE)


def set_ups(frame: pd.DataFrame) -> list[SetUp]:
    return [
        SetUp(
            str(name),
            setting(rows, "dataset"),
            int(max(rows["n_settings"].dropna(), default=0)),
            rows,
        )
        for name, rows in frame.groupby("data", sort=False)
    ]


def _with_all_settings(frame: pd.DataFrame) -> list[SetUp]:
    return [data for data in set_ups(frame) if not data.n_settings]


def _pooled(frame: pd.DataFrame, method: str) -> dict[str, Interval]:
    """By the number of settings, the mean of the data sets' leads, if there are several."""
    groups: dict[str, list[np.ndarray]] = {}
    for data in set_ups(frame):
        groups.setdefault(str(data.n_settings or "all"), []).append(data.leads(method))
    pooled = {}
    for count, leads in groups.items():
        if len(leads) > 1:  # each data set weighs the same, whatever its number of objects
            mean, width = np.mean([x.mean() for x in leads]), np.mean([x.shape[1] for x in leads])
            deviations = [(x - x.mean()) * width / x.shape[1] for x in leads]
            pooled[count] = interval_over_objects(mean + np.hstack(deviations))
    return pooled


def evidence(frame: pd.DataFrame) -> list[Measurement]:
    found = [
        Measurement("real.leads_by_a_point", f"both_{count}", f"both, {count} settings", lead)
        for count, lead in _pooled(frame, "constant_fuse").items()
    ]
    for data in set_ups(frame):
        tests = {
            "retakes_help": data.lead_over("none"),
            "beats_fused_constant": data.lead_over("constant_fuse"),
        }
        if not data.n_settings:
            tests["beats_best_baseline"] = min(map(data.lead_over, _BASELINES), key=lambda x: x.low)
            tests["gain_not_overstated"] = tests["gain_not_understated"] = data.overstatement()
        if percent := _ERRORS_TO_REMOVE.get(data.data_id):
            tests[f"removes_{percent}_percent_of_errors"] = data.errors_removed()
        found += [Measurement(f"real.{c}", data.data_id, data.title, x) for c, x in tests.items()]
        for method in data.deltas:
            row = (
                data.data_id + method.removeprefix("recoursenet"),
                f"{data.title}, {_DELTAS[method]}",
            )
            found += [
                Measurement("real.beats_recoursenet", *row, data.lead_over(method)),
                Measurement(
                    "real.recoursenet_helps", *row, interval_over_objects(data.rise(method))
                ),
            ]
    return found


def scale(frame: pd.DataFrame) -> str:
    shown = _with_all_settings(frame)
    sizes = [f"the {data.measured('none').shape[1]} objects of {data.title}" for data in shown]
    network, size, folds = (setting(frame, name) for name in ("network", "image_size", "folds"))
    return f"Tested on {listed(sizes)}, in {folds} folds, with a frozen `{network}` at {size} px."


def curves_figure(frame: pd.DataFrame) -> style.Picture:
    shown = _with_all_settings(frame)
    numbers = pd.DataFrame(
        {"data": data.title, "method": method, "share": share, "accuracy": 100 * accuracy}
        for data in shown
        for method in _METHODS
        for share, accuracy in zip(SHARES, data.measured(method, "curve").mean(axis=0), strict=True)
    )
    picture, axes = style.figure(1, len(shown), 4.0, numbers, pd.concat([d.rows for d in shown]))
    for ax, (title, of_data) in zip(axes, numbers.groupby("data", sort=False), strict=True):
        for method, rows in of_data.groupby("method", sort=False):
            name, colour, dashes = _METHODS[str(method)]
            width = 2.6 if method == "model" else 1.2
            ax.plot(
                100 * rows["share"], rows["accuracy"], dashes, color=colour, lw=width, label=name
            )
        ax.axvline(100 * SHARE, color=style.GREY, lw=0.5)
        ax.set(title=title, xlabel="photos retaken (%)", ylabel="accuracy (%)")
    picture.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return picture


def leads_table(frame: pd.DataFrame) -> Text:
    rivals = {"none": "Over no retake", "constant_fuse": "Over the fused constant setting"}
    rows = {d.title: {m: d.lead_over(m) for m in rivals} for d in set_ups(frame)}
    for method in rivals:
        for count, lead in _pooled(frame, method).items():
            rows.setdefault(f"Both, {count} settings", {})[method] = lead
    numbers = pd.DataFrame(
        {"Lead (points)": title} | {rivals[m]: lead.as_points() for m, lead in leads.items()}
        for title, leads in rows.items()
    )
    return table(numbers, frame, default=decimals(1))


def steps_figure(frame: pd.DataFrame) -> style.Picture:
    """What each part of the rule adds to the one before it."""
    steps = {
        "keep the first\nphoto too": ("constant_fuse", "constant_replace"),
        "add logits, and\nretake by margin": ("random_add", "random_fuse"),
        "a good setting,\nnot a random one": ("constant_add", "random_add"),
        "and one unlike\nthe first": ("model", "constant_add"),
    }
    numbers = pd.DataFrame(
        {"step": step, "data": data.title}
        | {"rise": interval_over_objects(data.measured(new) - data.measured(old)).as_points()}
        for step, (new, old) in steps.items()
        for data in set_ups(frame)
    )
    picture, axes = style.figure(1, len(steps), 2.8, numbers, frame, sharex=True, sharey=True)
    for ax, (step, rows) in zip(axes, numbers.groupby("step", sort=False), strict=True):
        for k, rise in enumerate(rows["rise"]):
            style.whisker(ax, k, rise, color=style.RED)
        ax.axvline(0, color=style.GREY, lw=0.8)
        ax.set_yticks(range(len(rows)), rows["data"])
        ax.set(title=step, ylim=(len(rows) - 0.5, -0.5))
    picture.supxlabel(f"change in accuracy with {SHARE:.0%} retaken (points)", fontsize=9)
    return picture


def accuracy_table(frame: pd.DataFrame) -> Text:
    numbers = pd.DataFrame(
        {"Accuracy (%)": data.title}
        | {name: 100 * data.measured(method).mean() for method, (name, _, _) in _METHODS.items()}
        | {"errors removed (%)": data.errors_removed().as_points()}
        for data in set_ups(frame)
    )
    return table(numbers, frame, default=decimals(1), transposed=True)


def recoursenet_table(frame: pd.DataFrame) -> Text:
    numbers = pd.DataFrame(
        {
            "RecourseNet": f"{data.title}, {_DELTAS[method]}",
            "No retake (%)": 100 * data.measured(method, "before").mean(),
            "Its rise (points)": interval_over_objects(data.rise(method)).as_points(),
            "Lead of fit_photos (points)": data.lead_over(method).as_points(),
        }
        for data in set_ups(frame)
        for method in data.deltas
    )
    return table(numbers, frame, default=decimals(1)) if len(numbers) else Text("It was not run.")


def gain_table(frame: pd.DataFrame) -> Text:
    numbers = pd.DataFrame(
        {
            "Data": data.title,
            "Fits that ask (%)": 100 * data.measured("model", "retakes_help").mean(),
            "Mean gain": 100 * data.rise("promised").mean() / SHARE,
            "Real change": 100 * data.rise("model").mean() / SHARE,
            "Gain less change": data.overstatement().as_points(),
        }
        for data in set_ups(frame)
    )
    return table(numbers, frame, {"Fits that ask (%)": decimals(0)}, decimals(1))


def benchmarks(frame: pd.DataFrame) -> list[Judged]:
    measured = frame.groupby("metric")["value"].mean()
    rows = []
    for call, (title, limit) in _LIMITS.items():
        ratio = measured[f"timings.ours.{call}"] / measured[f"timings.bare.{call}"]
        run = f"{title}, against the bare backbone"
        rows.append(Judged(run, f"{ratio:.2f} times", f"at most {limit} times", ratio <= limit))

    few, many = frame.query("metric == 'timings.peaks'")["value"]
    features = measured["timings.added_feature_bytes"]
    is_met = many - few <= features + _ALLOWANCE if few else None
    growth = f"{(many - few) / 1e6:.1f} MB more, for {features / 1e6:.1f} MB of features"
    goal = f"at most the features and {_ALLOWANCE / 1e6:g} MB"
    return [*rows, Judged("memory of fit_photos at ten times the photos", growth, goal, is_met)]
