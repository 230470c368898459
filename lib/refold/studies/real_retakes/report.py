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
    "random_replace": ("random setting, second photo alone", style.ORANGE, "--"),
    "constant_replace": ("fixed setting, second photo alone", style.ORANGE, "-"),
    "random_fuse": ("random setting, probabilities averaged", style.GREEN, "--"),
    "constant_fuse": ("fixed setting, probabilities averaged", style.GREEN, "-"),
    "random_add": ("random setting, logits added", style.PINK, "--"),
    "constant_add": ("fixed setting, logits added", style.PINK, "-"),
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
        """Return the variants of RecourseNet that were run."""
        return [method for method in _DELTAS if (self.rows["method"] == method).any()]

    def measured(self, method: str, metric: str = "after") -> np.ndarray:
        return values(self.rows, metric, method=method)

    def rise(self, method: str) -> np.ndarray:
        """Return the method's accuracy with retakes minus its accuracy without them."""
        return self.measured(method) - self.measured(method, "before")

    def leads(self, method: str) -> np.ndarray:
        """Return the accuracy of `fit_photos` minus the method's, with retakes."""
        theirs = self.measured(method)  # RecourseNet has only the first seeds
        return self.measured("model")[: len(theirs)] - theirs

    def lead_over(self, method: str) -> Interval:
        return interval_over_objects(self.leads(method))

    def lead_over_toughest_baseline(self) -> Interval:
        """Return the lead of `fit_photos` over the one of six baselines that it beats least surely.

        That is a baseline to which it clearly loses, if any. Else the interval that reaches lowest.
        """
        return min(map(self.lead_over, _BASELINES), key=lambda lead: (lead.high >= 0, lead.low))

    def errors_removed(self) -> Interval:
        """Return the share of errors that retakes remove, with a linearised interval."""
        rise, errors = self.rise("model"), 1 - self.measured("none")
        error_rate = errors.mean() or 1.0
        ratio = rise.mean() / error_rate
        return interval_over_objects(ratio + (rise - ratio * errors) / error_rate)

    def overstatement(self) -> Interval:
        """Return the predicted gain minus the real one, for each photo that is retaken."""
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
    """Return the lead over `method`, averaged over the data sets, by the number of settings."""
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
    """Return each claim's measurement on each data set, with all of its settings."""
    found = []
    if lead := _pooled(frame, "constant_fuse").get("all"):
        found.append(Measurement("real.leads_by_a_point", "both_all", "both data sets", lead))
    for data in _with_all_settings(frame):
        tests = {
            "retakes_help": data.lead_over("none"),
            "beats_fused_constant": data.lead_over("constant_fuse"),
            "beats_best_baseline": data.lead_over_toughest_baseline(),
            "gain_not_overstated": data.overstatement(),
            "gain_not_understated": data.overstatement(),
        }
        if percent := _ERRORS_TO_REMOVE.get(data.data_id):
            tests[f"removes_{percent}_percent_of_errors"] = data.errors_removed()
        if "recoursenet" in data.deltas:
            tests["beats_recoursenet"] = data.lead_over("recoursenet")
            tests["recoursenet_helps"] = interval_over_objects(data.rise("recoursenet"))
        found += [Measurement(f"real.{c}", data.data_id, data.title, x) for c, x in tests.items()]
    return found


def scale(frame: pd.DataFrame) -> str:
    shown = _with_all_settings(frame)
    sizes = [f"the {data.measured('none').shape[1]} objects of {data.title}" for data in shown]
    network, size, folds = (setting(frame, name) for name in ("network", "image_size", "folds"))
    return (
        f"Tested on {listed(sizes)}, by {folds}-fold cross-validation over the objects. "
        f"Every method uses the frozen network `{network}`, on images of {size} pixels."
    )


def curves_figure(frame: pd.DataFrame) -> style.Picture:
    """Draw each method's accuracy against the share of the photos that it retakes."""
    shown = _with_all_settings(frame)
    numbers = pd.DataFrame(
        {"data": data.title, "method": method, "share": share, "accuracy": 100 * accuracy}
        for data in shown
        for method in _METHODS
        for share, accuracy in zip(SHARES, data.measured(method, "curve").mean(axis=0), strict=True)
    )
    picture, axes = style.figure(1, len(shown), 4.4, numbers, pd.concat([d.rows for d in shown]))
    for ax, (title, of_data) in zip(axes, numbers.groupby("data", sort=False), strict=True):
        for method, rows in of_data.groupby("method", sort=False):
            name, colour, dashes = _METHODS[str(method)]
            width = 2.6 if method == "model" else 1.2
            ax.plot(
                100 * rows["share"], rows["accuracy"], dashes, color=colour, lw=width, label=name
            )
        ax.axvline(100 * SHARE, color=style.GREY, lw=0.5)
        ax.set(title=title, xlabel="photos retaken (%)", ylabel="accuracy (%)")
    picture.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=2)
    return picture


def leads_table(frame: pd.DataFrame) -> Text:
    """Return the lead of `fit_photos` over no retake and over the fixed-setting baseline."""
    rivals = {"none": "Over no retake", "constant_fuse": "Over the fixed-setting baseline"}
    rows = {d.title: {m: d.lead_over(m) for m in rivals} for d in set_ups(frame)}
    for method in rivals:
        for count, lead in _pooled(frame, method).items():
            rows.setdefault(f"Both data sets, {count} settings", {})[method] = lead
    numbers = pd.DataFrame(
        {"Lead of fit_photos (points)": title}
        | {rivals[m]: x.as_points() for m, x in leads.items()}
        for title, leads in rows.items()
    )
    return table(numbers, frame, default=decimals(1))


def steps_figure(frame: pd.DataFrame) -> style.Picture:
    """Draw the change in accuracy that each part of the rule of `fit_photos` makes."""
    steps = {
        "1. average both\nphotos": ("constant_fuse", "constant_replace"),
        "2. add logits, and\nretake by margin": ("random_add", "random_fuse"),
        "3. ask for a good\nsetting": ("constant_add", "random_add"),
        "4. and one unlike\nthe first": ("model", "constant_add"),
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
    """Return every method's accuracy with retakes, in every set-up."""
    numbers = pd.DataFrame(
        {"Accuracy (%)": data.title}
        | {name: 100 * data.measured(method).mean() for method, (name, _, _) in _METHODS.items()}
        for data in set_ups(frame)
    )
    return table(numbers, frame, default=decimals(1), transposed=True)


def errors_table(frame: pd.DataFrame) -> Text:
    """Return the share of errors that `fit_photos` removes, and its least lead over a baseline."""
    numbers = pd.DataFrame(
        {
            "Data": data.title,
            "Errors removed (%)": data.errors_removed().as_points(),
            "Lead over the toughest baseline (points)": (
                data.lead_over_toughest_baseline().as_points()
            ),
        }
        for data in _with_all_settings(frame)
    )
    return table(numbers, frame, default=decimals(1))


def recoursenet_table(frame: pd.DataFrame) -> Text:
    """Return RecourseNet's gain from retakes, and the lead of `fit_photos` over it."""
    numbers = pd.DataFrame(
        {
            "RecourseNet": f"{data.title}, {_DELTAS[method]}",
            "Its accuracy without retakes (%)": 100 * data.measured(method, "before").mean(),
            "Its gain from retakes (points)": interval_over_objects(data.rise(method)).as_points(),
            "Lead of fit_photos (points)": data.lead_over(method).as_points(),
        }
        for data in set_ups(frame)
        for method in data.deltas
    )
    return table(numbers, frame, default=decimals(1)) if len(numbers) else Text("It was not run.")


def gain_table(frame: pd.DataFrame) -> Text:
    """Return the gain that `fit_photos` predicts beside the real one, on the retaken photos."""
    numbers = pd.DataFrame(
        {
            "Data": data.title,
            "Models that ask for retakes (%)": 100 * data.measured("model", "retakes_help").mean(),
            "Predicted gain (points)": 100 * data.rise("promised").mean() / SHARE,
            "Real gain (points)": 100 * data.rise("model").mean() / SHARE,
            "Predicted minus real": data.overstatement().as_points(),
        }
        for data in set_ups(frame)
    )
    return table(numbers, frame, {"Models that ask for retakes (%)": decimals(0)}, decimals(1))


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
