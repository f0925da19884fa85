"""A YAML or JSON file, edited in place: its comments, quotes, order and indentation stay."""

import json
import re
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any

import yaml

from councilsim.core.errors import InputError
from councilsim.core.file import File
from councilsim.io.editing.spans import Path, Span, json_spans, yaml_spans
from councilsim.io.files import BYTE_ORDER_MARK

JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
# Text that YAML reads as itself with no quotes, even between brackets.
PLAIN = re.compile(r"[A-Za-z](?:[\w./@+*-]|:(?=\w)| (?=\w))*")
# What may stand before a scalar, and is no part of it.
ANCHOR_OR_TAG = re.compile(r"(?:[&!]\S*\s+)*")
COMMENT = re.compile(r"#[^\r\n]*")
MASK = "…"

# The characters from a start up to an end, and the text that takes their place.
Splice = tuple[int, int, str]
# Given a document and the top values in it, the one that paths start from.
FindRoot = Callable[["Document", list[Span]], Span]


class Document:
    """A sound file's text, which `set`, `remove`, `replace` and `respell` edit. `data` is then its new bytes."""

    def __init__(self, file: File, find_root: FindRoot | None = None) -> None:
        self.file = file
        self.text = file.text()
        self._is_json = file.suffix in JSON_SUFFIXES
        self._newline = "\r\n" if "\r\n" in self.text else "\n"
        self._find_root = find_root
        self._parse()

    def _parse(self) -> None:
        self.tops = json_spans(self.text) if self._is_json else yaml_spans(self.text)
        self.root = self._find_root(self, self.tops) if self._find_root else self.tops[0]

    @property
    def data(self) -> bytes:
        """The file as it would be saved."""
        mark = BYTE_ORDER_MARK if self.file.data.startswith(BYTE_ORDER_MARK) else b""
        return mark + self.text.encode(errors="backslashreplace")

    def inside(self, block: Span) -> list[Span]:
        """The YAML that a block of text holds, as a ConfigMap's does. Nothing if it is text of another style."""
        opening, _, body = self.text[block.start : block.end].partition("\n")
        return yaml_spans(body, block.start + len(opening) + 1) if opening.startswith("|") else []

    def get(self, *path: str | int) -> Any:
        """The value at a path, with every scalar as text, or None."""
        span = self.root.at(*path)
        return None if span is None else span.value

    def set(self, path: Path, value: Any, after: Collection[str] | None = None) -> None:
        """Give a path a value, and touch as little as will do.

        A mapping that is given a mapping keeps its other keys. A new key comes last, or with `after`, behind the last
        of those keys that is there.
        """
        old = self.get(*path)
        if old == _as_text(value):
            return
        if isinstance(old, dict) and isinstance(value, dict):
            for key, member in value.items():
                self.set((*path, key), member)
        elif isinstance(old, list) and isinstance(value, list) and old and value:
            self._set_items(path, old, value)
        elif old is None and not isinstance(self.get(*path[:-1]), dict | list):
            self.set(path[:-1], {path[-1]: value})
        else:
            self._put(path, value, after)

    def _set_items(self, path: Path, old: list[Any], items: list[Any]) -> None:
        for place, item in enumerate(items):
            if place >= len(old) or old[place] != _as_text(item):
                self._put((*path, place), item)
        for place in reversed(range(len(items), len(old))):
            self.remove((*path, place))

    def remove(self, path: Path) -> None:
        """Take out a key or an item, with its line if it has one to itself. A comment beside it stays."""
        parent = self._own(path[:-1])
        entries = _entries_of(parent)
        place = self._place_of(parent, path[-1])
        if place is None:
            return
        start, end = entries[place]
        if len(entries) == 1:
            self._splice([self._replacement(parent, {} if parent.shape == "mapping" else [])])
        elif not parent.is_flow and (comment := COMMENT.search(self.text, end, self._end_of_line(end))):
            opening = start if parent.shape == "mapping" else self.text.rindex("-", 0, start)
            self._splice([(opening, comment.start(), "")])
        elif place == 0:
            self._splice([(start, entries[1][0], "")])
        elif parent.is_flow:
            self._splice([(entries[place - 1][1], end, "")])
        else:
            line_break = self.text.rindex(self._newline, 0, start)
            self._splice([(line_break, self._end_of_line(end), "")])

    def replace(self, scalars: Iterable[tuple[Span, str]]) -> None:
        """Give some scalars other text, wherever they are really written: an alias leads to its anchor."""
        written = {span.target or span: text for span, text in scalars}
        if written:
            self._splice([self._replacement(span, text) for span, text in written.items()])

    def respell(self, key: str, spellings: Mapping[str, str]) -> None:
        """Wherever a key has one of some texts as its value, give it that text's new spelling."""
        pairs = (*span.pairs for top in self.tops for _, span in top.walk())
        values = (value.target or value for own, value in pairs if own.text.strip().casefold() == key)
        self.replace((value, spellings[value.text]) for value in values if value.text in spellings)

    def masked(self, is_shown: Callable[[Path, Span], bool]) -> str:
        """The text with an ellipsis for each comment and each value that is not shown, since those may be secret."""
        hidden: list[Splice] = []
        scalars: list[Span] = []

        def visit(path: Path, span: Span) -> None:
            if not is_shown(path, span) and span.end > span.start:
                hidden.append((span.start, span.end, MASK))
                return
            scalars.extend([span] if span.shape == "scalar" else (key for key, _ in span.pairs))
            for step, child in enumerate(span.children) if span.shape == "list" else span.pairs:
                visit((*path, step if isinstance(step, int) else step.text), child)

        visit((), self.root)
        taken = sorted([*hidden, *((span.start, span.end, "") for span in scalars)])
        gaps = zip([0, *(end for _, end, _ in taken)], [*(start for start, _, _ in taken), len(self.text)])
        for start, end in gaps:
            hidden += [(*comment.span(), f"# {MASK}") for comment in COMMENT.finditer(self.text, start, end)]
        # Whatever surrounds the root, as the rest of a ConfigMap does, is left out.
        first = self.text.rfind("\n", 0, self.root.start) + 1
        last = self._end_of_line(self.root.end)
        inside = [(start - first, end - first, text) for start, end, text in hidden if first <= start <= last]
        return spliced(self.text[first:last], inside) + self._newline

    def _put(self, path: Path, value: Any, after: Collection[str] | None = None) -> None:
        parent = self._own(path[:-1])
        place = self._place_of(parent, path[-1])
        if place is None:
            self._splice([self._addition(parent, path[-1], value, after)])
            return
        if self._write_out_aliases_of(parent.members[path[-1]]):
            parent = self._own(path[:-1])
        self._splice([self._replacement(parent.members[path[-1]], value)])

    def _place_of(self, parent: Span, step: str | int) -> int | None:
        """Where a key or an item is among a container's own."""
        if parent.shape == "list":
            return step if isinstance(step, int) and step < len(parent.children) else None
        places = [place for place, (key, _) in enumerate(parent.pairs) if key.text == step]
        if len(places) > 1:
            raise InputError(f"{self.file.name}: the key {step!r} is repeated, so it cannot be edited. Remove one.")
        return places[0] if places else None

    def _own(self, path: Path) -> Span:
        """The container at a path, once it is written there and shared with no other place."""
        span = self.root
        for depth, step in enumerate(path, start=1):
            member = span.members[step]
            if member.target is not None or self._place_of(span, step) is None:
                self._put(path[:depth], member.value)
                return self._own(path)
            if self._write_out_aliases_of(member):
                return self._own(path)
            span = member
        return span

    def _write_out_aliases_of(self, anchored: Span) -> bool:
        """Replace each alias of a value with a copy, so that an edit of the value stays in its own place."""
        if not self.text.startswith("&", anchored.start):
            return False
        aliases = [span for _, span in self.root.walk() if span.target is anchored]
        if aliases:
            self._splice([(alias.start, alias.end, self._on_one_line(alias.value)) for alias in aliases])
        return bool(aliases)

    def _replacement(self, span: Span, value: Any) -> Splice:
        before_it = ANCHOR_OR_TAG.match(self.text, span.start, span.end)
        start = before_it.end() if before_it else span.start
        if isinstance(value, str) and span.shape == "scalar" and start < span.end:
            return start, span.end, self._scalar(value, quote=self.text[start])
        if self._is_json:
            return start, span.end, self._as_json(value, self._indentation_at(start))
        if span.is_flow:
            return start, span.end, ("" if start < span.end else " ") + self._on_one_line(value)
        if span.shape == "mapping" and isinstance(value, dict) and value:
            lines = [self._member(key, member) for key, member in value.items()]
            return start, span.end, (self._newline + self._margin_at(start)).join(lines)
        # A block list may stand level with its key, where nothing else may.
        opening = self.text[:start].rstrip()
        if opening.endswith(":"):
            return len(opening), span.end, f" {self._on_one_line(value)}"
        return start, span.end, self._on_one_line(value)

    def _addition(self, parent: Span, step: str | int, value: Any, after: Collection[str] | None) -> Splice:
        entries = _entries_of(parent)
        if not entries:
            return self._replacement(parent, [value] if parent.shape == "list" else {step: value})
        count_before = len(entries)
        if after is not None:
            count_before = max(
                (place for place, (key, _) in enumerate(parent.pairs, 1) if key.text in after), default=0
            )

        first = entries[0][0]
        if not parent.is_flow:
            margin = self._margin_at(first if parent.shape == "mapping" else self.text.rindex("-", 0, first))
            member = f"- {self._on_one_line(value)}" if parent.shape == "list" else self._member(step, value)
            end = self._end_of_line(entries[count_before - 1][1])
            return end, end, self._newline + margin + member

        has_own_lines = "\n" in self.text[parent.start : first]
        margin = self._indentation_at(first)
        separator = f",{self._newline}{margin}" if has_own_lines else ", "
        member = self._as_json(value, margin) if self._is_json and has_own_lines else self._on_one_line(value)
        if parent.shape == "mapping":
            member = f"{self._scalar(str(step))}: {member}"
        if count_before == 0:
            return first, first, member + separator
        end = entries[count_before - 1][1]
        return end, end, separator + member

    def _member(self, key: object, value: Any) -> str:
        return f"{self._scalar(str(key))}: {self._on_one_line(value)}"

    def _scalar(self, text: str, quote: str = "") -> str:
        if quote == "'" and text.isprintable():
            return "'" + text.replace("'", "''") + "'"
        needs_no_quotes = not self._is_json and quote != '"' and PLAIN.fullmatch(text) and yaml.safe_load(text) == text
        return text if needs_no_quotes else json.dumps(text, ensure_ascii=False)

    def _on_one_line(self, value: Any) -> str:
        if isinstance(value, dict):
            return "{" + ", ".join(self._member(key, member) for key, member in value.items()) + "}"
        if isinstance(value, list):
            return "[" + ", ".join(map(self._on_one_line, value)) + "]"
        return self._scalar(value) if isinstance(value, str) else json.dumps(value)

    def _as_json(self, value: Any, margin: str) -> str:
        """A value with the file's own step of indentation, or on one line if the file is."""
        step = re.search(r"\n([ \t]+)\S", self.text)
        text = json.dumps(value, indent=step.group(1) if step else None, ensure_ascii=False)
        return text.replace("\n", self._newline + margin)

    def _indentation_at(self, position: int) -> str:
        line = self.text[self.text.rfind("\n", 0, position) + 1 : position]
        return line[: len(line) - len(line.lstrip())]

    def _margin_at(self, position: int) -> str:
        return " " * (position - self.text.rfind("\n", 0, position) - 1)

    def _end_of_line(self, position: int) -> int:
        end = self.text.find(self._newline, position)
        return len(self.text) if end < 0 else end

    def _splice(self, splices: Iterable[Splice]) -> None:
        self.text = spliced(self.text, splices)
        try:
            self._parse()
        except yaml.YAMLError:
            raise InputError(f"{self.file.name}: its layout defeats this edit. Make the edit by hand.") from None


def spliced(text: str, splices: Iterable[Splice]) -> str:
    """Text with some parts replaced. They must not overlap."""
    parts = []
    position = 0
    for start, end, new in sorted(splices):
        parts += [text[position:start], new]
        position = end
    return "".join([*parts, text[position:]])


def _entries_of(container: Span) -> list[tuple[int, int]]:
    """Where each item, or each key with its value, starts and ends."""
    if container.shape == "list":
        return [(item.start, item.end) for item in container.children]
    return [(key.start, value.end) for key, value in container.pairs]


def _as_text(value: Any) -> Any:
    """Plain data with every scalar as text, as a span gives it."""
    if isinstance(value, dict):
        return {key: _as_text(member) for key, member in value.items()}
    if isinstance(value, list):
        return [_as_text(item) for item in value]
    return value if isinstance(value, str) else json.dumps(value)
