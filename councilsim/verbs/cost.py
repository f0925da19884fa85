"""What a month of traffic costs."""

from councilsim.core.dates import Moment
from councilsim.core.errors import InputError
from councilsim.core.file import PathLike
from councilsim.core.policy import Policy
from councilsim.io.sources import loaded_cases
from councilsim.loading import as_policy, options_for
from councilsim.review.cost.cost import Cost
from councilsim.review.cost.gate import cost_of
from councilsim.review.cost.traffic import TrafficLike
lazy from councilsim.policies.types import CasesLike, OutagesLike


def cost(
    policy: Policy | PathLike,
    traffic: TrafficLike,
    overrides: CasesLike | None = None,
    *,
    scenarios: OutagesLike | None = None,
    as_of: Moment | None = None,
) -> Cost:
    """What a month costs, in every scenario and under every override set.

    Args:
        policy: A council or a router, or its path.
        traffic: Each job's calls in a month and one call's tokens: a DataFrame, its path, or measured traffic.
        overrides: The policy's override sets or hosts.
        scenarios: For a router, the outages to price, as its `sweep` takes them. By default, each provider down alone.
        as_of: The day of the list prices. By default the project's, or else today.

    Returns:
        The cost, with `totals()`, `by("model")`, `sentences` and `assumptions`. Its frame has `override_set`,
        `scenario`, `job`, `calls`, `cost`, `unserved_calls`, `unpriced_calls` and `priced_cost`.

    Example:
        >>> traffic = "data/traffic.csv"
        >>> cs.cost("data/model-council.ts", traffic, as_of="2027-01-02").sentences[0]
        'With Claude and Codex, a month costs $...'
    """
    loaded = as_policy(policy, as_of)
    options = options_for(loaded, {"traffic": traffic, "scenarios": scenarios})
    priced = cost_of(loaded.run(loaded_cases(overrides, loaded)), options)
    if priced is None:
        raise InputError("a cost needs traffic: a table with job, calls, input and output.")
    return priced
