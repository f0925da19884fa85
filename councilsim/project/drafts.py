"""Opening a draft: on a project, or on a policy and its overrides."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from councilsim.core.errors import InputError
from councilsim.core.file import File, Origin, PathLike
from councilsim.core.policy import Policy
from councilsim.core.thresholds import Thresholds
from councilsim.io.editing.rewrite import Rewrite, Rewritten
from councilsim.io.examples import path_named
from councilsim.io.files import read_file
from councilsim.io.sources import loaded_cases
from councilsim.loading import as_policy, kind_of, options_for, options_of, read_policy
from councilsim.project.inputs import Inputs
from councilsim.review.acceptances import Acceptance, AcceptancesLike, as_acceptances
from councilsim.review.comparison import Side
from councilsim.review.cost.traffic import TrafficLike
from councilsim.review.expectations import ExpectationsLike, load_expectations
from councilsim.review.start import Start
lazy from councilsim.policies.types import AnyDraft, CasesLike, WorkloadLike


def draft(
    policy: Policy | PathLike,
    overrides: CasesLike | None = None,
    *,
    expect: ExpectationsLike | None = None,
    workload: WorkloadLike | None = None,
    traffic: TrafficLike | None = None,
    accept: AcceptancesLike = (),
) -> AnyDraft:
    """Start some what-if edits, which can be reviewed and then written into the files.

    Args:
        policy: A council or a router, or its path.
        overrides: Its override sets or hosts, or their path.
        expect: The team's expectations, which the draft's `diff` holds.
        workload: A workload, whose budget the diff shows.
        traffic: A month's calls and tokens by job, whose cost the diff shows.
        accept: Errors to let through, as for `cs.diff`.

    Returns:
        A draft with no edits. A council's has `with_pick`, and a router's `with_list` and `with_fallbacks`.

    Example:
        >>> draft = cs.draft("data/model-council.ts", "data/hosts").with_pick("lens-draft", "both", "sonnet-5")
        >>> draft.diff.verdict
        'Safe to merge. 1 job changed (1 live).'
    """
    loaded = as_policy(policy)
    options = options_for(loaded, {"workload": workload, "traffic": traffic})
    rules = None if expect is None else load_expectations(expect)
    side = Side(loaded, loaded_cases(overrides, loaded), rules, options)

    arguments = [_as_code(loaded, "policy"), *([] if overrides is None else [_as_code(side.cases, "overrides")])]
    others = {"expect": rules, "workload": options.get("workload"), "traffic": options.get("traffic")}
    arguments += [f"{name}={_as_code(value, name)}" for name, value in others.items() if value is not None]
    code = f"cs.draft({', '.join(arguments)})"

    def start_from(side: Side) -> Start:
        start = start_of(side, as_acceptances(accept), Thresholds(), code, lambda: start_from(_read_again(side)))
        return replace(start, is_as_read=side.policy is not policy)

    return draft_from(start_from(side))


def draft_of_inputs(inputs: Inputs) -> AnyDraft:
    """A draft with no edits, on what a command was given."""

    def start_from(inputs: Inputs) -> Start:
        side = inputs.side()
        code = f"cs.draft({_as_code(side.policy, 'policy')})"
        return start_of(side, inputs.project.accept, inputs.thresholds(), code, lambda: start_from(replace(inputs)))

    return draft_from(start_from(inputs))


def draft_from(start: Start) -> AnyDraft:
    """A draft with no edits, of the class that its kind has for one."""
    kind = kind_of(start.side.policy)
    if kind.draft_type is None:
        raise InputError(f"a {kind.name} has no what-if edits. Edit a copy of its file, and compare the two.")
    draft_type: Any = kind.draft_type()
    opened: AnyDraft = draft_type.of(start)
    return opened


def start_of(
    side: Side, accept: tuple[Acceptance, ...], thresholds: Thresholds, code: str, read_again: Callable[[], Start]
) -> Start:
    """The start of a draft, with the files that its policy and overrides came from."""
    policy = side.policy
    side = replace(side, cases=policy.as_cases(side.cases))
    read = partial(_read_policy, policy)
    return Start(
        side, accept, thresholds, code, _files_of(policy), _only_path(side.cases), read, read_again, is_as_read=True
    )


def _policy_path(policy: Policy) -> str | None:
    return path_named(policy.origins[0].name) if policy.origins else None


def _files_of(policy: Policy) -> tuple[File, ...]:
    paths = [path_named(origin.name) for origin in policy.origins]
    return () if None in paths else tuple(read_file(path) for path in paths if path)


def _read_policy(policy: Policy, rewrites: Sequence[Rewrite]) -> Policy:
    files = Rewritten(rewrites)
    return read_policy(files.read(_policy_path(policy) or ""), options_of({}, files)).with_stated(policy.stated)


def _only_path(loaded: object) -> str | None:
    if source := getattr(loaded, "source", None):
        return path_named(source)
    origins: Sequence[Origin] = getattr(loaded, "origins", ())
    return path_named(origins[0].name) if len(origins) == 1 else None


def _as_code(loaded: object, variable: str) -> str:
    """The path that something was read from, or else the name of a variable to hold it."""
    path = _policy_path(loaded) if isinstance(loaded, Policy) else _only_path(loaded)
    return variable if path is None else repr(path)


def _read_again(side: Side) -> Side:
    policy = side.policy if _policy_path(side.policy) is None else _read_policy(side.policy, [])
    rules = side.expectations and load_expectations(_only_path(side.expectations) or side.expectations)
    return replace(
        side, policy=policy, expectations=rules, cases=loaded_cases(_only_path(side.cases) or side.cases, policy)
    )
