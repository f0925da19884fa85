"""A matrix's rules, and their ranking.

A *context* describes one call by its *dimensions*, such as `phase=triage`. A rule's *selector* gives a value for some
dimensions, and the rule *matches* a context that has all those values. Of the rules that match, the best-ranked wins.
"""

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
from councilsim.core.stated import NOTHING_STATED, Stated

# The one dimension in which a context may have several values.
SKILL = "skill"
# The dimensions in Xema's description, then with those that its API adds. A team may add its own.
STANDARD_DIMENSIONS = ("agent", SKILL, "project", "phase")
KNOWN_DIMENSIONS = (*STANDARD_DIMENSIONS, "stage", "purpose", "modelClass")
# The key under which a selector or a context may nest a team's own dimensions.
EXTRA = "extra"
# The input with which a context names its model itself, whatever the rules say.
OVERRIDE = "model_override"
# What a rule may set beside its model.
TUNING = ("effort", "temperature")
# The code of every value that no rule names, and of no value at all.
UNNAMED = 0

Context = dict[str, str | list[str]]

# All that a context gets from a rule: a model, an effort and a temperature.
RulePick = tuple[str, str | None, float | None]


@dataclass(frozen=True)
class Rule:
    """One rule of a matrix.

    Attributes:
        id: Its name.
        selector: The value that it asks of each dimension. The DEFAULT rule asks for none.
        target: The model that it gives.
        priority: Of two rules with as many dimensions, the one with the higher priority wins.
        extras: The dimensions of the selector that were written under `extra`.
        where: Where it is written.
        effort: The reasoning effort that it gives, if any.
        temperature: The temperature that it gives, if any.
        unseen: The keys that councilsim does not model, each with its value as JSON.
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
    def pick(self) -> RulePick:
        """Its model, effort and temperature."""
        return self.target, self.effort, self.temperature

    @property
    def pick_text(self) -> str:
        """The model in words, with any effort and temperature."""
        tuning = []
        if self.effort is not None:
            tuning.append(f"effort {self.effort}")
        if self.temperature is not None:
            tuning.append(f"temperature {self.temperature}")
        return f"{self.target} at {' and '.join(tuning)}" if tuning else self.target

    def tuning(self, names: Sequence[str]) -> list[str | float | None]:
        """Its value for each of these names from `TUNING`."""
        return [getattr(self, name) for name in names]

    @property
    def shape(self) -> str:
        """The dimensions that it names, in words."""
        return " + ".join(sorted(self.selector)) or "DEFAULT"


def best_first(rules: Iterable[Rule]) -> list[Rule]:
    """Rules by most dimensions, then highest priority, then first id. A rule's *rank* is its position in this list."""
    return sorted(rules, key=lambda rule: (-len(rule.selector), -rule.priority, rule.id))


@dataclass(frozen=True, repr=False)
class Rules:
    """The rules of one matrix, as they were written. Their ids differ, and exactly one is the DEFAULT rule."""

    rules: tuple[Rule, ...]
    origins: tuple[Origin, ...] = field(default=(), compare=False)
    stated: Stated = field(default=NOTHING_STATED, compare=False)

    def __post_init__(self) -> None:
        check_rule_count(len(self.rules), self.name)
        limits.within(len(self.values), limits.DIMENSIONS, f"{self.name}: dimensions", "Use fewer selector keys.")
        problems = Problems()
        uses_of_id = Counter(rule.id for rule in self.rules)
        for rule in self.rules:
            if uses_of_id[rule.id] > 1:
                problems.append(f"{rule.where}: the id {rule.id!r} is repeated. Give each rule its own.")
        defaults = [rule for rule in self.rules if not rule.selector]
        if not defaults:
            problems.append(f"{self.name}: there is no DEFAULT rule. Add one with an empty selector.")
        for rule in defaults[1:]:
            problems.append(
                f"{rule.where}: {rule.id!r} is a second DEFAULT rule, after {defaults[0].id!r}. Give it a selector."
            )
        problems.raise_any()

    @property
    def name(self) -> str:
        """What messages call the matrix: its file, if it has one."""
        return self.origins[0].name if self.origins else "the matrix"

    @cached_property
    def ranked(self) -> list[Rule]:
        """The rules, best first."""
        return best_first(self.rules)

    @property
    def default_rank(self) -> int:
        """The rank of the DEFAULT rule. It has no dimensions, so it comes last."""
        return len(self.rules) - 1

    @cached_property
    def values(self) -> dict[str, dict[str, int]]:
        """For each dimension, the standard ones first, the code of each value that some rule names.

        Codes start at 1, after `UNNAMED`.
        """
        values: dict[str, dict[str, int]] = {}
        for rule in self.rules:
            for dimension, value in rule.selector.items():
                code_of = values.setdefault(dimension, {})
                code_of.setdefault(value, len(code_of) + 1)
        return {dimension: values[dimension] for dimension in (*STANDARD_DIMENSIONS, *values) if dimension in values}

    @cached_property
    def tuning(self) -> tuple[str, ...]:
        """Which of effort and temperature some rule sets. Results have a column for each."""
        return tuple(name for name in TUNING if any(getattr(rule, name) is not None for rule in self.rules))

    @cached_property
    def coded(self) -> Codes:
        """The selectors as codes, by dimension and rank. A dimension that a rule leaves open is `UNNAMED`."""
        coded = np.empty((len(self.values), len(self.rules)), np.int32)
        for row, (dimension, code_of) in enumerate(self.values.items()):
            selectors = (rule.selector for rule in self.ranked)
            coded[row] = [code_of[selector[dimension]] if dimension in selector else UNNAMED for selector in selectors]
        return coded


def check_rule_count(count: int, source: str) -> None:
    """Refuse a matrix with too many rules."""
    limits.within(count, limits.RULES, f"{source}: rules", "Split the matrix.")


def tuning_of(*matrices: Rules) -> tuple[str, ...]:
    """Which of effort and temperature any of the matrices sets."""
    return tuple(name for name in TUNING if any(name in matrix.tuning for matrix in matrices))


def rule_frame(rows: Iterable[Sequence[object]], columns: Sequence[str]) -> pd.DataFrame:
    """A frame about rules, in which a temperature is a number even where no row has one."""
    frame = from_rows(rows, columns)
    for name in columns:
        if name.startswith("temperature"):
            frame[name] = frame[name].astype(float)
    return frame
