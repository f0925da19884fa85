"""A file and the bytes that an edit would give it: how that is shown, and how it is written."""

import os
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple, Self

from councilsim.core.errors import InputError
from councilsim.core.file import File
from councilsim.core.tree import Difference, Path
from councilsim.io.editing.lines import LineDiff
from councilsim.io.files import BYTE_ORDER_MARK
from councilsim.io.sources import DISK

CONTEXT_LINES = 2
# A vendor's key, a long run of letters and digits, a login in a URL, or the value of something called a key.
LOOKS_SECRET = re.compile(
    r"\b(?:sk|pk|rk|gsk|xai|hf|gh[pousr]|xox[a-z])[-_][\w-]{8,}"
    r"|\b(?=\w*\d)(?=\w*[A-Za-z])\w{20,}"
    r"|(?<=://)[^/\s@]+(?=@)"
    r"|(?i:(?:api.?key|secret|token|password)[\"']?[ \t]*[:=][ \t]*|bearer )(?![\"']?(?:os\.environ/|…))[^\s,;]+"
)


# Gives a file's text without the values that may be secret.
type Mask = Callable[[File], str]


class Rewrite(NamedTuple):
    """A file as it was read, and its new `data`. If any value may be a secret, `mask` hides those too."""

    file: File
    data: bytes
    mask: Mask | None = None

    @classmethod
    def of_text(cls, file: File, text: str, mask: Mask | None = None) -> Self:
        """A file with other text. It keeps its byte-order mark, if it has one."""
        mark = BYTE_ORDER_MARK if file.data.startswith(BYTE_ORDER_MARK) else b""
        return cls(file, mark + text.encode(errors="backslashreplace"), mask)

    @property
    def edited(self) -> File:
        """The file as it would be."""
        return self.file._replace(data=self.data)

    def shown_texts(self) -> tuple[str, str]:
        """The text before and after, without what looks like a secret."""
        mask = self.mask or File.text
        before, after = (LOOKS_SECRET.sub("…", mask(file)) for file in (self.file, self.edited))
        return before, after

    def preview(self, context: int = CONTEXT_LINES) -> str:
        """The lines that change, each with a few of its neighbours."""
        return changed_lines(*self.shown_texts(), context)


def changed_lines(old: str, new: str, context: int = CONTEXT_LINES) -> str:
    """A diff of two masked texts. Masking joins lines, so the numbers in a hunk's heading could mislead."""
    lines = list(LineDiff(old.splitlines(), new.splitlines()).hunks(context))
    return "\n".join("@@" if line.startswith("@@") else line for line in lines[1:])


class Rewritten(NamedTuple):
    """The disk as it would be after some rewrites."""

    rewrites: Sequence[Rewrite]

    def find(self, path: str) -> File | None:
        """The file at a path, or None if there is none."""
        for file, data, _ in self.rewrites:
            if os.path.abspath(file.path) == os.path.abspath(path):
                return file._replace(data=data)
        return DISK.find(path)

    def read(self, path: str) -> File:
        """The file at a path, which must be there."""
        return self.find(path) or DISK.read(path)


def refuse_other_changes(unintended: Difference | None, where: Callable[[Path], str]) -> None:
    """Refuse an edit if its file, read again, differs anywhere from what was meant. No value is named."""
    if unintended is not None:
        raise InputError(
            f"{where(unintended.path)}: as this is laid out, the edit would change more than was asked. "
            "Nothing was written. Make the edit by hand."
        )
