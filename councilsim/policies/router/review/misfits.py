"""Candidates that cannot answer a job's calls: those for another purpose, and those that their provider lacks."""

from collections.abc import Iterator

from councilsim.core.findings import ERROR, WARNING, Finding
from councilsim.models.purposes import purpose_of
from councilsim.models.sellers import rightful_seller
from councilsim.policies.router.rules.candidates import Candidate, Candidates


def misfits(job: str, candidates: Candidates) -> Iterator[Finding]:
    """A finding for each candidate of a list on which the job's calls would fail."""
    leader = _leader(candidates)
    for candidate in {each.pick: each for each in reversed(candidates)}.values():
        if leader is not None and not _can_stand_in(candidate, leader):
            yield _other_purpose(job, leader, candidate)
        if maker := rightful_seller(candidate.model, candidate.written_provider or candidate.provider):
            yield _wrong_provider(candidate, maker)


def fit_for_purpose(candidates: Candidates) -> Candidates:
    """A list without the candidates that are known to be for another purpose than its first choice."""
    leader = _leader(candidates)
    return tuple(each for each in candidates if leader is None or _can_stand_in(each, leader))


def changed_purpose(job: str, old: Candidates, new: Candidates) -> Iterator[Finding]:
    """A finding if a job's first choice is now for another purpose. Its callers still ask for the old one."""
    was = _leader(old)
    now = _leader(new)
    if was is not None and now is not None and _purpose(was) not in map(_purpose, _first_choices(new)):
        yield Finding(
            "changed-purpose",
            ERROR,
            message=f"{job} goes from a model for {_purpose(was)} to one for {_purpose(now)}, so its calls will fail.",
            where=now.where,
            subject=job,
            example=f"It had {was.model}, and has {now.model}.",
            remedy=f"Give it a model for {_purpose(was)}. If its callers change too, accept this.",
        )


def _purpose(candidate: Candidate) -> str | None:
    return purpose_of(candidate.same_as or candidate.model)


def _first_choices(candidates: Candidates) -> Iterator[Candidate]:
    return (candidate for candidate in candidates if candidate.rank == 1)


def _leader(candidates: Candidates) -> Candidate | None:
    """The first of the first choices whose purpose is known."""
    return next(filter(_purpose, _first_choices(candidates)), None)


def _can_stand_in(candidate: Candidate, leader: Candidate) -> bool:
    return _purpose(candidate) in (None, _purpose(leader))


def _other_purpose(job: str, leader: Candidate, misfit: Candidate) -> Finding:
    one, other = (f"{each.model}, which is for {_purpose(each)}" for each in (leader, misfit))
    if misfit.rank == 1:
        return Finding(
            "mixed-purposes",
            ERROR,
            message=f"{job} shares its calls between {one}, and {other}.",
            where=misfit.where,
            subject=job,
            example="Some of its calls fail, even with every provider up.",
            remedy="Give each purpose a job of its own.",
        )
    return Finding(
        "useless-fallback",
        WARNING,
        message=f"{job} falls back from {one}, to {other}.",
        where=misfit.where,
        subject=job,
        example="Every call that reaches the fallback fails.",
        remedy=f"Give it a fallback for {_purpose(leader)}.",
    )


def _wrong_provider(candidate: Candidate, maker: str) -> Finding:
    return Finding(
        "wrong-provider",
        ERROR,
        message=f"{candidate.model} is sent to {candidate.provider}, and it is a model of {maker}.",
        where=candidate.where,
        subject=candidate.model,
        example=f"Its calls fail, unless a setting that councilsim cannot see sends {candidate.provider}'s elsewhere.",
        remedy=f"Make its provider {maker}. If a server of yours answers, name that server.",
        certain=False,
    )
