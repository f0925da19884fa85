"""From a document and the tree that it should hold, to its new text. Whatever need not change stays as it is."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Self

from councilsim.core.tree import BLOCK, MISSING, Document, Keyed, Span, is_a_merge, same
from councilsim.io.editing.layout import Layout, Piece
from councilsim.io.editing.style import Alias, Style

# The characters from a start up to an end, and the text that takes their place.
type Splice = tuple[int, int, str]

COMMENT_ON_ITS_LINE = re.compile(r"[ \t]+#[^\r\n]*")


class Items(list[Any]):
    """A list as it should be. For each item, `written` has the span that it comes from, or None if it is new."""

    def __init__(self) -> None:
        self.written: list[Span | None] = []

    @classmethod
    def of(cls, values: list[Any]) -> Self:
        """The same items as a list has, from the same spans."""
        items = cls()
        items.extend(values)
        items.written += getattr(values, "written", [None] * len(values))
        return items

    def add(self, value: Any, span: Span | None = None) -> None:
        """Append an item."""
        self.append(value)
        self.written.append(span)


def text_holding(document: Document, intended: Sequence[Any]) -> str:
    """The document's text, edited to hold the `intended` value at each of its tops."""
    editor = _Editor(document)
    return spliced(document.text, [*editor.splices(*pair, None) for pair in zip(document.written, intended)])


def spliced(text: str, splices: Iterable[Splice], start: int = 0, end: int | None = None) -> str:
    """Text from `start` up to `end`, with some parts replaced. They must not overlap."""
    parts = []
    for first, last, new in sorted(splices):
        parts += [text[start:first], new]
        start = last
    return "".join([*parts, text[start:end]])


@dataclass(eq=False)
class _Entry:
    """An item, or a key with its value, as it should be. One that is there already has its `span` and its edits."""

    key: str | None
    value: Any
    span: Span | None = None
    splices: Sequence[Splice] = ()


class _Editor:
    """Goes through a document in the order of its new text, so it knows what each anchor will hold at every alias."""

    def __init__(self, document: Document) -> None:
        self.text = document.text
        self.tops = document.written
        self.style = Style(document)
        self.anchors: dict[str, Any] = {}

    def splices(self, span: Span, value: Any, parent: Span | None) -> list[Splice]:
        """What makes a span hold a value."""
        if span.alias:
            return self._for_an_alias(span, value, parent)
        if value is span.value and not self._may_share(span):
            return []
        splices = self._for_a_value(span, value, parent)
        if span.anchor:
            self.anchors[span.anchor] = value
        return splices

    def _may_share(self, span: Span) -> bool:
        return any(self.text.find(mark, span.start, span.end) >= 0 for mark in "&*")

    def _for_an_alias(self, span: Span, value: Any, parent: Span | None) -> list[Splice]:
        assert span.alias is not None
        anchored = self.anchors.get(span.alias, MISSING)
        if same(anchored, value):
            return []
        if isinstance(anchored, dict) and isinstance(value, dict) and anchored.keys() <= value.keys():
            # It goes on sharing the rest.
            own = {key: member for key, member in value.items() if not same(anchored.get(key, MISSING), member)}
            value = Alias(span.alias).merged_with(own) if len(own) < len(value) else value
        return [self._replacement(span, value, parent)]

    def _for_a_value(self, span: Span, value: Any, parent: Span | None) -> list[Splice]:
        written = span.members
        has_entries = bool(value and written)
        if has_entries and isinstance(span.value, dict) and isinstance(value, dict):
            entries = self._for_a_mapping(span, value)
        elif has_entries and isinstance(span.value, list) and isinstance(value, list):
            entries = self._for_a_list(span, Items.of(value))
        else:
            return [] if same(span.value, value) else [self._replacement(span, value, parent)]
        if [entry.span for entry in entries] == written:
            return [*entry.splices for entry in entries]
        # In `[a: b]`, the pair has no braces to hold a second.
        is_a_bare_pair = span.style != BLOCK and span.end == written[-1].end
        return [self._replacement(span, value, parent) if is_a_bare_pair else self._rearranged(span, entries)]

    def _for_a_list(self, span: Span, items: Items) -> list[_Entry]:
        unused = set(span.members)
        entries = []
        for value, own in zip(items, items.written):
            if own is not None and (own in unused or self._can_move(own, span)):
                unused.discard(own)
                entries.append(_Entry(None, value, own, self.splices(own, value, span)))
            else:
                entries.append(_Entry(None, value))
        return entries

    def _can_move(self, item: Span, to: Span) -> bool:
        """Whether the item of another list can be moved into this one as it is written."""
        home = self._home_of(item)
        return home is not None and home is not to and item.key is None and home.style == to.style == BLOCK

    def _home_of(self, item: Span) -> Span | None:
        """The list or the mapping in which a value is written."""
        holders = self.tops
        while holder := next((each for each in holders if each.start <= item.start and item.end <= each.end), None):
            if item in holder.members:
                return holder
            holders = holder.members
        return None

    def _for_a_mapping(self, span: Span, value: dict[str, Any]) -> list[_Entry]:
        old: Keyed = span.value
        entries = []
        merged: dict[str, Any] = {}
        for own in old.written:
            if is_a_merge(own):
                # A merge cannot leave a key out, so then the keys that it gave are written out in its place.
                anchors_before = dict(self.anchors)
                gives = self._merged_by(own)
                if gives is not None and gives.keys() <= value.keys():
                    merged = gives | merged
                    entries.append(_Entry(own.key, own.value, own))
                else:
                    self.anchors = anchors_before
            elif own.key in value:
                # Of a repeated key, the last counts, and the others stay as they are.
                member = value[own.key] if old.spans[own.key] is own else own.value
                entries.append(_Entry(own.key, member, own, self.splices(own, member, span)))

        by_key = {entry.key: entry for entry in entries}
        previous = None
        for key, member in value.items():
            if key not in by_key and not same(merged.get(key, MISSING), member):
                by_key[key] = _Entry(key, member)
                is_first = previous is None and not merged
                entries.insert(0 if is_first else entries.index(previous or entries[-1]) + 1, by_key[key])
            previous = by_key.get(key, previous)
        return entries

    def _merged_by(self, merge: Span) -> dict[str, Any] | None:
        """The keys that a `<<` will bring in, or None if it cannot stay as it is."""
        gives: dict[str, Any] = {}
        for source in merge.members if isinstance(merge.value, list) and not merge.alias else [merge]:
            if source.alias:
                anchored = self.anchors.get(source.alias, MISSING)
            else:
                anchored = MISSING if self.splices(source, source.value, merge) else source.value
            for mapping in anchored if anchored and isinstance(anchored, list) else [anchored]:
                if not isinstance(mapping, dict):
                    return None
                gives = mapping | gives
        return gives

    def _rearranged(self, span: Span, entries: Sequence[_Entry]) -> Splice:
        layout = Layout(self.text, span, self.style.newline)
        like = span.members[-1]
        pieces = []
        for entry in entries:
            if entry.span is None:
                pieces.append(Piece(None, "", self.style.entry(entry.key, entry.value, span, like, layout.margin)))
            else:
                home = span if entry.span in layout.pieces else self._home_of(entry.span) or span
                own = layout if home is span else Layout(self.text, home, self.style.newline)
                piece = own.pieces[entry.span]
                piece = piece._replace(body=spliced(self.text, entry.splices, piece.start, piece.end))
                pieces.append(piece if home is span else piece.moved(own.margin, layout.margin))
        return layout.start, layout.end, layout.text_of(pieces)

    def _replacement(self, span: Span, value: Any, parent: Span | None) -> Splice:
        """Write a value anew. Its anchor stays, and so does a comment beside it."""
        anchor = f"&{span.anchor} " if span.anchor else ""
        if span.style == "|" and isinstance(value, str) and "\n" in value:
            return span.start, span.end, self.style.block_of_text(span, value)
        is_in_a_block = parent is not None and parent.style == BLOCK
        is_one_line = not is_in_a_block or self.style.fits_one_line(value, span)
        if span.start == span.end and span.key is not None and not is_in_a_block:
            colon = "" if ":" in self.text[span.key_end : span.start] else ":"
            return span.start, span.end, f"{colon} {self.style.one_line(value, span)}"
        if span.key is None or (is_one_line and span.style != BLOCK and span.start < span.end):
            space = " " if span.start == span.end else ""
            if is_one_line or anchor:
                return span.start, span.end, space + anchor + self.style.in_brackets(value, span, span.start)
            margin = self.style.margin_at(span.start) + space
            return span.start, span.end, space + self.style.block(value, span, margin)

        after_colon = self.text.index(":", span.key_end) + 1
        comment = COMMENT_ON_ITS_LINE.search(self.text, after_colon, self.style.end_of_line(after_colon))
        if span.style != BLOCK:
            comment = COMMENT_ON_ITS_LINE.match(self.text, span.end)
        beside = comment.group() if comment else ""
        text = self.style.after_a_key(value, span, self.style.margin_at(span.key_start), beside)
        return after_colon, self.style.end_of_line(span.end), f" {anchor}".rstrip() + text
