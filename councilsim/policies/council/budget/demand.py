"""How many calls one step makes when nothing stops it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Chances = NDArray[np.float64]


class Demand(NamedTuple):
    """Chances for a step that starts and is never refused. Each array is indexed by a number of calls, `n`.

    Attributes:
        done: That it ends done, after exactly `n` calls.
        failed: That it ends failed, after exactly `n` calls.
        more: That it asks for more than `n` calls. These add up to its expected calls.
    """

    done: Chances
    failed: Chances
    more: Chances


def demand(turns: int, attempts: int, failure: float) -> Demand:
    """The demand of a step whose `turns` each have some `attempts`, which fail with the chance `failure`.

    One turn of two attempts that each fail half the time has `done` [0, 0.5, 0.25], `failed` [0, 0, 0.25] and
    `more` [1, 0.5].
    """
    # A turn succeeds on call n if n - 1 attempts fail first. It never does on no calls.
    turn_succeeds = np.append(0.0, failure ** np.arange(attempts) * (1 - failure))
    turn_fails = failure**attempts

    # Before the first turn, all turns so far are done, with no calls.
    done = np.ones(1)
    failed = np.zeros(turns * attempts + 1)
    for _ in range(turns):
        # A turn that fails has used all its attempts, on top of the calls of the turns before it.
        failed[attempts : attempts + len(done)] += done * turn_fails
        done = np.convolve(done, turn_succeeds)

    exactly = done + failed
    at_least = np.cumsum(exactly[::-1])[::-1]
    return Demand(done, failed, more=at_least[1:])
