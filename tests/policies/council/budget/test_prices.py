"""What a call costs."""

from datetime import UTC, datetime

import genai_prices
import pytest

import councilsim as cs
from tests.policies.council.budget.support import both, exactly

TOKENS = {"input": 1000, "output": 2000, "cache_read": 3_000_000, "cache_write": 4000, "requests": 20}


@pytest.mark.parametrize("day", ["2026-09-01", "2026-12-01"])
def test_cost_prices_one_request_at_the_pinned_date(council, workload, day):
    usage = genai_prices.Usage(
        input_tokens=150_250, cache_read_tokens=150_000, cache_write_tokens=200, output_tokens=100
    )
    request = genai_prices.calc_price(
        usage, "gpt-5.6-sol", genai_request_timestamp=datetime.fromisoformat(day).replace(tzinfo=UTC)
    )
    budget = cs.budget(council, workload({"seat": "flagged-codex", "turns": 3}, tokens=TOKENS, priced_on=day))
    assert both(budget.frame())[0]["expected_cost"] == exactly(float(request.total_price) * 20 * 3)
    assert day in str(budget)


def test_unpriced_stays_unknown_and_own_prices_come_first(council, workload):
    typo = council.with_model("typo", "claude", "claude-opus-4-8x").with_pick("lens-draft", "both", "typo")
    steps = [{"seat": "design"}, {"seat": "chat"}]
    row = both(cs.budget(typo, workload(*steps, tokens=TOKENS, priced_on="2026-12-01")).frame())[0]
    assert (row["expected_cost"], row["unpriced_calls"]) == (None, 1)
    own = workload(
        *steps, tokens=TOKENS, priced_on="2026-12-01", prices={"typo": 2, "sonnet-5": 0}, efforts={"high": 3}
    )
    assert both(cs.budget(typo, own).frame())[0]["expected_cost"] == exactly(3.007 * 2 * 3)
    assert both(cs.budget(council, workload(*steps)).frame())[0]["expected_cost"] is None
