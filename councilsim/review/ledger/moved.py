"""The recorded calls that a change would move, and what their tokens cost before and after."""

import math
from dataclasses import dataclass

import pandas as pd

from councilsim.core.blocks import Block, Format, Heading, Table, Text, assumed, with_formats
from councilsim.core.frames import records
from councilsim.core.words import counted, dollars, percent
from councilsim.render.result import Result
from councilsim.review.ledger.replay_view import pick_words

FORMATS: dict[str, Format] = {
    "recorded_model": "model",
    "model_old": "model",
    "model_new": "model",
    "cost_old": "dollars",
    "cost_new": "dollars",
}
NO_TOKENS = (
    "Some records have no tokens that councilsim reads: tokens.input and tokens.output, or the names of OpenAI's or "
    "Anthropic's usage records."
)


@dataclass(frozen=True, repr=False, eq=False)
class MovedCalls(Result):
    """The recorded calls that a change would move to another pick. It is a diff's `traffic`.

    Attributes:
        rows: The calls that move, as `frame` describes them.
        placed: How many records have a place in the old policy.
        recorded: How many records there are.
        assumptions: Sentences that say what the costs rest on, and why any call is unpriced.
    """

    rows: pd.DataFrame
    placed: int
    recorded: int
    assumptions: tuple[str, ...]

    def frame(self) -> pd.DataFrame:
        """A row for each kind of call that moves.

        Returns:
            `job`, `recorded_model`, `model_old`, `model_new`, `effort_old` and `effort_new`. A council's rows have
            `scenario` and `seat` too, and a router's `provider_old` and `provider_new`. Then the `count` of calls, how
            many came `with_tokens`, and their `input`, `output`, `cache_read` and `cache_write`. Then `cost_old` and
            `cost_new`, which are missing where a model is unpriced, no tokens were recorded or nothing serves the
            calls, and `effort_unpriced`, which says that the effort changes too.
        """
        return with_formats(self.rows.copy(), FORMATS)

    @property
    def moved(self) -> int:
        """How many recorded calls would move."""
        return int(self.rows["count"].sum())

    @property
    def share(self) -> float:
        """The share of the placed calls that would move. It is NaN if none is placed."""
        return self.moved / self.placed if self.placed else math.nan

    def blocks(self) -> list[Block]:
        heading = Heading("Recorded calls")
        if self.rows.empty:
            return [heading, Text(self._count_text())]
        rows = records(self.rows.sort_values("count", ascending=False, kind="stable"))
        shown = [
            {
                **(
                    {"seat or job": row["seat"] or row["job"], "scenario": row["scenario"]}
                    if "seat" in row
                    else {"job": row["job"]}
                ),
                "before": _side_in_words(row, "old"),
                "after": _side_in_words(row, "new"),
                "calls": row["count"],
                "cost_old": row["cost_old"],
                "cost_new": row["cost_new"],
                "effort_unpriced": row["effort_unpriced"],
            }
            for row in rows
        ]
        return [
            heading,
            Text(self._count_text() + self._cost_text()),
            Table(pd.DataFrame(shown), formats=FORMATS),
            *assumed(self.assumptions),
        ]

    def details(self) -> dict[str, object]:
        return {"share_moved": self.share, "ledger": self.frame(), "ledger_assumptions": self.assumptions}

    def _count_text(self) -> str:
        share = f" ({percent(self.share)})" if self.placed else ""
        text = f"{self.moved:,} of {counted(self.placed, 'recorded call')} would move{share}."
        unplaced = self.recorded - self.placed
        if unplaced:
            text += f" {counted(unplaced, 'other record')} could not be placed; replay says why."
        return text

    def _cost_text(self) -> str:
        priced = self.rows.dropna(subset=["cost_old", "cost_new"])
        priced_calls = int(priced["with_tokens"].sum())
        unserved_calls = int(self.rows["count"][self.rows["model_new"].isna()].sum())
        text = ""
        if priced_calls:
            before = dollars(priced["cost_old"].sum())
            after = dollars(priced["cost_new"].sum())
            caveat = ", plus changes of effort that are not priced" if priced["effort_unpriced"].any() else ""
            text += f" The tokens of {priced_calls:,} of them cost {before} before and {after} after{caveat}."
        if unserved_calls:
            text += f" {unserved_calls:,} would get no model."
        if priced_calls + unserved_calls < self.moved:
            text += f" {self.moved - priced_calls - unserved_calls:,} are unpriced: the assumptions say why."
        return text


def _side_in_words(row: dict[str, str], side: str) -> str:
    model = row[f"model_{side}"]
    provider = row.get(f"provider_{side}")
    pick = pick_words(model, row[f"effort_{side}"]) or "no model"
    return pick if provider is None or model.startswith(f"{provider}/") else f"{pick} on {provider}"
