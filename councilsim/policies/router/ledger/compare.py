"""Recorded calls against a router's lists. A call on a listed fallback is counted as one, and is no drift."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import pandas as pd

from councilsim.core.findings import DEFAULTS
from councilsim.core.frames import categorical, from_rows, records
from councilsim.core.ledger import LedgerRules
from councilsim.io.ledger.tally import summed
from councilsim.models.known import Known
from councilsim.policies.router.ledger.matching import Call, Matcher
from councilsim.policies.router.rules.candidates import Candidate, Candidates, turns_of
from councilsim.policies.router.rules.lists import Jobs, Lists
from councilsim.policies.router.rules.wildcards import list_for
from councilsim.review.ledger.outcome import DRIFT, FALLBACK, MATCH, NOT_COMPARED

KEYS = ("override_set", "job", "set_aside", "model", "effort", "provider", "api_base")
VERDICTS = (MATCH, FALLBACK, DRIFT, NOT_COMPARED)
COLUMNS = (
    *("override_set", "job", "expected_model", "expected_effort", "expected_provider"),
    *("model", "effort", "provider", "verdict", "cause"),
)


class Placed(NamedTuple):
    """One kind of call, with its `verdict` and that verdict's `cause`.

    Attributes:
        override_set: The set that it was judged under.
        candidates: Its job's list there.
        served_by: The candidate that it ran on, if it did not drift.
    """

    verdict: str
    cause: str | None
    override_set: str = DEFAULTS
    candidates: Candidates = ()
    served_by: Candidate | None = None


class Placer:
    """Places tallied calls in one router, with its `sets` applied."""

    def __init__(self, lists: Lists, sets: Mapping[str, Jobs]) -> None:
        self._lists = lists
        self._sets = sets
        self._every_candidate = list({each.pick: each for own in lists.jobs.values() for each in own}.values())
        providers = {each.written_provider or each.provider for each in self._every_candidate}
        self._matcher = Matcher(Known(lists.stated), providers)

    def sets_for(self, row: Mapping[str, Any]) -> list[str]:
        """A record's own set, else the only one that was given, else any."""
        if row["override_set"] is not None:
            return [row["override_set"]]
        return list(self._sets)[1:] if len(self._sets) == 2 else list(self._sets)

    def place(self, row: Mapping[str, Any]) -> Placed:
        """The best verdict that a row of a tally can have."""
        if cause := row["set_aside"] or self._why_not_placed(row):
            return Placed(NOT_COMPARED, cause)
        # Most sets have the same list, which is tried once.
        lists = {list_for(row["job"], self._sets[name]) or (): name for name in reversed(self.sets_for(row))}
        call = Call.of(row)
        placings = [self._place_in(call, candidates, name) for candidates, name in lists.items()]
        return min(placings, key=lambda placed: (VERDICTS.index(placed.verdict), placed.override_set != DEFAULTS))

    def _why_not_placed(self, row: Mapping[str, Any]) -> str | None:
        if row["model"] is None:
            return "the record names no model"
        if row["job"] is None:
            return "the record names no job"
        if list_for(row["job"], self._lists.jobs) is None:
            return "the router has no such job"
        return None if row["override_set"] in (None, *self._sets) else "its override set was not given"

    def _place_in(self, call: Call, candidates: Candidates, name: str) -> Placed:
        served_by = self._matcher.served_by(call, candidates)
        if served_by is None:
            return self._drift(call, candidates, name)
        first_turn = turns_of(candidates)[0].candidates
        if any((each.rank, each.weight) == (served_by.rank, served_by.weight) for each in first_turn):
            return Placed(MATCH, None, name, candidates, served_by)
        return Placed(FALLBACK, f"ran on a listed fallback, at rank {served_by.rank}", name, candidates, served_by)

    def _drift(self, call: Call, candidates: Candidates, name: str) -> Placed:
        matcher = self._matcher
        if matcher.served_by(call._replace(effort=None), candidates):
            cause = "ran the right model at another effort"
        elif matcher.served_by(call, tuple(self._every_candidate)):
            if any("fallback" in setting for setting in self._lists.unmodelled):
                return Placed(NOT_COMPARED, "it may have run on a kind of fallback that is not modelled")
            cause = "ran a candidate that only other jobs have"
        elif any(matcher.has_model(each, call.model) for each in candidates):
            cause = "ran a listed model on another provider"
        else:
            cause = "ran a model that is not in its list"
        return Placed(DRIFT, cause, name, candidates)


def ledger_rules(lists: Lists, sets: Mapping[str, Jobs]) -> LedgerRules:
    """How a router reads recorded calls."""
    return LedgerRules(
        keys=KEYS,
        fields=("model", "effort", "provider"),
        verdicts=VERDICTS,
        sets=tuple(sets)[1:],
        compare=lambda calls: _compared_calls(Placer(lists, sets), calls),
        traffic_name=lambda job, seat: job if job and list_for(job, lists.jobs) is not None else None,
    )


def _compared_calls(placer: Placer, calls: pd.DataFrame) -> pd.DataFrame:
    rows = []
    for row in records(calls):
        placed = placer.place(row)
        first = placed.candidates[0] if placed.candidates else None
        expected = placed.served_by if placed.verdict == MATCH else first
        pick = (expected.model, expected.effort, expected.provider) if expected else (None, None, None)
        names = placer.sets_for(row)
        # A failed call's fields may hold whatever its caller sent, so they are not shown.
        recorded = (None, None, None) if row["set_aside"] or not row["model"] else _recorded(Call.of(row), placed)
        rows.append((names[0] if len(names) == 1 else None, row["job"], *pick, *recorded, placed.verdict, placed.cause))
    frame = from_rows(rows, COLUMNS)
    frame["verdict"] = categorical([VERDICTS.index(row[-2]) for row in rows], VERDICTS)
    return summed(frame.assign(count=calls["count"].to_numpy(), first=calls["first"].to_numpy()))


def _recorded(call: Call, placed: Placed) -> tuple[str, str | None, str | None]:
    provider = placed.served_by.provider if placed.served_by and call.place else call.place
    return call.model, call.effort, provider
