"""New values, written as their file writes others. `like` is always the span of a value to imitate, if there is one."""

import json
import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

from councilsim.core.tree import BLOCK, FLOW, MERGE_KEY, Document, Span, Unquoted, typed
from councilsim.io.editing.lines import LineDiff

# Text that needs no quotes even between brackets, unless YAML would take it for something else, such as `no`.
PLAIN = re.compile(r"[A-Za-z](?:[\w./@+*-]|:(?=\w)| (?=\w))*")
# Text that was unquoted in a block may hold these, and could not between brackets or on one line.
ENDS_UNQUOTED_TEXT = re.compile(r"[][{},?\n]")
USUAL_STEP = 2


class Alias(NamedTuple):
    """A value that is written as `*name`."""

    name: str

    def merged_with(self, members: dict[str, Any]) -> dict[str, Any]:
        """A mapping that has all of the anchor's keys, under these."""
        return {Unquoted(MERGE_KEY): self, **members}


class Style:
    """How one document is written: its line ends, its indentation, and its taste in brackets and quotes."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._text = document.text
        self.newline = "\r\n" if "\r\n" in self._text else "\n"

    def margin_at(self, position: int) -> str:
        """Spaces that reach the column of a position."""
        return " " * (position - self._text.rfind("\n", 0, position) - 1)

    def end_of_line(self, position: int) -> int:
        """Where the line of a position ends, before its line break."""
        end = self._text.find("\n", position)
        return len(self._text) if end < 0 else end - (self._text[end - 1] == "\r")

    def entry(self, key: str | None, value: Any, container: Span, like: Span, margin: str) -> str:
        """A new item of a container, or a new key with its value. Its lines after the first start at a margin."""
        if container.style == BLOCK:
            return self._block_entry(key, value, like, margin)
        has_own_line = "\n" in self._text[container.start : container.end]
        text = self.in_brackets(value, like, like.start if key is None else like.key_start, has_own_line)
        return text if key is None else f"{self._scalar(key, self._text[like.key_start])}: {text}"

    def fits_one_line(self, value: Any, like: Span | None) -> bool:
        """Whether a value in a block is written with no lines of its own."""
        if not value or not isinstance(value, dict | list):
            return True
        like = self._of_its_shape(value, like)
        return like is not None and like.style == FLOW

    def after_a_key(self, value: Any, like: Span | None, margin: str, comment: str = "") -> str:
        """All that follows the colon of a key in a block, where the key stands at a margin."""
        if self.fits_one_line(value, like):
            return f" {self.one_line(value, like)}{comment}"
        margin += " " * self._steps.get(isinstance(value, list), self._steps.get(False, USUAL_STEP))
        return comment + self.newline + margin + self.block(value, like, margin)

    def block(self, value: Any, like: Span | None, margin: str) -> str:
        """A list or a mapping, with a line for each entry."""
        like = self._of_its_shape(value, like)
        pairs = value.items() if isinstance(value, dict) else ((None, item) for item in value)
        entries = (self._block_entry(key, member, _member_like(like, key), margin) for key, member in pairs)
        return (self.newline + margin).join(entries)

    def _block_entry(self, key: str | None, value: Any, like: Span | None, margin: str) -> str:
        if key is not None:
            return f"{self._scalar(key)}:{self.after_a_key(value, like, margin)}"
        if self.fits_one_line(value, like):
            return f"- {self.one_line(value, like)}"
        return f"- {self.block(value, like, margin + '  ')}"

    def in_brackets(self, value: Any, like: Span, position: int, may_break: bool = True) -> str:
        """A value that is no block. In JSON it has the file's indentation, from that of the line at a position."""
        is_like_one_line = isinstance(like.value, dict | list) and like.value and self._is_on_one_line(like)
        step = re.search(r"\n([ \t]+)\S", self._text) if self._document.is_json and may_break else None
        if step is None or is_like_one_line:
            return self.one_line(value, like)
        line = self._text[position - len(self.margin_at(position)) : position]
        text = json.dumps(_for_json(value), indent=step[1], ensure_ascii=False)
        return text.replace("\n", self.newline + line[: len(line) - len(line.lstrip())])

    def one_line(self, value: Any, like: Span | None) -> str:
        """A value on one line."""
        if isinstance(value, dict):
            pairs = (
                f"{self._scalar(key)}: {self.one_line(each, _member_like(like, key))}" for key, each in value.items()
            )
            return f"{{{', '.join(pairs)}}}"
        if isinstance(value, list):
            return f"[{', '.join(self.one_line(item, _member_like(like, None)) for item in value)}]"
        return self._scalar(value, like.style if like else None)

    def block_of_text(self, span: Span, text: str) -> str:
        """A `|` block with other text. The lines that stay are as they were, down to the spaces on a blank one."""
        opening, *written = re.split(r"\r?\n", self._text[span.start : span.end])
        old, new = (each.rstrip().split("\n") for each in (span.value, text))
        margin = next(raw[: len(raw.rstrip()) - len(line.rstrip())] for raw, line in zip(written, old) if line.strip())
        lines = [opening]
        for change, start, end, new_start, new_end in LineDiff(old, new).get_opcodes():
            fresh = (line and margin + line for line in new[new_start:new_end])
            lines += written[start:end] if change == "equal" else fresh
        return self.newline.join(lines)

    def _scalar(self, value: Any, quote: str | None = None) -> str:
        if isinstance(value, Alias):
            return f"*{value.name}"
        if self._document.is_json:
            return json.dumps(typed(value), ensure_ascii=False)
        if isinstance(value, Unquoted) and not ENDS_UNQUOTED_TEXT.search(value):
            return str(value)
        if isinstance(value, float):
            # YAML 1.1 takes `1e-05` for text, and `1.0e-05` for a number.
            return re.sub(r"^(-?\d+)e", r"\1.0e", repr(value))
        if not isinstance(value, str):
            return json.dumps(value)
        if quote == "'" and value.isprintable():
            return "'" + value.replace("'", "''") + "'"
        if quote != '"' and PLAIN.fullmatch(value) and typed(Unquoted(value)) == value:
            return str(value)
        quoted = json.dumps(value, ensure_ascii=False)
        return "".join(each if each.isprintable() else f"\\U{ord(each):08X}" for each in quoted)

    def _is_on_one_line(self, span: Span) -> bool:
        return self._text.find("\n", span.start, span.end) < 0

    def _of_its_shape(self, value: Any, like: Span | None) -> Span | None:
        """What to imitate for a list or a mapping. If `like` is of no help for a list of names, the file's first is."""
        if like is not None and like.style in (BLOCK, FLOW) and like.value and _shape(like.value) == _shape(value):
            return like
        return self._first_list_of_names if _shape(value) == "names" else None

    @cached_property
    def _first_list_of_names(self) -> Span | None:
        lists = (span for span in self._under_keys() if span.value and _shape(span.value) == "names")
        return next(lists, None)

    @cached_property
    def _steps(self) -> dict[bool, int]:
        """How far a block is indented from its key, by whether it is a list."""
        steps: dict[bool, int] = {}
        for span in self._under_keys():
            if span.style == BLOCK and not span.anchor:
                step = len(self.margin_at(span.start)) - len(self.margin_at(span.key_start))
                steps.setdefault(isinstance(span.value, list), step)
            if len(steps) == 2:
                break
        return steps

    def _under_keys(self) -> Iterator[Span]:
        """Each value that is written under a key of a block, from the top down."""
        waiting = [span for span in self._document.written if span.style == BLOCK]
        for parent in waiting:
            yield from (span for span in parent.members if span.key is not None and not span.alias)
            waiting += (span for span in parent.members if span.style == BLOCK)


def _shape(value: Any) -> str:
    if isinstance(value, list):
        return "list" if any(isinstance(item, dict | list) for item in value) else "names"
    return "mapping" if isinstance(value, dict) else "scalar"


def _member_like(container: Span | None, key: str | None) -> Span | None:
    """A container's member under the same key, or else its last."""
    written = container.members if container else []
    return next((span for span in written if span.key == key), written[-1] if written else None)


def _for_json(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _for_json(member) for key, member in value.items()}
    return [_for_json(item) for item in value] if isinstance(value, list) else typed(value)
