"""A council from any of its files."""

import os
from functools import cache

from councilsim.core.errors import InputError, Problems
from councilsim.core.file import File, PathLike
from councilsim.core.nodes import Node
from councilsim.core.policy import Policy
from councilsim.io.documents import read_document
from councilsim.io.files import read_file
from councilsim.io.sources import BUILT_IN_NAME, file_at
from councilsim.policies.council.builtin import BUILT_IN
from councilsim.policies.council.council import Council
from councilsim.policies.council.read.native import read_council
from councilsim.policies.council.typescript.callers import with_callers
lazy from councilsim.policies.council.typescript.read import read_typescript


@cache
def built_in_council() -> Council:
    """Rennet's council, as it ships with councilsim."""
    file = read_file(str(BUILT_IN / "council.yaml"), "built-in council.yaml")
    return council_in(file)


def council_in(file: File, document: Node | None = None, seeks_callers: bool = True) -> Council:
    """The council in a TypeScript file, or in a native one, whose `document` may have been parsed already."""
    if file.suffix != ".ts":
        return read_council(document or read_document(file, Problems()), file.origin)
    council = read_typescript(file, built_in_council())
    return with_callers(council, file, built_in_council().jobs) if seeks_callers else council


def as_council(given: Policy | PathLike | None, question: str) -> Council:
    """A council, or the one at a path, or else the built-in one. Errors say that `question` needs it."""
    if given is None or given == BUILT_IN_NAME:
        return built_in_council()
    if isinstance(given, str | os.PathLike):
        return council_in(file_at(given, None))
    if isinstance(given, Council):
        return given
    kind = given.kind if isinstance(given, Policy) else type(given).__name__
    raise InputError(f"{question} needs a council, and this is a {kind}.")
