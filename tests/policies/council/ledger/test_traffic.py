"""Recorded calls in a diff."""

import pytest

import councilsim as cs
from tests.policies.council.ledger.support import call, lines
from tests.support import rows_of


def test_a_diff_weighs_recorded_calls(council, write):
    tokens = {"input": 1_000_000, "output": 100_000}
    moved = call("lens-draft", "opus-4.8", "high", "claude-code")
    path = write(
        "l.jsonl",
        lines(
            moved | {"tokens": tokens}, moved, call("round-report", "sonnet-5", "low", "claude-code"), {"model": "x"}
        ),
    )
    diff = cs.diff(council, council.with_pick("lens-draft", "both", "haiku"), ledger=path)
    (row,) = rows_of(diff.traffic.frame())
    assert (diff.traffic.share, row["cost_old"], row["cost_new"]) == pytest.approx((2 / 3, 5 + 2.5, 1 + 0.5))
    assert "1 are unpriced" in str(diff) and "Assumptions" in str(diff)
