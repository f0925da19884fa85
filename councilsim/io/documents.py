"""YAML and JSON, parsed so that nothing is lost or guessed: no repeated key, no `no` as false, no `007` as 7."""

import json
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

import yaml

from councilsim.core import limits
from councilsim.core.errors import InputError, Problems
from councilsim.core.file import DOCUMENTS, File, PathLike, empty_file, not_utf8, suffix_of
from councilsim.core.nodes import Keyed, Listed, Node, Unquoted
from councilsim.io.files import write_text

LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
TEXT_TAGS = (None, "!", "tag:yaml.org,2002:str")
MERGE_KEY = "<<"
TOO_DEEP = f"it is nested more than {limits.NESTING} deep. Flatten it."


def keep_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """A JSON object's pairs as a dict. As in JavaScript the last of a repeated key wins, but the repeat is noted."""
    plain = dict(pairs)
    if len(plain) == len(pairs):
        return plain
    keyed = Keyed()
    for key, value in pairs:
        if key in keyed:
            keyed.repeats.append((key, None))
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
    """The top of a YAML or JSON file. Faults that a reader finds in it go to `problems`."""
    if file.suffix not in DOCUMENTS:
        raise InputError(f"{file.name}: expected a YAML or JSON file, named {', '.join(DOCUMENTS)}.")
    parse = parse_json if file.suffix == ".json" else parse_yaml
    value = parse(file.text(), file.name)
    if value is None:
        raise empty_file(file.name)
    return Node(value, file.name, problems)


def parse_yaml(text: str, name: str) -> Any:
    """The value that YAML text holds, or None if it holds none."""
    documents = yaml_documents(text, name, several=False)
    return documents[0] if documents else None


def yaml_documents(text: str, name: str, several: bool = True) -> list[Any]:
    """The value of each document in YAML text that is not empty.

    They are built from the parser's events, because PyYAML's loaders recurse without bound and drop lines and repeats.
    """
    builder = _Builder(several)
    try:
        _refuse_too_many_values(text, builder)
        for event in yaml.parse(text, LOADER):
            builder.take(event)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        remedy = _yaml_remedy(text, line)
        raise InputError(f"{name}, line {line}: this is not valid YAML ({error.problem}). {remedy}") from None
    except yaml.YAMLError:
        raise InputError(f"{name}: this is not valid YAML: it holds a control character. Remove it.") from None
    except InputError as error:
        raise InputError(f"{name}, line {builder.line}: {error}") from None
    return builder.documents


def _yaml_remedy(text: str, line: int) -> str:
    """What to do about a syntax error. Two common causes cannot be seen in an editor, and may be a line earlier."""
    nearby = text.split("\n", line)[max(line - 2, 0) : line]
    if any(each.lstrip(" ").startswith("\t") for each in nearby):
        return "Indent with spaces, not tabs."
    if any("\N{NO-BREAK SPACE}" in each for each in nearby):
        return "There is a no-break space here or just above. Retype it as a plain space."
    return "Mend the syntax."


def _refuse_too_many_values(text: str, builder: _Builder) -> None:
    """Counting the values of a long text takes under half the time that building them does, and no memory."""
    if len(text) <= 2 * limits.DOCUMENT_VALUES:
        return
    values: Iterator[Any] = (event for event in yaml.parse(text, LOADER) if isinstance(event, yaml.NodeEvent))
    one_too_many = next(islice(values, limits.DOCUMENT_VALUES, None), None)
    if one_too_many is not None:
        builder.line = one_too_many.start_mark.line + 1
        _limit_values(limits.DOCUMENT_VALUES + 1)


def _limit_values(count: int) -> None:
    limits.within(count, limits.DOCUMENT_VALUES, "values, with aliases expanded", "Use a table instead.")


# A finished value, and the line that it starts on. There is one for every value, so it is a bare tuple.
_Member = tuple[Any, int]


class _Unfinished(NamedTuple):
    """A list or a mapping whose end has not come. A mapping's members are its keys and values by turns."""

    members: list[_Member]
    line: int
    anchor: str | None
    size_before: int


class _Anchored(NamedTuple):
    """What an alias stands for, and how many values that holds."""

    value: object
    size: int


class _Builder:
    """Makes a document from YAML events. `size` counts its values as if every alias were written out."""

    def __init__(self, several: bool) -> None:
        self.several = several
        self.documents: list[object] = []
        self.line = 0
        self.size = 0
        self.unfinished: list[_Unfinished] = []
        self.anchors: dict[str, _Anchored] = {}

    def take(self, event: Any) -> None:
        self.line = event.start_mark.line + 1
        if isinstance(event, yaml.ScalarEvent):
            self._add(_scalar(event), self.line, event.anchor, 1)
        elif isinstance(event, yaml.CollectionStartEvent):
            if len(self.unfinished) >= limits.NESTING:
                raise InputError(TOO_DEEP)
            self.unfinished.append(_Unfinished([], self.line, event.anchor, self.size))
        elif isinstance(event, yaml.CollectionEndEvent):
            self._finish(is_mapping=isinstance(event, yaml.MappingEndEvent))
        elif isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                # It is not named, since it may be a password that starts with a star.
                raise InputError(
                    "an alias has no finished anchor above it. Define it first, or put the text in quotes."
                )
            anchored = self.anchors[event.anchor]
            self._add(anchored.value, self.line, None, anchored.size)

    def _finish(self, is_mapping: bool) -> None:
        collection = self.unfinished.pop()
        value = self._mapping(collection.members) if is_mapping else _list(collection.members)
        # Its members were counted as they came. They are now counted as part of it instead.
        size = self.size - collection.size_before + 1
        self.size = collection.size_before
        self._add(value, collection.line, collection.anchor, size)

    def _add(self, value: object, line: int, anchor: str | None, size: int) -> None:
        self.size += size
        if self.size > limits.DOCUMENT_VALUES:
            _limit_values(self.size)
        if anchor:
            self.anchors[anchor] = _Anchored(value, size)
        if self.unfinished:
            self.unfinished[-1].members.append((value, line))
        elif value is not None:
            if self.documents and not self.several:
                raise InputError("the file holds more than one YAML document. Keep one.")
            self.documents.append(value)

    def _mapping(self, members: list[_Member]) -> Keyed:
        mapping = Keyed()
        merged: list[Keyed] = []
        for (key, line), (value, _) in zip(members[::2], members[1::2]):
            if key == MERGE_KEY and isinstance(key, Unquoted):
                others = value if isinstance(value, list) else [value]
                if all(isinstance(other, Keyed) for other in others):
                    merged += others
                    continue
            if not isinstance(key, str):
                self.line = line
                raise InputError("a key must be text. Check the colons and brackets.")
            name = str(key)
            if name in mapping:
                mapping.repeats.append((name, line))
            mapping[name] = value
            mapping.lines[name] = line
        for other in merged:
            _merge_into(mapping, other)
        return mapping


def _scalar(event: yaml.ScalarEvent) -> str | None:
    if event.tag not in TEXT_TAGS:
        raise InputError("YAML tags are not read. Remove the tag.")
    if event.style or event.tag is not None:
        return event.value
    return Unquoted(event.value) if event.value else None


def _list(members: list[_Member]) -> Listed:
    listed = Listed()
    for position, (value, line) in enumerate(members):
        listed.append(value)
        listed.lines[position] = line
    return listed


def _merge_into(mapping: Keyed, other: Keyed) -> None:
    """Add the keys that the mapping lacks."""
    mapping.repeats += other.repeats
    for key, value in other.items():
        if key not in mapping:
            mapping[key] = value
            mapping.lines[key] = other.lines[key]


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
