"""Override sets from their files: documents, tables, hosts' settings, and folders of them."""

import os
import re
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from hashlib import sha256
from typing import NamedTuple

from councilsim.core.errors import InputError, Problems
from councilsim.core.file import DOCUMENTS, TABLES, CaseFiles, File, Files, Origin
from councilsim.core.nodes import Node
from councilsim.core.words import first_few
from councilsim.io.documents import read_document
from councilsim.io.folders import same_bytes
from councilsim.io.tables import read_table
from councilsim.policies.council.read.override_document import sets_in_document
from councilsim.policies.council.read.settings import Fleet, is_settings, parse_maybe_settings
from councilsim.policies.council.rules.names import look_up_names
from councilsim.policies.council.rules.overrides import Ignored, Overrides, combine, from_table
from councilsim.policies.council.rules.spec import Spec
from councilsim.policies.council.rules.tables import Vocabulary

SUFFIXES = (*DOCUMENTS, *TABLES)
HOST_FILE = "client-settings.json"
HOST_FOLDER = ".rennet"
BESIDE_A_HOST_FILE = ("daemon-settings.json", "benchmarks.jsonl")
NODE_FILES = ("package.json", "package-lock.json", "tsconfig.json")
SETTINGS_KEY = re.compile(rb'"(version|routing)"')
NO_OVERRIDES = b'{"version": 1}'


class _SoundFiles(NamedTuple):
    """Both sides' files without the faults that are in git already. `dropped` has the hosts that those cut off."""

    old: Files
    new: Files
    dropped: dict[str, Ignored]


def override_files(paths: Collection[str]) -> list[str]:
    """The files of a folder that hold overrides. Hidden files and other suffixes do not.

    Rennet's own folder, or a copy of it, gives its settings file and nothing else.
    """
    rennet_folders = _rennet_folders(paths)

    def is_chosen(path: str) -> bool:
        folder, _, name = f"/{path}".rpartition("/")
        if name == HOST_FILE:
            return not _is_hidden(folder.removesuffix(f"/{HOST_FOLDER}"))
        if name in (*BESIDE_A_HOST_FILE, *NODE_FILES) or path.startswith(rennet_folders):
            return False
        return name.lower().endswith(SUFFIXES) and not _is_hidden(path)

    return [path for path in paths if is_chosen(path)]


def _rennet_folders(paths: Collection[str]) -> tuple[str, ...]:
    """The folders that hold a host's settings beside another of Rennet's files, each as the prefix of its paths."""
    listed = set(paths)
    folders = []
    for path in paths:
        name = path.rpartition("/")[2]
        folder = path.removesuffix(name)
        if name in BESIDE_A_HOST_FILE and folder + HOST_FILE in listed:
            folders.append(folder)
    return tuple(folders)


def _is_hidden(path: str) -> bool:
    return path.startswith(".") or "/." in path


def overrides_in(given: CaseFiles, councils: Sequence[Spec], guessed: bool = False) -> Overrides:
    """The sets in some files, of which there must be one at least. The rest is as in `read_overrides`."""
    if not given.files and not given.problems:
        raise InputError(f"{given.name}: no file here is named {first_few(SUFFIXES, 8)}. Check the path.")
    overrides = read_overrides(given.name, given.files, Problems(given.problems), councils, guessed)
    return replace(overrides, is_history=bool(given.versioned))


def overrides_before_and_after(was: CaseFiles, now: CaseFiles, councils: Sequence[Spec]) -> tuple[Overrides, Overrides]:
    """The sets of a branch's two sides. They are one object if the files are the same, and sound."""
    with suppress(InputError):
        return _read_both_sides(was, now, councils)

    # History cannot be edited, so a fault in it must not block a change. Any other fault raises again.
    in_git = {key: file for key, file in was.files.items() if key in was.versioned}
    on_disk = {key: file for key, file in was.files.items() if key not in was.versioned}
    sound = _set_aside_faulty(in_git, now.files, councils)
    before, after = _read_both_sides(was._replace(files=sound.old | on_disk), now._replace(files=sound.new), councils)
    still_dropped = [host for key, host in sound.dropped.items() if sound.new.get(key) is not now.files.get(key)]
    return replace(before, dropped=tuple(sound.dropped.values())), replace(after, dropped=tuple(still_dropped))


def _read_both_sides(was: CaseFiles, now: CaseFiles, councils: Sequence[Spec]) -> tuple[Overrides, Overrides]:
    after = read_overrides(now.name, now.files, Problems(now.problems), councils)
    is_history = bool(was.versioned)
    if same_bytes(was.files, now.files):
        both = replace(after, is_history=is_history)
        return both, both
    before = read_overrides(was.name, was.files, Problems(), councils)
    return replace(before, is_history=is_history), after


def _set_aside_faulty(old: Files, new: Files, councils: Sequence[Spec]) -> _SoundFiles:
    """Leave out each old file that has a fault, unless it is a host's: that runs on the tables, as if it were empty."""
    sound = _SoundFiles(old=dict(old), new=dict(new), dropped={})
    for key, file in old.items():
        try:
            read_overrides("", {key: file}, Problems(), councils)
        except InputError as error:
            is_unchanged = key in new and new[key].data == file.data
            if file.suffix == ".json" and SETTINGS_KEY.search(file.data):
                sound.old[key] = file._replace(data=NO_OVERRIDES)
                sound.dropped[key] = Ignored(host_name(key, file), file.name, "", error.problems[0])
                if is_unchanged:
                    sound.new[key] = new[key]._replace(data=NO_OVERRIDES)
            elif not is_unchanged:
                del sound.old[key]
    return sound


def host_name(key: str, file: File) -> str:
    """The name of a host's set: its path within the folder, or its file's name, without the suffix."""
    path = key or os.path.basename(file.path)
    return path.rpartition(".")[0]


def read_overrides(
    name: str,
    files: Mapping[str, File],
    problems: Problems,
    councils: Sequence[Spec],
    guessed: bool = False,
) -> Overrides:
    """The sets in some files, with the hosts last. Every fault is reported at once.

    Args:
        name: What messages call the file, or the folder.
        files: The files, by their path within the folder.
        problems: Faults that are known already.
        councils: If anything is wrong, the names in the sets are checked against these as well.
        guessed: Whether the sets may be meant for some other council.
    """
    fleet = Fleet()
    parts = []
    for key, file in sorted(files.items()):
        try:
            if file.suffix != ".json":
                parts.append(_sets_in_file(file, problems))
                continue
            document = parse_maybe_settings(file)
            if is_settings(document):
                fleet.add(host_name(key, file), file, document)
            else:
                parts.append(_sets_in_json(file, document, problems))
        except InputError as error:
            problems += error.problems
    try:
        if fleet.sets:
            parts.append(fleet.overrides())
        overrides = combine(parts)
    except InputError as error:
        raise InputError(*problems, f"{name}: {error}") from None
    if problems:
        problems += _unknown_names(overrides, councils, guessed)
        problems.raise_any()
    return replace(overrides, origins=(_origin_of(name, files),))


def _sets_in_file(file: File, problems: Problems) -> Overrides:
    if file.suffix in TABLES:
        return from_table(read_table(file), problems)
    if file.suffix in DOCUMENTS:
        return sets_in_document(read_document(file, problems))
    raise InputError(f"{file.name}: override sets are in a folder, or a file named {first_few(SUFFIXES, 8)}.")


def _sets_in_json(file: File, document: object, problems: Problems) -> Overrides:
    if document == {}:
        raise InputError(f'{file.name}: it holds no sets, and a settings file needs "version": 1. Add either.')
    return sets_in_document(Node(document, file.name, problems))


def _unknown_names(overrides: Overrides, councils: Sequence[Spec], guessed: bool) -> list[str]:
    """A problem for each name that the councils lack, unless the sets seem to be meant for another council."""
    unknown = Problems()
    coded = look_up_names(overrides, Vocabulary.of(*councils), unknown)
    knows_some_name = any((codes >= 0).any() for codes in (coded.job, coded.model, coded.scenario))
    if guessed and not knows_some_name:
        return []
    return unknown


def _origin_of(name: str, files: Mapping[str, File]) -> Origin:
    """A lone file's origin, or for a folder one digest of every file's path and bytes."""
    if "" in files:
        return files[""].origin
    digest = sha256()
    for key in sorted(files):
        data = files[key].data
        digest.update(b"%s\0%d\0%s" % (key.encode(errors="replace"), len(data), data))
    return Origin(name, digest.hexdigest())
