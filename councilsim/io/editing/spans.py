"""Where each value of a sound YAML or JSON text is written."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import yaml

from councilsim.io.documents import LOADER, MERGE_KEY

JSON_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|[\[\]{}]|[^\s\[\]{}:,"]+')
# Keys and places in lists, from the top of a document down.
Path = tuple[str | int, ...]


@dataclass(eq=False)
class Span:
    """One value, and the characters from `start` up to `end` that spell it.

    Attributes:
        shape: `scalar`, `mapping`, `list` or `alias`.
        text: A scalar's value.
        children: A list's items, or a mapping's keys and values by turns.
        is_flow: Whether it is written between brackets.
        target: What an alias stands for.
    """

    shape: str
    start: int
    end: int
    text: str = ""
    children: list[Span] = field(default_factory=list)
    is_flow: bool = True
    target: Span | None = None

    @property
    def pairs(self) -> list[tuple[Span, Span]]:
        """A mapping's own keys, each with its value."""
        return list(zip(self.children[::2], self.children[1::2])) if self.shape == "mapping" else []

    @property
    def members(self) -> dict[str | int, Span]:
        """A list's items by place, or a mapping's values by key, with those that it merges in from others."""
        if self.target is not None:
            return self.target.members
        if self.shape == "list":
            return dict(enumerate(self.children))
        members: dict[str | int, Span] = {key.text: value for key, value in self.pairs}
        if (merged := members.pop(MERGE_KEY, None)) is not None:
            for other in merged.children if merged.shape == "list" else [merged]:
                members |= {key: value for key, value in other.members.items() if key not in members}
        return members

    @property
    def value(self) -> Any:
        """The same as plain data, in which every scalar is text."""
        own = self.target or self
        if own.shape == "scalar":
            return own.text
        values = {key: member.value for key, member in own.members.items()}
        return list(values.values()) if own.shape == "list" else values

    def at(self, *path: str | int) -> Span | None:
        """The value at the end of a path, if there is one."""
        span: Span | None = self
        for step in path:
            span = None if span is None else span.members.get(step)
        return span

    def walk(self, path: Path = ()) -> Iterator[tuple[Path, Span]]:
        """Itself, and every value that is written within it, each with its path."""
        yield path, self
        own = enumerate(self.children) if self.shape == "list" else ((key.text, value) for key, value in self.pairs)
        for step, child in own:
            yield from child.walk((*path, step))


def json_spans(text: str) -> list[Span]:
    """Each value at the top of JSON text, or of JSON Lines."""
    stack = [Span("list", 0, 0)]
    for token in JSON_TOKEN.finditer(text):
        word = token.group()
        if word in ("]", "}"):
            stack.pop().end = token.end()
        elif word in ("[", "{"):
            span = Span("list" if word == "[" else "mapping", *token.span())
            stack[-1].children.append(span)
            stack.append(span)
        else:
            stack[-1].children.append(Span("scalar", *token.span(), json.loads(word) if word[0] == '"' else word))
    return stack[0].children


def yaml_spans(text: str, offset: int = 0) -> list[Span]:
    """The top value of each document in YAML text, which starts at an `offset` within its file."""
    stack = [Span("list", 0, 0)]
    anchors: dict[str, Span] = {}
    event: Any
    for event in yaml.parse(text, LOADER):
        start = event.start_mark.index + offset
        end = event.end_mark.index + offset
        if isinstance(event, yaml.CollectionEndEvent):
            finished = stack.pop()
            # The parser ends a block where the next thing starts, which may be after blank lines and comments.
            finished.end = end if finished.is_flow else finished.children[-1].end
        elif isinstance(event, yaml.AliasEvent):
            stack[-1].children.append(Span("alias", start, end, target=anchors[event.anchor or ""]))
        elif isinstance(event, yaml.ScalarEvent | yaml.CollectionStartEvent):
            # The parser ends a block of text after its last line break.
            span = _span_of(event, start, start + len(text[start - offset : end - offset].rstrip()))
            stack[-1].children.append(span)
            if event.anchor:
                anchors[event.anchor] = span
            if span.shape != "scalar":
                stack.append(span)
    return stack[0].children


def _span_of(event: yaml.ScalarEvent | yaml.CollectionStartEvent, start: int, end: int) -> Span:
    if isinstance(event, yaml.ScalarEvent):
        return Span("scalar", start, end, event.value)
    shape = "mapping" if isinstance(event, yaml.MappingStartEvent) else "list"
    return Span(shape, start, end, is_flow=bool(event.flow_style))
