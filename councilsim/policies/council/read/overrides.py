"""Override sets from documents, tables, settings files and folders of them."""

import os
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from hashlib import sha256
from typing import Any

from councilsim.core.errors import NEAR_MISS, InputError, Problems, nearest, unknown_name
from councilsim.core.file import DOCUMENTS, TABLES, CaseFiles, File, Files, Origin
from councilsim.core.findings import DEFAULTS
from councilsim.core.nodes import Node
from councilsim.core.words import first_few
from councilsim.io.documents import read_document
from councilsim.io.folders import same_bytes
from councilsim.io.tables import read_table
from councilsim.policies.council.read.settings import Fleet, is_settings, parse_maybe_settings
from councilsim.policies.council.rules.names import look_up_names
from councilsim.policies.council.rules.overrides import Ignored, Overrides, combine, from_entries, from_table, reserved
from councilsim.policies.council.rules.spec import FIELDS, Spec
from councilsim.policies.council.rules.tables import Vocabulary

SUFFIXES = (*DOCUMENTS, *TABLES)
HOST_FILE = "client-settings.json"
HOST_FOLDER = ".rennet"
BESIDE_A_HOST_FILE = ("daemon-settings.json", "benchmarks.jsonl")
SETTINGS_KEY = re.compile(rb'"(version|routing)"')
NO_OVERRIDES = b'{"version": 1}'


def override_files(paths: Collection[str]) -> list[str]:
    """The files of a folder that hold overrides. Hidden files and other suffixes do not.

    Rennet's own folder, or a copy of it, gives its settings file and nothing else.
    """
    listed = set(paths)
    rennet_folders = tuple(
        path.removesuffix(name)
        for name in BESIDE_A_HOST_FILE
        for path in paths
        if f"/{path}".endswith(f"/{name}") and path.removesuffix(name) + HOST_FILE in listed
    )

    def is_chosen(path: str) -> bool:
        folder, _, name = f"/{path}".rpartition("/")
        if name == HOST_FILE:
            return "/." not in folder.removesuffix(f"/{HOST_FOLDER}")
        if name in BESIDE_A_HOST_FILE or path.startswith(rennet_folders):
            return False
        return name.lower().endswith(SUFFIXES) and "/." not in f"/{path}"

    return [path for path in paths if is_chosen(path)]


def overrides_in(given: CaseFiles, councils: Sequence[Spec], guessed: bool = False) -> Overrides:
    """The sets in some files, of which there must be one at least. The rest is as in `read_overrides`."""
    if not given.files and not given.problems:
        raise InputError(f"{given.name}: no file here is named {first_few(SUFFIXES, 8)}. Check the path.")
    overrides = read_overrides(given.name, given.files, Problems(given.problems), councils, guessed)
    return replace(overrides, is_history=bool(given.versioned))


def overrides_before_and_after(was: CaseFiles, now: CaseFiles, councils: Sequence[Spec]) -> tuple[Overrides, Overrides]:
    """The sets of a branch's two sides. They are one object if the files are the same."""

    def read(old_files: Files, new_files: Files) -> tuple[Overrides, Overrides]:
        after = read_overrides(now.name, new_files, Problems(now.problems), councils)
        is_unchanged = same_bytes(old_files, new_files)
        before = after if is_unchanged else read_overrides(was.name, old_files, Problems(), councils)
        before = replace(before, is_history=bool(was.versioned))
        return before, before if is_unchanged else after

    with suppress(InputError):
        return read(was.files, now.files)
    versioned = {key: file for key, file in was.files.items() if key in was.versioned}
    shared = {key: file for key, file in was.files.items() if key not in was.versioned}
    sound_then, sound_now, dropped = _set_aside_faulty(versioned, now.files, councils)
    before, after = read(sound_then | shared, sound_now)
    still_dropped = [item for key, item in dropped.items() if sound_now.get(key) is not now.files.get(key)]
    return replace(before, dropped=tuple(dropped.values())), replace(after, dropped=tuple(still_dropped))


def _set_aside_faulty(was: Files, now: Files, councils: Sequence[Spec]) -> tuple[Files, Files, dict[str, Ignored]]:
    """Both sides' files without the faults that are already in git, and the hosts that those faults cut off.

    History cannot be edited, so it must not block a change. A host runs on the tables while it cannot read its file.
    """
    sound_then = dict(was)
    sound_now = dict(now)
    dropped = {}
    for key, file in was.items():
        try:
            read_overrides("", {key: file}, Problems(), councils)
        except InputError as error:
            is_unchanged = key in now and now[key].data == file.data
            if file.suffix == ".json" and SETTINGS_KEY.search(file.data):
                sound_then[key] = file._replace(data=NO_OVERRIDES)
                dropped[key] = Ignored(_stem(key, file), file.name, "", error.problems[0])
                if is_unchanged:
                    sound_now[key] = now[key]._replace(data=NO_OVERRIDES)
            elif not is_unchanged:
                del sound_then[key]
    return sound_then, sound_now, dropped


def _stem(key: str, file: File) -> str:
    """The name of a host's set: its path within the folder, or its file's name, without the suffix."""
    return (key or os.path.basename(file.path)).rpartition(".")[0]


def read_overrides(
    name: str, files: Mapping[str, File], problems: Problems, councils: Sequence[Spec], guessed: bool = False
) -> Overrides:
    """If anything is wrong, names are checked against the councils as well, so that every fault comes at once.

    `guessed` says that the sets may be meant for some other council.
    """
    fleet, parts, digest = Fleet(), [], sha256()
    for relative, file in sorted(files.items()):
        digest.update(b"%s\0%d\0%s" % (relative.encode(errors="replace"), len(file.data), file.data))
        try:
            if file.suffix != ".json":
                parts.append(_read_sets(file, problems))
            elif is_settings(document := parse_maybe_settings(file)):
                fleet.add(_stem(relative, file), file, document)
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
        raise InputError(f"{file.name}: override sets are in a folder, or a file named {first_few(SUFFIXES, 8)}.")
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
            child.fail(unknown_name("key", key, FIELDS))
        elif not isinstance(child.value, dict):
            child.fail(f"expected model, effort, or a scenario such as `{key}: {{model: ..., effort: ...}}`.")
        else:
            yield from _cell(child, key.strip(), child.fields((), FIELDS))
    if everywhere or (not children and (isinstance(target.value, dict) or not target.given)):
        yield from _cell(target, None, everywhere)


def _cell(node: Node, scenario: str | None, fields: Mapping[str, Node]) -> Iterator[tuple[Any, ...]]:
    model, effort = (fields[f].name().strip() or None if f in fields and fields[f].given else None for f in FIELDS)
    keys = node.value if node.given else ()
    if not (model or effort or any(key.lower() not in FIELDS for key in keys)):
        node.fail("neither model nor effort is given. Set one, or remove this.")
    yield scenario, model, effort, node.source, node.spot
