"""A router, or its override sets, as a spreadsheet saves it: a row for each candidate, or a row for each job."""

import math
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import pandas as pd

from councilsim.core.cases import origins_of, out_of_index, row_prefix, source_of
from councilsim.core.errors import InputError, Problems, unknown_name
from councilsim.core.findings import DEFAULTS
from councilsim.core.frames import plain_values
from councilsim.core.nodes import NUMBER
from councilsim.core.words import clipped, first_few
from councilsim.models.providers import vendor_of
from councilsim.models.spelling import without_prefix
from councilsim.policies.router.read.digest import digest_of
from councilsim.policies.router.read.headers import Headers, is_a_remark, read_headers
from councilsim.policies.router.read.written import Providers, Written, as_lists
from councilsim.policies.router.rules.lists import Lists, OverrideSets, Unmodelled, check_size

# What people type in a cell that has no model.
NOTHING = ("", "-", "--", "–", "—", "n/a", "na", "none", "null", "(none)", "no fallback")
# A formula's error, or a note that the model is still to be chosen. With a slash, it would pass for PROVIDER/MODEL.
NO_MODEL_YET = re.compile(r"^(#|\?|n/a\b|w/o\b)|\b(tbd|tbc|tba|todo)\b", re.IGNORECASE)
# Between the models of a cell that holds several.
SEPARATOR = re.compile(r"[,;|\n→]|[-=]?>|\s(?:then|or|and|else|/)\s")
# Headers that may mean `rank`, in either direction.
RANK_LIKE = ("priority", "order", "position", "preference")
# Headers of columns that may switch a row off, or say where it runs.
MAY_ROUTE = re.compile(
    r"\b(enabled?|disabled?|(in)?active|live|status|paused?|archived|deprecated|in.use|split|share|rollout"
    r"|environment|env|region|endpoint|url|api.base)\b|^(on|off|on.off)\W*$|traffic.*%|%.*traffic"
)


class _Row(NamedTuple):
    cells: Sequence[str]
    where: str
    line: int


# The rows of each job, by override set and then by job. A table with no sets has the one set "".
_Groups = dict[str, dict[str, list[_Row]]]


def read_lists(table: pd.DataFrame) -> Lists:
    """The router in a table."""
    source = source_of(table)
    headers = read_headers(map(str, table.columns), source)
    if "override_set" in headers.of_row:
        raise InputError(f"{source}: this holds override sets, not a policy. Give it with --overrides.")
    problems = Problems()
    rows = _grouped(table, headers, problems).get("", {})
    written = {job: list(_candidates(job, own, headers, problems)) for job, own in rows.items()}
    jobs = as_lists(written, problems)
    if not rows:
        problems.append(f"{source}: there are no jobs below the header. Add a row for each.")
    problems.raise_any()

    assumptions = []
    if any(each.provider is None and "/" not in each.model for own in written.values() for each in own):
        assumptions.append("A model with no provider and no prefix is taken to be served by its maker.")
    places = {job: own[0].where for job, own in rows.items()}
    unmodelled = {
        f"{header} of {job}": Unmodelled(digest_of([row.cells[position] for row in own]), own[0].where, job=job)
        for header, position in headers.ignored.items()
        if MAY_ROUTE.search(header.casefold()) and not is_a_remark(header)
        for job, own in rows.items()
    }
    return Lists(jobs, places, unmodelled=unmodelled, assumptions=tuple(assumptions), origins=origins_of(table))


def read_override_sets(given: pd.DataFrame, routers: Sequence[Lists], lenient: bool = False) -> OverrideSets:
    """The sets in a table. Each job must be one that some of the routers has, unless reading is `lenient`."""
    table = out_of_index(given, lambda name: name != "line")
    if table.columns.empty:
        return OverrideSets()
    source = source_of(table)
    headers = read_headers(map(str, table.columns), source)
    if "override_set" not in headers.of_row:
        raise InputError(f"{source}: override sets need the column override_set, which names each set. Add it.")
    problems = Problems(
        f"{source}: the column {header!r} is not read, so every row would apply. Remove it, or add the word note."
        for header in headers.ignored
        if MAY_ROUTE.search(header.casefold()) and not is_a_remark(header)
    )
    known = {job: None for router in routers for job in router.jobs}
    written: dict[str, dict[str, list[Written]]] = {}
    for name, rows in _grouped(table, headers, problems).items():
        for job, own in rows.items():
            if name == DEFAULTS:
                problems.append(f"{own[0].where}: {DEFAULTS!r} stands for no overrides. Give the set another name.")
            if job not in known and not lenient:
                problems.append(f"{own[0].where}: {unknown_name('job', job, known)}")
            written.setdefault(name, {})[job] = list(_candidates(job, own, headers, problems))

    existing = [*candidates for candidates in routers[0].jobs.values()]
    providers = Providers([*own for jobs in written.values() for own in jobs.values()], existing)
    sets = {name: as_lists(jobs, problems, providers) for name, jobs in written.items()}
    problems.raise_any()
    for jobs in sets.values():
        check_size(jobs, source)
    return OverrideSets(sets, origins_of(table))


def lines_of_jobs(table: pd.DataFrame) -> dict[tuple[str, str], list[int]]:
    """The lines of each job's rows in a sound table, by override set and job. With no sets, the set is ""."""
    groups = _grouped(table, read_headers(map(str, table.columns), source_of(table)), Problems())
    return {(name, job): [row.line for row in rows] for name, jobs in groups.items() for job, rows in jobs.items()}


def _grouped(table: pd.DataFrame, headers: Headers, problems: Problems) -> _Groups:
    """A blank job or set is the one above, as merged cells are saved."""
    columns = [[_text(value) for value in plain_values(column)] for _, column in table.items()]
    _refuse_unclear_ranks(columns, headers, source_of(table))
    _refuse_ignored_models(columns, headers, source_of(table))
    prefix = row_prefix(table)
    set_column = headers.of_row.get("override_set")
    groups: _Groups = {}
    name = job = ""
    for label, cells in zip(table.index.tolist(), zip(*columns)):
        row = _Row(cells, f"{prefix}{label}", label)
        own_job = cells[headers.of_row["job"]]
        if not own_job and not any(cells[slot["model"]] for slot in headers.slots):
            continue
        job = own_job or (job if _may_continue(row, headers) else "")
        name = "" if set_column is None else cells[set_column] or name
        if not job or (set_column is not None and not name):
            problems.append(f"{row.where}: this row names no {'override set' if job else 'job'}. Fill it in.")
            continue
        groups.setdefault(name, {}).setdefault(job, []).append(row)
    for jobs in groups.values():
        _refuse_near_twins(jobs, problems)
    return groups


def _may_continue(row: _Row, headers: Headers) -> bool:
    """Whether a row may add to the list above it. Beside fallback columns, a first choice starts a list."""
    return len(headers.slots) == 1 or not row.cells[headers.slots[0]["model"]]


def _text(value: object) -> str:
    if isinstance(value, list | tuple):
        return "|".join(map(str, value))
    return "" if value is None else str(value).strip()


def _refuse_unclear_ranks(columns: Sequence[Sequence[str]], headers: Headers, source: str) -> None:
    if "rank" in headers.of_row and len(headers.slots) > 1:
        raise InputError(f"{source}: a table has ranks or fallback columns, and not both. Keep one.")
    if "rank" in headers.of_row or len(headers.slots) > 1:
        return
    for header, position in headers.ignored.items():
        if header.strip().casefold() in RANK_LIKE and any(map(NUMBER.fullmatch, columns[position])):
            raise InputError(
                f"{source}: the column {header!r} may order the models. If the lowest is tried first, name it rank. "
                "If it does not order them, add the word note."
            )


def _refuse_ignored_models(columns: Sequence[Sequence[str]], headers: Headers, source: str) -> None:
    """A column of models under a header such as `Plan B` would otherwise be lost without a word."""
    listed = {cell for slot in headers.slots for cell in columns[slot["model"]] if _unless_nothing(cell)}
    for header, position in headers.ignored.items():
        cells = set(columns[position]) - set(columns[headers.of_row["job"]])
        model = next((cell for cell in sorted(cells) if cell in listed or _looks_like_a_model(cell)), None)
        if model is not None and not is_a_remark(header):
            raise InputError(
                f"{source}: the column {header!r} holds models, such as {clipped(model)}. If they are fallbacks, name "
                "it fallback, fallback 2 and so on. If not, add the word note."
            )


def _looks_like_a_model(cell: str) -> bool:
    is_short = 0 < len(cell.split()) <= 3
    return is_short and any(map(str.isdigit, cell)) and vendor_of(without_prefix(cell)) is not None


def _refuse_near_twins(jobs: dict[str, list[_Row]], problems: Problems) -> None:
    """`Chat` below `chat` is more likely its fallback than a job of its own."""
    first_spellings: dict[str, str] = {}
    for job, rows in jobs.items():
        first = first_spellings.setdefault(job.casefold(), job)
        if first != job:
            problems.append(f"{rows[0].where}: {job!r} differs from {first!r} in letter case alone. Spell them alike.")


def _candidates(job: str, rows: Sequence[_Row], headers: Headers, problems: Problems) -> Iterator[Written]:
    if not all(_may_continue(row, headers) for row in rows[1:]):
        problems.append(f"{rows[1].where}: {job} already has a row, at {rows[0].where}. Keep one.")
    rank = 0.0
    follows_a_weight = False
    for row in rows:
        for slot in headers.slots:
            cells = {field: row.cells[position] for field, position in slot.items()}
            provider = _unless_nothing(cells.get("provider", ""))
            weight = _number(cells.get("weight", "").removesuffix("%"), "weight", row.where, problems)
            effort = cells.get("effort", "").lower()
            models = [model.strip() for model in SEPARATOR.split(cells["model"]) if _unless_nothing(model.strip())]
            if NO_MODEL_YET.search(cells["model"]) and models:
                problems.append(
                    f"{row.where}: {clipped(cells['model'])!r} is not a model. Write one, or leave the cell blank."
                )
                continue
            if len(models) > 1 and (provider or "rank" in headers.of_row):
                problems.append(f"{row.where}: the cell holds {first_few(models)}. Give each model a cell of its own.")
            if provider and not models:
                problems.append(f"{row.where}: there is a provider, {clipped(provider)}, and no model. Add the model.")
            for model in models:
                if "rank" in headers.of_row:
                    rank = _stated_rank(row, headers, problems)
                elif weight is None or not follows_a_weight:
                    rank += 1
                follows_a_weight = weight is not None
                # `none` is an effort of its own.
                own_effort = effort if effort == "none" else _unless_nothing(effort)
                yield Written(rank, model, row.where, provider, own_effort, weight)


def _unless_nothing(text: str) -> str | None:
    return None if text.casefold() in NOTHING else text


def _stated_rank(row: _Row, headers: Headers, problems: Problems) -> float:
    text = row.cells[headers.of_row["rank"]]
    if _unless_nothing(text) is None:
        problems.append(f"{row.where}: the rank is missing. Give 1 for a first choice, 2 for its fallback, and so on.")
    return _number(text, "rank", row.where, problems) or 0


def _number(text: str, column: str, where: str, problems: Problems) -> float | None:
    text = text.strip()
    if _unless_nothing(text) is None:
        return None
    if NUMBER.fullmatch(text) and 0 <= float(text) < math.inf:
        return float(text)
    problems.append(f"{where}: the {column} is {clipped(text, 30)!r}. Give a number from 0, such as 2 or 0.5.")
    return None
