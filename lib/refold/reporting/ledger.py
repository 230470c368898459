"""Every claim's verdict, from whatever trials are stored."""

from refold.experiments.catalog import PLANS
from refold.reporting import amortization, folding, objectives
from refold.reporting.active_learning import evidence as active_learning
from refold.reporting.claims import Verdict, all_claims, judge
from refold.reporting.recourse import evidence as recourse
from refold.reporting.wildfire import evidence as wildfire
from refold.trials.runner import stored_plan
from refold.trials.settings import Settings
from refold.trials.store import Study

_EVIDENCE = {
    "folding": folding.evidence,
    "wildfire": wildfire.evidence,
    "active_learning": active_learning.evidence,
    "objectives": objectives.evidence,
    "amortization": amortization.evidence,
    "recourse": recourse.evidence,
    "retakes": recourse.evidence,
}


def stored_studies(settings: Settings) -> dict[str, Study]:
    """Each chapter's, at its default parameters."""
    return {name: stored_plan(plan(settings.profile), settings) for name, plan in PLANS.items()}


def verdicts(studies: dict[str, Study], profile: str) -> list[Verdict]:
    """A claim whose trials are missing is `not_run`."""
    judged = {
        (row.claim.id, row.data): row  # a trial that two chapters share counts once
        for chapter, evidence in _EVIDENCE.items()
        for row in judge(evidence(studies[chapter]), profile, chapter)
    }
    rows = judged.values()
    return [
        row
        for claim in all_claims().values()
        for row in [r for r in rows if r.claim.id == claim.id] or [Verdict(claim, profile)]
    ]
