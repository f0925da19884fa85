"""The text of one list or mapping, taken apart so that entries can come, go and move with their comments."""

import re
from collections.abc import Sequence
from statistics import mode
from typing import NamedTuple

from councilsim.core.tree import BLOCK, Span

ANCHOR_OR_TAG = re.compile(r"(?:[&!]\S*\s+)*")
SPACE_AND_COMMENTS = re.compile(r"(?:\s|#[^\r\n]*)*")
REST_OF_THE_LINE = re.compile(r"[^\r\n]*")
COMMA_AND_COMMENT = re.compile(r"(?:[ \t]*,)?([ \t]*#[^\r\n]*)?")
COMMA = re.compile(r"(#.*)|,")
# A line of words. A rule such as `# -----`, or an entry that is commented out, is not about the entry below it.
REMARK = re.compile(r"[ \t]*#(?! ?[-=#*~_─━═]| {2})[^\r\n]*\r?\n")


class Piece(NamedTuple):
    """One entry, whose `body` is written from `start` up to `end`. A new one has no `span`.

    Where it starts a line, its `lead` is the comments above it and its indentation. Between brackets, the comment
    `beside` it is apart from its body, since a comma may come between them.
    """

    span: Span | None
    lead: str
    body: str
    beside: str = ""
    start: int = 0
    end: int = 0

    def moved(self, old_margin: str, margin: str) -> Piece:
        """The same text, as a new piece of a block that has another margin."""
        lead, body = (text.replace(f"\n{old_margin}", f"\n{margin}") for text in (f"\n{self.lead}", self.body))
        return Piece(None, lead[1:], body)


class Layout:
    """The `pieces` of a list or a mapping that has some, which lie from `start` up to `end`.

    The gaps around them hold line breaks, and the comments that are about no one entry. Those stay where they are.
    """

    def __init__(self, text: str, container: Span, newline: str) -> None:
        self._text = text
        self._newline = newline
        self._is_a_block = container.style == BLOCK
        self.pieces: dict[Span, Piece] = {}
        self._gaps: list[str] = []
        if self._is_a_block:
            self._take_block_apart(container)
        else:
            self._take_brackets_apart(container)

    def _take_block_apart(self, container: Span) -> None:
        text = self._text
        first = container.members[0]
        position = first.key_start if first.key is not None else _past(ANCHOR_OR_TAG, text, container.start)
        position = _past(SPACE_AND_COMMENTS, text, position)
        self.margin = " " * (position - _line_start(text, position))
        # As in `- a: 1`, the first entry may share its line with a dash.
        self._starts_a_line = text.startswith(self.margin, position - len(self.margin))
        self.start = self.end = self._lead_start(position, 0)
        deeper_comments = re.compile(rf"(?:\r?\n{self.margin} +#[^\r\n]*)*")
        for span in container.members:
            start = _past(SPACE_AND_COMMENTS, text, position)
            lead_start = self._lead_start(start, self.end)
            self._gaps.append(text[self.end : lead_start] or self._newline)
            position = self.end = _past(deeper_comments, text, _past(REST_OF_THE_LINE, text, span.end))
            self.pieces[span] = Piece(span, text[lead_start:start], "", "", start, position)
        self._gaps.append("")

    def _take_brackets_apart(self, container: Span) -> None:
        text = self._text
        self.start = position = _past(SPACE_AND_COMMENTS, text, _past(ANCHOR_OR_TAG, text, container.start)) + 1
        self.end = container.end - 1
        for span in container.members:
            start = span.start if span.key is None else span.key_start
            lead_start = self._lead_start(start, position)
            self._gaps.append(COMMA.sub(r"\1", text[position:lead_start]))
            after = COMMA_AND_COMMENT.match(text, span.end)
            assert after is not None
            self.pieces[span] = Piece(span, text[lead_start:start], "", after[1] or "", start, span.end)
            position = after.end()
        self._has_last_comma = "," in text[span.end : position].partition("#")[0]
        self._gaps.append(COMMA.sub(r"\1", text[position : self.end]))
        line_start = _line_start(text, start)
        self.margin = " " * (start - line_start) if text[line_start:start].strip() else text[line_start:start]

    def _lead_start(self, start: int, earliest: int) -> int:
        """Where the remarks above an entry begin, or else its line. It is its own start if that is within a line."""
        line_start = _line_start(self._text, start)
        if line_start < earliest or self._text[line_start:start].strip():
            return start
        while line_start and (above := _line_start(self._text, line_start - 1)) >= earliest:
            if not REMARK.fullmatch(self._text, above, line_start):
                break
            line_start = above
        return line_start

    def text_of(self, pieces: Sequence[Piece]) -> str:
        """The text with these pieces in place of its own."""
        *gaps, closing = self._gaps_for(pieces)
        text = ""
        must_break = False
        for number, (gap, piece) in enumerate(zip(gaps, pieces), 1):
            if (must_break or "#" in piece.lead) and not gap.endswith("\n"):
                gap = gap.rstrip() + self._newline
            text += gap + ((piece.lead or self.margin) if gap.endswith("\n") else "") + piece.body
            if not self._is_a_block and (number < len(pieces) or self._has_last_comma):
                text += ","
            text += piece.beside
            must_break = bool(piece.beside)
        if not self._is_a_block:
            return text + (self._newline + self.margin if must_break and "\n" not in closing else "") + closing
        text += closing.rstrip()
        return text.lstrip("\r\n") if self._starts_a_line else text.lstrip()

    def _gaps_for(self, pieces: Sequence[Piece]) -> list[str]:
        """The gap before each piece, and the one after the last. Those of pieces that go are joined."""
        staying = {piece.span for piece in pieces}
        gaps = self._gaps[:1]
        for number, (span, after) in enumerate(zip(self.pieces, self._gaps[1:]), 1):
            if span in staying:
                gaps.append(after)
            elif "#" in gaps[-1]:
                gaps[-1] = gaps[-1].rstrip() + after if "\n" in after else gaps[-1]
            elif "#" in after or number == len(self.pieces) or (len(gaps) > 1 and len(after) > len(gaps[-1])):
                gaps[-1] = after

        plain = [gap for gap in self._gaps[1:-1] if "#" not in gap]
        breaks_lines = any("\n" in gap for gap in self._gaps[:-1])
        usual = mode(plain or [self._newline if breaks_lines else " "])
        for place, piece in enumerate(pieces):
            if piece.span is None and len(gaps) == 1:
                gaps.insert(0, self._newline if "\n" in self._gaps[0] else self._gaps[0])
            elif piece.span is None:
                gaps.insert(max(place, 1), usual)
        return gaps


def _past(pattern: re.Pattern[str], text: str, position: int) -> int:
    match = pattern.match(text, position)
    return position if match is None else match.end()


def _line_start(text: str, position: int) -> int:
    return text.rfind("\n", 0, position) + 1
