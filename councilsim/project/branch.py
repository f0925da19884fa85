"""The review of the checked-out work against its base in git."""

import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from councilsim.core.errors import InputError
from councilsim.core.file import CaseFiles, File, as_path
from councilsim.core.findings import Finding
from councilsim.core.kind import options_by_name
from councilsim.core.options import Options
from councilsim.core.policy import Policy
from councilsim.core.thresholds import Thresholds
from councilsim.core.words import first_few
from councilsim.io.base import Base
from councilsim.io.folders import same_bytes
from councilsim.io.git import NotInGit, Repository, Unreadable
from councilsim.io.sources import BUILT_IN_NAME, DISK, case_files, split_revision
from councilsim.loading import PROJECT_FILE, built_in, kind_of, options_of, policy_suffixes, read_policy
from councilsim.project.base_files import BaseFiles
from councilsim.project.file import ProjectFile, project_edits, read_project, stated_at_base
from councilsim.project.hosts import host_not_read, unread_hosts
from councilsim.project.inputs import Inputs
from councilsim.review.comparison import Side, compare, require_one_kind
from councilsim.review.diff import Compared, Diff
from councilsim.review.expectations import Expectations, expectations_in


def diff_with_base(inputs: Inputs, rev: str, thresholds: Thresholds) -> tuple[Diff, Side]:
    """Review the checked-out work against where it branched off `rev`. Returns the diff and its new side."""
    new, review = against_base(inputs, rev, thresholds)
    return review(new), new


def against_base(inputs: Inputs, rev: str, thresholds: Thresholds) -> tuple[Side, Callable[[Side], Diff]]:
    """The checked-out work, and what reviews that, or an edited copy of it, against where it branched off `rev`."""
    branch = _Branch(inputs, rev)
    old, new = branch.sides()
    return new, partial(_review, branch, old, thresholds)


def _review(branch: _Branch, old: Side, thresholds: Thresholds, new: Side) -> Diff:
    inputs = branch.inputs
    diff = compare(old, new, inputs.project.accept, thresholds)

    before = branch.old_project
    after = inputs.project
    compared = [Compared(branch.files.labels.get(pair.new, pair.old), pair.new) for pair in diff.compared]
    if before.file or after.file:
        compared.append(Compared(before.name if before.file else None, after.name if after.file else None))
    unseen = tuple(dict.fromkeys(branch.files.unseen))
    return replace(
        diff,
        compared=tuple(compared),
        added_acceptances=tuple(entry for entry in after.accept if entry not in before.accept),
        old_acceptances=tuple(entry for entry in after.accept if entry in before.accept),
        gate_edits=(*diff.gate_edits, *branch.gate_edits, *(project_edits(before, after) if before.file else ())),
        base_notes=tuple(dict.fromkeys(branch.base.notes)),
        other_findings=(*unseen, *branch.unread_hosts, *diff.other_findings),
        saw_old_side=not unseen,
    )


class _Branch:
    """Reads each input twice: as it is now, and as it was at the base."""

    def __init__(self, inputs: Inputs, rev: str) -> None:
        self.inputs = inputs
        self.policy_path = as_path(inputs.required_policy())
        if split_revision(self.policy_path, None)[1] is not None:
            raise InputError(
                f"--base reviews the checked-out work, but {self.policy_path} is a revision. Give OLD and NEW."
            )
        self.base = Base(rev, self._anchors())
        self.files = BaseFiles(self.base)
        self.gate_edits: list[str] = []
        self.unread_hosts: list[Finding] = []
        self.old_project = self._read_old_project()

    def _anchors(self) -> list[str]:
        """The paths whose repositories the revision is one of."""
        project_file = self.inputs.project.file
        anchor = self.policy_path
        if anchor == BUILT_IN_NAME:
            anchor = as_path(self.inputs.value(self.inputs.cases_key) or os.curdir)
        return [anchor, project_file.path] if project_file else [anchor]

    def sides(self) -> tuple[Side, Side]:
        """The old side, and the new."""
        inputs = self.inputs
        new = inputs.load_policy(self.policy_path)
        old_options = self._old_options(new)
        old = self._old_policy(new, old_options).with_stated(
            inputs.dated(stated_at_base(self.old_project, inputs.project))
        )
        require_one_kind(old, new)
        old_cases, cases = self._cases(old, new)
        if not self.base.is_used and self.base.revision_for(os.curdir) is None:
            raise NotInGit("--base needs a git repository, and none of the inputs is in one. Compare two files.")
        self._seek_unread_hosts(new)
        inputs.check_names([(new, cases), (old, old_cases)], self.old_project)
        after = Side(new, cases, inputs.expectations, inputs.options)
        return Side(old, old_cases, self._old_expectations(), old_options), after

    def _seek_unread_hosts(self, policy: Policy) -> None:
        """A project's gate is meant to see every host. With arguments, a user may have chosen to look at some."""
        inputs = self.inputs
        revision = self.base.revision_for(self.policy_path)
        if revision is None:
            return
        project_file = inputs.project.file
        top = os.path.dirname(os.path.abspath(project_file.path)) if project_file else str(revision.repository.root)
        unread = unread_hosts(revision, top, policy, inputs.value(inputs.cases_key))
        if project_file and inputs.is_the_projects("policy") and inputs.cases_key not in inputs.given:
            self.unread_hosts = [host_not_read(file, top) for file in unread]
        elif unread:
            self.base.notes.append(f"Changed, and not among the overrides: {first_few(map(str, unread))}.")

    def _old_value(self, key: str) -> Any:
        """What an input was at the base. The project file of that time knows, unless an argument gives another."""
        if not self.inputs.is_the_projects(key):
            return self.inputs.value(key)
        return self.old_project.values.get(key, self.inputs.value(key))

    def _was_faulty(self, what: str) -> None:
        self.gate_edits.append(f"{what} was faulty at the base, so both sides use it as it is now.")

    def _read_old_project(self) -> ProjectFile:
        """What the project file said at the base, even if it has since been moved or removed."""
        now = self.inputs.project
        paths = [now.file.path] if now.file else []
        if now.was_sought and (repository := Repository.around(os.curdir)):
            folders = (Path.cwd(), *Path.cwd().parents)
            paths += [
                os.path.relpath(folder / PROJECT_FILE) for folder in folders if folder.is_relative_to(repository.root)
            ]
        for path in paths:
            is_the_new_one = now.file is not None and path == now.file.path
            try:
                file = self.files.find(path)
                if file is not None and (is_the_new_one or file.commit is not None):
                    return read_project(file)
            except InputError:
                # The repository that the user stands in need not be the policy's, nor have this revision.
                if is_the_new_one:
                    self._was_faulty(path)
        return ProjectFile()

    def _old_options(self, policy: Policy) -> Options:
        own = options_by_name([kind_of(policy)])
        values = {
            name: self._old_value(name) if option.in_project else self.inputs.value(name)
            for name, option in own.items()
        }
        options = options_of(values, self.files)
        for name in options.given:
            try:
                options.get(name)
            except InputError:
                options.use(name, self.inputs.options.get(name))
                self._was_faulty(str(values[name]))
        return options

    def _old_policy(self, new: Policy, options: Options) -> Policy:
        old_path = as_path(self._old_value("policy"))
        if old_path == BUILT_IN_NAME:
            return built_in()
        name = new.origins[0].name
        now = DISK.find(self.policy_path)
        contents = [now] if now else []
        try:
            file = self._old_policy_file(now, old_path, new.kind)
        except Unreadable as error:
            self.files.cannot_see(name, contents, str(error))
            return new
        if file is None:
            self.base.notes.append(f"{name} is not in {self.base.rev}, so all of it is new.")
            self.files.labels[name] = None
            return new.blank()
        try:
            old = read_policy(file, options)
        except InputError as error:
            self.files.cannot_see(name, contents, error.problems[0], "Compare with a revision that can be read.")
            return new
        if file is now and old.origins == new.origins:
            # Not one of its files came from git, so it would be compared with itself.
            if self.base.revision_for(old_path) is None:
                raise NotInGit(f"{name}: this is not in a git repository, so it has no revisions. Compare two files.")
            cause = "git ignores it, or it is a link to outside the repository, so it has no history."
            self.files.cannot_see(name, contents, cause, "Commit it, or compare two files.")
        return old

    def _old_policy_file(self, now: File | None, old_path: str, kind: str) -> File | None:
        if now is None:
            return self.files.find(old_path)
        return self.base.file(now, old_path) or self._rewritten(now, kind)

    def _rewritten(self, now: File, kind: str) -> File | None:
        """The policy that a new file replaces, where they are too unlike for git to see a rename."""
        revision = self.base.revision_for(now.path)
        candidates = []
        for file in revision.gone(policy_suffixes()) if revision else ():
            # Almost any TOML file reads as a config that sets nothing, so only its name can tell it from the rest.
            if file.suffix != ".toml" or os.path.basename(file.path) == os.path.basename(now.path):
                with suppress(InputError):
                    if read_policy(file).kind == kind:
                        candidates.append(file)
        if len(candidates) > 1:
            raise Unreadable(f"It may have been {candidates[0].name} or {candidates[1].name}.")
        return candidates[0] if candidates else None

    def _cases(self, old: Policy, new: Policy) -> tuple[Any, Any]:
        key = self.inputs.cases_key if self.inputs.value(self.inputs.cases_key) else new.cases_name
        old_path = self._old_value(key)
        if old_path is None:
            return None, None
        path = self.inputs.value(key)
        now = CaseFiles(as_path(old_path), {}) if path is None else case_files(path, None, new.choose_case_files)
        try:
            earlier = self.base.files(now.name, now.files, new.choose_case_files, as_path(old_path))
        except Unreadable as error:
            self.files.cannot_see(now.name, now.files.values(), str(error))
            cases = new.read_cases(now, [old])
            return cases, cases
        if not now.files and not earlier.files:
            return None, new.read_cases(now, [old])

        was = CaseFiles(earlier.name, earlier.files, versioned=earlier.files.keys() - earlier.shared)
        old_cases, cases = new.read_changed_cases(old, was, now)
        if old_cases is cases and not same_bytes(was.files, now.files):
            self.gate_edits.append(f"The cases in {now.name} are edited. Both sides meet the new ones.")
        else:
            self.files.labels[now.name] = was.name if was.files else None
        return old_cases, cases

    def _old_expectations(self) -> Expectations | None:
        path = self._old_value("expect")
        file = None if path is None else self.files.find(as_path(path))
        if file is None:
            return None
        try:
            return expectations_in(file)
        except InputError:
            self._was_faulty(path)
            return self.inputs.expectations
