"""Days and moments, as users give them."""

from contextlib import suppress
from datetime import UTC, date, datetime, time

from councilsim.core.errors import InputError
from councilsim.core.words import clipped

Moment = str | date


def today() -> date:
    """The day in UTC, so that a laptop and CI agree."""
    return datetime.now(UTC).date()


def as_day(given: Moment | None) -> date | None:
    """The day that `--as-of` names."""
    moment = as_moment(given, "--as-of")
    return None if moment is None else moment.date()


def as_moment(given: Moment | None, name: str = "--since") -> datetime | None:
    """A date or a time, in UTC unless it names its zone. A date means its first moment. Errors call it `name`."""
    if given is None:
        return None
    moment: object = given
    if isinstance(given, str):
        with suppress(ValueError):
            moment = datetime.fromisoformat(given.strip())
    elif isinstance(given, date) and not isinstance(given, datetime):
        moment = datetime.combine(given, time())
    # pandas' missing time is a datetime that differs from itself.
    if not isinstance(moment, datetime) or moment != moment:
        raise InputError(
            f"{name} must be a date or a time, such as 2027-01-02 or 2027-01-02T09:30, not {clipped(repr(given))}."
        )
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
