"""The data behind the two widgets, whose scripts are in book/_static."""

import html
import json
from typing import Any

from refold.experiments.wildfire.loss import ACTIONS
from refold.folding.inputs import as_loss
from refold.reporting import style
from refold.reporting.text import Text
from refold.trials.store import Study

_OBJECTIVES = ("vertex", "integral", "regret", "k_means")


def _widget(kind: str, content: dict[str, Any]) -> str:
    data = html.escape(json.dumps(content | {"colours": style.PALETTE}, separators=(",", ":")))
    return (
        f'<div class="refold-widget" data-widget="{kind}" data-content="{data}">'
        f"This figure is interactive in the built book.</div>"
    )


def simplex_explorer(loss: Any) -> Text:
    return Text(_widget("simplex", {"loss": as_loss(loss).tolist()}))


def fire_map(study: Study) -> Text:
    maps = study["explorer"][0].metrics
    objectives = {
        method: {"name": style.name(method), "cuts": maps["partitions"][method]}
        for method in _OBJECTIVES
    }
    content = {"loss": maps["loss"], "actions": ACTIONS, "objectives": objectives}
    columns = {"cell": range(len(maps["loss"][0]))} | dict(zip(ACTIONS, maps["loss"], strict=True))
    for method in _OBJECTIVES:
        columns |= {f"{method}, {n} sets": cut for n, cut in maps["partitions"][method].items()}
    rows = [list(columns), *(list(map(str, row)) for row in zip(*columns.values(), strict=True))]
    return Text(_widget("fire-map", content), study["explorer"], [rows])
