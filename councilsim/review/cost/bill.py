"""A month's traffic, served and priced. A call that has no price is counted, and never taken to be free."""

import math
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from councilsim.core.findings import DEFAULTS
from councilsim.core.frames import group_ids, text_type
from councilsim.core.offers import Offer, Service
from councilsim.core.options import Options
from councilsim.core.policy import Run
from councilsim.core.precedence import ABSENT, Codes, Flags
from councilsim.core.words import first_few
from councilsim.models.known import Known
from councilsim.models.prices import list_prices_in_words
from councilsim.review.cost.traffic import Traffic

Amounts = NDArray[np.float64]
MOST_NAMED = 6
SAME_TOKENS = "A call is taken to use the same tokens and cache on every model, and at every effort."


@dataclass(frozen=True, eq=False)
class Bill:
    """What each part of a `Service` costs.

    Attributes:
        idle_jobs: The policy's jobs that the traffic does not name.
    """

    traffic: Traffic
    service: Service
    known: Known
    idle_jobs: Collection[str]

    @classmethod
    def of(cls, run: Run, traffic: Traffic, options: Options) -> Bill:
        """Serve the traffic. A job that the policy lacks is not served."""
        idle_jobs = run.jobs_left_out(traffic.jobs)
        return cls(traffic, run.service(list(traffic.jobs), options), Known(run.stated), idle_jobs)

    def usual_alone(self) -> Bill:
        """The bill of the usual scenario with no overrides, and of nothing else."""
        whole = self.service
        is_kept = whole.cell < len(self.traffic.jobs)
        service = whole._replace(
            sets=text_type([DEFAULTS]),
            scenarios=dict([next(iter(whole.scenarios.items()))]),
            is_judged=np.ones((1, 1), bool),
            **{field: getattr(whole, field)[is_kept] for field in ("cell", "offer", "effort", "share")},
        )
        return replace(self, service=service)

    @cached_property
    def scenario_names(self) -> list[str]:
        """The scenarios, by their codes."""
        return list(self.service.scenarios)

    @property
    def shape(self) -> tuple[int, int, int]:
        """How many sets, scenarios and jobs there are."""
        set_count, scenario_count = self.service.is_judged.shape
        return set_count, scenario_count, len(self.traffic.jobs)

    @cached_property
    def job_calls(self) -> Amounts:
        """By job, its calls."""
        return np.array([own.calls for own in self.traffic.jobs.values()], float)

    @cached_property
    def part_job(self) -> Codes:
        """By part, its job."""
        return self.service.cell % len(self.traffic.jobs)

    @cached_property
    def part_calls(self) -> Amounts:
        """By part, its calls."""
        return self.job_calls[self.part_job] * self.service.share

    @cached_property
    def part_is_served(self) -> Flags:
        """By part, whether anything serves it."""
        return np.asarray(self.service.offer != ABSENT)

    @cached_property
    def _pairs(self) -> tuple[Codes, list[tuple[str, int]]]:
        """By part, its pair of a job and an offer's code. Then those pairs, each of which is priced once."""
        service = self.service
        columns = [(self.part_job, len(self.traffic.jobs)), (service.offer, len(service.offers))]
        pair_of_part, first_parts = group_ids(columns, len(service.cell))
        jobs = list(self.traffic.jobs)
        return pair_of_part, [(jobs[self.part_job[part]], int(service.offer[part])) for part in first_parts]

    @cached_property
    def _pair_prices(self) -> Amounts:
        _, pairs = self._pairs
        return np.array([self._price(job, code) for job, code in pairs], float)

    def _price(self, job: str, code: int) -> float:
        own = self.traffic.jobs[job]
        if code == ABSENT or own.calls == 0:
            return 0.0
        offer = self.service.offers[code]
        return math.nan if offer is None else self.known.price(offer, own.tokens)

    @cached_property
    def part_cost(self) -> Amounts:
        """By part, its dollars: 0 if it is not served, and NaN if it has no price."""
        pair_of_part, _ = self._pairs
        return self._pair_prices[pair_of_part] * self.part_calls

    def set_code(self, name: str) -> int:
        """A set's place along the first axis."""
        return int(self.service.sets.categories.get_indexer(pd.Index([name]))[0])

    def by_cell(self, amounts: Amounts) -> Amounts:
        """Amounts by part, added up by set, scenario and job."""
        totals = np.bincount(self.service.cell, amounts, math.prod(self.shape))
        return totals.astype(float, copy=False).reshape(self.shape)

    @cached_property
    def priced_cost(self) -> Amounts:
        """By set, scenario and job, the dollars of the calls that have a price."""
        return self.by_cell(np.nan_to_num(self.part_cost))

    @cached_property
    def unpriced_calls(self) -> Amounts:
        """By set, scenario and job, the calls that are served and have no price."""
        return self.by_cell(self.part_calls * np.isnan(self.part_cost))

    @cached_property
    def unserved_calls(self) -> Amounts:
        """By set, scenario and job, the calls that nothing serves."""
        return self.by_cell(self.part_calls * ~self.part_is_served)

    @cached_property
    def why_unpriced(self) -> list[str]:
        """A sentence for each reason that some calls have no price, with its remedy."""
        _, pairs = self._pairs
        jobs_by_reason: dict[str, dict[str, None]] = {}
        for (job, code), price in zip(pairs, self._pair_prices):
            if math.isnan(price):
                jobs_by_reason.setdefault(self._reason(job, self.service.offers[code]), {})[job] = None
        return [f"Unpriced, for {first_few(jobs)}: {reason}" for reason, jobs in jobs_by_reason.items()]

    def _reason(self, job: str, offer: Offer | None) -> str:
        if offer is None:
            return "the calls fall back to a model outside the policy."
        if self.traffic.jobs[job].tokens is None:
            return "the traffic gives no tokens."
        return self.known.why_unpriced(offer)

    @property
    def assumptions(self) -> list[str]:
        """Sentences that say all that the figures rest on."""
        _, pairs = self._pairs
        offers = list(filter(None, dict.fromkeys(self.service.offers[code] for _, code in pairs if code != ABSENT)))
        retired = {offer.model: None for offer in offers if self.known.is_retired(offer)}
        sentences = [
            f"Calls and tokens are those of {self.traffic.name}. {SAME_TOKENS}",
            *self.traffic.assumptions,
            list_prices_in_words(self.known.day),
            *self.known.own_prices_in_words(offers),
            *self.service.assumptions,
        ]
        if retired:
            sentences.append(
                f"These are retired, and are priced as if they still answered: {first_few(retired, MOST_NAMED)}."
            )
        return [*sentences, *self.about_idle_jobs, *self.why_unpriced]

    @property
    def about_idle_jobs(self) -> list[str]:
        """A sentence that names the jobs with no traffic, if there are any."""
        jobs = first_few(self.idle_jobs, MOST_NAMED)
        return [f"The traffic has no row for {jobs}, so no calls are counted there."] if jobs else []
