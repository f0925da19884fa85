"""The one set and the one scenario that a command's options may narrow its answer to."""

from typing import NamedTuple, Self

import pandas as pd

from councilsim.core.errors import InputError, known_name
from councilsim.core.findings import DEFAULTS
from councilsim.core.options import Options
from councilsim.policies.council.rules.overrides import Overrides, as_overrides
from councilsim.policies.council.rules.seats import OMP
from councilsim.policies.council.rules.spec import Spec


def possible_harnesses(spec: Spec) -> list[str]:
    """The harnesses that a host can be said to have: the council's own, and OMP, which only seats fall back to."""
    return list(dict.fromkeys([*spec.providers.values(), OMP]))


class Choice(NamedTuple):
    """What a command's options chose.

    Attributes:
        override_set: The set that `--set` named, or None for all of them.
        scenario: The scenario that `--scenario` named or that `--installed` implies, or None for all of them.
        installed: The harnesses that `--installed` listed.
    """

    override_set: str | None
    scenario: str | None
    installed: tuple[str, ...]

    @classmethod
    def of(cls, spec: Spec, options: Options) -> Self:
        """The choice that some options make, checked against a council."""
        scenario = options.get("scenario")
        listed = options.get("installed")
        if scenario is not None and listed is not None:
            raise InputError("give --scenario or --installed, not both.")
        installed: tuple[str, ...] = ()
        if scenario is not None:
            scenario = spec.scenario_named(scenario)
        if listed is not None:
            names = [name.strip() for name in listed.split(",")]
            installed = tuple(known_name("harness", name, possible_harnesses(spec)) for name in names if name)
            scenario = spec.scenario_for(installed)
        return cls(options.get("override_set"), scenario, installed)

    def sets_among(self, given: Overrides | None) -> Overrides:
        """The chosen set alone, or all of them."""
        overrides = as_overrides(given)
        if self.override_set is None:
            return overrides
        return overrides.only(known_name("override set", self.override_set, [DEFAULTS, *overrides.sets]))

    def rows_of(self, frame: pd.DataFrame) -> pd.DataFrame:
        """The rows of the chosen set, and of the chosen scenario where the frame has one on each row."""
        for column, chosen in (("override_set", self.override_set), ("scenario", self.scenario)):
            if chosen is not None and column in frame:
                frame = frame[frame[column] == chosen]
        return frame
