"""Merge the outcomes that a decision need not tell apart (ORIGAMI, Poli et al. 2023).

The names in `__all__`, those of `refold.recourse` and the `refold` command are the public
interface. Other subpackages are internal.
"""

import sys
from importlib import import_module
from typing import TYPE_CHECKING, Any

from refold.moved_modules import MovedModuleImporter

if TYPE_CHECKING:
    from refold.decisions.classifier import FoldedClassifier as FoldedClassifier
    from refold.decisions.classifier import loss_scorer as loss_scorer
    from refold.decisions.decision_report import DecisionReport as DecisionReport
    from refold.folding.api import fold as fold
    from refold.folding.api import fold_costs as fold_costs
    from refold.folding.refolding import fold_within as fold_within
    from refold.folding.refolding import follow as follow
    from refold.folding.simplex import h_entropy as h_entropy
    from refold.folding.tree import FoldTree as FoldTree
    from refold.studies.catalog import results as results
    from refold.tables.frames import LossTable as LossTable
    from refold.tables.losses import read_loss as read_loss

# Each name loads when first used. So `import refold` needs no extra, and the command starts at
# once, which `refold run --minutes` counts on.
_MODULES = {
    "DecisionReport": "refold.decisions.decision_report",
    "FoldTree": "refold.folding.tree",
    "FoldedClassifier": "refold.decisions.classifier",
    "LossTable": "refold.tables.frames",
    "fold": "refold.folding.api",
    "fold_costs": "refold.folding.api",
    "fold_within": "refold.folding.refolding",
    "follow": "refold.folding.refolding",
    "h_entropy": "refold.folding.simplex",
    "loss_scorer": "refold.decisions.classifier",
    "read_loss": "refold.tables.losses",
    "results": "refold.studies.catalog",
}

__all__ = list(_MODULES)

sys.meta_path.append(MovedModuleImporter())


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'refold' has no attribute {name!r}")
    try:
        return getattr(import_module(_MODULES[name]), name)
    except ModuleNotFoundError as error:
        if name == "results":
            command = import_module("refold.project").install_command("results")
            error.add_note(f"refold.results needs it; run: {command}")
        raise


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
