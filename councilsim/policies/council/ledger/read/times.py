"""The moment from which a ledger is read."""

from contextlib import suppress
from datetime import UTC, date, datetime, time

from councilsim.core.errors import InputError
from councilsim.core.words import clipped

Moment = str | date


def as_moment(since: Moment | None) -> datetime | None:
    """A date or a time, in UTC unless it names its zone. A date means its first moment."""
    if since is None:
        return None
    moment: object = since
    if isinstance(since, str):
        with suppress(ValueError):
            moment = datetime.fromisoformat(since.strip())
    elif isinstance(since, date) and not isinstance(since, datetime):
        moment = datetime.combine(since, time())
    # pandas' missing time is a datetime that differs from itself.
    if not isinstance(moment, datetime) or moment != moment:
        raise InputError(
            f"--since must be a date or a time, such as 2027-01-02 or 2027-01-02T09:30, not {clipped(repr(since))}."
        )
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def no_times(source: str) -> InputError:
    """The error for a ledger that cannot be cut at a moment."""
    return InputError(
        f"{source}: --since needs times, and this ledger has none that councilsim reads: "
        "the startedAtMs of runs in Rennet's benchmarks.jsonl. Leave --since out, or filter the records first."
    )
