"""Every claim's verdict, from whatever trials are stored."""

from refold.experiments.catalog import PLANS
from refold.reporting import amortization, folding, objectives
from refold.reporting.claims import Evidence, Verdict, all_claims, judge
from refold.reporting.wildfire import evidence as wildfire
from refold.trials.runner import stored_plan
from refold.trials.settings import Settings

_EVIDENCE = {
    "folding": folding.evidence,
    "wildfire": wildfire.evidence,
    "objectives": objectives.evidence,
    "amortization": amortization.evidence,
}


def stored_verdicts(settings: Settings) -> list[Verdict]:
    """At each chapter's default parameters. A claim whose trials are missing is `not_run`."""
    evidence: Evidence = {}
    for chapter, gather in _EVIDENCE.items():
        evidence |= gather(stored_plan(PLANS[chapter](settings.profile), settings))
    rows = judge(evidence, settings.profile)
    return [
        row
        for claim in all_claims().values()
        for row in [r for r in rows if r.claim == claim] or [Verdict(claim, settings.profile)]
    ]
