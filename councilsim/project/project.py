"""A team's routing as a whole: the files that its project file names, loaded, and the questions about them."""

import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import cast

import pandas as pd

from councilsim.core.blocks import WARN, Verdict
from councilsim.core.errors import InputError
from councilsim.core.file import PathLike, as_path
from councilsim.core.policy import Policy
from councilsim.core.thresholds import Thresholds
from councilsim.core.words import first_few
from councilsim.io.examples import is_a_copy_of_an_example, is_an_example, shown_name
from councilsim.io.git import Repository
from councilsim.loading import PROJECT_FILE
from councilsim.project.branch import against_base, diff_with_base
from councilsim.project.drafts import draft_from, start_of
from councilsim.project.examples import about_another_kind, example_of, how_to_add, kinds_and_inputs
from councilsim.project.file import PROJECT_VARIABLE, ProjectFile, find_project, stated_project
from councilsim.project.history import history
from councilsim.project.inputs import Inputs
from councilsim.project.sides import diff_of_two
from councilsim.project.simulated_history import simulated_history
from councilsim.project.views import project_grid, project_why
from councilsim.render.result import Shown
from councilsim.review.acceptances import Acceptance
from councilsim.review.check import checked
from councilsim.review.comparison import Side, compare
from councilsim.review.cost.cost import Cost
from councilsim.review.cost.gate import cost_of
from councilsim.review.cost.traffic import Traffic
from councilsim.review.diff import Diff
from councilsim.review.expectations import Expectations
from councilsim.review.findings import Findings
from councilsim.review.history import History
from councilsim.review.report.outline import report_of
from councilsim.review.report.report import Report
from councilsim.review.start import Start
lazy from councilsim.policies.types import AnyDraft, AnyPolicy, LedgerLike, LoadedCases, LoadedWorkload


class Project:
    """What a `councilsim.toml` names. `cs.load_project` gives one.

    It keeps nothing: every question reads the files again, so it is answered for them as they are now.
    """

    def __init__(self, path: str, note: str = "") -> None:
        # The working folder may change too.
        self._path = os.path.abspath(path)
        self._is_relative = not os.path.isabs(path)
        self._note = note
        self._file()

    def _file(self) -> ProjectFile:
        return stated_project(os.path.relpath(self._path) if self._is_relative else self._path)

    def _inputs(self) -> Inputs:
        return Inputs(self._file())

    def __repr__(self) -> str:
        project = self._file()
        paths = (value for value in project.values.values() if isinstance(value, str))
        text = f"<Project from {project.name}: {first_few(map(shown_name, paths), 5) or 'no files'}>"
        return f"{self._note}\n{text}" if self._note else text

    def _repr_html_(self) -> str:
        project = self._file()
        others = [key for key in (*project.values, *project.side_paths) if key != "policy"]
        policy = shown_name(project.values.get("policy", "the built-in one"))
        about = f"Its policy is {policy}." + (f" It also names: {', '.join(others)}." if others else "")
        summary = Verdict(f"{project.name} is about a {self.policy.kind}", "", [about])
        if self._note:
            summary = Verdict("What follows is the example, and not your project", WARN, [self._note])
        return Shown(pd.DataFrame(), [summary]).render("html")

    @property
    def policy(self) -> AnyPolicy:
        """The policy, with what the project file states about it."""
        return cast("AnyPolicy", self._inputs().policy)

    @property
    def overrides(self) -> LoadedCases | None:
        """The policy's override sets or hosts, or its table of cases. None if the project names none."""
        return cast("LoadedCases | None", self._inputs().cases)

    cases = overrides

    @property
    def expect(self) -> Expectations | None:
        """The team's expectations, or None."""
        return self._inputs().expectations

    @property
    def workload(self) -> LoadedWorkload | None:
        """The workload, or None."""
        return cast("LoadedWorkload | None", self._inputs().options.get("workload"))

    @property
    def traffic(self) -> Traffic | None:
        """A month's calls and tokens by job, or None."""
        return cast("Traffic | None", self._inputs().options.get("traffic"))

    @property
    def accept(self) -> tuple[Acceptance, ...]:
        """The `[[accept]]` entries."""
        return self._file().accept

    @property
    def ledger(self) -> str:
        """The path of the recorded calls."""
        project = self._file()
        if "ledger" not in project.side_paths:
            raise InputError(how_to_add("ledger", project))
        return project.side_paths["ledger"]

    def or_example(self, *needs: str) -> Project:
        """The project itself if it has what a notebook needs. If not, an example, which says so when it is shown.

        Args:
            needs: The kinds of policy that will do, and any of `overrides`, `cases`, `workload`, `traffic`, `ledger`
                and `proposed`.

        Example:
            >>> cs.load_project("data").or_example("router").policy.kind
            'router'
        """
        kinds, inputs = kinds_and_inputs(needs)
        own = self.policy.kind
        if kinds and own not in kinds:
            return Project(example_of(kinds[0]), about_another_kind(own, kinds))
        missing = next((name for name in inputs if not self._has(name)), None)
        if missing is None:
            return self
        return Project(example_of(own), self._note or how_to_add(missing, self._file()))

    def _has(self, name: str) -> bool:
        project = self._file()
        if name in project.values or name in project.side_paths:
            return True
        if name != "proposed" or self._main_branch is None:
            return False
        return not self.diff(self._main_branch).is_quiet

    def grid(self, host: str | None = None) -> Shown:
        """Who runs what: each live job in each scenario, for a `host` or with no overrides.

        Example:
            >>> cs.load_project("data").grid("deep-review").frame().loc[0, "scenario"]
            'both'
        """
        return project_grid(self._inputs(), host)

    def why(self, job: str | None = None, scenario: str | None = None, host: str | None = None) -> Shown:
        """Why a `job` gets its model in a `scenario`, on a `host`. With no job, it takes one that has much to explain.

        Example:
            >>> cs.load_project("data").why("lens-draft", "both").frame()["outcome"].tolist()
            ['✓ wins', 'hidden']
        """
        return project_why(self._inputs(), job, scenario, host)

    def draft(self, proposal: bool = False) -> AnyDraft:
        """A draft with no edits yet, as `cs.draft` gives it, which is judged by everything that the project names.

        With `proposal`, the edits go on top of the change that `diff()` reviews, and the two are judged together.
        """
        return draft_from(self._start(proposal))

    def _start(self, proposal: bool) -> Start:
        inputs = self._inputs()
        side, review = self._proposal() if proposal else (inputs.side(), None)
        # An installed example is in another place on every machine.
        opened = f"example={side.policy.kind!r}" if is_an_example(self._path) else repr(inputs.project.name)
        code = f"cs.load_project({opened}).draft({'proposal=True' if proposal else ''})"
        start = start_of(side, inputs.project.accept, inputs.thresholds(), code, lambda: self._start(proposal))
        return replace(start, review=review)

    def _proposal(self) -> tuple[Side, Callable[[Side], Diff]]:
        inputs = self._inputs()
        if "proposed" in inputs.project.side_paths:
            old = inputs.side()
            new = replace(old, policy=inputs.load_policy(inputs.project.side_paths["proposed"]))
            return new, lambda edited: compare(old, edited, inputs.project.accept, inputs.thresholds())
        if self._main_branch is None:
            raise InputError(how_to_add("proposed", inputs.project))
        return against_base(inputs, self._main_branch, inputs.thresholds())

    def check(self) -> Findings:
        """What is wrong with the routing as it is now, as `cs.check` gives it.

        Example:
            >>> cs.load_project("data").check().count("error")
            1
        """
        inputs = self._inputs()
        return checked(inputs.policy.run(inputs.cases), inputs.expectations, inputs.project.accept, inputs.options)

    def history(self, job: str | None = None, *, or_example: bool = False) -> History:
        """Each commit that changed what a `job`, or any job, resolves to, as `cs.history` gives it.

        With `or_example`, a simulated history stands in where git has none of the policy, and says so.

        Example:
            >>> cs.load_project("data").history().frame()["change"].unique().tolist()
            ['added']
        """
        path = self._inputs().value("policy")
        if path is None and not or_example:
            raise InputError(f'{self._file().name} names no policy. Add a line such as policy = "PATH".')
        if not or_example:
            return history(path, job)
        if path is not None and not is_a_copy_of_an_example(path):
            with suppress(InputError):
                return history(path, job)
        return simulated_history("This history is simulated. Once git has your policy, its own is shown.")

    def cost(self) -> Cost:
        """What a month of the project's traffic costs, as `cs.cost` gives it.

        Example:
            >>> cs.load_project("data/router").cost().sentences[0]
            'With every provider up, a month costs $...'
        """
        inputs = self._inputs()
        cost = cost_of(inputs.policy.run(inputs.cases), inputs.options)
        if cost is None:
            raise InputError(how_to_add("traffic", self._file()))
        return cost

    def diff(
        self,
        base: str | None = None,
        *,
        new: Policy | PathLike | None = None,
        thresholds: Thresholds | None = None,
        ledger: LedgerLike | None = None,
        scenario: str | None = None,
    ) -> Diff:
        """The gate, as `cs.diff` gives it. Give `base` or `new`, or neither.

        With neither, it reviews the policy that the project file names as `proposed`, or else the checked-out work
        against the main branch.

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
        if base is None and new is None:
            new = self._file().side_paths.get("proposed")
            base = None if new else self._main_branch
        if (base is None) == (new is None):
            raise InputError(
                'give either a revision, as in diff("main"), or a proposed policy, as in diff(new=policy).'
            )
        inputs = Inputs.of(self._file(), {"ledger": ledger, "scenario": scenario})
        if base is None:
            return diff_of_two(inputs, inputs.required_policy(), new, inputs.thresholds(thresholds))
        diff, _ = diff_with_base(inputs, base, inputs.thresholds(thresholds))
        return diff

    @property
    def _main_branch(self) -> str | None:
        path = self._inputs().value("policy")
        repository = Repository.around(path) if path and os.path.exists(path) else None
        return None if repository is None else repository.main_branch()

    def report(self, base: str | None = None, *, proposal: bool = False) -> Report:
        """The report on the routing, as `cs.report` gives it.

        With a `base`, it reviews the checked-out work too. With `proposal`, it reviews the change that `diff()` does.
        """
        if not proposal:
            return report_on(self._inputs(), base)
        if base is not None:
            raise InputError("give a base or ask for the proposal, not both.")
        side, review = self._proposal()
        return report_of(side, review(side), self.accept)


def report_on(inputs: Inputs, base: str | None, proposed: str | None = None) -> Report:
    """The report on some inputs: against a git base, or with a proposed policy in place of theirs, or alone."""
    if proposed is not None:
        if base is not None:
            raise InputError("give --base or --new, not both.")
        diff = diff_of_two(inputs, inputs.required_policy(), proposed, inputs.thresholds())
        return report_of(replace(inputs.side(), policy=inputs.load_policy(proposed)), diff, inputs.project.accept)
    if base is None:
        return report_of(inputs.side(), None, inputs.project.accept)
    diff, side = diff_with_base(inputs, base, inputs.thresholds())
    return report_of(side, diff, inputs.project.accept)


def load_project(
    path: PathLike | None = None, *, default: PathLike | None = None, example: str | None = None
) -> Project:
    """Read a project file.

    Args:
        path: The file, or a folder to look in and above, as far as its repository's root. By default it is the file
            that `COUNCILSIM_PROJECT` names, or else the nearest from the working folder.
        default: The file or folder to take in place of the nearest, unless `COUNCILSIM_PROJECT` names another.
        example: A kind of policy, to open its installed example and no project of your own.

    Example:
        >>> cs.load_project("data")
        <Project from data/councilsim.toml: data/model-council.ts, data/hosts, data/expectations.yaml, ...>
    """
    if example is not None:
        return Project(example_of(example))
    if path is None and not os.environ.get(PROJECT_VARIABLE):
        path = default
    given = None if path is None else as_path(path)
    found = find_project(given) if given is None or os.path.isdir(given) else given
    if found is None:
        raise InputError(
            f"there is no {PROJECT_FILE} in {given or 'the working folder'} or above it. "
            'Write one at the root of the repository, with a line such as policy = "PATH".'
        )
    return Project(found)
