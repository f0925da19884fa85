"""A draft's edited jobs, picks and models as a patch to the `model-council.ts` that it was read from."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial

from councilsim.core.errors import InputError
from councilsim.core.file import File
from councilsim.io.editing.patch import patch_of
from councilsim.io.editing.rewrite import Rewrite
from councilsim.io.typescript.module import Module
from councilsim.io.typescript.syntax import text_of
from councilsim.io.typescript.values import Closure, Record, Slot, expect
from councilsim.policies.council.council import Council
from councilsim.policies.council.rules.spec import Pick
from councilsim.policies.council.typescript.jobs import with_jobs
from councilsim.policies.council.typescript.models import Read, with_heirs, with_models
from councilsim.policies.council.typescript.read import DEFAULT, MODELS, TABLES, read_typescript
from councilsim.policies.council.typescript.splices import (
    Splice,
    appended,
    members_of,
    quoted,
    spliced,
    strings_in,
    usual_quote,
    value_in,
    with_value,
)

# A scenario and a job, or None for the default.
Cell = tuple[str, str] | None


def patch(draft: Council) -> str:
    """A patch for `git apply`, with its path from the repository's root. Empty if nothing was edited."""
    if draft.typescript is None:
        raise InputError(f"{draft.name} is not TypeScript, so there is nothing to patch. Save it as a council instead.")
    file = File(draft.typescript.path, draft.name, draft.typescript.text)
    data = patched(draft)
    return "" if data == file.data else patch_of([Rewrite(file, data)])


def patched(draft: Council) -> bytes:
    """Mend one cell at a time and read the file again, since tables may share picks through spreads and names."""
    assert draft.typescript is not None
    file = File(draft.typescript.path, draft.name, draft.typescript.text)
    before = read_typescript(file, draft)
    read = partial(read_typescript, built_in=draft, unlisted=[*before.models, *draft.models])
    now = before
    if before.jobs.keys() != draft.jobs.keys():
        file = with_jobs(file, before, draft)
        now = read(file)
    if not _differs_in_picks_alone(now, draft):
        raise InputError(
            f"{file.name}: no edit of its jobs, picks and models gives this draft. "
            "Make the edit by hand, or save it as a council instead: -o council.yaml."
        )
    if before.models != draft.models:
        file = with_models(file, read, draft)
        # The default also names a harness, which must follow its model.
        if before.harness_of(before.default.model) != draft.harness_of(draft.default.model):
            file, _ = _mended(file, read, draft, None)
        file = with_heirs(file, read, before, draft)
        now = read(file)
        if now.models != draft.models:
            raise InputError(f"{file.name}: its code computes {MODELS}, so a patch cannot edit that. Edit it by hand.")
    mended: Counter[Cell] = Counter()
    while stale := _stale_cells(now, draft):
        cell = stale[0]
        mended[cell] += 1
        # A cell is rightly undone at most once by each table that it is copied from.
        if mended[cell] > len(draft.scenarios):
            raise _defeated(now, cell)
        file, now = _mended(file, read, draft, cell)
    assert before.typescript is not None and now.typescript is not None
    if now.typescript.code != before.typescript.code:
        raise InputError(f"{file.name}: this edit would change code outside the tables. Make the edit by hand.")
    return file.data


def _differs_in_picks_alone(now: Council, draft: Council) -> bool:
    """The list of models is edited apart from the picks, and does not count here."""
    edited = replace(now, picks=draft.picks, default=draft.default, models=draft.models, vendor_ids=draft.vendor_ids)
    return edited == draft and now.picks.keys() <= draft.picks.keys()


def _stale_cells(now: Council, draft: Council) -> list[Cell]:
    stale: list[Cell] = [cell for cell, pick in draft.picks.items() if now.picks.get(cell) != pick]
    return stale if now.default == draft.default else [*stale, None]


def _mended(file: File, read: Read, draft: Council, cell: Cell) -> tuple[File, Council]:
    """The file after the first edit that really gives a cell its pick. A helper may undo any of them."""
    module = Module(file)
    for splices in _pick_edits(module, file, *cell, draft.picks[cell]) if cell else _default_edits(module, draft):
        edited = spliced(file, splices)
        try:
            council = read(edited)
        except InputError:
            continue
        if _differs_in_picks_alone(council, draft) and cell not in _stale_cells(council, draft):
            return edited, council
    raise _defeated(read(file), cell)


def _defeated(now: Council, cell: Cell) -> InputError:
    place = now.pick_place(*cell) if cell else now.place("default")
    what = f"{cell[1]} in {cell[0]}" if cell else "the default"
    return InputError(f"{place}: the file's code computes {what}, so a patch cannot set it. Edit the file by hand.")


def _pick_edits(module: Module, file: File, scenario: str, job: str, pick: Pick) -> Iterator[list[Splice]]:
    """Ways to set a pick, the smallest first."""
    quote = usual_quote(file)
    model = quoted(pick.model, quote)
    effort = quoted(pick.effort, quote)
    has_helper = isinstance(module.scope.values.get("pick"), Closure)
    written = f"pick({model}, {effort})" if has_helper else f"{{ model: {model}, effort: {effort} }}"
    new_row = f"{quoted(job, quote)}: {written}"

    tables = members_of(module.constant(TABLES).value)
    table = expect(tables[scenario].value, Record)
    is_shared = sum(other.value is table for other in tables.values()) > 1
    if table.literal and not is_shared:
        old = members_of(table).get(job)
        if old and old.row.parent == table.literal:
            yield _retyped(old, pick._asdict())
            yield [with_value(old.row, written)]
        else:
            yield appended(table.literal, new_row)
    row = tables[scenario].row
    if row.type in ("pair", "shorthand_property_identifier"):
        value = value_in(row)
        yield [with_value(row, f"{{ ...{file.data[value.start_byte : value.end_byte].decode()}, {new_row} }}")]


def _default_edits(module: Module, draft: Council) -> Iterator[list[Splice]]:
    """Ways to set the default, the smallest first."""
    default = module.constant(DEFAULT)
    wanted = {"harness": draft.harness_of(draft.default.model), **draft.default._asdict()}
    if splices := _retyped(default, wanted):
        yield splices
    members = ", ".join(f"{key}: {json.dumps(text)}" for key, text in wanted.items())
    value = value_in(default.row)
    yield [(value.start_byte, value.end_byte, f"{{ {members} }}")]


def _retyped(old: Slot, wanted: Mapping[str, str]) -> list[Splice]:
    """Replace the strings in a row that spell an object's old values. Nothing, unless each is there just once."""
    members = members_of(old.value)
    strings = list(strings_in(value_in(old.row)))
    splices = []
    for key, text in wanted.items():
        before = members[key].value if key in members else None
        if before != text:
            written = [string for string in strings if text_of(string)[1:-1] == before]
            if len(written) != 1:
                return []
            splices.append((written[0].start_byte, written[0].end_byte, quoted(text, text_of(written[0])[0])))
    return splices
