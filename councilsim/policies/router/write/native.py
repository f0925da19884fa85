"""Edited lists, put into a native document."""

from councilsim.core.file import File
from councilsim.io.editing.document import Document
from councilsim.io.editing.rewrite import Rewrite
from councilsim.policies.router.read.native import SHARE, as_items
from councilsim.policies.router.retirement import respelt_candidates
from councilsim.policies.router.rules.lists import Lists, edited_jobs


def native_rewrite(file: File, before: Lists, after: Lists) -> Rewrite:
    """The file that holds `before`, edited to hold `after`. A rank that only moves is written as it was."""
    document = Document(file)
    others = _respell(document, before, after)
    for job in others:
        as_written = dict(zip(map(repr, as_items(before.jobs.get(job, ()))), document.get("jobs", job) or ()))
        items = as_items(after.jobs[job])
        # The document gives its numbers as text, so only a bare name is taken from it.
        kept = [as_written[repr(item)] if isinstance(as_written.get(repr(item)), str) else item for item in items]
        document.set(("jobs", job), kept)
    return Rewrite(file, document.data)


def _respell(document: Document, before: Lists, after: Lists) -> list[str]:
    """Edit the models that only have a successor in their place, and return the jobs that have other edits."""
    others = []
    changes = []
    for job in edited_jobs(before.jobs, after.jobs):
        pairs = respelt_candidates(before.jobs.get(job, ()), after.jobs[job])
        ranks = document.root.at("jobs", job)
        if pairs is None or ranks is None:
            others.append(job)
            continue
        shared = (rank.at(SHARE) or rank for rank in ranks.members.values())
        entries = [
            each for rank in shared for each in (rank.members.values() if isinstance(rank.value, list) else [rank])
        ]
        for place, old, new in pairs:
            entry = entries[place]
            texts = {"model": new.model, "same_as": new.same_as}
            if new.provider != old.provider:
                texts["provider"] = new.written_provider or new.provider
            if isinstance(entry.value, str):
                changes.append((entry, new.model))
            changes += [(span, text) for key, text in texts.items() if text and (span := entry.at(key))]
    document.replace(changes)
    return others
