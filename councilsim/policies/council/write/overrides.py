"""Edited overrides, put into the files that they were read from: settings, documents and tables."""

from collections import Counter
from collections.abc import Sequence
from functools import reduce

import numpy as np

from councilsim.core.errors import InputError, Problems
from councilsim.core.file import CSV_SUFFIXES, TABLES, File
from councilsim.core.nodes import Node
from councilsim.io.documents import read_tree
from councilsim.io.editing.changes import Changes
from councilsim.io.editing.rewrite import Rewrite
from councilsim.io.editing.sheet import Sheet, as_a_name
from councilsim.io.sources import case_files
from councilsim.policies.council.read.overrides import host_name, override_files, read_overrides
from councilsim.policies.council.rules.override_edits import Override, entries_of, what_is_said
from councilsim.policies.council.rules.overrides import Overrides
from councilsim.policies.council.rules.spec import FIELDS, Spec
from councilsim.policies.council.settings.text import SettingsText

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
            rewrites[key] = edited(file, own, own_edits)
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
    text = SettingsText(file, council)
    for was, now in edits:
        text.set_cell(now.job or "", now.scenario or "", _changed_fields(was, now))
    return text.rewrite()


def _edited_document(file: File, own: Overrides, edits: Sequence[Edited]) -> Rewrite:
    if file.suffix == ".parquet":
        raise InputError(f"{file.name}: Parquet cannot be edited in place. Make the edit by hand, or keep it as CSV.")
    tops = read_tree(file).elements()
    lines_of = _lines_of(own)
    changes = Changes()
    for was, now in edits:
        if file.suffix not in TABLES:
            target = ("tier", now.tier) if now.tier else ("task", now.job or "")
            node = reduce(Node.field, (now.override_set, *target, *filter(None, [now.scenario])), tops[0])
        elif was is not None:
            line = lines_of[was].pop(0)
            node = next(top for top in tops if top.line == line)
        else:
            raise InputError(f"{file.name}: of tables, only CSV and TSV can be given rows. Make the edit by hand.")
        for field, text in _changed_fields(was, now).items():
            changes.set(node.field(field), text)
    (rewrite,) = changes.rewrites()
    return rewrite


def _lines_of(own: Overrides) -> dict[Override, list[int]]:
    """Where each entry of a table is."""
    lines: dict[Override, list[int]] = {}
    for entry, line in zip(entries_of(own), own.entries["suffix"].tolist()):
        lines.setdefault(entry, []).append(line)
    return lines


def _masked_table(file: File) -> str:
    sheet = Sheet(file)
    return sheet.masked([place for place, name in enumerate(sheet.names) if as_a_name(name) in Override._fields])


def _edited_table(file: File, own: Overrides, edits: Sequence[Edited]) -> Rewrite:
    sheet = Sheet(file)
    lines_of = _lines_of(own)
    last_lines = dict(zip((entry.override_set for entry in entries_of(own)), own.entries["suffix"].tolist()))
    for was, now in edits:
        if was is None:
            cells = {sheet.column(name): text for name, text in now._asdict().items() if text}
            sheet.add(last_lines.get(now.override_set, sheet.lines[-1]), cells)
        else:
            sheet.set(
                lines_of[was].pop(0), {sheet.column(name): text for name, text in _changed_fields(was, now).items()}
            )
    return sheet.rewrite(_masked_table)


def _changed_fields(was: Override | None, now: Override) -> dict[str, str]:
    return {field: getattr(now, field) for field in FIELDS if getattr(now, field) != getattr(was, field, None)}
