"""What a change does to the cost of a month."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from councilsim.core.blocks import BAD, ROWS, Block, Format, Heading, Table, Text, Tile, assumed, with_formats
from councilsim.core.findings import DEFAULTS
from councilsim.core.frames import frame_of, key_columns, look_up
from councilsim.core.grouping import across_sets, table_of
from councilsim.core.offers import Offer
from councilsim.core.precedence import ABSENT, Flags
from councilsim.core.words import first_few
from councilsim.models.identity import identity_of
from councilsim.render.result import Result
from councilsim.review.cost.bill import Amounts, Bill
from councilsim.review.cost.cost import Cost
from councilsim.review.cost.traffic import Traffic
from councilsim.review.cost.words import TOLERANCE, calls_in_words, cost_in_words, difference_in_words

FORMATS: dict[str, Format] = {
    **dict.fromkeys(("cost_old", "cost_new", "priced_cost_old", "priced_cost_new", "rise"), "dollars"),
    **dict.fromkeys(("unserved_calls_old", "unserved_calls_new", "unpriced_calls_old", "unpriced_calls_new"), "count"),
}
AS_FIGURES: dict[str, Format] = {"before": "figure", "after": "figure"}
MOST_JOBS = 15


@dataclass(frozen=True, repr=False, eq=False)
class CostChange(Result):
    """The cost of one month's traffic before and after a change. It is a diff's `cost`.

    Attributes:
        before: The old side's cost, as `cs.cost` gives it.
        after: The new side's.
    """

    before: Cost
    after: Cost

    @property
    def _old(self) -> Bill:
        return self.before.bill

    @property
    def _new(self) -> Bill:
        return self.after.bill

    @cached_property
    def is_judged(self) -> Flags:
        """By set and scenario, whether both sides have it."""
        return self._old.service.is_judged & self._new.service.is_judged

    @cached_property
    def like_for_like(self) -> tuple[Amounts, Amounts]:
        """By set, scenario and job, the old and new dollars of the same work.

        Calls that are not served are no saving. Where the old side could not serve them, they count at what they cost
        in its usual scenario. Where the new side cannot, they count at their old cost.
        """
        old = self._old.priced_cost
        was_unserved = (self._old.unserved_calls > 0) & (self._new.unserved_calls == 0)
        old = np.where(was_unserved, old[:, :1], old)
        return old, np.where(self._new.unserved_calls > 0, old, self._new.priced_cost)

    @cached_property
    def is_unknown(self) -> Flags:
        """By set, scenario and job, whether calls move to or from a model that has no price."""
        codes: dict[object, int] = {}
        old, new = (_fingerprint(bill, codes, np.isnan(bill.part_cost)) for bill in (self._old, self._new))
        is_served: Flags = self._new.unserved_calls == 0
        return ~np.isclose(old, new, rtol=TOLERANCE, atol=0) & is_served

    @cached_property
    def effort_rises(self) -> Flags:
        """By set, scenario and job, whether the same models serve at a higher effort, which is not priced."""
        codes: dict[object, int] = {}
        old, new = (_fingerprint(bill, codes, bill.part_is_served) for bill in (self._old, self._new))
        old_level, new_level = (_effort_levels(bill) for bill in (self._old, self._new))
        return np.isclose(old, new, rtol=TOLERANCE, atol=0) & (new_level > old_level + TOLERANCE) & (old > 0)

    def frame(self) -> pd.DataFrame:
        """A row for each set and scenario that both sides have.

        Returns:
            `override_set`, `scenario`, then `X_old` and `X_new` for `cost`, `unserved_calls`, `unpriced_calls` and
            `priced_cost`. `rise` is in dollars for the same work, and is missing where calls move to or from a model
            with no price. `effort_unpriced` says that some job's effort rises too.
        """
        service = self._new.service
        columns: dict[str, Any] = key_columns(override_set=service.sets, scenario=tuple(service.scenarios))
        sides = {"old": self._old, "new": self._new}
        for side, bill in sides.items():
            columns[f"cost_{side}"] = np.where(
                bill.unpriced_calls.any(axis=2), np.nan, bill.priced_cost.sum(axis=2)
            ).ravel()
        for figure in ("unserved_calls", "unpriced_calls", "priced_cost"):
            columns |= {f"{figure}_{side}": getattr(bill, figure).sum(axis=2).ravel() for side, bill in sides.items()}
        old, new = self.like_for_like
        columns["rise"] = np.where(self.is_unknown.any(axis=2), np.nan, (new - old).sum(axis=2)).ravel()
        columns["effort_unpriced"] = self.effort_rises.any(axis=2).ravel()
        return with_formats(frame_of(columns)[self.is_judged.ravel()].reset_index(drop=True), FORMATS)

    @cached_property
    def is_changed(self) -> Flags:
        """By set, scenario and job, whether any figure differs."""
        differs = self.is_unknown | self.effort_rises
        for figure in ("priced_cost", "unserved_calls"):
            differs |= ~np.isclose(getattr(self._old, figure), getattr(self._new, figure), rtol=TOLERANCE, atol=0)
        return differs & self.is_judged[:, :, None]

    @property
    def summary(self) -> str:
        """What a month costs now, in the usual scenario and with no overrides."""
        usual = next(iter(self._new.service.scenarios.values()))
        before, after, change = self.in_words(0, 0)
        if not self.is_changed[0, 0].any():
            elsewhere = " Its cost changes elsewhere." if self.is_changed.any() else ""
            return f"With {usual}, a month costs {after}, as before.{elsewhere}"
        return f"With {usual}, a month goes from {before} to {after}: {change}."

    def in_words(self, set_code: int, scenario: int, jobs: int | slice = slice(None)) -> tuple[str, str, str]:
        """The cost of some jobs before, their cost after, and how it changes."""
        cells = (set_code, scenario, jobs)
        before, after = (
            cost_in_words(bill.priced_cost[cells].sum(), bill.unpriced_calls[cells].sum())
            for bill in (self._old, self._new)
        )
        old, new = (dollars[cells].sum() for dollars in self.like_for_like)
        change = "by an unknown amount" if self.is_unknown[cells].any() else difference_in_words(old, new)
        if self.effort_rises[cells].any():
            change += ", plus a rise in effort that is not priced"

        unserved = self._new.unserved_calls[cells] - self._old.unserved_calls[cells]
        stopped = np.maximum(unserved, 0).sum()
        started = np.maximum(-unserved, 0).sum()
        if stopped:
            rest = "" if change == "the same" else f", and the rest cost {change}"
            change = f"{calls_in_words(stopped)} are no longer served{rest}"
        elif started and scenario:
            change = (
                f"{calls_in_words(started)} are newly served; counting them at their usual cost before, it is {change}"
            )
        return before, after, change

    def tile(self, host: str, scenario: str | None) -> Tile:
        names = self._new.scenario_names
        place = (self._new.set_code(host), names.index(scenario) if scenario in names else 0)
        label = f"Cost a month, with {self._new.service.scenarios[names[place[1]]]}"
        label += "" if host == DEFAULTS else f", on {host}"
        before, after, change = self.in_words(*place)
        if not self.is_changed[place].any():
            return Tile(
                label, after, "as before" + (", with work that stops" if self._new.unserved_calls[place].any() else "")
            )
        if (self._new.unserved_calls[place] > self._old.unserved_calls[place]).any():
            return Tile(label, f"{before} → {after}", "no saving: some work stops", BAD)
        return Tile(label, f"{before} → {after}", change)

    def largest_tile(self) -> Tile:
        """The tile of the usual scenario, unless cost rises by more elsewhere, or changes only elsewhere."""
        old, new = (dollars.sum(axis=2) for dollars in self.like_for_like)
        is_shown = [name not in self._new.service.not_shown for name in self._new.scenario_names]
        places = np.argwhere(np.logical_and(self.is_changed.any(axis=2), is_shown))
        place = telling_place((new - old)[tuple(places.T)], places.sum(axis=1) == 0, places[:, 0] == 0)
        set_code, scenario = (0, 0) if place is None else places[place].tolist()
        return self.tile(str(self._new.service.sets.categories[set_code]), self._new.scenario_names[scenario])

    def blocks(self) -> list[Block]:
        blocks: list[Block] = [Heading("Cost of a month"), Text(self.summary)]
        if not self.is_changed.any():
            return [
                *blocks,
                Text(" ".join(["No scenario that both sides have changes in cost.", *self._new.about_idle_jobs])),
            ]
        return [*blocks, *self._scenarios_table(), *self._jobs_table(), *assumed(self.assumptions)]

    def _scenarios_table(self) -> Iterator[Block]:
        """The scenarios in which something changes, with the sets that fare alike together."""
        service = self._new.service
        scenarios = self._new.scenario_names
        rows = self.frame().drop(columns=["cost_old", "cost_new"]).round(9).fillna({"rise": np.inf})
        is_changed: Flags = np.logical_or.reduce(self.is_changed[self.is_judged], axis=1)
        rows = rows[~rows["scenario"].isin(service.not_shown) & is_changed]
        rows = rows.sort_values(["scenario", "rise"], ascending=[True, False], kind="stable")
        distinct = across_sets(rows, list(rows.columns[1:]), self._new.shape[0])
        # Only the first rows are shown, so only they are put into words.
        for row in distinct[:ROWS]:
            row |= dict(
                zip(("before", "after", "change"), self.in_words(row["first"], scenarios.index(row["scenario"])))
            )
        if distinct:
            rest = (
                f"{len(distinct) - ROWS:,} smaller rises are left out. JSON output and a report's grid have every one."
            )
            columns = ("scenario", "before", "after", "change", "sets")
            yield Table(table_of(distinct, *columns, one_set=self._new.shape[0] == 1), formats=AS_FIGURES, rest=rest)

    def _jobs_table(self) -> Iterator[Block]:
        old, new = (dollars[0, 0] for dollars in self.like_for_like)
        changed = sorted(np.flatnonzero(self.is_changed[0, 0]).tolist(), key=lambda job: -abs(new[job] - old[job]))
        names = list(self._new.traffic.jobs)
        if changed:
            rows = [(names[job], *self.in_words(0, 0, job)) for job in changed]
            yield Heading(f"By job, with {next(iter(self._new.service.scenarios.values()))}", 4)
            yield Table(pd.DataFrame(rows, columns=["job", "before", "after", "change"]), MOST_JOBS, AS_FIGURES)

    @property
    def assumptions(self) -> list[str]:
        """What the figures of both sides rest on."""
        return list(dict.fromkeys([*self._new.assumptions, *self._old.why_unpriced]))

    def details(self) -> dict[str, object]:
        return {"cost": self.frame(), "cost_summary": self.summary, "cost_assumptions": self.assumptions}


def telling_place(rises: Amounts, is_usual: Flags, has_no_overrides: Flags) -> int | None:
    """Of the places where cost changes, the one to put on a first screen. A saving never hides a rise."""
    rising = rises > TOLERANCE
    for is_candidate in (rising & is_usual, rising & has_no_overrides, rising, is_usual, has_no_overrides, ~rising):
        if is_candidate.any():
            return int(np.flatnonzero(is_candidate)[np.abs(rises[is_candidate]).argmax()])
    return None


def _fingerprint(bill: Bill, codes: dict[object, int], counts: Flags) -> Amounts:
    """By set, scenario and job, a number that stays the same while the parts that count go to the same models.

    `codes` numbers the models, and is shared by the sides that will be compared.
    """

    def weight(offer: Offer | None) -> float:
        model = offer and (identity_of(offer.vendor_id or offer.model), offer.provider)
        # Irrational weights, so that no other mix of models gives the same sum.
        return float(np.sqrt(np.pi + codes.setdefault(model, len(codes))))

    weights = look_up(np.array([weight(offer) for offer in bill.service.offers]), bill.service.offer, 0.0)
    return bill.by_cell(bill.part_calls * counts * weights)


def _effort_levels(bill: Bill) -> Amounts:
    """By set, scenario and job, the mean place of its efforts on their scale. With none, a model runs at medium."""
    service = bill.service
    usual = service.efforts.index("medium") if "medium" in service.efforts else 0
    return bill.by_cell(np.where(service.effort == ABSENT, usual, service.effort) * service.share)


def traffic_edits(old: Traffic, new: Traffic) -> Iterator[str]:
    """A sentence that names the jobs whose traffic a change edits."""

    def figures(traffic: Traffic, job: str) -> object:
        return traffic.jobs[job][:2] if job in traffic.jobs else None

    edited = [job for job in {**new.jobs, **old.jobs} if figures(old, job) != figures(new, job)]
    if edited:
        yield f"The traffic of {first_few(edited, 6)} is edited. Both sides are priced on the new figures."
