"""How a kind of policy tells shared code about its models, so that their facts and prices can be looked up."""

from collections.abc import Callable, Mapping, Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from councilsim.core.precedence import Codes, Flags
from councilsim.core.tokens import Rates


class Offer(NamedTuple):
    """A model, and where it runs.

    Attributes:
        model: Its name, as the policy writes it.
        seller: Whose facts and list prices hold for it. None for somebody's own server.
        provider: What the policy calls the place where it runs, if it has a name for that.
        vendor_id: The seller's name for it, if the policy gives another.
        rates: The price that the policy itself gives it.
    """

    model: str
    seller: str | None
    provider: str | None = None
    vendor_id: str | None = None
    rates: Rates | None = None


class Reliance(IntEnum):
    """How much a job leans on a model. A change that raises this makes a fault in the model worse."""

    FALLBACK = 0
    # A fallback on another provider, where all that works is on one.
    LAST_RESORT = 1
    FIRST_CHOICE = 2
    # Nothing else that works could serve the job.
    SOLE = 3


class Use(NamedTuple):
    """One place where a model is really given work.

    Attributes:
        job: What it is given to, such as a job or a rule.
        where: The file and line that chose it.
    """

    offer: Offer
    effort: str | None
    job: str
    where: str
    scenario: str | None = None
    override_set: str | None = None
    reliance: Reliance = Reliance.FIRST_CHOICE


# Gives the severity of the worst fault that a model has at an effort, or None.
Judge = Callable[[Offer, str | None], str | None]


class Service(NamedTuple):
    """Who serves some jobs, in each scenario and under each set.

    A *cell* is one set, scenario and job, numbered in that order. A *part* is one offer's share of a cell's calls.
    A cell that needs no model has no part.

    Attributes:
        sets: The sets, with `defaults` first.
        scenarios: Each scenario's name, and the words that follow "with" for it. The first is the usual one.
        offers: The models. One that is None serves calls, and is not known.
        efforts: The efforts, from the lowest up.
        cell: By part, its cell.
        offer: By part, a code into `offers`, or `ABSENT` for calls that are not served.
        effort: By part, a code into `efforts`, or `ABSENT`.
        share: By part, its share of the cell's calls.
        is_judged: By set and scenario, whether that can happen.
        not_shown: The scenarios that only frames have, since nothing can run there.
        assumptions: Sentences about how calls are taken to be served.
    """

    sets: pd.CategoricalDtype
    scenarios: Mapping[str, str]
    offers: Sequence[Offer | None]
    efforts: Sequence[str]
    cell: Codes
    offer: Codes
    effort: Codes
    share: NDArray[np.float64]
    is_judged: Flags
    not_shown: Sequence[str] = ()
    assumptions: Sequence[str] = ()
