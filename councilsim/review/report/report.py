"""The report that users hold, and the file that it becomes."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import pandas as pd

from councilsim.core.blocks import GOOD, Block, Fold, Heading, Items, Table, Text, Verdict
from councilsim.core.errors import InputError
from councilsim.core.file import Origin, PathLike, as_path, suffix_of
from councilsim.core.frames import from_rows
from councilsim.core.words import counted
from councilsim.io.writing import refuse_overwrite, write_text
from councilsim.render.plain import as_markdown
from councilsim.render.result import Result
from councilsim.review.report.lookup import Lookup
lazy from councilsim.render.html import filled_in

TITLE = "Model routing report"
HTML_SUFFIXES = (".html", ".htm")
MARKDOWN_SUFFIXES = (".md", ".markdown")
# No browser would thank us for more rows in one fold.
MOST_FOLDED_ROWS = 20_000


@dataclass(frozen=True, repr=False, eq=False)
class Report(Result):
    """A report for a team. It displays its first screen, and `save` writes the whole of it.

    Attributes:
        subject: What it is about, in a line.
        summary: The first screen.
        sections: The blocks of each section, by title. Each opens with its conclusion.
        lookup: The grid in which any host can be looked up, if the policy has jobs. It ends the section that it names.
    """

    subject: str
    summary: tuple[Block, ...]
    sections: dict[str, list[Block]]
    inputs: tuple[Origin, ...]
    lookup: Lookup | None = None

    @property
    def headline(self) -> str:
        """Its verdict, in a few words."""
        return self._verdict.text

    @property
    def reason(self) -> str:
        """The chief cause of its verdict, or "" if nothing is wrong."""
        return "" if self._verdict.tone == GOOD else self._verdict.lines[0]

    @property
    def _verdict(self) -> Verdict:
        return next(block for block in self.summary if isinstance(block, Verdict))

    def frame(self) -> pd.DataFrame:
        """Each `input` that the report was made from, with its `sha256`."""
        return from_rows(self.inputs, ("input", "sha256"))

    def blocks(self) -> list[Block]:
        return [*self.summary, Text(self.subject)]

    def html(self) -> str:
        """The whole report, as one page that needs no network."""
        sections = {title: list(_uncut(blocks)) for title, blocks in self.sections.items()}
        return filled_in(
            "report.html",
            title=TITLE,
            subject=self.subject,
            summary=self.summary,
            sections=sections,
            lookup=self.lookup,
        )

    def markdown(self) -> str:
        """The whole report, without its figures."""
        blocks: list[Block] = [Heading(TITLE, 1), *self.blocks()]
        for title, content in self.sections.items():
            blocks += [Heading(title, 2), *_uncut(content)]
            if self.lookup is not None and title == self.lookup.section:
                blocks.append(self.lookup.grid)
        return as_markdown(blocks)

    def save(self, path: PathLike) -> None:
        """Write the report as HTML or as Markdown, by the suffix of `path`. It never replaces one of its inputs."""
        check_suffix(path)
        refuse_overwrite(path, [origin.path for origin in self.inputs])
        write_text(path, self.html() if suffix_of(path) in HTML_SUFFIXES else self.markdown())


def check_suffix(path: PathLike) -> None:
    """Refuse a name that a report cannot be saved under."""
    if suffix_of(as_path(path)) not in (*HTML_SUFFIXES, *MARKDOWN_SUFFIXES):
        raise InputError(f"{path}: a report is HTML or Markdown. End the name in .html or .md.")


def _uncut(blocks: Iterable[Block]) -> Iterator[Block]:
    """The same blocks, with whatever a long list or table would leave out folded away under it."""
    for block in blocks:
        match block:
            case Fold():
                yield block._replace(blocks=list(_uncut(block.blocks)))
            case Table(frame, most) if len(frame) > most and not block.rest:
                yield block._replace(frame=frame.iloc[:most])
                yield Fold(
                    counted(len(frame) - most, "more row"),
                    [block._replace(frame=frame.iloc[most:], most=MOST_FOLDED_ROWS)],
                )
            case Items(items, most, tones) if len(items) > most:
                yield Items(items[:most], most, tones[:most])
                yield Fold(f"{len(items) - most:,} more", [Items(items[most:], MOST_FOLDED_ROWS, tones[most:])])
            case _:
                yield block
