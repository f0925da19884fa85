"""The cost of a month that users hold: as frames, in sentences, and as it is shown."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from councilsim.core.blocks import GOOD, WARN, Block, Format, Items, Table, Text, Tile, assumed, section, with_formats
from councilsim.core.errors import known_name
from councilsim.core.findings import DEFAULTS
from councilsim.core.frames import categorical, frame_of, key_columns, look_up, records, text_column
from councilsim.core.grouping import across_sets, table_of
from councilsim.core.precedence import ABSENT
from councilsim.core.words import counted, first_few, percent
from councilsim.render.result import Result
from councilsim.review.cost.bill import Bill
from councilsim.review.cost.words import calls_in_words, cost_in_words, difference_in_words

KEYS = ["override_set", "scenario"]
GROUPINGS = ("job", "model", "provider")
FORMATS: dict[str, Format] = {
    "model": "model",
    "cost": "dollars",
    "priced_cost": "dollars",
    **dict.fromkeys(("calls", "unserved_calls", "unpriced_calls"), "count"),
}
MOST_SCENARIOS = 25


@dataclass(frozen=True, repr=False, eq=False)
class Cost(Result):
    """What a month of traffic costs, in every scenario and under every set. `cs.cost` makes one.

    `frame()` has a row for each job, `totals()` one for each set and scenario, and `by("model")` one for each model.
    `sentences` say it in words, and `assumptions` say what it rests on.
    """

    bill: Bill

    @property
    def assumptions(self) -> list[str]:
        """Sentences that say what the figures rest on, and why any calls have no price."""
        return self.bill.assumptions

    def frame(self) -> pd.DataFrame:
        """A row for each set, scenario and job of the traffic.

        Returns:
            `override_set`, `scenario`, `job`, its `calls`, the `cost` of those that are served, `unserved_calls` and
            `unpriced_calls`. The cost is missing where some calls are unpriced, and `priced_cost` is that of the rest.
        """
        bill = self.bill
        keys = key_columns(**self._axes(), job=tuple(bill.traffic.jobs))
        calls = np.broadcast_to(bill.job_calls, bill.shape)
        frame = _figures(keys, calls, bill.priced_cost, bill.unserved_calls, bill.unpriced_calls)
        return _rows_where(frame, bill.service.is_judged.repeat(bill.shape[2]))

    def totals(self) -> pd.DataFrame:
        """The same columns but `job`, with a row for each set and scenario."""
        bill = self.bill
        calls = np.full(bill.shape[:2], bill.job_calls.sum())
        sums = (each.sum(axis=2) for each in (bill.priced_cost, bill.unserved_calls, bill.unpriced_calls))
        return _rows_where(_figures(key_columns(**self._axes()), calls, *sums), bill.service.is_judged.ravel())

    def overview(self) -> pd.DataFrame:
        """The totals with no overrides, in the scenarios that are shown, less the columns that say nothing."""
        totals = self.totals()
        is_shown = (totals["override_set"] == DEFAULTS) & ~totals["scenario"].isin(self.bill.service.not_shown)
        needless = ["override_set", "calls"] + (
            [] if totals["unpriced_calls"].any() else ["unpriced_calls", "priced_cost"]
        )
        return totals[is_shown].drop(columns=needless)

    def by(self, column: str) -> pd.DataFrame:
        """The same figures for each set and scenario, split by `column`: `job`, `model` or `provider`.

        The calls that are not served have a row with no model or provider.
        """
        if known_name("grouping", column, GROUPINGS) == "job":
            return self.frame()
        bill = self.bill
        service = bill.service
        names = text_column([getattr(offer, column, "(unknown)") for offer in service.offers])
        set_and_scenario = service.cell // bill.shape[2]
        is_unpriced = np.isnan(bill.part_cost)
        parts = pd.DataFrame(
            {
                "place": set_and_scenario,
                "name": look_up(names.codes, service.offer, ABSENT),
                "calls": bill.part_calls,
                "priced": np.nan_to_num(bill.part_cost),
                "unserved": bill.part_calls * ~bill.part_is_served,
                "unpriced": bill.part_calls * is_unpriced,
            }
        )
        sums = parts[service.is_judged.ravel()[set_and_scenario]].groupby(["place", "name"], as_index=False).sum()
        keys = {key: values.take(sums["place"].to_numpy()) for key, values in key_columns(**self._axes()).items()}
        keys[column] = categorical(sums["name"].to_numpy(), names.dtype)
        return _figures(keys, *(sums[name].to_numpy() for name in ("calls", "priced", "unserved", "unpriced")))

    def _axes(self) -> dict[str, tuple[str, ...] | pd.CategoricalDtype]:
        return {"override_set": self.bill.service.sets, "scenario": tuple(self.bill.service.scenarios)}

    @property
    def sentences(self) -> list[str]:
        """With no overrides: what a month costs in the usual scenario, and then how each other one differs."""
        bill = self.bill
        usual, *others = bill.service.scenarios.values()
        sentences = [f"With {usual}, a month costs {self._total_in_words(0, 0)}{self._stops_in_words(0, 0)}."]
        # The worst come first: those that stop the most calls, and then the dearest.
        unserved = bill.unserved_calls[0].sum(axis=1)
        dollars = bill.priced_cost[0].sum(axis=1)
        for scenario in sorted(self._shown_scenarios(), key=lambda code: (-unserved[code], -dollars[code])):
            sentences.append(f"With {others[scenario - 1]}, {self._against_the_usual(scenario)}.")
        return sentences

    def _shown_scenarios(self) -> Iterator[int]:
        """The codes of the scenarios but the usual one, less those that the kind does not show."""
        service = self.bill.service
        return (code for code, name in enumerate(service.scenarios) if code and name not in service.not_shown)

    def _total_in_words(self, set_code: int, scenario: int) -> str:
        bill = self.bill
        return cost_in_words(bill.priced_cost[set_code, scenario].sum(), bill.unpriced_calls[set_code, scenario].sum())

    def _stops_in_words(self, set_code: int, scenario: int) -> str:
        unserved = self.bill.unserved_calls[set_code, scenario]
        jobs = [job for job, calls in zip(self.bill.traffic.jobs, unserved) if calls]
        return f", and {calls_in_words(unserved.sum())} are not served ({first_few(jobs)})" if jobs else ""

    def _against_the_usual(self, scenario: int) -> str:
        """Only the jobs that are served in both are compared, so that work which stops is no saving."""
        bill = self.bill
        is_served = (bill.unserved_calls[0, 0] == 0) & (bill.unserved_calls[0, scenario] == 0)
        usual, own = (bill.priced_cost[0, code][is_served] for code in (0, scenario))
        usual_unpriced, own_unpriced = (bill.unpriced_calls[0, code][is_served] for code in (0, scenario))
        stops = self._stops_in_words(0, scenario).removeprefix(", and ")
        subject = f"{stops}, and the rest cost" if stops else "a month costs"
        if stops and not is_served.any():
            return stops
        if not np.allclose(usual_unpriced, own_unpriced):
            return f"{subject} {cost_in_words(own.sum(), own_unpriced.sum())}"
        if not stops and own_unpriced.any() and not own.any():
            return "the same unpriced models serve"
        difference = difference_in_words(usual.sum(), own.sum(), " a month" if stops else "")
        return f"{subject} {difference}" if stops else f"{subject} {difference}: {self._total_in_words(0, scenario)}"

    def tile(self, host: str, scenario: str | None) -> Tile:
        names = self.bill.scenario_names
        code = names.index(scenario) if scenario in names else 0
        label = f"Cost a month, with {self.bill.service.scenarios[names[code]]}"
        return Tile(label, self._total_in_words(self.bill.set_code(host), code), "at list prices")

    def blocks(self) -> list[Block]:
        bill = self.bill
        first, *others = self.sentences
        is_whole = not (bill.unpriced_calls[0, 0].any() or bill.unserved_calls[0, 0].any())
        usual = next(iter(bill.service.scenarios.values()))
        blocks: list[Block] = [
            Text(first, GOOD if is_whole else WARN),
            Items([[line] for line in others], MOST_SCENARIOS),
        ]
        for column in ("job", "model"):
            blocks += section(f"By {column}, with {usual}", self._breakdown(column))
        if bill.shape[0] > 1:
            blocks += section(f"By set ({counted(bill.shape[0] - 1, 'set')} and the defaults)", self._sets_table())
        return [*blocks, *assumed(self.assumptions)]

    def _breakdown(self, column: str) -> Table:
        """The usual scenario with no overrides, the dearest first."""
        alone = Cost(self.bill.usual_alone()).by(column).sort_values("priced_cost", ascending=False, kind="stable")
        # A share of a total that is not known would mislead.
        total = 0 if alone["unpriced_calls"].any() else alone["priced_cost"].sum()
        rows = [
            {
                column: row[column] or "not served",
                "calls": row["calls"],
                "cost": _cell_text(row),
                "share": percent(row["priced_cost"] / total) if total and row["priced_cost"] else "",
            }
            for row in records(alone)
        ]
        return Table(
            pd.DataFrame(rows).drop(columns=[] if total else ["share"]),
            formats={"model": "model", "calls": "count", "cost": "figure", "share": "figure"},
        )

    def _sets_table(self) -> Table:
        totals = self.totals().round(9)
        totals = totals[~totals["scenario"].isin(self.bill.service.not_shown)]
        totals = totals.sort_values(["scenario", "priced_cost"], ascending=[True, False], kind="stable")
        rows = across_sets(totals, ["scenario", "priced_cost", "unpriced_calls", "unserved_calls"], self.bill.shape[0])
        rows = [row | {"cost": cost_in_words(row["priced_cost"], row["unpriced_calls"])} for row in rows]
        columns = ["scenario", "cost", *(["unserved_calls"] if totals["unserved_calls"].any() else []), "sets"]
        return Table(table_of(rows, *columns), formats={"unserved_calls": "count", "cost": "figure"})

    def details(self) -> dict[str, object]:
        return {"summary": self.sentences, "totals": self.totals(), "assumptions": self.assumptions}


def _figures(keys: dict[str, pd.Categorical], *figures: np.ndarray) -> pd.DataFrame:
    """Keys, then the calls, the priced cost, the unserved calls and the unpriced ones, as a frame of its own."""
    calls, priced, unserved, unpriced = (each.flatten() for each in figures)
    columns = {
        "calls": calls,
        "cost": np.where(unpriced > 0, np.nan, priced),
        "unserved_calls": unserved,
        "unpriced_calls": unpriced,
        "priced_cost": priced,
    }
    return with_formats(frame_of({**keys, **columns}), FORMATS)


def _rows_where(frame: pd.DataFrame, is_kept: np.ndarray) -> pd.DataFrame:
    return frame if is_kept.all() else frame[is_kept].reset_index(drop=True)


def _cell_text(row: dict[str, float]) -> str:
    return "not served" if row["unserved_calls"] else cost_in_words(row["priced_cost"], row["unpriced_calls"])
