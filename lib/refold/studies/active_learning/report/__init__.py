"""The active-learning chapter's verdicts, tables and figures."""

from refold.studies.active_learning.report.costs import benchmarks
from refold.studies.active_learning.report.measures import evidence
from refold.studies.active_learning.report.own_rule import own_method
from refold.studies.active_learning.report.tables import scale

__all__ = ["benchmarks", "evidence", "own_method", "scale"]
