"""The review of the checked-out work against its base in git."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from hashlib import sha256
from pathlib import Path
from typing import Any, TypeVar

from councilsim.budgeting.change import Thresholds
from councilsim.comparison import Side, compare
from councilsim.council.council import Council
from councilsim.council.overrides import Overrides
from councilsim.council.unseen_code import DIGEST_LENGTH, code_finding
from councilsim.errors import InputError, Problems
from councilsim.findings import ERROR, UNSEEN_INPUT, Finding
from councilsim.formats.base import Base
from councilsim.formats.documents import read_document
from councilsim.formats.files import File, named, read_file
from councilsim.formats.folders import Files, files_on_disk, same_bytes
from councilsim.formats.git import NotInGit, Unreadable
from councilsim.formats.ledger import Ledger
from councilsim.formats.load import (
    BUILT_IN_NAME,
    POLICY_SUFFIXES,
    PROJECT_FILE,
    WORKLOADS,
    load,
    load_overrides,
    load_workload,
    read_policy,
    split_revision,
)
from councilsim.formats.overrides import override_files, read_overrides, set_aside_faulty
from councilsim.formats.project import ProjectFile, project_edits, read_project
from councilsim.formats.workload import read_workload
from councilsim.inputs import Inputs
from councilsim.policy import Policy
from councilsim.review.diff import Compared, Diff
from councilsim.review.expectations import read_expectations

T = TypeVar("T")


def diff_with_base(
    inputs: Inputs, rev: str, thresholds: Thresholds, ledger: Ledger | None = None, scenario: str | None = None
) -> tuple[Diff, Side]:
    """Review the checked-out work against where it branched off `rev`. Returns the diff and its new side."""
    history = _History(inputs, rev)
    old, new = history.sides()
    diff = compare(old, new, inputs.stated.accept, thresholds, ledger, scenario)
    before = history.stated_then
    after = inputs.stated
    projects = [Compared(before.file and before.name, after.file and after.name)] if after.file or before.file else []
    diff = replace(
        diff,
        compared=(*(Compared(history.names.get(new, old), new) for old, new in diff.compared), *projects),
        added_acceptances=tuple(entry for entry in after.accept if entry not in before.accept),
        gate_edits=(*diff.gate_edits, *history.edits, *(project_edits(before, after) if before.file else ())),
        notes=tuple(dict.fromkeys(history.base.notes)),
        other_findings=(*history.unseen, *history.imported_code(old.policy, new.policy), *diff.other_findings),
        saw_old_side=not history.unseen,
    )
    return diff, new


class _History:
    """Reads each input as it is now and as it was at the base, and keeps what it could not see."""

    def __init__(self, inputs: Inputs, rev: str) -> None:
        self.now = inputs
        policy = inputs.required_policy()
        if split_revision(policy, None)[1] is not None:
            raise InputError(f"--base reviews the checked-out work, but {policy} is a revision. Give OLD and NEW.")
        self.policy_paths = (
            [] if policy == BUILT_IN_NAME else [named(path) for path in (policy, inputs.project) if path]
        )
        own_file = inputs.stated.file
        anchors = [*self.policy_paths, *([own_file.path] if own_file else [])]
        self.base = Base(rev, anchors if self.policy_paths else [*anchors, inputs.overrides or os.curdir])
        self.unseen: list[Finding] = []
        self.edits: list[str] = []
        # For an input whose old side is not the one that was loaded for it: its name now, and what to call it then.
        self.names: dict[str | None, str | None] = {}
        self.stated_then = self._project_then()
        # A project file that is new says what was true all along, and so does a first word about a host.
        live = self.stated_then.live if self.stated_then.file else inputs.stated.live
        installed = {**inputs.stated.installed, **self.stated_then.installed}
        self.then = replace(inputs, stated=replace(inputs.stated, live=live, installed=installed))

    def sides(self) -> tuple[Side, Side]:
        old, new = self._policies()
        self.now.check_jobs([old, new], excused=self.stated_then.live)
        if isinstance(old, Council) and isinstance(new, Council):
            old_cases, cases = self._overrides([new, old])
        else:
            old_cases = cases = self._cases(new)
        if not self.base.is_used and self.base.revision_for(os.curdir) is None:
            raise NotInGit("--base needs a git repository, and none of the inputs is in one. Compare two files.")
        after = self.now.side(new, cases)
        return Side(old, old_cases, self._expectations(), self._workload()), after

    def imported_code(self, old: Policy, new: Policy) -> Iterator[Finding]:
        """A finding for each changed file that a council in TypeScript takes values from."""
        if not (isinstance(old, Council) and isinstance(new, Council) and old.typescript and new.typescript):
            return
        from councilsim.formats.typescript.imports import imported_code

        def on_disk(path: str) -> File | None:
            return read_file(path) if os.path.isfile(path) else None

        def at_base(path: str) -> File | None:
            revision = self.base.revision_for(path)
            with suppress(Unreadable):
                return revision.file(path) if revision else on_disk(path)
            return None

        now = imported_code(new.typescript, on_disk)
        before = imported_code(old.typescript, at_base) if now else {}
        for digest in now.keys() - before.keys():
            yield code_finding(f"Code that the council imports changed ({now[digest]})", new.name, digest)

    def _project_then(self) -> ProjectFile:
        """What the project file said at the base, even if it has since been moved or removed."""
        now = self.now.stated
        if now.file is not None and (then := self._earlier(now.file, read_project)):
            return then
        revision = self.base.revision_for(os.curdir) if now.was_sought else None
        for folder in (Path.cwd(), *Path.cwd().parents) if revision else ():
            with suppress(InputError):
                file = revision.file(os.path.relpath(folder / PROJECT_FILE)) if revision else None
                if file is not None and file.commit is not None:
                    return read_project(file)
        return ProjectFile()

    def _old_path(self, key: str) -> str | None:
        """Where an input was at the base. The project file of that time knows, unless an argument names the input."""
        own: str | None = getattr(self.now, key)
        if own is not None and not self.now.is_stated(key):
            return own
        return self.stated_then.paths.get(key, own)

    def _earlier(self, now: File, read: Callable[[File], T], old_path: str | None = None) -> T | None:
        """One of the gate's own files at the base. None if it is new, or was faulty then."""
        try:
            file = self.base.file(now, old_path)
            if file is None:
                self.names[now.name] = None
                return None
        except Unreadable as error:
            self._cannot_see(now.name, [now], str(error))
            return None
        try:
            return read(file)
        except InputError:
            self.edits.append(f"{file.name} was faulty, so both sides use {now.name} as it is now.")
            return None

    def _cannot_see(self, name: str, files: Sequence[File], cause: str, remedy: str = "") -> None:
        digest = sha256(repr([file.origin.sha256 for file in files]).encode()).hexdigest()[:DIGEST_LENGTH]
        remedy = remedy or "Fetch what is missing, as with git submodule update --init."
        self.names[name] = "unknown"
        self.unseen.append(
            Finding(
                UNSEEN_INPUT,
                ERROR,
                f"councilsim cannot see what {os.path.basename(name)} was before this change.",
                name,
                f"{os.path.basename(name)} {digest}",
                cause,
                f"{remedy} Or review the change yourself, and accept it.",
                certain=False,
            )
        )

    def _policies(self) -> tuple[Any, Any]:
        now = [read_file(path) for path in self.policy_paths]
        read = read_policy(now) if now else load()
        new = self.now.finished(read)
        old_path = self._old_path("policy")
        if now and all(self.base.revision_for(file.path) is None for file in now):
            raise NotInGit(
                f"{now[0].path}: this is not in a git repository, so it has no revisions. Compare two files."
            )
        capabilities = None
        if self.now.capabilities is not None:
            capabilities = self._earlier(read_file(named(self.now.capabilities)), lambda file: file)
        if old_path == BUILT_IN_NAME:
            return self.then.finished(load()), new

        try:
            files = self._policy_files(now, old_path, type(read))
        except Unreadable as error:
            self._cannot_see(new.origins[0].name, now, str(error))
            return new, new
        if not files:
            self.base.notes.append(f"{new.origins[0].name} is not in {self.base.rev}, so all of it is new.")
            self.names[new.origins[0].name] = None
            return new.blank(), new
        if all(file is own for file, own in zip(files, now)) and len(files) == len(now):
            cause = "git ignores it, or it is a link to outside the repository, so it has no history."
            self._cannot_see(now[0].name, now, cause, "Commit it, or compare two files.")
            return new, new
        try:
            return self.then.finished(read_policy(files), capabilities), new
        except InputError as error:
            self._cannot_see(new.origins[0].name, now, error.problems[0], "Compare with a revision that can be read.")
            return new, new

    def _policy_files(self, now: list[File], old_path: str | None, kind: type) -> list[File]:
        if not now:
            # The project has moved to the built-in council from a file of its own.
            revision = self.base.revision_for(old_path or os.curdir)
            file = revision.file(old_path) if revision and old_path else None
            return [file] if file else []
        found = [self.base.file(now[0], old_path) or self._rewritten(now[0], kind)]
        found += [self.base.file(file) for file in now[1:]]
        return [file for file in found if file is not None]

    def _rewritten(self, now: File, kind: type) -> File | None:
        """The policy that a new file replaces, where they are too unlike for git to see a rename."""
        revision = self.base.revision_for(now.path)
        candidates = []
        for file in revision.gone(POLICY_SUFFIXES) if revision else ():
            # Any TOML file reads as Lemon's config, so only one of the same name can be told from the rest.
            if file.suffix != ".toml" or os.path.basename(file.path) == os.path.basename(now.path):
                with suppress(InputError):
                    if type(read_policy([file])) is kind:
                        candidates.append(file)
        if len(candidates) > 1:
            raise Unreadable(f"It may have been {candidates[0].name} or {candidates[1].name}.")
        return candidates[0] if candidates else None

    def _overrides(self, councils: list[Council]) -> tuple[Overrides | None, Overrides | None]:
        path = self.now.overrides or self.now.cases
        old_path = self._old_path("overrides") or path
        if old_path is None:
            return None, None
        problems = Problems()
        is_gone = path is None or (not os.path.lexists(named(path)) and path != old_path)
        now: Files = {} if is_gone or path is None else files_on_disk(named(path), override_files, problems)
        path = named(path or old_path)
        try:
            was, shared, old_name = self.base.files(path, now, override_files, named(old_path))
        except Unreadable as error:
            self._cannot_see(path, list(now.values()), str(error))
            was, shared, old_name = now, frozenset(now), path
        if not now and not was:
            load_overrides(path)

        versioned = {key: file for key, file in was.items() if key not in shared}
        before, after = _read_both(path, old_name, was, now, versioned, problems, councils)
        self.now.check_hosts([before, after], councils, excused=self.stated_then.installed)
        self.names[after.origins[0].name] = was[""].name if "" in was else old_name if was else None
        if self.then.stated.installed == self.now.stated.installed and before is after:
            return (after := self.now.with_installed(after)), after
        return self.then.with_installed(before), self.now.with_installed(after)

    def _cases(self, policy: Any) -> Any:
        """Both sides meet the cases as they are now, so that their rows line up."""
        cases = self.now.cases_for(policy)
        if self.now.cases is not None:
            now = read_file(named(self.now.cases))
            was = self._earlier(now, lambda file: file, self._old_path("cases"))
            self.names.pop(now.name, None)
            if was is not None and was.data != now.data:
                self.edits.append(f"The cases in {now.name} are edited. Both sides meet the new ones.")
        return cases

    def _expectations(self) -> Any:
        def read(file: File) -> Any:
            return read_expectations(read_document(file, Problems()), (file.origin,))

        old_path = self._old_path("expect")
        if old_path is None:
            return None
        now = File(old_path, old_path, b"") if self.now.expect is None else read_file(named(self.now.expect))
        return self._earlier(now, read, named(old_path))

    def _workload(self) -> Any:
        old_path = self._old_path("workload")
        if old_path is None or self.now.workload is None:
            return None
        if old_path in WORKLOADS:
            return load_workload(old_path)
        is_built_in = self.now.workload in WORKLOADS
        now = File(old_path, old_path, b"") if is_built_in else read_file(named(self.now.workload))
        return self._earlier(
            now, lambda file: read_workload(read_document(file, Problems()), file.origin), named(old_path)
        )


def _read_both(
    path: str, old_name: str, was: Files, now: Files, versioned: Files, problems: Problems, councils: list[Council]
) -> tuple[Overrides, Overrides]:
    """The overrides before and after. They are one object if the files are the same."""

    def read(was: Files, now: Files) -> Iterator[Overrides]:
        after = replace(read_overrides(path, now, Problems(problems), councils), is_history=bool(versioned))
        yield after if same_bytes(was, now) else read_overrides(old_name, was, Problems(), councils)
        yield after

    try:
        before, after = read(was, now)
        return before if before is after else replace(before, is_history=bool(versioned)), after
    except InputError:
        sound_then, sound_now, dropped = set_aside_faulty(versioned, now, councils)
    shared = {key: file for key, file in was.items() if key not in versioned}
    before, after = read(sound_then | shared, sound_now)
    still_dropped = tuple(item for key, item in dropped.items() if key in now and sound_now[key] is not now[key])
    before = replace(before, is_history=bool(versioned), dropped=tuple(dropped.values()))
    return before, replace(after, dropped=still_dropped)
