"""Edited lists, put into a native document."""

from councilsim.core.file import File
from councilsim.io.editing.document import Document
from councilsim.io.editing.rewrite import Rewrite
from councilsim.policies.router.read.native import as_items
from councilsim.policies.router.rules.lists import Lists, edited_jobs


def native_rewrite(file: File, before: Lists, after: Lists) -> Rewrite:
    """The file that holds `before`, edited to hold `after`. A rank that only moves is written as it was."""
    document = Document(file)
    for job in edited_jobs(before.jobs, after.jobs):
        as_written = dict(zip(map(repr, as_items(before.jobs.get(job, ()))), document.get("jobs", job) or ()))
        items = as_items(after.jobs[job])
        # The document gives its numbers as text, so only a bare name is taken from it.
        kept = [as_written[repr(item)] if isinstance(as_written.get(repr(item)), str) else item for item in items]
        document.set(("jobs", job), kept)
    return Rewrite(file, document.data)
