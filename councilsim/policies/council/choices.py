"""The one set and the one scenario that a command's options may narrow its answer to."""

from typing import NamedTuple, Self

import pandas as pd

from councilsim.core.errors import InputError, known_name
from councilsim.core.findings import DEFAULTS
from councilsim.core.options import Options
from councilsim.policies.council.rules.overrides import Overrides, as_overrides
from councilsim.policies.council.rules.spec import Spec

OTHER_HARNESSES = ("omp",)


class Choice(NamedTuple):
    """What `--set`, and `--scenario` or `--installed`, chose. None is no choice."""

    override_set: str | None
    scenario: str | None
    installed: tuple[str, ...]

    @classmethod
    def of(cls, spec: Spec, options: Options) -> Self:
        """The choice that some options make, checked against a council."""
        scenario = options.get("scenario")
        listed = options.get("installed")
        if listed is None:
            return cls(options.get("override_set"), scenario and spec.scenario_named(scenario), ())
        if scenario is not None:
            raise InputError("give --scenario or --installed, not both.")
        harnesses = {*spec.providers.values(), *OTHER_HARNESSES}
        installed = tuple(known_name("harness", name.strip(), harnesses) for name in listed.split(",") if name.strip())
        return cls(options.get("override_set"), spec.scenario_for(installed), installed)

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
