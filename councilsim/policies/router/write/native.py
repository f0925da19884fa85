"""Edited lists, put into a native document."""

from dataclasses import replace
from itertools import groupby

from councilsim.core.file import File
from councilsim.core.nodes import Node
from councilsim.io.documents import read_tree
from councilsim.io.editing.changes import Changes
from councilsim.io.editing.rewrite import Rewrite
from councilsim.policies.router.read.native import SHARE, entry_of
from councilsim.policies.router.read.written import needs_its_provider
from councilsim.policies.router.rules.candidates import Candidate, Candidates
from councilsim.policies.router.rules.lists import Jobs, edited_jobs
from councilsim.policies.router.rules.staying import counterparts, successors


def native_rewrites(file: File, before: Jobs, after: Jobs) -> list[Rewrite]:
    """The file that holds `before`, edited to hold `after`. A candidate that only moves is written as it was."""
    (top,) = read_tree(file).elements()
    jobs = top.field("jobs")
    changes = Changes()
    for job in before.keys() - after.keys():
        changes.remove(jobs[job])
    for job in edited_jobs(before, after):
        old = before.get(job, ())
        entries = [*_entries_in(rank) for rank in jobs[job].items()]
        if (heirs := successors(old, after[job])) is not None:
            for place, heir in heirs.items():
                _put_successor(changes, entries[place], old[place], heir)
        else:
            changes.set(jobs[job], _ranks(changes, old, after[job], entries if jobs[job].is_list else []))
    return changes.rewrites()


def _entries_in(rank: Node) -> list[Node]:
    return rank[SHARE].items() if rank.among([SHARE]) else [rank]


def _put_successor(changes: Changes, entry: Node, old: Candidate, heir: Candidate) -> None:
    if not entry.is_mapping:
        changes.set(entry, heir.model)
        return
    provider = (heir.written_provider or heir.provider) if heir.provider != old.provider else None
    for key, text in {"model": heir.model, "same_as": heir.same_as, "provider": provider}.items():
        if text and entry.field(key).given:
            changes.set(entry.field(key), text)


def _ranks(changes: Changes, old: Candidates, new: Candidates, entries: list[Node]) -> list[object]:
    """The items of a job's list, with its own nodes for whatever stays."""
    values = [
        entries[place] if entries and place is not None and replace(old[place], rank=each.rank) == each else _new(each)
        for each, place in zip(new, counterparts(old, new))
    ]
    ranks: list[object] = []
    used: set[Node | None] = set()
    for _, group in groupby(zip(new, values), key=lambda pair: pair[0].rank):
        sharing = [value for _, value in group]
        # The list that the first of them shared in before is kept, with its comments.
        shares = (
            each.parent for each in sharing if isinstance(each, Node) and each.parent and each.parent.key == SHARE
        )
        share = next((each for each in shares if each not in used and len(each.path) > 2), None)
        if len(sharing) == 1:
            ranks += sharing
        elif share is None:
            ranks.append({SHARE: sharing})
        else:
            changes.set(share, sharing)
            ranks.append(share.parent)
            used.add(share)
    return ranks


def _new(candidate: Candidate) -> object:
    """A candidate in as few words as will do."""
    entry = entry_of(candidate)
    if not needs_its_provider(candidate):
        del entry["provider"]
    return entry if len(entry) > 1 else candidate.model
