"""How far a change may raise what a policy spends."""

import math
from numbers import Real
from typing import NamedTuple

from councilsim.core.errors import InputError
from councilsim.core.shares import as_share


class Thresholds(NamedTuple):
    """How far a change may raise the expected calls, the chance of a refusal, and the cost.

    The last two are shares, such as `0.1` or `"10%"`.
    """

    calls: float | None = None
    refusal: float | str | None = None
    cost: float | str | None = None

    def checked(self) -> "Thresholds":
        """The same thresholds as plain numbers."""
        is_number = isinstance(self.calls, Real) and not isinstance(self.calls, bool)
        if self.calls is not None and not (is_number and 0 <= self.calls < math.inf):
            raise InputError(f"{self.calls!r} cannot be a threshold. Give a finite number from 0.")
        return Thresholds(
            self.calls,
            None if self.refusal is None else as_share(self.refusal, "the threshold for refusals"),
            None if self.cost is None else as_share(self.cost, "the threshold for cost"),
        )
