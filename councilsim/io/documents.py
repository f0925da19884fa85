"""YAML and JSON, parsed so that nothing is lost or guessed: no repeated key, no `no` as false, no `007` as 7."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

import yaml

from councilsim.core import limits
from councilsim.core.errors import InputError, Problems
from councilsim.core.file import DOCUMENTS, File, PathLike, empty_file, not_utf8, suffix_of
from councilsim.core.nodes import Node
from councilsim.core.tree import BLOCK, FLOW, Document, Keyed, Listed, Span, Unquoted, is_a_merge
from councilsim.io.writing import write_text

LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
TEXT_TAGS = (None, "!", "tag:yaml.org,2002:str")
JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
JSON_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|[\[\]{}]|[^\s\[\]{}:,"]+')
TOO_DEEP = f"it is nested more than {limits.NESTING} deep. Flatten it."


def keep_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """A JSON object's pairs as a dict. As in JavaScript the last of a repeated key wins, but the repeat is noted."""
    plain = dict(pairs)
    if len(plain) == len(pairs):
        return plain
    keyed = Keyed()
    for key, value in pairs:
        if key in keyed:
            keyed.repeats.append(key)
        keyed[key] = value
    return keyed


def _no_constant(name: str) -> None:
    raise ValueError(f"{name} is not a JSON value")


JSON = json.JSONDecoder(object_pairs_hook=keep_repeats, parse_constant=_no_constant)


def parse_json(text: str, name: str, line: int | None = None, decoder: json.JSONDecoder = JSON) -> Any:
    """The value that JSON text holds. `line` is its number, where the text is one line of a file."""
    place = f", line {line}" if line else ""
    try:
        return decoder.decode(text)
    except json.JSONDecodeError as error:
        place = f", line {line or error.lineno}, column {error.colno}"
        cause = error.msg.removesuffix(" at")
    except RecursionError:
        cause = "nested too deeply"
    except ValueError as error:
        # What follows a semicolon is advice to a Python programmer.
        cause, _, _ = str(error).partition(";")
    raise InputError(f"{name}{place}: this is not valid JSON ({cause}). Mend the syntax.")


def parse_object(line: bytes, name: str, number: int) -> dict[str, Any]:
    """One line of a JSON Lines file."""
    try:
        record = parse_json(line.decode(), name, number)
    except UnicodeDecodeError:
        raise not_utf8(name, number) from None
    if not isinstance(record, dict):
        raise InputError(f"{name}, line {number}: each line must be one JSON object.")
    return record


def read_document(file: File, problems: Problems) -> Node:
    """The top of a YAML or JSON file, to read. Faults that a reader finds in it go to `problems`.

    JSON comes from Python's own parser, which is many times as fast as `read_tree`, and tells no places.
    """
    if file.suffix not in DOCUMENTS:
        raise InputError(f"{file.name}: expected a YAML or JSON file, named {', '.join(DOCUMENTS)}.")
    if file.suffix == ".json":
        tops = [Node(parse_json(file.text(), file.name), file.name, problems)]
    else:
        tops = read_tree(file, problems).elements()
    if not tops or tops[0].value is None:
        raise empty_file(file.name)
    if len(tops) > 1:
        raise InputError(f"{file.name}, line {tops[1].line}: the file holds more than one YAML document. Keep one.")
    return tops[0]


def read_tree(file: File, problems: Problems | None = None, *, is_private: bool = False) -> Node:
    """A whole YAML or JSON file, with the span of every value. Its `elements` are the values at its top.

    A private one is read as YAML even if it is JSON, since it may be some other program's that does so.
    """
    text = file.text()
    is_json = file.suffix in JSON_SUFFIXES
    tops = _json_spans(text, file.name) if is_json and not is_private else yaml_spans(text, file.name)
    return Node(
        Document(tops, file, text, is_json, is_private), file.name, Problems() if problems is None else problems
    )


def tree_within(holder: Node) -> Node:
    """The YAML that a string of a tree holds, as a ConfigMap's does. In a block of text, its lines are the file's."""
    outer: Document = holder.root.value
    if holder.span is not None and holder.span.style == "|" and holder.span.line:
        tops = yaml_spans(holder.value, holder.source, first_line=holder.span.line + 1)
    else:
        tops = yaml_spans(holder.value, f"{holder.where}, in the text that starts there", has_lines=False)
    document = Document(tops, outer.file, holder.value, False, outer.is_private)
    return Node(document, holder.source, holder.problems, holder)


def yaml_spans(text: str, name: str, first_line: int = 1, has_lines: bool = True) -> list[Span]:
    """The top of each document in YAML text that is not empty.

    They are built from the parser's events, because PyYAML's loaders recurse without bound and drop lines and repeats.
    """
    builder = _Builder()
    line = first_line
    event: Any
    try:
        _refuse_too_many_values(text)
        for event in yaml.parse(text, LOADER):
            line = event.start_mark.line + first_line
            builder.take(event, line if has_lines else 0, text)
    except yaml.MarkedYAMLError as error:
        own_line = error.problem_mark.line if error.problem_mark else 0
        remedy = _yaml_remedy(text, own_line + 1)
        place = f"{name}, line {own_line + first_line}"
        raise InputError(f"{place}: this is not valid YAML ({error.problem}). {remedy}") from None
    except yaml.YAMLError:
        raise InputError(f"{name}: this is not valid YAML: it holds a control character. Remove it.") from None
    except _Fault as fault:
        raise InputError(f"{name}, line {fault.line or line}: {fault}") from None
    return builder.tops


def _json_spans(text: str, name: str) -> list[Span]:
    """Each value at the top of sound JSON, or of JSON Lines."""
    builder = _Builder()
    line, counted = 1, 0
    try:
        for token in JSON_TOKEN.finditer(text):
            line += text.count("\n", counted, token.start())
            counted, word = token.start(), token.group()
            if word in ("]", "}"):
                builder.close(token.end(), is_mapping=word == "}")
            elif word in ("[", "{"):
                builder.open(Span(None, line, *token.span(), FLOW))
            else:
                builder.add(Span(json.loads(word), line, *token.span(), '"' if word[0] == '"' else None))
    except _Fault as fault:
        raise InputError(f"{name}, line {line}: {fault}") from None
    return builder.tops


def _yaml_remedy(text: str, line: int) -> str:
    """What to do about a syntax error. Two common causes cannot be seen in an editor, and may be a line earlier."""
    nearby = text.split("\n", line)[max(line - 2, 0) : line]
    if any(each.lstrip(" ").startswith("\t") for each in nearby):
        return "Indent with spaces, not tabs."
    if any("\N{NO-BREAK SPACE}" in each for each in nearby):
        return "There is a no-break space here or just above. Retype it as a plain space."
    return "Mend the syntax."


def _refuse_too_many_values(text: str) -> None:
    """Counting the values of a long text takes under half the time that building them does, and no memory."""
    if len(text) <= 2 * limits.DOCUMENT_VALUES:
        return
    values: Iterator[Any] = (event for event in yaml.parse(text, LOADER) if isinstance(event, yaml.NodeEvent))
    for one_too_many in islice(values, limits.DOCUMENT_VALUES, None):
        raise _Fault(_too_many(limits.DOCUMENT_VALUES + 1), one_too_many.start_mark.line + 1)


def _too_many(count: int) -> str:
    limit = limits.DOCUMENT_VALUES
    return f"values, with aliases expanded: {count:,} is over the limit of {limit:,}. Use a table instead."


class _Fault(Exception):
    """A problem, and its line if that is not the one that the parser has reached."""

    def __init__(self, problem: str, line: int = 0) -> None:
        super().__init__(problem)
        self.line = line


class _Unfinished(NamedTuple):
    """A list or a mapping whose end has not come. A mapping's members are its keys and values by turns."""

    span: Span
    members: list[Span]
    size_before: int


class _Anchored(NamedTuple):
    """What an alias stands for, and how many values that holds."""

    value: object
    size: int


class _Builder:
    """Makes a tree from values as a parser meets them. `size` counts them as if every alias were written out."""

    def __init__(self) -> None:
        self.tops: list[Span] = []
        self.size = 0
        self.unfinished: list[_Unfinished] = []
        self.anchors: dict[str, _Anchored] = {}

    def take(self, event: Any, line: int, text: str) -> None:
        start, end = event.start_mark.index, event.end_mark.index
        if isinstance(event, yaml.ScalarEvent):
            if event.style in ("|", ">"):
                # The parser ends a block of text after its last line break.
                end = start + len(text[start:end].rstrip())
            self.add(Span(_scalar(event), line, start, end, event.style, event.anchor))
        elif isinstance(event, yaml.CollectionStartEvent):
            self.open(Span(None, line, start, end, FLOW if event.flow_style else BLOCK, event.anchor))
        elif isinstance(event, yaml.CollectionEndEvent):
            # With no bracket, the parser ends it where the next thing starts, after any blank lines and comments.
            has_bracket = end > start and text[start] in "]}"
            last_end = end if has_bracket else self.unfinished[-1].members[-1].end
            self.close(last_end, is_mapping=isinstance(event, yaml.MappingEndEvent))
        elif isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                # It is not named, since it may be a password that starts with a star.
                raise _Fault("an alias has no finished anchor above it. Define it first, or put the text in quotes.")
            anchored = self.anchors[event.anchor]
            self.add(Span(anchored.value, line, start, end, alias=event.anchor), anchored.size)

    def open(self, span: Span) -> None:
        if len(self.unfinished) >= limits.NESTING:
            raise _Fault(TOO_DEEP)
        self.unfinished.append(_Unfinished(span, [], self.size))

    def close(self, end: int, is_mapping: bool) -> None:
        span, members, size_before = self.unfinished.pop()
        span.value = _mapping(members) if is_mapping else Listed(members)
        span.end = end
        # Its members were counted as they came. They are now counted as part of it instead.
        size, self.size = self.size - size_before + 1, size_before
        self.add(span, size)

    def add(self, span: Span, size: int = 1) -> None:
        self.size += size
        if self.size > limits.DOCUMENT_VALUES:
            raise _Fault(_too_many(self.size))
        if span.anchor:
            self.anchors[span.anchor] = _Anchored(span.value, size)
        if self.unfinished:
            self.unfinished[-1].members.append(span)
        elif span.value is not None:
            self.tops.append(span)


def _scalar(event: yaml.ScalarEvent) -> str | None:
    if event.tag not in TEXT_TAGS:
        raise _Fault("YAML tags are not read. Remove the tag.")
    if event.style or event.tag is not None:
        return event.value
    return Unquoted(event.value) if event.value else None


def _mapping(members: list[Span]) -> Keyed:
    mapping = Keyed()
    mapping.written = members[1::2]
    merged: list[Keyed] = []
    for key, span in zip(members[::2], mapping.written):
        if not isinstance(key.value, str):
            raise _Fault("a key must be text. Check the colons and brackets.", key.line)
        span.key, span.key_start, span.key_end, span.line = key.value, key.start, key.end, key.line
        if is_a_merge(span):
            merged += span.value if isinstance(span.value, list) else [span.value]
            continue
        if key.value in mapping:
            mapping.repeats.append(str(key.value))
        mapping[key.value] = span.value
        mapping.spans[key.value] = span
    for other in merged:
        mapping.repeats += other.repeats
        mapping.update({key: value for key, value in other.items() if key not in mapping})
        mapping.spans = other.spans | mapping.spans
    return mapping


def write_document(document: object, path: PathLike) -> None:
    """Save plain data as YAML or JSON, as the path's suffix says."""
    suffix = suffix_of(path)
    if suffix not in DOCUMENTS:
        raise InputError(f"{path}: this is saved as YAML or JSON. End the name in .yaml or .json.")
    if suffix == ".json":
        text = json.dumps(document, indent=2, ensure_ascii=False) + "\n"
    else:
        text = yaml.safe_dump(document, sort_keys=False, default_flow_style=None, allow_unicode=True, width=120)
    write_text(path, text)
