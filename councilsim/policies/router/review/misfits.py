"""Candidates that cannot answer a job's calls: those for another purpose, and those that their provider lacks."""

from collections.abc import Iterator

from councilsim.core.findings import ERROR, WARNING, Finding
from councilsim.models.sellers import foreign_maker
from councilsim.policies.router.rules.candidates import Candidate, Candidates, leader_of


def misfits(job: str, candidates: Candidates) -> Iterator[Finding]:
    """A finding for each candidate of a list on which the job's calls would fail."""
    leader = leader_of(candidates)
    for candidate in {each.pick: each for each in reversed(candidates)}.values():
        if leader is not None and not candidate.can_stand_in_for(leader):
            yield _other_purpose(job, leader, candidate)
        if maker := foreign_maker(candidate.model, candidate.written_provider or candidate.provider):
            yield _wrong_provider(candidate, maker)


def changed_purpose(job: str, old: Candidates, new: Candidates) -> Iterator[Finding]:
    """A finding if a job's first choice is now for another purpose. Its callers still ask for the old one."""
    was = leader_of(old)
    now = leader_of(new)
    if was is not None and now is not None and all(each.purpose != was.purpose for each in new if each.rank == 1):
        yield Finding(
            "changed-purpose",
            ERROR,
            message=f"{job} goes from a model for {was.purpose} to one for {now.purpose}, so its calls will fail.",
            where=now.where,
            subject=job,
            example=f"It had {was.model}, and has {now.model}.",
            remedy=f"Give it a model for {was.purpose}. If its callers change too, accept this.",
        )


def _other_purpose(job: str, leader: Candidate, misfit: Candidate) -> Finding:
    one, other = (f"{each.model}, which is for {each.purpose}" for each in (leader, misfit))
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
        remedy=f"Give it a fallback for {leader.purpose}.",
    )


def _wrong_provider(candidate: Candidate, maker: str) -> Finding:
    return Finding(
        "wrong-provider",
        ERROR,
        message=f"{candidate.model} is sent to {candidate.provider}, and it is a model of {maker}.",
        where=candidate.where,
        subject=candidate.model,
        example=f"Its calls fail, unless a setting that councilsim cannot see sends {candidate.provider}'s elsewhere.",
        remedy="Give it the provider that runs it. If that is a server of yours, name the server.",
        certain=False,
    )
