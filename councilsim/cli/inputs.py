"""From a command's paths to policies and cases."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from councilsim.chain.chain import Chain
from councilsim.council.council import Council
from councilsim.council.overrides import as_overrides
from councilsim.council.spec import DEFAULTS
from councilsim.errors import InputError, known
from councilsim.formats.load import load, load_cases, load_overrides, with_capabilities
from councilsim.verbs import as_council


@dataclass(frozen=True)
class ChainOptions:
    project: str | None = None
    strict: bool = False
    capabilities: str | None = None

    def applied(self, policy: Any) -> Any:
        if self.strict and not isinstance(policy, Chain):
            raise InputError("--strict is for a chain. Leave it out.")
        policy = policy.with_strict() if self.strict else policy
        return policy if self.capabilities is None else with_capabilities(policy, self.capabilities)

    def load(self, path: str | None, rev: str | None = None) -> Any:
        return self.applied(load(path, rev, project=self.project))


def cases_for(policy: Any, overrides: str | None, cases: str | None) -> Any:
    if overrides is not None and cases is not None:
        raise InputError("give --overrides or --cases, not both.")
    if isinstance(policy, Council):
        path = cases if overrides is None else overrides
        return None if path is None else load_overrides(path, council=policy)
    if overrides is not None:
        raise InputError(f"--overrides is for a council. Give a {type(policy).__name__.lower()} its --cases.")
    return None if cases is None else load_cases(cases)


def chosen_scenario(council: Council, scenario: str | None, installed: str | None) -> str | None:
    if installed is None:
        return scenario and council.scenario_named(scenario)
    if scenario is not None:
        raise InputError("give --scenario or --installed, not both.")
    harnesses = {*council.providers.values(), "omp"}
    return council.scenario_for(
        known("harness", name.strip(), harnesses) for name in installed.split(",") if name.strip()
    )


def narrowed(frame: pd.DataFrame, **values: str | None) -> pd.DataFrame:
    for column, value in values.items():
        frame = frame if value is None else frame[frame[column] == value]
    return frame


def only_set(overrides: Any, name: str | None) -> Any:
    if name is None:
        return overrides
    overrides = as_overrides(overrides)
    return overrides.only(known("override set", name, [DEFAULTS, *overrides.sets]))


def council_and_sets(
    command: str,
    policy: str | None,
    overrides: str | None = None,
    rev: str | None = None,
    override_set: str | None = None,
) -> tuple[Council, Any]:
    council = as_council(load(policy, rev), command)
    return council, only_set(cases_for(council, overrides, None), override_set)
