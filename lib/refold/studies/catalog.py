"""Find the studies, and load a study's results. Only those that are asked for are imported."""

import pkgutil
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from refold import studies
from refold.files import UserError
from refold.project import ROOT
from refold.reporting.frames import tidy
from refold.trials import store
from refold.trials.identity import Identity
from refold.trials.runner import stored
from refold.trials.settings import settings
from refold.trials.study import Study
from refold.trials.trial import Trial, trials_of


def names() -> list[str]:
    """In the order of the book's contents."""
    folders = [module.name for module in pkgutil.iter_modules(studies.__path__) if module.ispkg]
    found = [name for name in folders if name != "shared"]
    listed = re.findall(r"notebooks/(\w+)", (ROOT / "_toc.yml").read_text(encoding="utf-8"))
    return [name for name in dict.fromkeys(listed + found) if name in found]


def study(name: str) -> Study:
    if name not in names():
        raise UserError(f"no chapter {name!r} has trials; choose from {', '.join(names())}")
    return import_module(f"{studies.__name__}.{name}").STUDY


def chosen(chapters: Sequence[str] | None = None) -> list[Study]:
    """Those named, or else all."""
    return [study(name) for name in dict.fromkeys(chapters or names())]


def results(
    chapter: str,
    profile: str = "standard",
    out: str | PathLike[str] | None = None,
    *,
    data: str | PathLike[str] | None = None,
    **parameters: Any,
) -> pd.DataFrame:
    """Return a chapter's stored results, with one row for each measured number.

    Nothing is run. A trial has rows only if its result comes with Refold (it is "recorded") or is
    in your output folder.

    Args:
        chapter: The chapter's name, such as "wildfire".
        profile: The scale of the experiments, which is "quick", "standard" or "paper".
        out: The output folder of your own runs, whose results are preferred to the recorded ones.
        data: The data folder of those runs, if it is not the one that the environment variable
            `REFOLD_DATA` names.
        **parameters: The parameters that you changed for those runs, such as `epochs=5`.

    Returns:
        A DataFrame. `part` (a named group of trials), `data` (the data set's name), `seed`,
        `method` and `metric` say what was measured, and `value` holds the number. A metric that is
        a list, such as a curve, has a row for each entry, whose index is in `position`. For a list
        of lists, the inner index is in `subposition`. If a metric's value is a name, it is in the
        column `text`. `trial` is the key that identifies the trial, and the other columns hold its
        configuration.

    Raises:
        ValueError: For an unknown chapter, profile or parameter, and for a folder or parameters
            that match no stored trial. It then says what is stored.
    """
    run = settings(profile, data, out, device="cpu")
    plan = study(chapter).plan(run.profile, parameters)
    trials, default = trials_of(plan), set(trials_of(study(chapter).plan(run.profile)))
    found = stored(trials, run)
    # A parameter leaves some trials as they are, and those alone are no answer to it.
    wanted = [trial for trial in trials if trial not in default] or trials
    origins = {found[trial].origin for trial in wanted if trial in found}
    is_recorded_book = (run.results_dir.parent / "html").is_dir() and not run.results_dir.exists()
    needs_yours = out is not None and not is_recorded_book
    if not origins or (needs_yours and all(r.origin == "recorded" for r in found.values())):
        asked = "".join(f", {name}={value!r}" for name, value in parameters.items())
        raise UserError(
            f"no trial of {chapter} with profile={profile!r}{asked} is stored"
            f"{' in that folder; leave out `out` for the recorded ones' if origins else ''}.\n"
            f"The repository {_contents(run.recorded_dir, trials, parameters)}\n"
            f"{run.results_dir} {_contents(run.results_dir, trials, None)}"
        )
    return tidy(plan, found)


def _contents(folder: Path, trials: list[Trial], names: Collection[str] | None) -> str:
    """What a folder holds of those trials' experiments: the values of the named fields, or else
    of those in which its trials differ."""
    held = [r for e in {t.experiment for t in trials} for r in store.sound_results(folder, e)]
    if not held:
        return "holds no trial of this chapter" if folder.is_dir() else "does not exist"
    planned = _values(Identity.of(trial, None) for trial in trials)
    lines = [
        f"\n  {name}: {', '.join(sorted(values, key=lambda text: (len(text), text))):.200}"
        for name, values in _values(result.identity for result in held).items()
        if (values - planned[name] if names is None else name in names)
    ]
    return f"holds {len(held)} trials of its experiments{', with' * bool(lines)}{''.join(lines)}"


def _values(identities: Iterable[Identity]) -> dict[str, set[str]]:
    values = defaultdict(set)
    for identity in identities:
        for name, value in (identity.config | identity.data | {"seed": identity.seed}).items():
            values[name].add(str(value))
    return values
