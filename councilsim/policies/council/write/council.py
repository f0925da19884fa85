"""A council's edits, made in its own file."""

from dataclasses import replace

from councilsim.core.file import File
from councilsim.io.editing.document import Document
from councilsim.io.editing.rewrite import Rewrite
from councilsim.policies.council.council import Council


def council_rewrite(file: File, before: Council, after: Council) -> Rewrite:
    """The file that holds `before`, edited to hold `after`."""
    if after.typescript is not None:
        # The TypeScript parser is slow to import, and no other council needs it.
        from councilsim.policies.council.typescript.patch import patched

        # The file's comments may have changed since it was read.
        return Rewrite(file, patched(replace(after, typescript=after.typescript._replace(text=file.data))))

    document = Document(file)
    for (scenario, job), pick in after.picks.items():
        if before.picks.get((scenario, job)) != pick:
            document.set(("jobs", job, "picks", scenario), pick._asdict())
    return Rewrite(file, document.data)
