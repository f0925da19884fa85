"""Where else a repository names a model: in code, rules or docs that no edit of the routing touches."""

import os
import re
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

import pandas as pd

from councilsim.core.blocks import Block, Heading, Items, Text
from councilsim.core.file import suffix_of
from councilsim.core.frames import from_rows, records
from councilsim.core.words import first_few, with_and
from councilsim.io.editing.rewrite import Rewrite
from councilsim.io.git import Repository, run_git
from councilsim.models.identity import covers
from councilsim.models.spelling import spelling_of, without_prefix

COLUMNS = ("file", "line", "model")
NAME = re.compile(r"\w(?:[\w.@:/-]*\w)?")
TEST_OR_PROSE = re.compile(r"(?<![a-z])(tests?|spec|e2e|fixtures?)(?![a-z])|\.(mdx?|rst|txt|ipynb)$", re.IGNORECASE)


def mentions(models: Collection[str], repository: Repository, rewrites: Sequence[Rewrite], suffix: str) -> pd.DataFrame:
    """Each line of a tracked text file that would name one of the models, in any spelling, after the rewrites.

    Files with the policy's own `suffix` come first, and tests and prose last.
    """
    rewritten = {Path(os.path.realpath(rewrite.file.path)): rewrite.data for rewrite in rewrites}
    spellings = {text for model in models for text in (without_prefix(model), spelling_of(model).model)}
    spellings |= {text.replace("-", " ") for text in spellings}
    patterns = [part for text in sorted(spellings) for part in ("-e", text)]
    found = run_git(repository.root, "grep", "-I", "-z", "-l", "-i", "-F", *patterns).stdout
    rows = []
    names = filter(None, os.fsdecode(found).split("\0"))
    for name in sorted(names, key=lambda name: (bool(TEST_OR_PROSE.search(name)), suffix_of(name) != suffix)):
        path = repository.root / name
        text = (rewritten.get(path) or path.read_bytes()).decode(errors="replace")
        rows += [(name, line, model) for line, model in _named_in(text, models, spellings)]
    return from_rows(rows, COLUMNS)


def _named_in(text: str, models: Collection[str], spellings: Collection[str]) -> Iterator[tuple[int, str]]:
    """A longer name, such as `gpt-4o-mini`, is no mention of `gpt-4o`."""
    may_name_one = re.compile("|".join(map(re.escape, spellings)), re.IGNORECASE)
    for number, line in enumerate(text.split("\n"), 1):
        if may_name_one.search(line):
            plain = NAME.findall(line)
            words = {part for word in plain for part in (word, *word.split(":"))}
            # In prose, a name is two or three words.
            words |= {" ".join(plain[start : start + count]) for count in (2, 3) for start in range(len(plain))}
            named = (model for model in models if any(covers(model, word) for word in words))
            if model := next(named, None):
                yield number, model


def mention_blocks(frame: pd.DataFrame) -> list[Block]:
    """The files and their lines, and never the text of those, which may hold a secret."""
    lines: dict[str, list[str]] = {}
    for row in records(frame):
        lines.setdefault(row["file"], []).append(str(row["line"]))
    if not lines:
        return []
    items = [[f"{file}, line{'s' if len(own) > 1 else ''} {first_few(own, 6)}"] for file, own in lines.items()]
    has_notebooks = any(file.endswith(".ipynb") for file in lines)
    for_notebooks = " For the notebooks, run councilsim refresh after the edit." if has_notebooks else ""
    return [
        Heading(f"Files that still name {with_and(list(dict.fromkeys(frame['model'])))}"),
        Text(f"The edits leave these lines as they are. Go through them yourself.{for_notebooks}"),
        Items(items, len(items)),
    ]
