"""What a draft starts from, and the checks of edited files against it."""

import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from councilsim.core.errors import InputError, InputWarning, Problems
from councilsim.core.file import File, Origin
from councilsim.core.policy import Policy
from councilsim.core.thresholds import Thresholds
from councilsim.io.editing.rewrite import Rewrite
from councilsim.io.sources import case_files
from councilsim.review.acceptances import Acceptance
from councilsim.review.comparison import Side
from councilsim.review.diff import Baseline, Diff


@dataclass(frozen=True)
class Start:
    """What a draft starts from, and what it is judged by.

    Attributes:
        code: Python that gives a draft with this start.
        files: The policy's files as they were on the disk, its own first. There are none if it came from elsewhere.
        cases_path: The file or the folder that the overrides were read from, if they were.
        read_policy: Reads the policy from its files, with the given bytes in place of some of them.
        read_again: Gives the same start from the files as they are now.
        is_as_read: Whether the policy is known to be what its `files` say. One from a caller may have edits already.
        review: If the start is itself a proposal, compares it, as edited, with what it would replace.
    """

    side: Side
    accept: tuple[Acceptance, ...]
    thresholds: Thresholds
    code: str
    files: tuple[File, ...]
    cases_path: str | None
    read_policy: Callable[[Sequence[Rewrite]], Policy]
    read_again: Callable[[], Start]
    is_as_read: bool = False
    review: Callable[[Side], Diff] | None = None

    @property
    def origins(self) -> tuple[Origin, ...]:
        """The files that the policy, its overrides and its rules were read from."""
        inputs = (self.side.policy, self.side.cases, self.side.expectations)
        return tuple(*getattr(each, "origins", ()) for each in inputs)

    def refuse_if_stale(self) -> None:
        """A verdict is about the files as they were read, so nothing may be written once any of them has changed."""
        now = self.read_again()
        changed = [origin.name for origin in now.origins if origin not in self.origins]
        if (now.accept, now.thresholds, now.side.policy.stated) != (
            self.accept,
            self.thresholds,
            self.side.policy.stated,
        ):
            changed.append("the project file")
        if changed:
            raise InputError(f"{changed[0]} changed since it was read, so nothing was written. Read the files again.")

    @cached_property
    def obstacle(self) -> str | None:
        """Why no edit of the policy can go into its files, if none can."""
        if not self.files:
            return "the policy was not read from a file on the disk, so no file can take its edits."
        if self.is_as_read and tuple(file.origin for file in self.files) == self.side.policy.origins:
            return None
        with suppress(InputError):
            if self.read_policy([Rewrite(file, file.data) for file in self.files]) == self.side.policy:
                return None
        return f"{self.files[0].name} is not what this draft started from. Read the files again."

    def read_back(self, rewrites: Sequence[Rewrite], intended: Policy | None = None) -> Policy:
        """The policy that the files would hold. It is refused unless it is the one that is `intended`, if one is."""
        name = self.files[0].name
        try:
            with warnings.catch_warnings(action="ignore", category=InputWarning):
                policy = self.read_policy(rewrites)
        except InputError as error:
            raise InputError(f"{name} could not be read after this edit. {error.problems[0]}") from None
        if intended is not None and policy != intended:
            raise InputError(f"{name}: no edit of this file gives exactly the draft. Make the edit by hand.")
        return policy

    def refuse_misfits(self, policy: Policy, cases: Any, rewrites: Sequence[Rewrite]) -> None:
        """Refuse edits that remove what the overrides or the project file name, since those could then not be read."""
        after = self._problems_around(policy, cases, rewrites)
        before = self._problems_around(self.side.policy, self.side.cases, ()) if after else []
        if problem := next((each for each in after if each not in before), None):
            raise InputError(f"after these edits, another file would be wrong, so edit that first. {problem}")

    def _problems_around(self, policy: Policy, cases: Any, rewrites: Sequence[Rewrite]) -> Problems:
        problems = Problems()
        with problems.collect():
            if self.cases_path is not None:
                found = case_files(self.cases_path, None, policy.choose_case_files)
                edited = {rewrite.file.path: rewrite.edited for rewrite in rewrites}
                files = {key: edited.get(file.path, file) for key, file in found.files.items()}
                cases = policy.as_cases(policy.read_cases(found._replace(files=files), ()))
            for (table, name), problem in policy.misnamed(policy.stated, cases).items():
                problems.append(f"{policy.stated.source} ({table}.{name}): {problem}")
        return problems

    @cached_property
    def baseline(self) -> Baseline:
        """What was wrong already. It is found once, for every draft that has this start."""
        run = self.side.policy.run(self.side.cases)
        rules = self.side.expectations
        return Baseline(run.findings(), rules.judge(run) if rules is not None and run.has_fixed_cases else None)
