"""Override sets from documents, tables, settings files and folders of them."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from hashlib import sha256
from typing import Any

from councilsim.council.names import look_up_names
from councilsim.council.overrides import Overrides, combine, from_entries, from_table, reserved
from councilsim.council.spec import DEFAULTS, FIELDS, Spec
from councilsim.council.tables import Vocabulary
from councilsim.document import Node
from councilsim.errors import NEAR_MISS, InputError, Problems, nearest, some, unknown
from councilsim.formats.documents import read_document
from councilsim.formats.files import DOCUMENTS, TABLES, File, cannot, read_file
from councilsim.formats.git import NotInGit, Revision
from councilsim.formats.settings import Fleet, is_settings, parse_maybe_settings
from councilsim.formats.tables import read_table
from councilsim.frames import records
from councilsim.policy import Origin

SUFFIXES = (*DOCUMENTS, *TABLES)
HOST_FILE = "/.rennet/client-settings.json"


def is_override_file(relative: str) -> bool:
    """In a folder, hidden files and other suffixes are passed over. A copied `.rennet` folder gives its settings."""
    path = f"/{relative}"
    return not relative or (path.lower().endswith(SUFFIXES) and "/." not in path.removesuffix(HOST_FILE))


def _listed(folder: str, relative: str = "", above: tuple[str, ...] = ()) -> Iterator[str]:
    try:
        entries = list(os.scandir(path := os.path.join(folder, relative)))
    except OSError as error:
        raise cannot("read", path, error) from None
    above = (*above, os.path.realpath(path))
    for entry in entries:
        if not entry.is_dir():
            yield relative + entry.name
        elif entry.name != ".git" and os.path.realpath(entry) not in above:
            yield from _listed(folder, f"{relative}{entry.name}/", above)


def files_on_disk(path: str, problems: Problems) -> dict[str, File]:
    """A folder's override files by their path within it, or one file under ""."""
    if not os.path.isdir(path):
        return {"": read_file(path)}
    files, folder = {}, os.path.join(path, "")
    for relative in filter(is_override_file, _listed(path)):
        try:
            files[relative] = read_file(folder + relative)
        except InputError as error:
            problems += error.problems
    return files


def files_at_base(path: str, rev: str, on_disk: Mapping[str, File]) -> dict[str, File] | None:
    """The same files at a revision, with those that git does not track as they are now. None if it tracks none."""
    try:
        revision = Revision(path, rev)
    except NotInGit:
        return None
    old, tracked = revision.files(is_override_file), revision.tracked()
    if not old and not tracked & on_disk.keys():
        return None
    return {relative: file for relative, file in on_disk.items() if relative not in tracked} | old


def without_faulty(
    was: Mapping[str, File], now: Mapping[str, File], councils: Sequence[Spec]
) -> tuple[dict[str, File], list[str]]:
    """A base's files, less the faulty ones that the change mends or removes, and their names.

    History cannot be edited, so its faults must not block the change. A host ran on the tables meanwhile.
    """
    sound, names = dict(was), Vocabulary.of(*councils)
    changed = {key: file for key, file in was.items() if key not in now or now[key].data != file.data}

    def is_sound(files: Mapping[str, File]) -> bool:
        problems = Problems()
        with problems.collect():
            look_up_names(read_overrides("", files, Problems(), councils), names, problems)
        return not problems

    if is_sound(changed):
        return sound, []
    faulty = []
    for key, file in changed.items():
        if not is_sound({key: file}):
            faulty.append(sound.pop(key).name)
            if key in now and file.suffix == ".json" and is_settings(parse_maybe_settings(now[key])):
                sound[key] = file._replace(data=b'{"version": 1}')
    return sound, faulty


def read_overrides(
    name: str, files: Mapping[str, File], problems: Problems, councils: Sequence[Spec], guessed: bool = False
) -> Overrides:
    """If anything is wrong, names are checked against the councils as well, so that every fault comes at once.

    `guessed` says that the sets may be meant for some other council.
    """
    fleet, parts, digest = Fleet(), [], sha256()
    for relative, file in sorted(files.items()):
        digest.update(b"%s\0%d\0%s" % (relative.encode(errors="replace"), len(file.data), file.data))
        stem, _, suffix = (relative or os.path.basename(file.path)).rpartition(".")
        try:
            if suffix.lower() != "json":
                parts.append(_read_sets(file, problems))
            elif is_settings(document := parse_maybe_settings(file)):
                fleet.add(stem, file, document)
            elif document == {}:
                raise InputError(f'{file.name}: it holds no sets, and a settings file needs "version": 1. Add either.')
            else:
                parts.append(_from_document(Node(document, file.name, problems)))
        except InputError as error:
            problems += error.problems
    try:
        overrides = combine(parts + [fleet.overrides()] * bool(fleet.sets))
    except InputError as error:
        raise InputError(*problems, f"{name}: {error}") from None
    if problems:
        misspelt = Problems()
        coded = look_up_names(overrides, Vocabulary.of(*councils), misspelt)
        if not guessed or (coded.job >= 0).any() or (coded.model >= 0).any() or (coded.scenario >= 0).any():
            problems += misspelt
        problems.raise_any()
    return replace(overrides, origins=(files[""].origin if "" in files else Origin(name, digest.hexdigest()),))


def _read_sets(file: File, problems: Problems) -> Overrides:
    if file.suffix in TABLES:
        return from_table(read_table(file), problems)
    if file.suffix not in DOCUMENTS:
        raise InputError(f"{file.name}: override sets are in a folder, or a file named {some(SUFFIXES, 8)}.")
    return _from_document(read_document(file, problems))


def _from_document(root: Node) -> Overrides:
    if not isinstance(root.value, dict) or not any(isinstance(v, dict | None) for v in root.value.values()):
        if root.value != {}:
            raise InputError(
                f"{root.source}: this is not a file of override sets, which maps each name to tier or task."
            )
    elif {"council", "jobs"} <= root.value.keys():
        raise InputError(f"{root.source}: this is a council, not override sets. Give it as the policy.")
    sets, entries = [], []
    for written, node in root.entries().items():
        if (name := node.child(written, written.strip()).name()) == DEFAULTS:
            root.problems.append(reserved(node.where))
        sets.append(name)
        layers = node.fields((), ("tier", "task"))
        for layer, targets in layers.items():
            for target, body in targets.entries().items():
                tier, job = (target.strip(), None) if layer == "tier" else (None, target.strip())
                entries += [(name, tier, job, *cell) for cell in _cells(body)]
    return from_entries(sets, entries)


def _cells(target: Node) -> Iterator[tuple[Any, ...]]:
    """A target's overrides: its own model and effort for every scenario, and one for each scenario under it."""
    everywhere: dict[str, Node] = {}
    children = target.entries()
    for key, child in children.items():
        folded = key.strip().lower()
        if folded in FIELDS and folded not in everywhere:
            everywhere[folded] = child
        elif not isinstance(child.value, dict) and nearest(key, FIELDS, NEAR_MISS):
            child.fail(unknown("key", key, FIELDS))
        elif not isinstance(child.value, dict):
            child.fail(f"expected model, effort, or a scenario such as `{key}: {{model: ..., effort: ...}}`.")
        else:
            yield from _cell(child, key.strip(), child.fields((), FIELDS))
    if everywhere or (not children and (isinstance(target.value, dict) or not target.given)):
        yield from _cell(target, None, everywhere)


def _cell(node: Node, scenario: str | None, fields: Mapping[str, Node]) -> Iterator[tuple[Any, ...]]:
    model, effort = (fields[f].name().strip() or None if f in fields and fields[f].given else None for f in FIELDS)
    if not (model or effort or any(key.lower() not in FIELDS for key in node.value or ())):
        node.fail("neither model nor effort is given. Set one, or remove this.")
    yield scenario, model, effort, node.source, node.spot


def overrides_document(overrides: Overrides) -> dict[str, Any]:
    if overrides.hosts.any():
        raise InputError("a host's settings cannot be saved as what-if sets, which ignore nothing. Select the others.")
    document: dict[str, Any] = {name: {} for name in overrides.sets}
    for row in records(overrides.frame()):
        cell = document[row["override_set"]].setdefault("tier" if row["tier"] else "task", {})
        cell = cell.setdefault(row["tier"] or row["job"], {})
        cell = cell.setdefault(row["scenario"], {}) if row["scenario"] else cell
        for field in (field for field in FIELDS if row[field]):
            if cell.setdefault(field, row[field]) != row[field]:
                raise InputError(f"{row['override_set']}: two overrides of one target disagree. Keep one.")
    return document
