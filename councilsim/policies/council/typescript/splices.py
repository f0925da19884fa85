"""Small edits to TypeScript text, which leave the rest of it as it is."""

import json
from collections.abc import Iterable, Iterator

from tree_sitter import Node

from councilsim.core.file import File
from councilsim.io.typescript.syntax import readable, text_of
from councilsim.io.typescript.values import Record, Slot, Value, expect

# The bytes from `start` to `end` become `text`.
Splice = tuple[int, int, str]


def spliced(file: File, splices: Iterable[Splice]) -> File:
    """The file with some parts replaced, in its own line endings."""
    data = file.data
    newline = "\r\n" if b"\r\n" in data else "\n"
    for start, end, text in sorted(splices, reverse=True):
        data = data[:start] + text.replace("\n", newline).encode() + data[end:]
    return file._replace(data=data)


def strings_in(node: Node) -> Iterator[Node]:
    """Every string that is written within a node."""
    stack = [node]
    while stack:
        node = stack.pop()
        if node.type == "string":
            yield node
        stack += node.named_children


def members_of(record: Value) -> dict[str, Slot]:
    """An object's members, by key."""
    return {readable(key): slot for key, slot in expect(record, Record).members.items()}


def value_in(row: Node) -> Node:
    """The `value` of `key: value` or `name = value`. A shorthand is its own."""
    return row.child_by_field_name("value") or row


def with_value(row: Node, text: str) -> Splice:
    """Give a row another value."""
    value = value_in(row)
    return value.start_byte, value.end_byte, text if row.type == "pair" else f"{text_of(row)}: {text}"


def appended(literal: Node, member: str) -> list[Splice]:
    """Add a last member, on a line of its own where the object has several."""
    closing = literal.children[-1]
    members = [child for child in literal.named_children if child.type != "comment"]
    before = literal.children[-2]
    if not members:
        return [(closing.start_byte, closing.start_byte, f" {member} ")]
    last = members[-1]
    if before.end_point[0] == closing.start_point[0]:
        return [(last.end_byte, last.end_byte, f", {member}")]
    has_comma = any(child.type == "," and child.start_byte >= last.end_byte for child in literal.children)
    line = closing.start_byte - closing.start_point[1]
    added = (line, line, f"{' ' * last.start_point[1]}{member},\n")
    return [added] if has_comma else [added, (last.end_byte, last.end_byte, ",")]


def quoted(text: str, quote: str) -> str:
    """Text as a string between these quotes."""
    return quote + json.dumps(text, ensure_ascii=False)[1:-1].replace("'", "\\'" if quote == "'" else "'") + quote


def usual_quote(file: File) -> str:
    """The quote that a file has more of."""
    return "'" if file.data.count(b"'") > file.data.count(b'"') else '"'


def without_row(file: File, row: Node) -> Splice:
    """Take a member out of an object, with its comma, and with its line if nothing else is there."""
    following = row.next_sibling
    end = following.end_byte if following is not None and following.type == "," else row.end_byte
    line_start = row.start_byte - row.start_point[1]
    rest, line_break, _ = file.data[end:].partition(b"\n")
    # A comment beside it is about it.
    if (file.data[line_start : row.start_byte] + rest.partition(b"//")[0]).strip():
        return row.start_byte, end + len(rest) - len(rest.lstrip(b" \t")), ""
    return line_start, end + len(rest + line_break), ""
