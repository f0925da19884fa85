"""Edited lists, put into a spreadsheet: the router's own, or one of override sets."""

import re
from collections.abc import Mapping, Sequence
from itertools import groupby

from councilsim.core.errors import InputError
from councilsim.core.file import File
from councilsim.io.editing.document import MASK
from councilsim.io.editing.rewrite import Rewrite
from councilsim.io.editing.sheet import Sheet
from councilsim.io.sources import case_files
from councilsim.io.tables import read_table
from councilsim.policies.router.read.headers import Headers, read_headers
from councilsim.policies.router.read.overrides import override_files
from councilsim.policies.router.read.table import NOTHING, SEPARATOR, read_override_sets
from councilsim.policies.router.retirement import respelt_candidates
from councilsim.policies.router.rules.candidates import Candidate, Candidates
from councilsim.policies.router.rules.lists import Jobs, Lists, OverrideSets, edited_jobs

SECRET = re.compile(r"key|secret|token|password|credential|url|api.base|endpoint", re.IGNORECASE)


def table_rewrite(file: File, before: Lists, after: Lists) -> Rewrite:
    """The table that holds `before`, edited to hold `after`."""
    sheet = Sheet(file)
    _put_lists(sheet, {}, before.jobs, after.jobs)
    return Rewrite(file, sheet.data, masked_table)


def override_rewrites(
    path: str, before: OverrideSets, after: OverrideSets, old_router: Lists, router: Lists
) -> list[Rewrite]:
    """Each table at a path that holds an edited set, with its edits. A model with no provider has its router's."""
    edited = {name for name, jobs in after.sets.items() if jobs != before.sets[name]}
    rewrites = []
    for file in case_files(path, None, override_files).files.values():
        own = read_override_sets(read_table(file), [old_router]).sets
        names = [name for name in own if name in edited]
        if any(own[name] != before.sets[name] for name in names):
            raise InputError(f"{file.name} is not what this draft started from. Read the files again.")
        if not names:
            continue
        sheet = Sheet(file)
        for name in names:
            _put_lists(sheet, {"override_set": name}, own[name], after.sets[name])
        written = read_override_sets(read_table(file._replace(data=sheet.data)), [router]).sets
        if any(written[name] != (after.sets[name] if name in names else own[name]) for name in own):
            raise InputError(f"{file.name}: no edit of this file gives exactly the draft. Make the edit by hand.")
        edited.difference_update(names)
        rewrites.append(Rewrite(file, sheet.data, masked_table))
    if edited:
        raise InputError(f"{path} no longer has {min(edited)}. Read the files again.")
    return rewrites


def _put_lists(sheet: Sheet, names: Mapping[str, str], before: Jobs, after: Jobs) -> None:
    """`names` has what each new row must say beside its job, which is its override set if it has one."""
    headers = read_headers(sheet.header.names, sheet.file.name)
    for job in before.keys() - after.keys():
        for line in {_line_of(candidate) for candidate in before[job]}:
            sheet.remove(line)
    for job in edited_jobs(before, after):
        keys = {headers.of_row[column]: name for column, name in {**names, "job": job}.items()}
        old = before.get(job, ())
        if (pairs := respelt_candidates(old, after[job])) is not None:
            _respell(sheet, headers, pairs, old)
            continue
        lines = sorted({_line_of(candidate) for candidate in old})
        last_line = max((_line_of(each) for own in before.values() for each in own), default=sheet.lines[-1])
        rows = _wide_row(sheet, headers, after[job]) if len(headers.slots) > 1 else _long_rows(headers, old, after[job])
        for place, (cells, like) in enumerate(rows):
            if place < len(lines):
                # Blank cells stand for the job above, so they stay in their rows.
                own_keys = {column: sheet.get(lines[place], column) for column in keys}
                line = like or lines[place]
                edited = {
                    column: text
                    for column, text in cells.items()
                    if text or sheet.get(line, column).casefold() not in NOTHING
                }
                sheet.set(lines[place], edited | own_keys, like)
            else:
                sheet.add(lines[-1] if lines else last_line, cells | keys, like)
        for line in lines[len(rows) :]:
            sheet.remove(line)


def _respell(
    sheet: Sheet, headers: Headers, pairs: Sequence[tuple[int, Candidate, Candidate]], old: Candidates
) -> None:
    """Give some candidates of one list their successors, each within its own cell."""
    heirs = {place: heir for place, _, heir in pairs}
    place = 0
    for line, of_one_row in groupby(old, key=_line_of):
        waiting = list(of_one_row)
        for slot in headers.slots:
            # A cell may hold several models. The separators between them are kept, at the odd places.
            parts = re.split(f"({SEPARATOR.pattern})", sheet.get(line, slot["model"]))
            for number in range(0, len(parts), 2):
                if not waiting or parts[number].strip() != waiting[0].model:
                    continue
                was, now = waiting.pop(0), heirs.get(place)
                place += 1
                if now is not None:
                    parts[number] = parts[number].replace(was.model, now.model)
                    sheet.set(line, {slot["model"]: "".join(parts)})
                    if now.provider != was.provider and "provider" in slot and sheet.get(line, slot["provider"]):
                        sheet.set(line, {slot["provider"]: now.written_provider or now.provider})


def masked_table(file: File) -> str:
    """A table's text with an ellipsis for each cell of a column whose header speaks of a secret."""
    sheet = Sheet(file)
    columns = [place for place, name in enumerate(sheet.header.names) if SECRET.search(name)]
    for line in sheet.lines if columns else ():
        sheet.set(line, {column: MASK for column in columns if sheet.get(line, column)})
    return file._replace(data=sheet.data).text()


# A row's new cells, and the line of the row that its other cells, such as a note, come from.
_NewRow = tuple[dict[int, str], int | None]


def _wide_row(sheet: Sheet, headers: Headers, candidates: Candidates) -> list[_NewRow]:
    if len(candidates) > len(headers.slots):
        raise InputError(
            f"{sheet.file.name}: it has columns for {len(headers.slots)} models. Add another fallback column."
        )
    cells = {column: "" for slot in headers.slots for column in slot.values()}
    for slot, candidate in zip(headers.slots, candidates):
        cells |= _cells_of(candidate, slot)
    return [(cells, None)]


def _long_rows(headers: Headers, old: Sequence[Candidate], new: Candidates) -> list[_NewRow]:
    lines = {candidate.pick: _line_of(candidate) for candidate in old}
    (slot,) = headers.slots
    rows: list[_NewRow] = []
    for candidate in new:
        cells = dict.fromkeys(headers.ignored.values(), "") if candidate.pick not in lines else {}
        is_alone_in_its_row = list(lines.values()).count(lines.get(candidate.pick, 0)) == 1
        if not is_alone_in_its_row:
            cells |= _cells_of(candidate, slot)
        if "rank" in headers.of_row:
            cells[headers.of_row["rank"]] = str(candidate.rank)
        rows.append((cells, lines.get(candidate.pick)))
    return rows


def _cells_of(candidate: Candidate, slot: Mapping[str, int]) -> dict[int, str]:
    texts = {
        "model": candidate.model,
        "provider": candidate.written_provider or candidate.provider,
        "effort": candidate.effort or "",
        "weight": "" if candidate.weight is None else f"{candidate.weight:g}",
    }
    return {column: texts[field] for field, column in slot.items()}


def _line_of(candidate: Candidate) -> int:
    """A table's candidates are placed as `FILE, line N`."""
    return int(candidate.where.rpartition(" ")[2])
