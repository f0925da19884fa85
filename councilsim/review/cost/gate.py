"""Holding the cost of a month against its limits: a most that it may be, and a most that it may rise by."""

from collections.abc import Iterator

import numpy as np

from councilsim.core.errors import InputError
from councilsim.core.findings import ERROR, Finding, FindingsByChange
from councilsim.core.options import Options
from councilsim.core.policy import Change, Run, Weighing
from councilsim.core.precedence import Flags
from councilsim.core.words import dollars, first_few
from councilsim.review.cost.bill import Bill
from councilsim.review.cost.change import CostChange, traffic_edits
from councilsim.review.cost.cost import Cost
from councilsim.review.cost.traffic import Traffic
from councilsim.review.cost.words import TOLERANCE, percent_of

COST_THRESHOLD = "cost-threshold"
PRICE_IT = "Give the model a price in the project file's [models]."


def given_traffic(options: Options) -> Traffic | None:
    """The traffic among some options. A limit without any is refused."""
    traffic: Traffic | None = options.get("traffic")
    if traffic is None and options.get("max_cost") is not None:
        raise InputError("--max-cost is about a month's traffic. Give that with --traffic FILE.")
    return traffic


def cost_of(run: Run, options: Options, other: Run | None = None) -> Cost | None:
    """What the traffic among the options costs, if there is any. It may also name the jobs of the `other` side."""
    traffic = given_traffic(options)
    if traffic is None:
        return None
    traffic.refuse_other_jobs([*side.jobs_among(traffic.jobs) for side in (run, other) if side])
    return Cost(Bill.of(run, traffic, options))


def over_the_limit(cost: Cost, most: float | None, among: Flags | bool = True) -> list[Finding]:
    """A finding for each set and scenario `among` some that costs more than `most`, or cannot be shown not to."""
    if most is None:
        return []
    bill = cost.bill
    priced = bill.priced_cost.sum(axis=2)
    findings = []
    for set_code, scenario in _places(bill, _may_be_over(bill, most) & among, priced):
        total = priced[set_code, scenario]
        is_certain = bool(total > most * (1 + TOLERANCE))
        floor = "at least " if bill.unpriced_calls[set_code, scenario].any() else ""
        problem = (
            f"costs more than {dollars(most)}" if is_certain else f"cannot be shown to cost at most {dollars(most)}"
        )
        example = f"It costs {floor}{dollars(total)}." + ("" if is_certain else f" {bill.why_unpriced[0]}")
        remedy = "Choose cheaper models, or raise the limit." if is_certain else PRICE_IT
        findings.append(_finding(bill, set_code, scenario, "max-cost", problem, example, remedy, is_certain))
    return findings


def _may_be_over(bill: Bill, most: float) -> Flags:
    is_over = bill.priced_cost.sum(axis=2) > most * (1 + TOLERANCE)
    may_be_over: Flags = (is_over | bill.unpriced_calls.any(axis=2)) & bill.service.is_judged
    return may_be_over


def cost_change(change: Change, options: Options) -> CostChange | None:
    """What the traffic among the options costs on each side of a change, if there is any."""
    after = cost_of(change.after, options, change.before)
    return None if after is None else CostChange(Cost(Bill.of(change.before, after.bill.traffic, options)), after)


def weigh_cost(
    change: Change, old: Options, new: Options, most_rise: float | None
) -> tuple[Weighing, FindingsByChange]:
    """What a change does to the cost of the new side's traffic, and which limits it passes."""
    both = cost_change(change, new)
    if both is None:
        return Weighing(), FindingsByChange([], [], [])
    after = both.after
    traffic = after.bill.traffic
    old_traffic = old.get("traffic") or traffic
    as_it_was = both.before.bill if old_traffic is traffic else Bill.of(change.before, old_traffic, new)

    # A cost that was over its limit already counts against a change only if the change raises it.
    was_over = np.zeros(both.is_judged.shape, bool)
    if old.get("max_cost") is not None:
        old_dollars, new_dollars = (bill.priced_cost.sum(axis=2) for bill in (as_it_was, after.bill))
        rises = (new_dollars > old_dollars * (1 + TOLERANCE)) | both.is_unknown.any(axis=2)
        was_over = _may_be_over(as_it_was, old.get("max_cost")) & ~rises

    most = new.get("max_cost")
    introduced = [*over_the_limit(after, most, ~was_over), *_rising_too_far(both, most_rise)]
    weighing = Weighing(sections={"cost": both}, gate_edits=list(traffic_edits(old_traffic, traffic)))
    return weighing, FindingsByChange(introduced, over_the_limit(after, most, was_over), [])


def _rising_too_far(both: CostChange, most_rise: float | None) -> Iterator[Finding]:
    if most_rise is None:
        return
    bill = both.after.bill
    old, new = (each.sum(axis=2) for each in both.like_for_like)
    rises = new > old * (1 + most_rise) * (1 + TOLERANCE)
    is_unknown = (both.is_unknown | both.effort_rises).any(axis=2)
    # With unpriced calls, the old cost is only a floor, so the rise may be a smaller share of it than it seems.
    is_whole = both.before.bill.unpriced_calls.sum(axis=2) == 0
    limit = percent_of(most_rise)

    for set_code, scenario in _places(bill, (rises | is_unknown) & both.is_judged, new - old):
        place = (set_code, scenario)
        before, after, change = both.in_words(*place)
        example = f"It goes from {before} to {after}: {change}."
        if rises[place] and is_whole[place]:
            remedy = "Revise the change, or raise the threshold."
            yield _finding(bill, *place, "max-cost-rise", f"rises in cost by more than {limit}", example, remedy, True)
            continue
        efforts = [job for job, raised in zip(bill.traffic.jobs, both.effort_rises[place]) if raised]
        remedy = f"Review the effort of {first_few(efforts)} yourself, then accept it." if efforts else PRICE_IT
        if not efforts:
            example = " ".join([example, *(bill.why_unpriced or both.before.bill.why_unpriced)[:1]])
        problem = f"cannot be shown to rise in cost by at most {limit}"
        yield _finding(bill, *place, "max-cost-rise", problem, example, remedy, False)


def _places(bill: Bill, is_at_fault: Flags, amounts: np.ndarray) -> list[tuple[int, int]]:
    """The sets and scenarios that are at fault, the worst first, but for a set that only does as the defaults do."""
    is_as_the_defaults = is_at_fault[0] & np.isclose(amounts, amounts[0], rtol=TOLERANCE, atol=0)
    is_as_the_defaults[0] = False
    is_shown = [name not in bill.service.not_shown for name in bill.service.scenarios]
    places = np.argwhere(is_at_fault & ~is_as_the_defaults & is_shown).tolist()
    return sorted(((set_code, scenario) for set_code, scenario in places), key=lambda place: -amounts[place])


def _finding(
    bill: Bill, set_code: int, scenario: int, limit: str, problem: str, example: str, remedy: str, is_certain: bool
) -> Finding:
    name = bill.scenario_names[scenario]
    return Finding(
        COST_THRESHOLD,
        ERROR,
        message=f"With {bill.service.scenarios[name]}, a month {problem}.",
        where=bill.traffic.name,
        subject=f"{limit} in {name}",
        example=example,
        remedy=remedy,
        override_set=bill.service.sets.categories[set_code] if set_code else None,
        scenario=name,
        certain=is_certain,
    )
