"""A matrix's rules, and their ranking."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from councilsim.core import limits
from councilsim.core.errors import Problems
from councilsim.core.file import Origin
from councilsim.core.frames import from_rows
from councilsim.core.precedence import Codes

SKILL = "skill"
STANDARD = ("agent", SKILL, "project", "phase")
KNOWN = (*STANDARD, "stage", "purpose", "modelClass")
OVERRIDE = "model_override"
# What a rule may set beside its model.
TUNING = ("effort", "temperature")

Context = dict[str, str | list[str]]


@dataclass(frozen=True)
class Rule:
    """`selector` has one key for each dimension, those of `extra` among them. `extras` names those.

    `target` is the model. `unseen` holds the keys that councilsim does not model, each with its value as JSON.
    """

    id: str
    selector: Mapping[str, str]
    target: str
    priority: float = 0
    extras: frozenset[str] = field(default=frozenset(), compare=False)
    where: str = field(default="the matrix", compare=False)
    effort: str | None = None
    temperature: float | None = None
    unseen: Mapping[str, str] = field(default_factory=dict)

    @property
    def pick(self) -> tuple[str, str | None, float | None]:
        """All that a context gets from this rule."""
        return self.target, self.effort, self.temperature

    @property
    def pick_text(self) -> str:
        """The model, with any effort and temperature."""
        tuning = [f"{name} {value}" for name, value in self.tuning(TUNING).items() if value is not None]
        return f"{self.target} at {' and '.join(tuning)}" if tuning else self.target

    def tuning(self, names: tuple[str, ...]) -> dict[str, str | float | None]:
        """Its effort, its temperature or both, by name."""
        return {name: getattr(self, name) for name in names}

    @property
    def rank(self) -> tuple[int, float, str]:
        """Lower is better."""
        return -len(self.selector), -self.priority, self.id

    @property
    def shape(self) -> str:
        return " + ".join(sorted(self.selector)) or "DEFAULT"


@dataclass(frozen=True, repr=False)
class Rules:
    rules: tuple[Rule, ...]
    origins: tuple[Origin, ...] = field(default=(), compare=False)

    def __post_init__(self) -> None:
        limits.within(len(self.rules), limits.RULES, f"{self.name}: rules", "Split the matrix.")
        limits.within(len(self.values), limits.DIMENSIONS, f"{self.name}: dimensions", "Use fewer selector keys.")
        uses = Counter(rule.id for rule in self.rules)
        problems = Problems(
            f"{rule.where}: the id {rule.id!r} is repeated. Give each rule its own."
            for rule in self.rules
            if uses[rule.id] > 1
        )
        defaults = [rule for rule in self.rules if not rule.selector]
        if not defaults:
            problems.append(f"{self.name}: there is no DEFAULT rule. Add one with an empty selector.")
        problems += [
            f"{rule.where}: {rule.id!r} is a second DEFAULT rule, after {defaults[0].id!r}. Give it a selector."
            for rule in defaults[1:]
        ]
        problems.raise_any()

    @property
    def name(self) -> str:
        return self.origins[0].name if self.origins else "the matrix"

    @cached_property
    def ranked(self) -> list[Rule]:
        """Best first, so DEFAULT is last."""
        return sorted(self.rules, key=lambda rule: rule.rank)

    @cached_property
    def values(self) -> dict[str, dict[str, int]]:
        """For each dimension, the values that rules name, numbered from 1. Every other value is 0."""
        values: dict[str, dict[str, int]] = {}
        for rule in self.rules:
            for dimension, value in rule.selector.items():
                named = values.setdefault(dimension, {})
                named.setdefault(value, len(named) + 1)
        return {dimension: values[dimension] for dimension in (*STANDARD, *values) if dimension in values}

    @cached_property
    def tuning(self) -> tuple[str, ...]:
        """Which of effort and temperature some rule sets. Results have a column for each."""
        return tuple(name for name in TUNING if any(getattr(rule, name) is not None for rule in self.rules))

    @cached_property
    def coded(self) -> Codes:
        """The selectors by dimension and rank, with 0 where a rule does not name a dimension."""
        rows = [[named.get(rule.selector.get(d), 0) for rule in self.ranked] for d, named in self.values.items()]  # type: ignore[arg-type]
        return np.array(rows, np.int32).reshape(len(rows), len(self.rules))


def tuning_of(*matrices: Rules) -> tuple[str, ...]:
    """Which of effort and temperature any of the matrices sets."""
    return tuple(name for name in TUNING if any(name in matrix.tuning for matrix in matrices))


def rule_frame(rows: Iterable[Sequence[object]], columns: Sequence[str]) -> pd.DataFrame:
    """A frame about rules, in which a temperature is a number even where no row has one."""
    temperatures = {name: float for name in columns if name.startswith("temperature")}
    frame = from_rows(rows, columns)
    return frame.astype(temperatures) if temperatures else frame
