"""The questions that only a council answers, and the loading of what they need.

Wherever one takes a council, overrides or a workload, it also takes the path of one.
"""

from councilsim.core.file import PathLike, as_path
from councilsim.io.sources import case_files
from councilsim.policies.council.budget.answers import Ceilings
from councilsim.policies.council.budget.budget import Budget
from councilsim.policies.council.budget.plan import Plan
from councilsim.policies.council.budget.simulate import Simulation
from councilsim.policies.council.budget.workload import Workload
from councilsim.policies.council.council import Council
from councilsim.policies.council.questions import OverridesLike
from councilsim.policies.council.read.councils import as_council
from councilsim.policies.council.read.overrides import override_files, overrides_in
from councilsim.policies.council.read.workload import DEFAULT_WORKLOAD, as_workload
from councilsim.policies.council.rules.overrides import Overrides
from councilsim.policies.council.settings.settings import Settings
lazy from councilsim.policies.council.typescript.patch import patch as typescript_patch


def load_overrides(path: PathLike, rev: str | None = None, *, council: Council | PathLike | None = None) -> Overrides:
    """Read override sets. A set is one host's changes to the tables, or one what-if.

    Their names are checked when they meet a council. If the files have other faults, names are checked at once, so
    that one error lists everything.

    Args:
        path: A document, a table, a host's settings file, or a folder of any of them. `REV:PATH` names one in git.
        rev: A git revision to read them at.
        council: The council to check names against in that case, or its path. By default, the built-in one.

    Returns:
        The overrides, with `sets`, `select(*names)`, `batches(size)` and `+`.

    Example:
        >>> cs.load_overrides("data/hosts").sets.tolist()
        ['codex-chat', 'deep-review', 'hand-edited', 'stock']
    """
    files = case_files(path, rev, override_files)
    return overrides_in(files, [as_council(council, "a file of overrides")], guessed=council is None)


def load_settings(path: PathLike, council: Council | PathLike | None = None) -> Settings:
    """Read a host's settings file, to view and edit its roles.

    Args:
        path: The file. One that is missing reads as having no overrides.
        council: The council that the host runs, or its path. By default, the built-in one.

    Returns:
        The settings, with `roles`, `set`, `clear`, `reset`, `choose_orchestrator`, `preview` and `save`.

    Example:
        >>> settings = cs.load_settings("data/hosts/stock.json")
        >>> settings.changed, settings.set("lens-draft", "both", effort="xhigh").changed
        (False, True)
    """
    return Settings.read(as_path(path), as_council(council, "a settings file"))


def load_workload(path: PathLike = DEFAULT_WORKLOAD) -> Workload:
    """Read a workload: the steps of one run, such as a review, with their failure rates and tokens.

    Args:
        path: A YAML or JSON file, or the name of a built-in workload: `first-review`, `later-round` or `pull-request`.

    Returns:
        The workload, with `with_ceiling` and `with_failure`. Its frame has `step`, `seat`, `job`, `chance`, `turns`,
        `attempts`, `failure`, `gated`, `needs` and `needs_any`.

    Example:
        >>> workload = cs.load_workload("data/review.yaml")
        >>> workload.ceiling, workload.steps[0].name
        (12, 'round-report')
    """
    return as_workload(path)


def budget(
    council: Council | PathLike,
    workload: Workload | PathLike | None = None,
    overrides: OverridesLike = None,
    ceilings: Ceilings = None,
) -> Budget:
    """How many calls a run makes, how often one is refused, and what they cost. Nothing is sampled.

    Args:
        council: The council, or its path.
        workload: The run's steps: a workload, its path, or a built-in one's name. The default, `first-review`, needs
            the built-in council's seats.
        overrides: Override sets or hosts, or their path.
        ceilings: The most gated calls that a run may make: one number or several. By default, the workload's own. In
            a list, None means no ceiling.

    Returns:
        The budget, with `steps()`, `distribution()`, `calls_by(column)`, `smallest_ceiling(confidence)` and
        `assumptions`. Its frame has `override_set`, `scenario`, `ceiling`, `expected_calls`, `p_refused`,
        `expected_cost`, `p_complete` and `unpriced_calls`.

    Example:
        >>> rows = cs.budget("data/model-council.ts", ceilings=[0, None]).frame().query("scenario == 'both'")
        >>> rows["p_refused"].tolist()
        [1.0, 0.0]
    """
    plan = Plan(as_workload(workload), as_council(council, "a budget").layers(overrides))
    return Budget.of(plan, ceilings)


def simulate(
    council: Council | PathLike,
    workload: Workload | PathLike | None = None,
    overrides: OverridesLike = None,
    *,
    scenario: str | None = None,
    override_set: str | None = None,
    seed: int = 0,
    runs: int = 1,
) -> Simulation:
    """Play random runs of a workload on one host, call by call.

    Args:
        council: The council, or its path.
        workload: The run's steps, as for `budget`.
        overrides: Override sets or hosts, or their path.
        scenario: What the host has installed. By default, the scenario with the most harnesses.
        override_set: The host's set. It need not be named if there is only one.
        seed: The same seed gives the same runs.
        runs: How many to play.

    Returns:
        The runs, whose `ledger()` has their calls as records. Their frame has `run`, `step`, `turn`, `attempt`,
        `result`, `spent`, `model`, `gated` and `ceiling`.

    Example:
        >>> workload = cs.load_workload().with_failure(0).with_ceiling(2)
        >>> cs.simulate("data/model-council.ts", workload).frame()["result"].tolist()[:3]
        ['succeeded', 'succeeded', 'refused']
    """
    loaded = as_council(council, "a simulation")
    plan = Plan(as_workload(workload), loaded.one_set(overrides, override_set))
    return Simulation.of(plan, loaded.scenario_named(scenario or loaded.fullest_scenario), seed, runs)


def patch(council: Council | PathLike) -> str:
    """A council's edited picks, as a patch to the TypeScript that it was read from.

    Args:
        council: A council that was read from a `model-council.ts` and then edited. One at a path has no edits.

    Returns:
        The text for `git apply`. It is empty if no pick was edited.

    Example:
        >>> edited = cs.load("data/model-council.ts").with_pick("lens-draft", "both", "sonnet-5")
        >>> [line for line in cs.patch(edited).splitlines() if line.startswith("+ ")]
        ['+ ...lens-draft...sonnet-5...']
    """
    return typescript_patch(as_council(council, "a patch"))
