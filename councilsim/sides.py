"""The two sides of a diff of two policies."""

from dataclasses import replace
from typing import Any

from councilsim.comparison import Side
from councilsim.council.council import Council
from councilsim.council.overrides import Overrides
from councilsim.errors import InputError, Problems
from councilsim.formats.files import named
from councilsim.formats.folders import files_on_disk
from councilsim.formats.load import (
    load,
    load_overrides,
    split_revision,
)
from councilsim.formats.overrides import override_files, read_overrides
from councilsim.inputs import Inputs
from councilsim.policy import Policy


def sides_of_two(inputs: Inputs, old: Any, new: Any, old_overrides: str | None = None) -> tuple[Side, Side]:
    """Two policies, or their paths, under the same inputs. Only the overrides may differ too."""
    old, new = (
        inputs.finished(given if isinstance(given, Policy) else load(given, project=inputs.project))
        for given in (old, new)
    )
    inputs.check_jobs([old, new])
    if not (isinstance(old, Council) and isinstance(new, Council)):
        if old_overrides is not None:
            raise InputError("--old-overrides is for two councils. Leave it out.")
        side = inputs.side(new, inputs.cases_for(new))
        return replace(side, policy=old), side

    path = inputs.overrides or inputs.cases
    after = None if path is None else inputs.with_installed(_overrides_in(path, [new, old]))
    before = after if old_overrides is None else inputs.with_installed(_overrides_in(old_overrides, [old, new]))
    inputs.check_hosts([side for side in (before, after) if side is not None], [old, new])
    side = inputs.side(new, after)
    return replace(side, policy=old, cases=before), side


def _overrides_in(path: str, councils: list[Council]) -> Overrides:
    problems = Problems()
    is_on_disk = split_revision(path, None)[1] is None
    files = files_on_disk(named(path), override_files, problems) if is_on_disk else {}
    return read_overrides(path, files, problems, councils) if files else load_overrides(path, council=councils[0])
