"""Edited overrides, put into the files that they were read from: settings, documents and tables."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from councilsim.core.errors import InputError, Problems
from councilsim.core.file import CSV_SUFFIXES, TABLES, File
from councilsim.io.editing.document import Document
from councilsim.io.editing.rewrite import Rewrite
from councilsim.io.editing.sheet import Sheet
from councilsim.io.sources import case_files
from councilsim.policies.council.read.overrides import host_name, override_files, read_overrides
from councilsim.policies.council.rules.override_edits import Override, entries_of, what_is_said
from councilsim.policies.council.rules.overrides import Overrides
from councilsim.policies.council.rules.spec import FIELDS, Spec
from councilsim.policies.council.settings.text import masked_settings, set_cell

# An entry as it was, or None if it is new, and as it is now.
Edited = tuple[Override | None, Override]


def override_rewrites(path: str, before: Overrides, after: Overrides, council: Spec) -> list[Rewrite]:
    """Each file at a path that holds an edited set, with its edits."""
    edits = _edits_by_set(before, after)
    names = list(edits)
    hosts = set(before.sets[before.hosts].tolist())
    rewrites = {}
    for key, file in case_files(path, None, override_files).files.items():
        if host_name(key, file) in hosts and file.suffix == ".json":
            if host_name(key, file) in edits:
                rewrites[key] = _edited_settings(file, edits.pop(host_name(key, file)), council)
            continue
        own = read_overrides(path, {key: file}, Problems(), [council])
        if own_edits := [*edits.pop(name, ()) for name in own.sets.tolist()]:
            edited = _edited_table if file.suffix in CSV_SUFFIXES else _edited_document
            rewrites[key] = Rewrite(file, edited(file, own, own_edits))
    if edits:
        raise InputError(f"{path} no longer has {next(iter(edits))}. Read the files again.")

    were = {key: rewrite.file for key, rewrite in rewrites.items()}
    if not _say_the_same(read_overrides(path, were, Problems(), [council]), before, names):
        raise InputError(f"{path} is not what this draft started from. Read the files again.")
    will_be = {key: rewrite.edited for key, rewrite in rewrites.items()}
    if not _say_the_same(read_overrides(path, will_be, Problems(), [council]), after, names):
        raise InputError(f"{path}: no edit of the overrides gives exactly the draft. Make the edit by hand.")
    return list(rewrites.values())


def _edits_by_set(before: Overrides, after: Overrides) -> dict[str, list[Edited]]:
    count = len(before.entries)
    old, new = (what_is_said(side).fillna("").to_numpy() for side in (before, after))
    changed = np.flatnonzero((old != new[:count]).any(axis=1))
    pairs: list[Edited] = list(zip(entries_of(before, changed), entries_of(after, changed)))
    pairs += [(None, entry) for entry in entries_of(after, slice(count, None))]
    edits: dict[str, list[Edited]] = {}
    for was, now in pairs:
        edits.setdefault(now.override_set, []).append((was, now))
    return edits


def _say_the_same(some: Overrides, others: Overrides, names: Sequence[str]) -> bool:
    return Counter(entries_of(some.select(names))) == Counter(entries_of(others.select(names)))


def _edited_settings(file: File, edits: Sequence[Edited], council: Spec) -> Rewrite:
    document = Document(file)
    for was, now in edits:
        set_cell(document, now.job or "", now.scenario or "", _changed_fields(was, now), council)
    return Rewrite(file, document.data, masked_settings)


def _edited_document(file: File, own: Overrides, edits: Sequence[Edited]) -> bytes:
    if file.suffix == ".parquet":
        raise InputError(f"{file.name}: Parquet cannot be edited in place. Make the edit by hand, or keep it as CSV.")
    document = Document(file)
    heir_of = _heirs(own, edits)
    document.respell("model", heir_of)
    for was, now in edits:
        if was is not None and was._replace(model=heir_of.get(was.model or "")) == now:
            continue
        if file.suffix in TABLES:
            raise InputError(f"{file.name}: of tables, only CSV and TSV can be edited so. Make the edit by hand.")
        target = ("tier", now.tier) if now.tier else ("task", now.job or "")
        document.set((now.override_set, *target, *filter(None, [now.scenario])), _changed_fields(was, now))
    return document.data


def _heirs(own: Overrides, edits: Sequence[Edited]) -> dict[str, str]:
    """The models that go to one other in every entry of a file. They can be respelt even where entries share them."""
    uses = Counter(entry.model for entry in entries_of(own))
    moves = Counter((was.model, now.model) for was, now in edits if was is not None)
    return {old: new for (old, new), count in moves.items() if old and new and old != new and count == uses[old]}


def _edited_table(file: File, own: Overrides, edits: Sequence[Edited]) -> bytes:
    sheet = Sheet(file)
    lines_of: dict[Override, list[int]] = {}
    last_lines = {}
    for entry, line in zip(entries_of(own), own.entries["suffix"].tolist()):
        lines_of.setdefault(entry, []).append(line)
        last_lines[entry.override_set] = line
    for was, now in edits:
        if was is None:
            cells = {sheet.column(name): text for name, text in now._asdict().items() if text}
            sheet.add(last_lines.get(now.override_set, sheet.lines[-1]), cells)
        else:
            sheet.set(
                lines_of[was].pop(0), {sheet.column(name): text for name, text in _changed_fields(was, now).items()}
            )
    return sheet.data


def _changed_fields(was: Override | None, now: Override) -> dict[str, str]:
    return {field: getattr(now, field) for field in FIELDS if getattr(now, field) != getattr(was, field, None)}
