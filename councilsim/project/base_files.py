"""The files of a branch's old side, and a record of what could not be seen there."""

import os
from collections.abc import Iterable

from councilsim.core.file import File, short_digest
from councilsim.core.findings import ERROR, UNSEEN_INPUT, Finding
from councilsim.io.base import Base
from councilsim.io.git import Unreadable
from councilsim.io.sources import DISK

FETCH_IT = "Fetch what is missing, as with git submodule update --init."


class BaseFiles:
    """Reads files as the base had them. Where it cannot, the file as it is now stands in, and `unseen` says so.

    `labels` says what to call an old side that was new or unseen, by the name of the new side that stands in for it.
    """

    def __init__(self, base: Base) -> None:
        self.base = base
        self.unseen: list[Finding] = []
        self.labels: dict[str | None, str | None] = {}

    def find(self, path: str) -> File | None:
        """What the base had at a path, or in the file that was renamed to it. None if it had neither."""
        now = DISK.find(path)
        try:
            if now is not None:
                return self.base.file(now)
            revision = self.base.revision_for(path)
            return revision.file(path) if revision else None
        except Unreadable as error:
            self.cannot_see(path, [now] if now else [], str(error))
            return now

    def read(self, path: str) -> File:
        """The same, but for a new file it is the file as it is now."""
        found = self.find(path)
        if found is None:
            self.labels[path] = None
        return found or DISK.read(path)

    def cannot_see(self, name: str, now: Iterable[File], cause: str, remedy: str = FETCH_IT) -> None:
        """Record an input whose old side is unknown. Accepting that holds for its new contents alone."""
        digest = short_digest(repr([file.origin.sha256 for file in now]))
        short_name = os.path.basename(name)
        self.labels[name] = "unknown"
        self.unseen.append(
            Finding(
                UNSEEN_INPUT,
                ERROR,
                message=f"councilsim cannot see what {short_name} was before this change.",
                where=name,
                subject=f"{short_name} {digest}",
                example=cause,
                remedy=f"{remedy} Or review the change yourself, and accept it.",
                certain=False,
            )
        )
