"""Checking one run: its own findings, the team's expectations, and what the team accepts."""

from councilsim.core.policy import Run
from councilsim.review.acceptances import Acceptance
from councilsim.review.expectations import Expectations
from councilsim.review.findings import Findings


def checked(run: Run, expectations: Expectations | None, accept: tuple[Acceptance, ...]) -> Findings:
    """Everything that is wrong with a run."""
    broken = [] if expectations is None else expectations.findings(run)
    return Findings.of([*run.findings(), *broken], accept, run.figures())
