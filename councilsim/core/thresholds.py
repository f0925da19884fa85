"""How far a change may raise what a policy spends."""

from typing import NamedTuple

from councilsim.core.errors import InputError
from councilsim.core.numbers import as_share, is_number
from councilsim.core.options import Options


class Thresholds(NamedTuple):
    """Limits on how far a change may raise a workload's figures, or the cost of a month's traffic.

    A figure with no limit may rise freely.

    Args:
        calls: The most that a run's expected calls may rise by, in calls.
        refusal: The most that the chance of a refusal may rise by, such as `0.05` or `"5%"`.
        cost: The most that the expected cost may rise by, as a share of the old cost, such as `0.1` or `"10%"`.

    Example:
        >>> dearer = cs.load().with_pick("lens-draft-noise", "both", "opus-4.8")
        >>> cs.diff(cs.load(), dearer, workload="data/review.yaml", thresholds=cs.Thresholds(cost="1%")).outcome
        'unsafe'
    """

    calls: float | None = None
    refusal: float | str | None = None
    cost: float | str | None = None

    def checked(self) -> Thresholds:
        """The same thresholds as plain numbers. One that makes no sense raises `InputError`."""
        if self.calls is not None and not is_number(self.calls, low=0):
            raise InputError(f"{self.calls!r} cannot be a threshold. Give a finite number from 0.")
        return Thresholds(
            calls=self.calls,
            refusal=None if self.refusal is None else as_share(self.refusal, "the threshold for refusals"),
            cost=None if self.cost is None else as_share(self.cost, "the threshold for cost"),
        )

    def beyond_traffic(self, options: Options) -> Thresholds:
        """The thresholds that need something more than the traffic among these options, if there is any."""
        return self._replace(cost=None) if "traffic" in options.given else self
