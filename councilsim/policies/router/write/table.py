"""Edited lists, put into a spreadsheet: the router's own, or one of override sets."""

import re
from collections.abc import Collection, Sequence
from functools import cached_property
from typing import NamedTuple

from councilsim.core.errors import InputError
from councilsim.core.file import File
from councilsim.core.nodes import NUMBER
from councilsim.io.editing.rewrite import Rewrite
from councilsim.io.editing.sheet import Sheet
from councilsim.io.sources import case_files
from councilsim.io.tables import read_table
from councilsim.policies.router.read.headers import read_headers, remarks_by_slot
from councilsim.policies.router.read.overrides import override_files
from councilsim.policies.router.read.table import NOTHING, SEPARATOR, lines_of_jobs, read_override_sets
from councilsim.policies.router.read.written import needs_its_provider
from councilsim.policies.router.rules.candidates import Candidate, Candidates
from councilsim.policies.router.rules.lists import Jobs, Lists, OverrideSets, edited_jobs, with_providers_merged
from councilsim.policies.router.rules.staying import counterparts, successors

# The separators between the models of one cell are kept, at the odd places.
PARTS = re.compile(rf"(\s*(?:{SEPARATOR.pattern})\s*)")
# The text of a candidate's cells, by `model`, `provider`, `effort` and `weight`.
type Texts = dict[str, str]


def table_rewrites(file: File, before: Jobs, after: Jobs) -> list[Rewrite]:
    """The table that holds `before`, edited to hold `after`."""
    table = _Table(file)
    table.put("", before, after)
    return [table.sheet.rewrite(masked_table)]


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
        table = _Table(file, [*candidates for candidates in router.jobs.values()])
        for name in names:
            table.put(name, own[name], after.sets[name])
        rewrite = table.sheet.rewrite(masked_table)
        written = read_override_sets(read_table(rewrite.edited), [router], lenient=True).sets
        for name, jobs in {**own, **{name: after.sets[name] for name in names}}.items():
            if with_providers_merged(written[name], router.merged) != with_providers_merged(jobs, router.merged):
                raise InputError(f"{file.name}: no edit of this file gives exactly the draft. Make the edit by hand.")
        edited.difference_update(names)
        rewrites.append(rewrite)
    if edited:
        raise InputError(f"{path} no longer has {min(edited)}. Read the files again.")
    return rewrites


def masked_table(file: File) -> str:
    """A table's text with an ellipsis for each cell that is no part of a list, since a note may hold anything."""
    sheet = Sheet(file)
    headers = read_headers(sheet.names, file.name)
    return sheet.masked(set(range(len(sheet.names))) - set(headers.ignored.values()))


class _Place(NamedTuple):
    """A row's `line`, and the position of a `slot`: its first choice, or one of its fallbacks."""

    line: int
    slot: int


class _Table:
    """A sheet of lists. A column that an edit needs is added. The candidates `around` it lend a model its provider."""

    def __init__(self, file: File, around: Sequence[Candidate] = ()) -> None:
        self.sheet = Sheet(file)
        self._headers = read_headers(self.sheet.names, file.name)
        self._lines = lines_of_jobs(read_table(file))
        self._around = around

    def put(self, name: str, before: Jobs, after: Jobs) -> None:
        """Edit the lists of the override set with this name, or with "", those of a router."""
        if removed := {*self._lines[name, job] for job in before.keys() - after.keys()}:
            self._remove_rows(removed)
        last_line = max(lines[-1] for (own, _), lines in self._lines.items() if own == name)
        for job in edited_jobs(before, after):
            old, new = before.get(job, ()), after[job]
            lines = self._lines.get((name, job), [])
            places = self._places_of(old, lines)
            keys = {self._headers.of_row[key]: text for key, text in (("override_set", name), ("job", job)) if text}
            if (heirs := successors(old, new)) is not None:
                self._put_successors(old, places, heirs)
                continue
            old_places = counterparts(old, new)
            sources = [None if place is None else places[place] for place in old_places]
            texts = [
                self._texts_of(each, None if place is None else old[place], source)
                for each, place, source in zip(new, old_places, sources)
            ]
            if len(self._headers.slots) > 1:
                self._put_across(texts, lines, keys, last_line)
                self._move_remarks(sources, lines)
            elif len(lines) == 1 < len(old) and (joined := self._in_one_cell(texts, lines, 0)):
                self.sheet.set(lines[0], self._cells(0, joined, lines[0]))
            else:
                rows = list(dict.fromkeys([*(place.line for place in places), *lines]))
                self._put_down(new, texts, [source and source.line for source in sources], rows, keys, last_line)

    def _places_of(self, candidates: Candidates, lines: Sequence[int]) -> list[_Place]:
        """Where each of a job's candidates is written."""
        written = [
            (str(line), model, _Place(line, slot))
            for line in lines
            for slot, columns in enumerate(self._headers.slots)
            for model in PARTS.split(self.sheet.get(line, columns["model"]))[::2]
        ]
        places = []
        for candidate in candidates:
            wanted = (candidate.where.rpartition(" ")[2], candidate.model)
            own = next((each for each in written if each[:2] == wanted), None)
            if own is None:
                raise InputError(f"{candidate.where}: the cell of {candidate.model} cannot be edited. Edit it by hand.")
            written.remove(own)
            places.append(own[2])
        return places

    def _put_successors(self, old: Candidates, places: Sequence[_Place], heirs: dict[int, Candidate]) -> None:
        for line, slot in dict.fromkeys(places[position] for position in heirs):
            columns = self._headers.slots[slot]
            in_cell = {position: heir for position, heir in heirs.items() if places[position] == (line, slot)}
            models = {old[position].model: heir.model for position, heir in in_cell.items()}
            parts = PARTS.split(self.sheet.get(line, columns["model"]))
            self.sheet.set(line, {columns["model"]: "".join(models.get(part, part) for part in parts)})
            for position, heir in in_cell.items():
                is_stated = "provider" in columns and self.sheet.get(line, columns["provider"])
                if is_stated and heir.provider != old[position].provider:
                    self.sheet.set(line, {columns["provider"]: heir.written_provider or heir.provider})

    def _texts_of(self, candidate: Candidate, was: Candidate | None, place: _Place | None) -> Texts:
        """One that stays is spelt as it was."""
        weight = "" if candidate.weight is None else f"{candidate.weight:.12g}"
        texts = {"model": candidate.model, "effort": candidate.effort or "", "weight": weight}
        if was is None or place is None:
            has_column = all("provider" in columns for columns in self._headers.slots)
            is_needed = has_column or needs_its_provider(candidate, self._around)
            return texts | {"provider": (candidate.written_provider or candidate.provider) if is_needed else ""}
        columns = self._headers.slots[place.slot].items()
        kept = {field: self.sheet.get(place.line, column) for field, column in columns if field != "model"}
        return texts | {
            field: text
            for field, text in kept.items()
            if getattr(was, field) == getattr(candidate, field) and getattr(was, field) is not None
        }

    def _cells(self, slot: int, texts: Texts, line: int | None) -> dict[int, str]:
        """A slot's cells, by column. A dash or the like that stands for nothing at a line is left as it is."""
        columns = self._headers.slots[slot]
        for field, text in texts.items():
            if text and field not in columns:
                columns[field] = self.sheet.add_column(_header(self._headers.numbers[slot], field))
        cells = {column: texts.get(field, "") for field, column in columns.items()}
        if line is None:
            return cells
        efforts = {columns.get("effort")}
        return {
            column: text
            for column, text in cells.items()
            if text
            or (old := self.sheet.get(line, column).casefold()) not in NOTHING
            or (old == "none" and column in efforts)
        }

    def _in_one_cell(self, texts: Sequence[Texts], lines: Sequence[int], slot: int) -> Texts | None:
        """Several candidates as one cell, if some of these lines have that in a slot, and only their models differ."""
        column = self._headers.slots[slot]["model"]
        separator = next(filter(None, (PARTS.search(self.sheet.get(line, column)) for line in lines)), None)
        others = {(each["effort"], each["weight"], each.get("provider", "")) for each in texts}
        if separator is None or len(others) > 1 or (len(texts) > 1 and texts[0].get("provider")):
            return None
        return texts[0] | {"model": separator.group().join(each["model"] for each in texts)}

    def _put_across(self, texts: list[Texts], lines: Sequence[int], keys: dict[int, str], last_line: int) -> None:
        """A row for the job, with a slot for each candidate. Further rows of the job hold more fallbacks."""
        slots = self._headers.slots
        room = len(slots) + max(len(lines) - 1, 0) * (len(slots) - 1)
        if len(texts) > room and (joined := self._in_one_cell(texts[room - 1 :], self.sheet.lines, len(slots) - 1)):
            texts = [*texts[: room - 1], joined]
        for _ in range(len(texts) - room):
            self._headers.numbers.append(max(self._headers.numbers[-1] + 1, 3))
            slots.append({"model": self.sheet.add_column(_header(self._headers.numbers[-1], "model"))})
        waiting = iter(texts)
        for number, line in enumerate(lines or [None]):
            cells: dict[int, str] = {}
            for slot in range(1 if number else 0, len(slots)):
                cells |= self._cells(slot, next(waiting, {}), line)
            if line is None:
                self.sheet.add(last_line, cells | keys)
            else:
                self.sheet.set(line, cells)

    def _move_remarks(self, sources: Sequence[_Place | None], lines: Sequence[int]) -> None:
        """A remark about one slot follows its model to another slot of the job's row."""
        remarks = remarks_by_slot(self._headers)
        moves = {
            slot: source.slot
            for slot, source in zip(range(len(remarks)), sources)
            if source and source.line == lines[0] and source.slot != slot
        }
        cells = {column: "" for source in moves.values() for column in remarks[source].values()}
        for slot, source in moves.items():
            cells |= dict.fromkeys(remarks[slot].values(), "")
            for word, column in remarks[source].items():
                if text := self.sheet.get(lines[0], column):
                    header = f"{_header(self._headers.numbers[slot], 'model') or 'model'} {word}"
                    cells[remarks[slot][word] if word in remarks[slot] else self.sheet.column(header)] = text
        if cells:
            self.sheet.set(lines[0], cells)

    @cached_property
    def _columns_about_jobs(self) -> list[int]:
        """The columns, such as an owner's, that only a job's first row fills in, as merged cells are saved.

        One that follows the models may be a note on a first choice, unless every job has it.
        """
        later = [*lines[1:] for lines in self._lines.values()]
        firsts = [lines[0] for lines in self._lines.values()]

        def is_about_jobs(column: int) -> bool:
            if not later or any(self.sheet.get(line, column) for line in later):
                return False
            is_always_given = len(firsts) > 1 and all(self.sheet.get(line, column) for line in firsts)
            return is_always_given or column < self._headers.slots[0]["model"]

        return list(filter(is_about_jobs, self._headers.ignored.values()))

    def _remove_rows(self, lines: Collection[int]) -> None:
        """A cell before the job's, such as its area, may be merged down over later jobs. It then passes to the next."""
        headings = [column for column in self._headers.ignored.values() if column < self._headers.of_row["job"]]
        passing: dict[int, str] = {}
        for line in self.sheet.lines:
            own = {column: text for column in headings if (text := self.sheet.get(line, column))}
            if line in lines:
                self.sheet.remove(line)
                passing |= own
            elif passing:
                self.sheet.set(line, passing | own)
                passing = {}

    def _put_down(
        self,
        new: Candidates,
        texts: Sequence[Texts],
        sources: Sequence[int | None],
        lines: Sequence[int],
        keys: dict[int, str],
        last_line: int,
    ) -> None:
        """A row for each candidate, where the job's `lines` are, best first.

        One that stays takes its row along. One that is new takes over the row of one that goes, if there is one.
        """
        freed = [line for line in lines if line not in sources]
        likes = [source or (freed.pop(0) if freed else None) for source in sources]
        staying = [line for line in lines if line not in freed]
        for line in freed:
            self.sheet.remove(line)
        ranks = self._ranks(lines, len(new))
        # What all of a job's rows repeat is about the job too.
        in_columns = {
            column: {self.sheet.get(line, column) for line in lines} for column in self._headers.ignored.values()
        }
        repeated = {column: own.pop() for column, own in in_columns.items() if len(own) == 1 < len(lines)}
        about_the_job = dict.fromkeys(self._columns_about_jobs, "")
        for position, (candidate, own, like) in enumerate(zip(new, texts, likes)):
            cells = self._cells(0, own, like) | (repeated if like is None else {})
            if ranks:
                cells[self._headers.of_row["rank"]] = ranks[candidate.rank - 1]
            if position >= len(staying):
                # It names its job only if the job's other later rows do.
                like_the_last = (
                    {column: self.sheet.get(max(lines), column) for column in keys} if len(lines) > 1 else keys
                )
                self.sheet.add(max(lines, default=last_line), cells | about_the_job | like_the_last, like)
                continue
            line = staying[position]
            if like is None:
                cells = dict.fromkeys(range(len(self.sheet.names)), "") | cells
            # A blank cell stands for the job above, so the first row must name it and the others stay as they are.
            named_at = min(lines) if line == min(staying) else line
            self.sheet.set(
                line, cells | {column: self.sheet.get(named_at, column) for column in keys | about_the_job}, like
            )

    def _ranks(self, lines: Sequence[int], count: int) -> list[str]:
        """The job's own numbers for its ranks, and then as many more. Nothing if the table has no such column."""
        if "rank" not in self._headers.of_row:
            return []
        written = (self.sheet.get(line, self._headers.of_row["rank"]) for line in lines)
        own = {float(text): text for text in written if NUMBER.fullmatch(text)}
        last = int(max(own, default=0))
        return [*(own[number] for number in sorted(own)), *(str(last + more + 1) for more in range(count))]


def _header(number: int, field: str) -> str:
    """The header that `read_headers` takes for a field of the slot with this number."""
    slot = {0: "", 1: "fallback"}.get(number, f"fallback {number - 1}")
    return slot if field == "model" else f"{slot} {field}".strip()
