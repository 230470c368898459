"""Merge the outcomes that a decision need not tell apart (ORIGAMI, Poli et al. 2023).

The names in `__all__`, those of `refold.recourse` and the `refold` command are the public
interface. Other subpackages are internal.
"""

from refold.folding.api import fold, fold_costs
from refold.folding.extensions import fold_within, follow
from refold.folding.simplex import h_entropy
from refold.folding.tree import FoldTree

__all__ = ["FoldTree", "fold", "fold_costs", "fold_within", "follow", "h_entropy"]
