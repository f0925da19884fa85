"""Why one job gets what it does in one outage."""

from dataclasses import dataclass

import pandas as pd

from councilsim.core.blocks import BAD, GOOD, Block, Table, Text, with_formats
from councilsim.core.frames import from_rows, with_numbers
from councilsim.core.words import first_few, percent
from councilsim.policies.router.rules.candidates import Candidate, Candidates, Outage
from councilsim.policies.router.rules.outages import outage_in_words
from councilsim.policies.router.rules.serving import who_serves
from councilsim.policies.router.rules.sweep import FORMATS
from councilsim.render.result import Result

COLUMNS = ("rank", "provider", "model", "effort", "status", "share", "why", "where")


@dataclass(frozen=True, repr=False)
class RouterExplanation(Result):
    """One job's candidates in one outage.

    Attributes:
        job: The job.
        down: The providers that are down.
        candidates: Its list.
        shares: For each candidate, its part of the calls, or None if it does not serve.
        failing: The models in the list that cannot answer, each with the reason. They are counted as if they could.
    """

    job: str
    down: tuple[str, ...]
    candidates: Candidates
    shares: tuple[float | None, ...]
    failing: tuple[str, ...]

    @property
    def _serving(self) -> list[tuple[Candidate, float]]:
        return [(candidate, share) for candidate, share in zip(self.candidates, self.shares) if share is not None]

    @property
    def runnable(self) -> bool:
        """Whether anything serves the job."""
        return bool(self._serving)

    @property
    def model(self) -> str | None:
        """The model that serves, or the first of those that share the calls."""
        return self._serving[0][0].model if self.runnable else None

    @property
    def provider(self) -> str | None:
        """That model's provider."""
        return self._serving[0][0].provider if self.runnable else None

    @property
    def summary(self) -> str:
        """Who serves, in one sentence."""
        opening = f"With {outage_in_words(self.down)}, {self.job}"
        if not self.runnable:
            return f"{opening} is not served."
        first, _ = self._serving[0]
        if len(self._serving) == 1:
            return f"{opening} is served by {first.pick}, at rank {first.rank}."
        parts = ", ".join(f"{candidate.pick} ({percent(share)})" for candidate, share in self._serving)
        return f"{opening} is shared at rank {first.rank} by {parts}."

    def frame(self) -> pd.DataFrame:
        """Each candidate, with its `status` (`down`, `serves` or `waits`), `why` it is in the list, and `where`."""
        rows = []
        for each, share in zip(self.candidates, self.shares):
            why = each.why or ("first choice" if each.rank == 1 else f"fallback {each.rank - 1}")
            rows.append((each.rank, *each.pick, self._status(each, share), share, why, each.where))
        return with_formats(with_numbers(from_rows(rows, COLUMNS), rank="int64", share="float64"), FORMATS)

    def _status(self, candidate: Candidate, share: float | None) -> str:
        if candidate.provider in self.down:
            return "down"
        return "waits" if share is None else "serves"

    def blocks(self) -> list[Block]:
        blocks: list[Block] = [Text(self.summary, GOOD if self.runnable else BAD)]
        if self.failing:
            blocks.append(Text(f"Counted here, though its calls would fail: {first_few(self.failing)}.", BAD))
        return [*blocks, Table(self.frame().dropna(axis=1, how="all"), 200)]

    def details(self) -> dict[str, object]:
        return {
            "summary": self.summary,
            "job": self.job,
            "down": list(self.down),
            "runnable": self.runnable,
            "failing": list(self.failing),
        }


def explain(job: str, candidates: Candidates, down: Outage, failing: tuple[str, ...] = ()) -> RouterExplanation:
    """The explanation of one list."""
    (serving,) = who_serves(candidates, [down])
    # By identity, since a list may hold two candidates that are equal.
    share_of = {id(candidate): share for candidate, share in serving}
    shares = tuple(share_of.get(id(each)) for each in candidates)
    return RouterExplanation(job, tuple(sorted(down)), candidates, shares, failing)
