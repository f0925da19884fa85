"""A team's routing as a whole: the files that its project file names, loaded, and the questions about them."""

import os
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from councilsim.acceptances import Acceptance
from councilsim.branch import diff_with_base
from councilsim.budgeting.change import Thresholds
from councilsim.comparison import Side, compare
from councilsim.errors import InputError, some
from councilsim.findings import Findings
from councilsim.formats.files import PathLike, named
from councilsim.formats.ledger import Ledger
from councilsim.formats.load import PROJECT_FILE
from councilsim.formats.project import find_project, stated_project
from councilsim.inputs import Inputs
from councilsim.reporting.report import Report, report
from councilsim.review.diff import Diff
from councilsim.sides import sides_of_two
from councilsim.verbs import check


@dataclass(frozen=True, repr=False)
class Project:
    """What `councilsim.toml` says. Each file is read when it is first needed."""

    _inputs: Inputs = field(default_factory=Inputs)

    def __repr__(self) -> str:
        stated = self._inputs.stated
        return f"<Project from {stated.name}: {some(stated.paths.values(), 5) or 'no files'}>"

    @cached_property
    def _side(self) -> Side:
        return self._inputs.load()

    @property
    def policy(self) -> Any:
        """The policy, with the project's live flags."""
        return self._side.policy

    @property
    def overrides(self) -> Any:
        """A council's overrides, with what each host has installed, or the cases of any other policy."""
        return self._side.cases

    cases = overrides

    @property
    def expect(self) -> Any:
        """The team's expectations, or None."""
        return self._side.expectations

    @property
    def workload(self) -> Any:
        """The workload, or None."""
        return self._side.workload

    @property
    def accept(self) -> tuple[Acceptance, ...]:
        """The `[[accept]]` entries."""
        return self._inputs.stated.accept

    def check(self) -> Findings:
        """What is wrong with the routing as it is now."""
        return check(self.policy, self.overrides, expect=self.expect, accept=self.accept)

    def diff(
        self,
        base: str | None = None,
        *,
        new: Any = None,
        thresholds: Thresholds | None = None,
        ledger: Ledger | None = None,
        scenario: str | None = None,
    ) -> Diff:
        """The gate. Give a git revision as `base` to review the checked-out work, or a proposed policy as `new`."""
        if (base is None) == (new is None):
            raise InputError('give a revision, as in diff("main"), or a proposed policy, as in diff(new=policy).')
        thresholds = self._inputs.thresholds(thresholds)
        if base is not None:
            return diff_with_base(self._inputs, base, thresholds, ledger, scenario)[0]
        old, proposed = sides_of_two(self._inputs, self._inputs.required_policy(), new)
        return compare(old, proposed, self.accept, thresholds, ledger, scenario)

    def report(self, base: str | None = None) -> Report:
        """The report on the routing. With a `base`, it reviews the checked-out work too."""
        return report_on(self._inputs, base)


def report_on(inputs: Inputs, base: str | None) -> Report:
    """The report on some inputs, and on how they differ from a base if one is given."""
    change, side = (None, inputs.load()) if base is None else diff_with_base(inputs, base, inputs.thresholds())
    return report(
        side.policy,
        side.cases,
        change=change,
        workload=side.workload,
        expect=side.expectations,
        accept=inputs.stated.accept,
    )


def load_project(path: PathLike | None = None) -> Project:
    """A project, from its file or from a folder in it.

    With no path it is the file that `COUNCILSIM_PROJECT` names, or else the nearest `councilsim.toml` from the
    working folder upwards, as far as the repository's root.
    """
    given = None if path is None else named(path)
    found = find_project(given) if given is None or os.path.isdir(given) else given
    if found is None:
        raise InputError(
            f"there is no {PROJECT_FILE} in {given or 'the working folder'} or above it. "
            'Write one at the root of the repository, with a line such as policy = "model-council.ts".'
        )
    return Project(Inputs.of(stated_project(found)))
