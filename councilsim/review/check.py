"""Checking one run: its own findings, its models, its cost, the team's expectations, and what the team accepts."""

from councilsim.core.options import Options
from councilsim.core.policy import Run
from councilsim.review.acceptances import Acceptance
from councilsim.review.cost.gate import cost_of, over_the_limit
from councilsim.review.expectations import Expectations
from councilsim.review.findings import Findings
from councilsim.review.model_checks import ModelCheck


def checked(
    run: Run,
    expectations: Expectations | None,
    accept: tuple[Acceptance, ...],
    options: Options,
    other: Run | None = None,
) -> Findings:
    """Everything that is wrong with a run. Its traffic may also name the jobs of the `other` side of a diff."""
    findings = [*run.findings(), *ModelCheck(run, options).findings()]
    if expectations is not None:
        findings += expectations.findings(run)
    tables = run.figures()
    if (cost := cost_of(run, options, other)) is not None:
        findings += over_the_limit(cost, options.get("max_cost"))
        tables = {**tables, "cost": cost.overview()}
    return Findings.of(findings, accept, tables)
