"""A draft's edited picks as a patch to the `model-council.ts` that it was read from."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from tree_sitter import Node

from councilsim.core.errors import InputError
from councilsim.core.file import File
from councilsim.io.editing.patch import patch_of
from councilsim.io.editing.rewrite import Rewrite
from councilsim.io.typescript.module import Module
from councilsim.io.typescript.syntax import readable, text_of
from councilsim.io.typescript.values import Closure, Record, Slot, Value, expect
from councilsim.policies.council.council import Council
from councilsim.policies.council.rules.spec import Pick
from councilsim.policies.council.typescript.read import DEFAULT, TABLES, read_typescript

# The bytes from `start` to `end` become `text`.
Splice = tuple[int, int, str]
# A scenario and a job, or None for the default.
Cell = tuple[str, str] | None


def patch(draft: Council) -> str:
    """A patch for `git apply`, with its path from the repository's root. Empty if no pick was edited."""
    if draft.typescript is None:
        raise InputError(f"{draft.name} is not TypeScript, so there is nothing to patch. Save it as a council instead.")
    file = File(draft.typescript.path, draft.name, draft.typescript.text)
    data = patched(draft)
    return "" if data == file.data else patch_of([Rewrite(file, data)])


def patched(draft: Council) -> bytes:
    """Mend one cell at a time and read the file again, since tables may share picks through spreads and names."""
    assert draft.typescript is not None
    file = File(draft.typescript.path, draft.name, draft.typescript.text)
    now = read_typescript(file, draft)
    if not _differs_in_picks_alone(now, draft):
        raise InputError("a patch can change picks alone, and this draft changes more. Save it as a council instead.")
    mended: Counter[Cell] = Counter()
    while stale := _stale_cells(now, draft):
        cell = stale[0]
        mended[cell] += 1
        # A cell is rightly undone at most once by each table that it is copied from.
        if mended[cell] > len(draft.scenarios):
            raise _defeated(now, cell)
        file, now = _mended(file, now, draft, cell)
    return file.data


def _differs_in_picks_alone(now: Council, draft: Council) -> bool:
    return replace(now, picks=draft.picks, default=draft.default) == draft and now.picks.keys() <= draft.picks.keys()


def _stale_cells(now: Council, draft: Council) -> list[Cell]:
    stale: list[Cell] = [cell for cell, pick in draft.picks.items() if now.picks.get(cell) != pick]
    return stale if now.default == draft.default else [*stale, None]


def _mended(file: File, now: Council, draft: Council, cell: Cell) -> tuple[File, Council]:
    """The file after the first edit that really gives a cell its pick. A helper may undo any of them."""
    module = Module(file)
    for splices in _pick_edits(module, file, *cell, draft.picks[cell]) if cell else _default_edits(module, draft):
        edited = _spliced(file, splices)
        try:
            council = read_typescript(edited, draft)
        except InputError:
            continue
        if _differs_in_picks_alone(council, draft) and cell not in _stale_cells(council, draft):
            return edited, council
    raise _defeated(now, cell)


def _defeated(now: Council, cell: Cell) -> InputError:
    place = now.pick_place(*cell) if cell else now.place("default")
    what = f"{cell[1]} in {cell[0]}" if cell else "the default"
    return InputError(f"{place}: the file's code computes {what}, so a patch cannot set it. Edit the file by hand.")


def _spliced(file: File, splices: Iterable[Splice]) -> File:
    data = file.data
    newline = "\r\n" if b"\r\n" in data else "\n"
    for start, end, text in sorted(splices, reverse=True):
        data = data[:start] + text.replace("\n", newline).encode() + data[end:]
    return file._replace(data=data)


def _pick_edits(module: Module, file: File, scenario: str, job: str, pick: Pick) -> Iterator[list[Splice]]:
    """Ways to set a pick, the smallest first."""
    quote = "'" if file.data.count(b"'") > file.data.count(b'"') else '"'
    model = _quoted(pick.model, quote)
    effort = _quoted(pick.effort, quote)
    has_helper = isinstance(module.scope.values.get("pick"), Closure)
    written = f"pick({model}, {effort})" if has_helper else f"{{ model: {model}, effort: {effort} }}"
    new_row = f"{_quoted(job, quote)}: {written}"

    tables = _members(module.constant(TABLES).value)
    table = expect(tables[scenario].value, Record)
    is_shared = sum(other.value is table for other in tables.values()) > 1
    if table.literal and not is_shared:
        old = _members(table).get(job)
        if old and old.row.parent == table.literal:
            yield _retyped(old, pick._asdict())
            yield [_with_value(old.row, written)]
        else:
            yield _appended(table.literal, new_row)
    row = tables[scenario].row
    if row.type in ("pair", "shorthand_property_identifier"):
        value = _value_in(row)
        yield [_with_value(row, f"{{ ...{file.data[value.start_byte : value.end_byte].decode()}, {new_row} }}")]


def _default_edits(module: Module, draft: Council) -> Iterator[list[Splice]]:
    """Ways to set the default, the smallest first."""
    default = module.constant(DEFAULT)
    wanted = {"harness": draft.harness_of(draft.default.model), **draft.default._asdict()}
    if splices := _retyped(default, wanted):
        yield splices
    members = ", ".join(f"{key}: {json.dumps(text)}" for key, text in wanted.items())
    value = _value_in(default.row)
    yield [(value.start_byte, value.end_byte, f"{{ {members} }}")]


def _retyped(old: Slot, wanted: Mapping[str, str]) -> list[Splice]:
    """Replace the strings in a row that spell an object's old values. Nothing, unless each is there just once."""
    members = _members(old.value)
    strings = list(_strings_in(_value_in(old.row)))
    splices = []
    for key, text in wanted.items():
        before = members[key].value if key in members else None
        if before != text:
            written = [string for string in strings if text_of(string)[1:-1] == before]
            if len(written) != 1:
                return []
            splices.append((written[0].start_byte, written[0].end_byte, _quoted(text, text_of(written[0])[0])))
    return splices


def _strings_in(node: Node) -> Iterator[Node]:
    stack = [node]
    while stack:
        node = stack.pop()
        if node.type == "string":
            yield node
        stack += node.named_children


def _members(record: Value) -> dict[str, Slot]:
    return {readable(key): slot for key, slot in expect(record, Record).members.items()}


def _value_in(row: Node) -> Node:
    """The `value` of `key: value` or `name = value`. A shorthand is its own."""
    return row.child_by_field_name("value") or row


def _with_value(row: Node, text: str) -> Splice:
    value = _value_in(row)
    return value.start_byte, value.end_byte, text if row.type == "pair" else f"{text_of(row)}: {text}"


def _appended(literal: Node, member: str) -> list[Splice]:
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


def _quoted(text: str, quote: str) -> str:
    return quote + json.dumps(text, ensure_ascii=False)[1:-1].replace("'", "\\'" if quote == "'" else "'") + quote
