"""The replay that users hold. Its kind makes its rows, `outcome` adds them up, and `replay_view` shows them."""

import pandas as pd

from councilsim.core.blocks import Block, with_formats
from councilsim.io.ledger.tally import stacked, summed
from councilsim.render.result import Gate
from councilsim.review.ledger.outcome import ReplayOutcome
from councilsim.review.ledger.replay_view import replay_blocks


class Replay(ReplayOutcome, Gate):
    """Whether recorded calls followed the policy. `cs.replay` makes one.

    It has an `outcome` (`safe`, `unsafe` or `unknown`), `ok`, a `reason` and `count(verdict)`. Replays of a ledger's
    parts add up with `+` or `sum`, and the stricter `min_compared` then holds.
    """

    @property
    def ok(self) -> bool:
        """True when the outcome is `safe`."""
        return self.outcome == "safe"

    def frame(self) -> pd.DataFrame:
        """A row for each distinct call.

        Returns:
            `override_set`, `scenario`, `job` and `seat`. Then `expected_model`, `expected_effort` and
            `expected_harness`, and the recorded `model`, `effort` and `harness`. Then the `verdict`, the likely `cause`
            of any but a match, the `count` of such records, and the line or row of the `first`. A router's
            rows have no scenario or seat, and have a `provider` for the harness.
        """
        return with_formats(self.rows.copy(), {"expected_model": "model", "model": "model"})

    def blocks(self) -> list[Block]:
        return replay_blocks(self)

    def details(self) -> dict[str, object]:
        """The outcome and all that it rests on, as JSON output has them."""
        since = self.scope.since
        return {
            "ok": self.ok,
            "outcome": self.outcome,
            "reason": self.reason,
            "counts": {verdict: self.count(verdict) for verdict in self.scope.verdicts},
            "compared": self.compared,
            "model_calls": self.model_calls,
            "min_compared": self.min_compared,
            "skipped_lines": self.skipped_lines,
            "fields_not_compared": self.fields_not_compared,
            "hosts_not_told_apart": self.hosts_not_told_apart,
            "since": None if since is None else since.isoformat(),
        }

    def __add__(self, other: Replay) -> Replay:
        return Replay(
            rows=summed(stacked([self.rows, other.rows])),
            prefix=self.prefix,
            scope=self.scope.joined(other.scope),
            min_compared=max(self.min_compared, other.min_compared),
            unseen_calls=self.unseen_calls + other.unseen_calls,
        )

    def __radd__(self, zero: int) -> Replay:
        # `sum` starts from 0.
        return self
