"""Models that come and go, edited into `model-council.ts`. Code outside the tables is never touched."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress

from tree_sitter import Node, Parser

from councilsim.core.errors import InputError
from councilsim.core.file import File
from councilsim.io.files import read_file
from councilsim.io.typescript.module import Module
from councilsim.io.typescript.parse import TYPESCRIPT
from councilsim.io.typescript.syntax import text_of
from councilsim.io.typescript.values import Record, expect
from councilsim.policies.council.council import Council
from councilsim.policies.council.rules.succession import heirs
from councilsim.policies.council.typescript.read import MODELS
from councilsim.policies.council.typescript.splices import (
    Splice,
    appended,
    members_of,
    quoted,
    spliced,
    strings_in,
    usual_quote,
    with_value,
    without_row,
)

Read = Callable[[File], Council]
BAR_BEFORE = re.compile(rb"\s*\|\s*\Z")
BAR_AFTER = re.compile(rb"\s*\|\s*")


def with_models(file: File, read: Read, draft: Council) -> File:
    """The file with the draft's list of models. A new one takes the row of the one that it follows."""
    before = read(file)
    quote = usual_quote(file)
    waiting = {model: quoted(provider, quote) for model, provider in draft.models.items() if model not in before.models}
    heir_of = heirs(before, draft)
    splices = []
    for model, slot in members_of(Module(file).constant(MODELS).value).items():
        key = slot.row.child_by_field_name("key")
        heir = heir_of.get(model, "")
        if model in draft.models:
            continue
        if key is None:
            # The row is computed, perhaps from a list of names, in which the heir will take its place.
            waiting.pop(heir, None)
        elif heir in waiting:
            provider = waiting.pop(heir)
            splices.append((key.start_byte, key.end_byte, quoted(heir, quote)))
            if draft.models[heir] != before.models[model]:
                splices.append(with_value(slot.row, provider))
        else:
            splices.append(without_row(file, slot.row))
    file = spliced(file, splices)

    for model, provider in waiting.items():
        if literal := expect(Module(file).constant(MODELS).value, Record).literal:
            file = spliced(file, appended(literal, f"{quoted(model, quote)}: {provider}"))
    return file


def with_heirs(file: File, read: Read, before: Council, draft: Council) -> File:
    """The file with each string that names a gone model naming its heir, in the statements that only the tables use."""
    heir_of = dict.fromkeys(before.models.keys() - draft.models.keys(), "") | heirs(before, draft)
    top = Module(file).constant(MODELS).row
    while top.parent is not None:
        top = top.parent
    fixed = _what_must_stay(read(file))
    # From the end, so that the places of the other statements hold.
    for statement in reversed(top.named_children):
        if splices := list(_respellings(file, statement, heir_of)):
            edited = spliced(file, splices)
            with suppress(InputError):
                file = edited if _what_must_stay(read(edited)) == fixed else file
    return file


def _what_must_stay(council: Council) -> tuple[object, ...]:
    assert council.typescript is not None
    return council.typescript.code, council.jobs, council.providers


def _respellings(file: File, statement: Node, heir_of: Mapping[str, str]) -> Iterator[Splice]:
    strings = list(strings_in(statement))
    texts = {text_of(string)[1:-1] for string in strings}
    for string in strings:
        heir = heir_of.get(text_of(string)[1:-1])
        parent = string.parent
        if heir is None or parent is None or parent.child_by_field_name("key") == string:
            continue
        if parent.type == "literal_type" and (heir in texts or not heir):
            yield from _out_of_its_union(file, string)
        elif heir:
            yield string.start_byte, string.end_byte, quoted(heir, text_of(string)[0])


def _out_of_its_union(file: File, string: Node) -> Iterator[Splice]:
    """In a type such as `"a" | "b"`, a name goes together with one of its bars."""
    if bar := BAR_BEFORE.search(file.data, 0, string.start_byte):
        yield bar.start(), string.end_byte, ""
    elif bar := BAR_AFTER.match(file.data, string.end_byte):
        yield string.start_byte, bar.end(), ""


def lines_listing(path: str, model: str, models: Collection[str]) -> list[int]:
    """Where some other TypeScript file has a model in a type such as `"a" | "b"`, or in an array of the `models`."""
    lines = []
    for string in strings_in(Parser(TYPESCRIPT).parse(read_file(path).data).root_node):
        if text_of(string)[1:-1] == model and (parent := string.parent):
            neighbours = {text_of(each)[1:-1] for each in parent.named_children} - {model}
            if parent.type == "literal_type" or (parent.type == "array" and neighbours.intersection(models)):
                lines.append(string.start_point[0] + 1)
    return sorted(lines)
