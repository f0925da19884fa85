"""A team's routing as a whole: the files that its project file names, loaded, and the questions about them."""

import os
from typing import TYPE_CHECKING, cast

from councilsim.core.errors import InputError
from councilsim.core.file import PathLike, as_path
from councilsim.core.policy import Policy
from councilsim.core.thresholds import Thresholds
from councilsim.core.words import first_few
from councilsim.loading import PROJECT_FILE
from councilsim.project.branch import diff_with_base
from councilsim.project.file import ProjectFile, find_project, stated_project
from councilsim.project.inputs import Inputs
from councilsim.project.sides import diff_of_two
from councilsim.review.acceptances import Acceptance
from councilsim.review.check import checked
from councilsim.review.cost.cost import Cost
from councilsim.review.cost.gate import cost_of
from councilsim.review.cost.traffic import Traffic
from councilsim.review.diff import Diff
from councilsim.review.expectations import Expectations
from councilsim.review.findings import Findings
from councilsim.review.report import Report, report_of

if TYPE_CHECKING:
    from councilsim.policies.types import AnyPolicy, LedgerLike, LoadedCases, LoadedWorkload


class Project:
    """What a `councilsim.toml` names. Each file is read when it is first needed. `cs.load_project` gives one."""

    def __init__(self, stated: ProjectFile) -> None:
        self._inputs = Inputs(stated)

    def __repr__(self) -> str:
        project = self._inputs.project
        paths = (value for value in project.values.values() if isinstance(value, str))
        return f"<Project from {project.name}: {first_few(paths, 5) or 'no files'}>"

    @property
    def policy(self) -> "AnyPolicy":
        """The policy, with what the project file states about it."""
        return cast("AnyPolicy", self._inputs.policy)

    @property
    def overrides(self) -> "LoadedCases | None":
        """The policy's override sets or hosts, or its table of cases. None if the project names none."""
        return cast("LoadedCases | None", self._inputs.cases)

    cases = overrides

    @property
    def expect(self) -> Expectations | None:
        """The team's expectations, or None."""
        return self._inputs.expectations

    @property
    def workload(self) -> "LoadedWorkload | None":
        """The workload, or None."""
        return cast("LoadedWorkload | None", self._inputs.options.get("workload"))

    @property
    def traffic(self) -> Traffic | None:
        """A month's calls and tokens by job, or None."""
        return cast("Traffic | None", self._inputs.options.get("traffic"))

    @property
    def accept(self) -> tuple[Acceptance, ...]:
        """The `[[accept]]` entries."""
        return self._inputs.project.accept

    def check(self) -> Findings:
        """What is wrong with the routing as it is now, as `cs.check` gives it.

        Example:
            >>> cs.load_project("data").check().count("error")
            1
        """
        return checked(self._inputs.policy.run(self._inputs.cases), self.expect, self.accept, self._inputs.options)

    def cost(self) -> Cost:
        """What a month of the project's traffic costs, as `cs.cost` gives it.

        Example:
            >>> cs.load_project("data/router").cost().sentences[0]
            'With every provider up, a month costs $...'
        """
        cost = cost_of(self._inputs.policy.run(self._inputs.cases), self._inputs.options)
        if cost is None:
            raise InputError(
                f'{self._inputs.project.name} names no traffic. Add a line such as traffic = "traffic.csv".'
            )
        return cost

    def diff(
        self,
        base: str | None = None,
        *,
        new: Policy | PathLike | None = None,
        thresholds: Thresholds | None = None,
        ledger: "LedgerLike | None" = None,
        scenario: str | None = None,
    ) -> Diff:
        """The gate, as `cs.diff` gives it. Give either `base` or `new`.

        Args:
            base: A git revision, to review the checked-out work since it branched off.
            new: A proposed policy, or its path, to compare with the project's.
            thresholds: Thresholds in place of the project's.
            ledger: Recorded calls, to weigh the change by.
            scenario: The scenario of the ledger's records that name none.

        Example:
            >>> cs.load_project("data").diff(new="data/model-council-proposed.ts").outcome
            'unsafe'
        """
        if (base is None) == (new is None):
            raise InputError(
                'give either a revision, as in diff("main"), or a proposed policy, as in diff(new=policy).'
            )
        inputs = Inputs.of(self._inputs.project, {"ledger": ledger, "scenario": scenario})
        if base is None:
            return diff_of_two(inputs, inputs.required_policy(), new, inputs.thresholds(thresholds))
        diff, _ = diff_with_base(inputs, base, inputs.thresholds(thresholds))
        return diff

    def report(self, base: str | None = None) -> Report:
        """The report on the routing, as `cs.report` gives it. With a `base`, it reviews the checked-out work too."""
        return report_on(self._inputs, base)


def report_on(inputs: Inputs, base: str | None) -> Report:
    """The report on some inputs, and on how they differ from a base if one is given."""
    if base is None:
        return report_of(inputs.side(), None, inputs.project.accept)
    diff, side = diff_with_base(inputs, base, inputs.thresholds())
    return report_of(side, diff, inputs.project.accept)


def load_project(path: PathLike | None = None) -> Project:
    """Read a project file.

    Args:
        path: The file, or a folder to look in and above, as far as its repository's root. By default it is the file
            that `COUNCILSIM_PROJECT` names, or else the nearest from the working folder.

    Example:
        >>> cs.load_project("data")
        <Project from data/councilsim.toml: data/model-council.ts, data/hosts, data/expectations.yaml, ...>
    """
    given = None if path is None else as_path(path)
    found = find_project(given) if given is None or os.path.isdir(given) else given
    if found is None:
        raise InputError(
            f"there is no {PROJECT_FILE} in {given or 'the working folder'} or above it. "
            'Write one at the root of the repository, with a line such as policy = "PATH".'
        )
    return Project(stated_project(found))
