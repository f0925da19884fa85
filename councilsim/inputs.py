"""The paths that a question is about, from arguments and from the project file, and the loading of them."""

import os
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from typing import Any, Self

from councilsim.budgeting.change import Thresholds
from councilsim.chain.chain import Chain
from councilsim.comparison import Side
from councilsim.council.council import Council
from councilsim.council.overrides import Overrides
from councilsim.errors import InputError, Problems, unknown
from councilsim.formats.files import File, named, read_file
from councilsim.formats.load import (
    BUILT_IN_NAME,
    load,
    load_cases,
    load_expectations,
    load_overrides,
    load_workload,
    with_capabilities,
)
from councilsim.formats.project import ProjectFile

OTHER_HARNESSES = ("omp",)


@dataclass(frozen=True)
class Inputs:
    """`project` is Lemon's project config. `stated` is what councilsim's own project file says."""

    policy: str | None = None
    overrides: str | None = None
    cases: str | None = None
    expect: str | None = None
    workload: str | None = None
    rev: str | None = None
    project: str | None = None
    strict: bool = False
    capabilities: str | None = None
    stated: ProjectFile = field(default_factory=ProjectFile)

    @classmethod
    def of(cls, stated: ProjectFile, **arguments: Any) -> Self:
        """The project's inputs, with each argument that is given in place of the project's."""
        given = {key: value for key, value in arguments.items() if value is not None}
        if "overrides" in given and "cases" in given:
            raise InputError("give --overrides or --cases, not both.")
        paths: dict[str, Any] = dict(stated.paths)
        if "overrides" in given or "cases" in given:
            paths = {key: path for key, path in paths.items() if key not in ("overrides", "cases")}
        inputs = cls(**(paths | given), stated=stated)
        inputs = replace(inputs, strict=inputs.strict or stated.strict)
        if stated.file is None or inputs.is_stated("policy") or inputs.policy is None or inputs._fits_the_project():
            return inputs
        return cls(**given, stated=ProjectFile(was_sought=False))

    def _fits_the_project(self) -> bool:
        """A project's overrides, rules and workload are for one kind of policy, and mean nothing to another."""
        own_policy = load(self.policy, self.rev)
        if "policy" in self.stated.paths and os.path.exists(self.stated.paths["policy"]):
            try:
                return type(own_policy) is type(load(self.stated.paths["policy"]))
            except InputError:
                return True
        return isinstance(own_policy, Council) != ("cases" in self.stated.paths)

    def is_stated(self, key: str) -> bool:
        """Whether this input is the one that the project file names."""
        stated = self.stated.paths.get(key)
        own = getattr(self, key)
        return stated is not None and own is not None and os.path.abspath(own) == os.path.abspath(stated)

    @property
    def paths(self) -> list[str | None]:
        """Everything that is read, so that no output replaces it."""
        own_file = self.stated.file.path if self.stated.file else None
        files = (self.policy, self.overrides, self.cases, self.expect, self.workload)
        return [*files, self.project, self.capabilities, own_file]

    def required_policy(self) -> str:
        """The policy's path, for a question that the built-in council must not answer by accident."""
        if self.policy is None:
            raise InputError(
                f"no policy was given, so there is nothing to compare. Name it, or put it in {self.stated.name} as "
                f'policy = "PATH". For the built-in council, write {BUILT_IN_NAME}.'
            )
        return self.policy

    def thresholds(self, given: Thresholds | None = None) -> Thresholds:
        """The project's thresholds, with each that is given in place of the project's."""
        stated = self.stated.thresholds if self.workload else Thresholds()
        return Thresholds._make(own if own is not None else other for own, other in zip(given or Thresholds(), stated))

    def load(self) -> Side:
        """Every input, loaded and checked."""
        policy = self.load_policy()
        return self.side(policy, self.cases_for(policy))

    def side(self, policy: Any, cases: Any) -> Side:
        """A policy and its cases, with the expectations and the workload."""
        expectations = None if self.expect is None else load_expectations(self.expect)
        return Side(policy, cases, expectations, None if self.workload is None else load_workload(self.workload))

    def load_policy(self) -> Any:
        policy = self.finished(load(self.policy, self.rev, project=self.project))
        if self.rev is None:
            self.check_jobs([policy])
        return policy

    def finished(self, policy: Any, capabilities: File | None = None) -> Any:
        """A policy as it was read, with what the options and the project file add to it."""
        if self.strict and not isinstance(policy, Chain):
            raise InputError("--strict is for a chain. Leave it out.")
        if self.strict:
            policy = policy.with_strict()
        if self.capabilities is not None:
            policy = with_capabilities(policy, capabilities or read_file(named(self.capabilities)))
        return policy.with_live(self.stated.live, self.stated.name) if isinstance(policy, Council) else policy

    def cases_for(self, policy: Any) -> Any:
        """A council's overrides, or another policy's cases. None if there are none."""
        if isinstance(policy, Council):
            path = self.overrides or self.cases
            if path is None:
                return None
            overrides = load_overrides(path, council=policy)
            self.check_hosts([overrides], [policy])
            return self.with_installed(overrides)
        if self.overrides is not None:
            raise InputError(f"--overrides is for a council. Give a {type(policy).__name__.lower()} its --cases.")
        return None if self.cases is None else load_cases(self.cases)

    def with_installed(self, overrides: Overrides) -> Overrides:
        """The overrides, with the harnesses that the project file states for their hosts."""
        installed = {host: harnesses for host, harnesses in self.stated.installed.items() if host in overrides.sets}
        return replace(overrides, installed=installed) if installed else overrides

    def check_jobs(self, policies: Iterable[Any], excused: Collection[str] = ()) -> None:
        """Refuse a live flag for a job that none of the policies has, since a misspelt one would do nothing."""
        if self.stated.live and (self.is_stated("policy") or "policy" not in self.stated.paths):
            jobs = [job for policy in policies if isinstance(policy, Council) for job in policy.jobs]
            self._check_names("job", "jobs", self.stated.live.keys() - set(excused), jobs).raise_any()

    def check_hosts(
        self, sides: Iterable[Overrides], councils: Iterable[Council], excused: Collection[str] = ()
    ) -> None:
        """Refuse a statement about a host that no side has, or about a harness that no council has."""
        stated = {host: harnesses for host, harnesses in self.stated.installed.items() if host not in excused}
        if not stated:
            return
        hosts = [name for overrides in sides for name in overrides.sets]
        is_the_projects = self.is_stated("overrides") or "overrides" not in self.stated.paths
        problems = self._check_names("host", "hosts", stated if is_the_projects else (), hosts)
        harnesses = [*(harness for council in councils for harness in council.providers.values()), *OTHER_HARNESSES]
        for host in stated.keys() & hosts:
            problems += self._check_names("harness", f"hosts.{host}.installed", stated[host], harnesses)
        problems.raise_any()

    def _check_names(self, kind: str, place: str, names: Iterable[str], choices: Iterable[str]) -> Problems:
        choices = dict.fromkeys(choices)
        return Problems(
            f"{self.stated.name} ({place}): {unknown(kind, name, choices)}"
            for name in sorted(names)
            if name not in choices
        )
