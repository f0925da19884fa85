"""YAML and JSON, parsed so that nothing is lost or guessed: no repeated key, no `no` as false, no `007` as 7."""

import json
from typing import Any

import yaml

from councilsim.core import limits
from councilsim.core.errors import InputError, Problems
from councilsim.core.file import DOCUMENTS, File, PathLike, empty_file, not_utf8, suffix_of
from councilsim.core.nodes import Keyed, Listed, Node, Unquoted
from councilsim.io.files import write_text

LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
TEXT_TAGS = (None, "!", "tag:yaml.org,2002:str")
TOO_DEEP = f"it is nested more than {limits.NESTING} deep. Flatten it."


def keep_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """As in JavaScript the last of a repeated key wins, but the repeat is remembered."""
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
    try:
        return decoder.decode(text)
    except json.JSONDecodeError as error:
        place, cause = f", line {line or error.lineno}, column {error.colno}", error.msg.removesuffix(" at")
    except (ValueError, RecursionError) as error:
        place = f", line {line}" if line else ""
        cause = "nested too deeply" if isinstance(error, RecursionError) else str(error).split(";")[0]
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
    if file.suffix not in DOCUMENTS:
        raise InputError(f"{file.name}: expected a YAML or JSON file, named {', '.join(DOCUMENTS)}.")
    value = parse_json(file.text(), file.name) if file.suffix == ".json" else parse_yaml(file.text(), file.name)
    if value is None:
        raise empty_file(file.name)
    return Node(value, file.name, problems)


def parse_yaml(text: str, name: str) -> Any:
    """Built from the parser's events, because its loaders recurse without bound and drop lines and repeats."""
    builder = _Builder()
    try:
        for event in yaml.parse(text, LOADER):
            builder.take(event)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise InputError(f"{name}, line {line}: this is not valid YAML ({error.problem}). Mend the syntax.") from None
    except yaml.YAMLError:
        raise InputError(f"{name}: this is not valid YAML: it holds a control character. Remove it.") from None
    except InputError as error:
        raise InputError(f"{name}, line {builder.line}: {error}") from None
    return builder.documents[0] if builder.documents else None


class _Builder:
    def __init__(self) -> None:
        self.documents: list[Any] = []
        # For each collection still open: its members with their lines, its start event, and the size before it.
        self.open: list[tuple[list[tuple[Any, int]], Any, int]] = []
        self.anchors: dict[str, tuple[Any, int]] = {}
        self.size = self.line = 0

    def take(self, event: Any) -> None:
        kind, self.line = type(event), event.start_mark.line + 1
        if kind is yaml.ScalarEvent:
            if event.tag not in TEXT_TAGS:
                raise InputError("YAML tags are not read. Remove the tag.")
            plain = not event.style and event.tag is None
            self._add((Unquoted(event.value) or None) if plain else event.value, self.line, event.anchor, 1)
        elif kind is yaml.MappingStartEvent or kind is yaml.SequenceStartEvent:
            if len(self.open) >= limits.NESTING:
                raise InputError(TOO_DEEP)
            self.open.append(([], event, self.size))
        elif kind is yaml.MappingEndEvent or kind is yaml.SequenceEndEvent:
            members, start, before = self.open.pop()
            size, self.size = self.size - before + 1, before
            value = self._mapping(members) if kind is yaml.MappingEndEvent else self._list(members)
            self._add(value, start.start_mark.line + 1, start.anchor, size)
        elif kind is yaml.AliasEvent:
            if event.anchor not in self.anchors:
                raise InputError(f"the alias *{event.anchor} has no finished anchor above it. Define it first.")
            value, size = self.anchors[event.anchor]
            self._add(value, self.line, None, size)

    def _add(self, value: Any, line: int, anchor: str | None, size: int) -> None:
        self.size += size
        if self.size > limits.DOCUMENT_VALUES:
            limits.within(self.size, limits.DOCUMENT_VALUES, "values, with aliases expanded", "Use a table instead.")
        if anchor:
            self.anchors[anchor] = value, size
        if self.open:
            self.open[-1][0].append((value, line))
        elif value is not None:
            if self.documents:
                raise InputError("the file holds more than one YAML document. Keep one.")
            self.documents.append(value)

    def _list(self, members: list[tuple[Any, int]]) -> Listed:
        listed = Listed()
        listed += [value for value, _ in members]
        listed.lines = dict(enumerate(line for _, line in members))
        return listed

    def _mapping(self, members: list[tuple[Any, int]]) -> Keyed:
        keyed, merged = Keyed(), []
        for (key, line), (value, _) in zip(members[::2], members[1::2]):
            merges = value if isinstance(value, list) else [value]
            if type(key) is Unquoted and key == "<<" and all(isinstance(other, Keyed) for other in merges):
                merged += merges
                continue
            if not isinstance(key, str):
                self.line = line
                raise InputError("a key must be text. Check the colons and brackets.")
            if key in keyed:
                keyed.repeats.append((str(key), line))
            keyed[str(key)], keyed.lines[key] = value, line
        for other in merged:
            keyed.repeats += other.repeats
            for key in (key for key in other if key not in keyed):
                keyed[key], keyed.lines[key] = other[key], other.lines[key]
        return keyed


def dump_yaml(document: Any) -> str:
    return yaml.safe_dump(document, sort_keys=False, default_flow_style=None, allow_unicode=True, width=120)


def write_document(document: Any, path: PathLike) -> None:
    if suffix_of(path) not in DOCUMENTS:
        raise InputError(f"{path}: this is saved as YAML or JSON. End the name in .yaml or .json.")
    as_json = suffix_of(path) == ".json"
    write_text(path, json.dumps(document, indent=2, ensure_ascii=False) + "\n" if as_json else dump_yaml(document))
