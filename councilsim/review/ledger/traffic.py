"""A month's traffic, measured from recorded calls over the time that they cover."""

import math
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import NamedTuple

import numpy as np
import pandas as pd

from councilsim.core.errors import InputError
from councilsim.core.frames import records
from councilsim.core.ledger import Ledger, LedgerRules
from councilsim.core.numbers import is_number
from councilsim.core.tokens import TOKEN_KINDS, Tokens
from councilsim.core.words import counted, first_few
from councilsim.io.ledger.batches import each_batch, ledger_name
from councilsim.io.ledger.tally import merged, tally
from councilsim.review.cost.traffic import JobTraffic, Traffic

KEYS = ("job", "seat", "set_aside")
DAYS_IN_A_MONTH = 30
DAY = 86_400
SHORTEST_SECONDS = 60


class _Batch(NamedTuple):
    """Some records as a tally, with the times of the first and the last, which are NaN if they have none."""

    calls: pd.DataFrame
    first: float
    last: float


def measured_traffic(ledger: Ledger, rules: LedgerRules, since: datetime | None, days: float | None) -> Traffic:
    """Each job's calls, scaled to a month, and their mean tokens. `days` is the time covered, if the user states it."""
    if days is not None and not (is_number(days, low=0) and days > 0):
        raise InputError(f"--days is how long the ledger covers, such as 7, not {days!r}.")
    source = ledger_name(ledger)
    wanted = (*KEYS, *TOKEN_KINDS, *(["time"] if days is None else []))
    batches = list(each_batch(ledger, wanted, _as_batch, since))
    calls = records(merged(batch.calls for batch in batches))

    by_job: dict[str, list[dict[str, float]]] = {}
    left_out: dict[str, int] = {}
    for row in calls:
        name = None if row["set_aside"] else rules.traffic_name(row["job"], row["seat"])
        if name is not None:
            by_job.setdefault(name, []).append(row)
        else:
            reason = row["set_aside"] or f"the policy has no job {row['job'] or row['seat'] or 'for it'}"
            left_out[reason] = left_out.get(reason, 0) + row["count"]
    if not by_job:
        cause = f" The commonest reason: {max(left_out, key=left_out.__getitem__)}." if left_out else ""
        raise InputError(f"{source}: no record is a call of one of the policy's jobs.{cause} Is this the right policy?")

    days, period = (
        _time_covered(batches, source)
        if days is None
        else (days, f"{days:g} {'day' if days == 1 else 'days'}, as given")
    )
    jobs = {name: _job_traffic(rows, days, rules.request_tokens, source) for name, rows in by_job.items()}
    measured = counted(sum(int(row["count"]) for rows in by_job.values() for row in rows), "call")
    assumptions = [
        f"Traffic is measured from {measured} in {source}, over {period}, and scaled to {DAYS_IN_A_MONTH} days.",
        *_caveats(days, left_out, jobs),
    ]
    return Traffic(dict(sorted(jobs.items(), key=lambda item: -item[1].calls)), assumptions=tuple(assumptions))


def _as_batch(batch: pd.DataFrame) -> _Batch:
    times = batch["time"] if "time" in batch else pd.Series([], dtype=float)
    return _Batch(tally(batch, KEYS), float(times.min()), float(times.max()))


def _time_covered(batches: list[_Batch], source: str) -> tuple[float, str]:
    """The days from the first record to the last, and the same in words."""
    first = np.fmin.reduce([batch.first for batch in batches])
    last = np.fmax.reduce([batch.last for batch in batches])
    if not last - first >= SHORTEST_SECONDS:
        cause = "has no times, such as time or timestamp" if math.isnan(first) else "covers less than a minute"
        raise InputError(f"{source}: this ledger {cause}. Say how long it covers, with --days N.")
    days = float(last - first) / DAY
    start, end = (f"{datetime.fromtimestamp(float(seconds), UTC):%Y-%m-%d %H:%M}" for seconds in (first, last))
    length = f"{days:.1f} days" if days >= 1 else f"{days * 24:.1f} hours"
    return days, f"{length} ({start} to {end} UTC)"


def _job_traffic(rows: list[dict[str, float]], days: float, request_tokens: int | None, source: str) -> JobTraffic:
    totals = {column: sum(row[column] for row in rows) for column in ("count", "with_tokens", *TOKEN_KINDS)}
    tokens = None
    if totals["with_tokens"]:
        # Two decimals are plenty, and three would read as thousands in some spreadsheets.
        means = {kind: round(totals[kind] / totals["with_tokens"], 2) for kind in TOKEN_KINDS}
        tokens = Tokens.of(means, requests_for(sum(means.values()), request_tokens))
    return JobTraffic(round(totals["count"] * DAYS_IN_A_MONTH / days, 2), tokens, source)


def requests_for(tokens: float, request_tokens: int | None) -> int:
    """How many requests some tokens are taken to be split into. A ledger does not say, and some rates depend on it."""
    return 1 if request_tokens is None else max(math.ceil(tokens / request_tokens), 1)


def _caveats(days: float, left_out: dict[str, int], jobs: dict[str, JobTraffic]) -> Iterator[str]:
    if days < 7:
        yield "That is less than a week, so nights or weekends may be missing from it."
    if left_out:
        commonest = sorted(left_out, key=left_out.__getitem__, reverse=True)
        reasons = first_few((f"{reason} ({left_out[reason]:,})" for reason in commonest), 5)
        yield f"Left out, {counted(sum(left_out.values()), 'record')}: {reasons}."
    if without_tokens := [job for job, own in jobs.items() if own.tokens is None]:
        yield f"No tokens are recorded for {first_few(without_tokens)}, so those calls will be unpriced."
