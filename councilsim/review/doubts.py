"""Why a rule that no row breaks may still not protect a team."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from councilsim.core.findings import ERROR, WARNING, Finding
from councilsim.core.frames import records
from councilsim.core.policy import Subject
from councilsim.review.rule import Expectation

# What a side route says of a call. It has no rank, share or outage.
OF_THE_PICK = ("provider", "model", "effort")


def doubts_about(rule: Expectation, subject: Subject) -> list[Finding]:
    """The findings about a rule, apart from the rows that break it."""
    return [*_broken_on_side_routes(rule, subject), *_outdated_names(rule, subject)]


def _broken_on_side_routes(rule: Expectation, subject: Subject) -> Iterator[Finding]:
    conditions = [condition for condition in rule.expects if condition.column in OF_THE_PICK]
    for route in subject.side_routes if conditions else ():
        rows = replace(subject, frame=route.frame)
        offends = rule.selected(rows) & np.logical_or.reduce([condition.is_broken(rows) for condition in conditions])
        for row in records(route.frame.loc[offends, ["job", "model", "provider"]].drop_duplicates()):
            yield Finding(
                "unproven-rule",
                route.severity,
                message=f"{row['job']} can reach {row['model']} on {row['provider']} when {route.when}, "
                f"which breaks the expectation {rule.name!r}.",
                where=rule.where,
                subject=row["job"],
                example="No outage leads there, so no sweep shows it.",
                remedy="Remove that fallback, or add the job to the expectation's except.",
                certain=False,
                expectation=rule.name,
            )


def _outdated_names(rule: Expectation, subject: Subject) -> Iterator[Finding]:
    """Once the change has merged, such a name is refused as a slip, unless it is a real model's."""
    for condition in rule.conditions:
        gone = subject.gone.get(condition.column, ())
        for value in (value for value in condition.values if value is not None and value in gone):
            is_allowed = condition.may_name_unused(value, ())
            yield Finding(
                "outdated-rule",
                WARNING if is_allowed else ERROR,
                message=f"The expectation {rule.name!r} names {value}, which this change removes.",
                where=condition.where,
                subject=value,
                example="It says nothing of what takes its place."
                if is_allowed
                else "After this change, every command would refuse the rule.",
                remedy="Write the new name in the rule, or take the old one out.",
            )
