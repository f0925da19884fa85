"""The paths that a question is about, from arguments and from the project file, and the loading of them."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

from councilsim.core.dates import as_day
from councilsim.core.errors import InputError, Problems
from councilsim.core.file import PathLike
from councilsim.core.kind import options_by_name
from councilsim.core.options import Options
from councilsim.core.policy import Policy
from councilsim.core.stated import Stated
from councilsim.core.thresholds import Thresholds
from councilsim.io.sources import BUILT_IN_NAME, AtRevision, file_at, loaded_cases, split_revision
from councilsim.loading import load_policy, options_of, read_policy, refuse_foreign_options
from councilsim.policies import KINDS
from councilsim.project.file import SHARED_KEYS, ProjectFile
from councilsim.review.comparison import Side
from councilsim.review.expectations import Expectations, load_expectations

CASE_KEYS = ("overrides", "cases")


@dataclass(frozen=True)
class Inputs:
    """What a question is about, before any of it is read.

    `given` holds the arguments: those of `SHARED_KEYS`, `as_of`, and the kinds' options. Where one is left out, the
    value in the `project` stands in. `rev` is a git revision to read the policy at.
    """

    project: ProjectFile
    given: Mapping[str, Any] = field(default_factory=dict)
    rev: str | None = None

    @classmethod
    def of(cls, project: ProjectFile, given: Mapping[str, Any], rev: str | None = None) -> Self:
        """The inputs of a command. A project is set aside for a policy of another kind, to which it means nothing."""
        inputs = cls(project, {name: value for name, value in given.items() if value is not None}, rev)
        if all(key in inputs.given for key in CASE_KEYS):
            raise InputError("give --overrides or --cases, not both.")
        is_another_policy = "policy" in inputs.given and not inputs.is_the_projects("policy")
        if project.file is not None and is_another_policy and not inputs._fits_the_project():
            return replace(inputs, project=ProjectFile(was_sought=False))
        return inputs

    def _fits_the_project(self) -> bool:
        own = load_policy(self.given["policy"], self.rev, {})
        if "policy" in self.project.values:
            # The project's own policy may be just what is broken.
            with suppress(InputError):
                return own.kind == load_policy(self.project.values["policy"], None, {}).kind
        return all(key == own.cases_name for key in CASE_KEYS if key in self.project.values)

    def value(self, key: str) -> Any:
        """An argument, or else the project's value, or else None."""
        return self.given.get(key, self.project.values.get(key))

    def is_the_projects(self, key: str) -> bool:
        """Whether an input is the project's own: no argument gives it, or the argument names the same file."""
        if key not in self.given:
            return True
        stated = self.project.values.get(key)
        return isinstance(stated, str) and os.path.abspath(self.given[key]) == os.path.abspath(stated)

    @property
    def cases_key(self) -> str:
        """Whether the cases go by `overrides` or by `cases` here."""
        for values in (self.given, self.project.values):
            for key in CASE_KEYS:
                if key in values:
                    return key
        return "cases"

    @property
    def paths(self) -> list[str]:
        """Everything that may be read, so that no output replaces it."""
        keys = [*SHARED_KEYS, *(name for name, option in options_by_name(KINDS).items() if option.is_path)]
        paths = [values[key] for values in (self.given, self.project.values) for key in keys if key in values]
        paths += self.project.side_paths.values()
        return [*paths, self.project.file.path] if self.project.file else paths

    def required_policy(self) -> str:
        """The policy's path, for a question that the built-in policy must not answer by accident."""
        path: str | None = self.value("policy")
        if path is None:
            raise InputError(
                f"no policy was given, so there is nothing to compare. Name it, or put it in {self.project.name} as "
                f'policy = "PATH". For the built-in one, write {BUILT_IN_NAME}.'
            )
        return path

    def thresholds(self, given: Thresholds | None = None) -> Thresholds:
        """The project's thresholds, with each that is given in place of the project's."""
        pairs = zip(given or Thresholds(), self.project.thresholds)
        return Thresholds._make(stated if own is None else own for own, stated in pairs)

    @property
    def option_values(self) -> dict[str, Any]:
        """The value of each of the kinds' options that has one."""
        return {name: self.value(name) for name in options_by_name(KINDS) if self.value(name) is not None}

    @cached_property
    def options(self) -> Options:
        """The same, to be loaded from the disk."""
        return options_of(self.option_values)

    @cached_property
    def policy(self) -> Policy:
        """The policy, loaded and checked against the project file."""
        policy = self.load_policy(self.value("policy"))
        if self.rev is None:
            self.check_names([(policy, None)])
        return policy

    def load_policy(self, given: Policy | PathLike | None) -> Policy:
        """Any policy, or the one at a path, with these options and with what the project file states."""
        if isinstance(given, Policy):
            policy = given
        elif given is None or given == BUILT_IN_NAME:
            policy = load_policy(None, self.rev, {})
        else:
            path, rev = split_revision(given, self.rev)
            options = self.options if rev is None else options_of(self.option_values, AtRevision(rev))
            policy = read_policy(file_at(path, rev), options)
        self.refuse_what_does_not_fit(policy)
        return policy.with_stated(self.dated(self.project.stated))

    def dated(self, stated: Stated) -> Stated:
        """Some statements, as of the day that an argument gives, if one does."""
        return stated._replace(as_of=as_day(self.given.get("as_of")) or stated.as_of)

    def refuse_what_does_not_fit(self, policy: Policy) -> None:
        """Refuse an argument that is for another kind of policy."""
        refuse_foreign_options(policy, {name: self.given.get(name) for name in options_by_name(KINDS)})
        if self.cases_key == "overrides" != policy.cases_name:
            raise InputError(f"a {policy.kind} has no overrides. Give it its --cases.")

    @cached_property
    def cases(self) -> Any:
        """The policy's overrides or cases, loaded. None if there are none."""
        cases = loaded_cases(self.value(self.cases_key), self.policy)
        if self.rev is None:
            self.check_names([(self.policy, cases)])
        return cases

    @cached_property
    def expectations(self) -> Expectations | None:
        """The team's expectations, loaded."""
        path = self.value("expect")
        return None if path is None else load_expectations(path)

    def side(self) -> Side:
        """Every input, loaded."""
        return Side(self.policy, self.cases, self.expectations, self.options)

    def check_names(self, sides: Sequence[tuple[Policy, Any]], earlier: ProjectFile | None = None) -> None:
        """Refuse a statement in the project file that fits none of these policies with their cases.

        A misspelt one would do nothing. One that the `earlier` project file had too is history, and blocks nothing.
        """
        if "policy" in self.project.values and not self.is_the_projects("policy"):
            return
        has_own_cases = self.cases_key not in self.project.values or self.is_the_projects(self.cases_key)
        first, *others = (
            policy.misnamed(self.project.stated, cases if has_own_cases else None) for policy, cases in sides
        )
        excused = earlier.stated.tables if earlier else {}
        Problems(
            f"{self.project.name} ({table}.{name}): {problem}"
            for (table, name), problem in first.items()
            if all((table, name) in other for other in others) and name not in excused.get(table, ())
        ).raise_any()
