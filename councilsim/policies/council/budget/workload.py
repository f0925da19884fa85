"""A workload: the steps of a run, in the order that they ask for calls, and what is assumed of them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from datetime import date
from typing import Self

import pandas as pd

from councilsim.core.blocks import Block, Table, Text, assumed, with_formats
from councilsim.core.errors import InputError
from councilsim.core.file import Origin
from councilsim.core.frames import text_column
from councilsim.core.numbers import as_probability, is_whole_number
from councilsim.core.tokens import TOKEN_KINDS, Rates, Tokens
from councilsim.core.words import counted
from councilsim.render.result import Result

HIGHEST_CEILING = 10**15


@dataclass(frozen=True)
class Step:
    """One piece of work in a run. It names a `seat` or a `job`, whose model makes its calls.

    Attributes:
        name: What other steps and the results call it.
        chance: The chance that a run needs it.
        turns: How many of its calls must succeed, one after another.
        attempts: How often a turn is tried before the step fails. None means as often as its seat allows.
        failure: The chance that one attempt fails.
        gated: Whether its calls count against the run's ceiling.
        needs: Earlier steps, each of which must be done or not needed.
        needs_any: Earlier steps, one of which must be done.
        tokens: The tokens of one call, if they are known.
        where: Its place in a file, for errors.
    """

    name: str
    seat: str | None = None
    job: str | None = None
    chance: float = 1
    turns: int = 1
    attempts: int | None = None
    failure: float = 0
    gated: bool = True
    needs: tuple[str, ...] = ()
    needs_any: tuple[str, ...] = ()
    tokens: Tokens | None = None
    where: str = field(default="the workload", compare=False)


# The keys that a step may have in a file.
STEP_KEYS = tuple(key.name for key in fields(Step) if key.name != "where")


@dataclass(frozen=True, repr=False)
class Workload(Result):
    """The steps of one run, such as a review, and what is assumed of them. `cs.load_workload` reads one.

    Attributes:
        steps: The steps, in the order that they ask for calls.
        ceiling: The most gated calls that a run may make, or None for no limit.
        priced_on: The date whose list prices are used. Without one, none are.
        prices: By model, dollars for a million input, output, cache-read and cache-write tokens.
        efforts: By effort, what a call's cost is multiplied by.
        assumptions: Sentences that are shown with every cost.
        origins: The file that it was read from.
        is_built_in: Whether it ships with councilsim, and so was written for the built-in council.
    """

    steps: tuple[Step, ...]
    ceiling: int | None = None
    priced_on: date | None = None
    prices: Mapping[str, Rates] = field(default_factory=dict)
    efforts: Mapping[str, float] = field(default_factory=dict)
    assumptions: tuple[str, ...] = ()
    origins: tuple[Origin, ...] = field(default=(), compare=False)
    is_built_in: bool = field(default=False, compare=False)

    @property
    def name(self) -> str:
        """What messages call it: its file, if it has one."""
        return self.origins[0].name if self.origins else "the workload"

    def with_ceiling(self, ceiling: int | None) -> Self:
        """The same workload under another ceiling.

        Args:
            ceiling: The most gated calls that a run may make, or None for no limit.

        Example:
            >>> cs.load_workload().with_ceiling(8).ceiling
            8
        """
        return replace(self, ceiling=as_ceiling(ceiling))

    def with_failure(self, failure: float) -> Self:
        """The same workload with one failure rate for every step, and an assumption that says so.

        Args:
            failure: The chance that an attempt fails, from 0 to 1.

        Example:
            >>> cs.load_workload().with_failure(0.25).assumptions[-1]
            'What-if: every attempt fails with probability 0.25.'
        """
        failure = as_probability(failure, "failure")
        note = f"What-if: every attempt fails with probability {failure:g}."
        steps = tuple(replace(step, failure=failure) for step in self.steps)
        return replace(self, steps=steps, assumptions=(*self.assumptions, note))

    def frame(self) -> pd.DataFrame:
        """A row for each step.

        Returns:
            `step`, `seat`, `job`, `chance`, `turns`, `attempts`, `failure`, `gated`, `needs` and `needs_any`.
            `attempts` is missing where it is the seat's.
        """
        steps = self.steps
        columns = {
            "step": text_column([step.name for step in steps]),
            "seat": text_column([step.seat for step in steps]),
            "job": text_column([step.job for step in steps]),
            "chance": [step.chance for step in steps],
            "turns": [step.turns for step in steps],
            "attempts": pd.array([step.attempts for step in steps], dtype="Int64"),
            "failure": [step.failure for step in steps],
            "gated": [step.gated for step in steps],
            "needs": text_column([", ".join(step.needs) or None for step in steps]),
            "needs_any": text_column([", ".join(step.needs_any) or None for step in steps]),
        }
        return with_formats(pd.DataFrame(columns), {"chance": "chance", "failure": "chance"})

    def as_document(self) -> dict[str, object]:
        """The workload as plain data, in the format that `cs.load_workload` reads."""
        document: dict[str, object] = {
            "assumptions": list(self.assumptions),
            "ceiling": self.ceiling,
            "priced_on": self.priced_on.isoformat() if self.priced_on else None,
            "prices": {model: dict(zip(TOKEN_KINDS, rates)) for model, rates in self.prices.items()},
            "efforts": dict(self.efforts),
            "steps": [_step_document(step) for step in self.steps],
        }
        return {key: value for key, value in document.items() if value not in (None, [], {})}

    def blocks(self) -> list[Block]:
        ceiling = "no ceiling" if self.ceiling is None else f"a ceiling of {self.ceiling:,}"
        title = Text(f"{self.name}: {counted(len(self.steps), 'step')} under {ceiling}.")
        return [title, Table(self.frame().dropna(axis=1, how="all")), *assumed(self.assumptions)]


def _step_document(step: Step) -> dict[str, object]:
    """A step as plain data, less the keys that have their defaults."""
    defaults = Step(name=step.seat or step.job or "")
    document: dict[str, object] = {}
    for key in STEP_KEYS:
        value = getattr(step, key)
        if value == getattr(defaults, key):
            continue
        if isinstance(value, Tokens):
            document[key] = value._asdict()
        elif isinstance(value, tuple):
            document[key] = list(value)
        else:
            document[key] = value
    return document


def as_ceiling(ceiling: object) -> int | None:
    """A ceiling that a user gave, as a whole number of calls, or None for no ceiling."""
    if ceiling is None:
        return None
    if not is_whole_number(ceiling, 0, HIGHEST_CEILING):
        raise InputError(f"{ceiling!r} cannot be a ceiling. Give a whole number from 0, or none for no ceiling.")
    return int(ceiling)
