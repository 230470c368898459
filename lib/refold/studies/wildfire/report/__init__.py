"""The wildfire chapter's evidence, tables and figures."""

from refold.studies.wildfire.report.evidence import evidence, scale
from refold.studies.wildfire.report.own_partition import own_method

__all__ = ["evidence", "own_method", "scale"]
