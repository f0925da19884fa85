"""What a notebook may need of a project, how to add each thing, and the example that stands in until then."""

from collections.abc import Sequence
from typing import NamedTuple

from councilsim.core.errors import InputError, known_name
from councilsim.io.examples import examples_folder
from councilsim.loading import PROJECT_FILE, built_in
from councilsim.policies import KINDS
from councilsim.project.file import ProjectFile


class Need(NamedTuple):
    """One of a project's inputs: what it is, and a line of the project file that names one."""

    what: str
    line: str


NEEDS = {
    "overrides": Need("overrides", 'overrides = "hosts", for a file or a folder of them'),
    "cases": Need("table of cases", 'cases = "cases.csv"'),
    "workload": Need("workload", 'workload = "review.yaml", for a file that lists the steps of one run'),
    "traffic": Need("traffic", 'traffic = "traffic.csv", for a table with the columns job, calls, input and output'),
    "ledger": Need("ledger", 'ledger = "calls.jsonl", for a file of recorded calls'),
    "proposed": Need("change to review", 'proposed = "PATH", for an edited copy of the policy'),
}
# On a branch, the change to review needs no line.
ON_A_BRANCH = " Or edit the policy in a git checkout, and the difference from main is reviewed."


def kinds_and_inputs(needs: Sequence[str]) -> tuple[list[str], list[str]]:
    """Some needs, sorted into the kinds of policy that will do, and the inputs that must be there."""
    kinds = [kind.name for kind in KINDS]
    for need in needs:
        known_name("need", need, [*kinds, *NEEDS])
    return [need for need in needs if need in kinds], [need for need in needs if need in NEEDS]


def about_another_kind(own: str, kinds: Sequence[str]) -> str:
    """The note for a project of the wrong kind."""
    return f"This is about {' or '.join(f'a {kind}' for kind in kinds)}, and your project is a {own}."


def how_to_add(name: str, project: ProjectFile) -> str:
    """A sentence that says that a project lacks an input, and one that says how to add it."""
    what, line = NEEDS[name]
    remedy = f"Add a line such as {line}.{ON_A_BRANCH if name == 'proposed' else ''}"
    return f"{project.name} names no {what}. {remedy}"


def example_of(kind: str) -> str:
    """The path of the project file of the installed example of a kind. That of the built-in policy is at the top."""
    folder = examples_folder()
    path = folder / PROJECT_FILE if kind == built_in().kind else folder / kind / PROJECT_FILE
    if not path.exists():
        raise InputError(f"there is no example of a {kind}.")
    return str(path)
