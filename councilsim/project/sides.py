"""The diff of two policies that are each named, under the same inputs."""

from dataclasses import replace

from councilsim.core.file import PathLike
from councilsim.core.policy import Policy
from councilsim.core.thresholds import Thresholds
from councilsim.io.sources import loaded_cases
from councilsim.project.inputs import Inputs
from councilsim.review.comparison import Side, compare, require_one_kind
from councilsim.review.diff import Diff


def diff_of_two(
    inputs: Inputs,
    old: Policy | PathLike | None,
    new: Policy | PathLike | None,
    thresholds: Thresholds,
    old_cases_path: str | None = None,
) -> Diff:
    """Compare two policies, or those at two paths. Only the cases may differ too."""
    old_policy = inputs.load_policy(old)
    new_policy = inputs.load_policy(new)
    require_one_kind(old_policy, new_policy)
    cases = loaded_cases(inputs.value(inputs.cases_key), new_policy, [old_policy])
    old_cases = cases if old_cases_path is None else loaded_cases(old_cases_path, old_policy, [new_policy])
    inputs.check_names([(new_policy, cases), (old_policy, old_cases)])
    after = Side(new_policy, cases, inputs.expectations, inputs.options)
    before = replace(after, policy=old_policy, cases=old_cases)
    return compare(before, after, inputs.project.accept, thresholds)
