"""A workload: the steps of a run, in the order that they ask for calls, and what is assumed of them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from datetime import date
from numbers import Real
from typing import Any, NamedTuple, Self

import pandas as pd

from councilsim.core.blocks import Block, Items, Table, Text, section
from councilsim.core.errors import InputError
from councilsim.core.file import Origin
from councilsim.core.frames import from_rows
from councilsim.core.words import counted
from councilsim.render.result import Result

TOKEN_KINDS = ("input", "output", "cache_read", "cache_write")
HIGHEST_CEILING = 10**15


class Tokens(NamedTuple):
    """One call's tokens, spread evenly over its `requests`. `input` leaves out the cached ones."""

    input: float = 0
    output: float = 0
    cache_read: float = 0
    cache_write: float = 0
    requests: int = 1


@dataclass(frozen=True)
class Step:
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


STEP_KEYS = tuple(key.name for key in fields(Step) if key.name != "where")


@dataclass(frozen=True, repr=False)
class Workload(Result):
    """`prices` are dollars for a million tokens of each of the `TOKEN_KINDS`. `efforts` multiply a call's cost."""

    steps: tuple[Step, ...]
    ceiling: int | None = None
    priced_on: date | None = None
    prices: Mapping[str, tuple[float, ...]] = field(default_factory=dict)
    efforts: Mapping[str, float] = field(default_factory=dict)
    assumptions: tuple[str, ...] = ()
    origins: tuple[Origin, ...] = field(default=(), compare=False)

    @property
    def name(self) -> str:
        return self.origins[0].name if self.origins else "the workload"

    def with_ceiling(self, ceiling: int | None) -> Self:
        return replace(self, ceiling=checked_ceiling(ceiling))

    def with_failure(self, failure: float) -> Self:
        """The same workload with one failure rate for every step."""
        failure = checked_probability("failure", failure)
        note = f"What-if: every attempt fails with probability {failure:g}."
        steps = tuple(replace(step, failure=failure) for step in self.steps)
        return replace(self, steps=steps, assumptions=(*self.assumptions, note))

    def frame(self) -> pd.DataFrame:
        """The steps. `attempts` is missing where it is the seat's."""
        plain = ("name", "seat", "job", "chance", "turns", "attempts", "failure", "gated")
        rows = (
            [getattr(step, name) for name in plain]
            + [", ".join(names) or None for names in (step.needs, step.needs_any)]
            for step in self.steps
        )
        frame = from_rows(rows, ("step", *plain[1:], "needs", "needs_any"))
        return frame.astype({"attempts": object}).astype({"attempts": "Int64"})

    def as_document(self) -> dict[str, Any]:
        """The workload as plain data, in the format that `cs.load_workload` reads."""

        def written(step: Step) -> dict[str, Any]:
            plain = Step(step.seat or step.job or "")
            values = {key: getattr(step, key) for key in STEP_KEYS if getattr(step, key) != getattr(plain, key)}
            return {
                k: v._asdict() if isinstance(v, Tokens) else list(v) if isinstance(v, tuple) else v
                for k, v in values.items()
            }

        document = {
            "assumptions": list(self.assumptions),
            "ceiling": self.ceiling,
            "priced_on": self.priced_on and self.priced_on.isoformat(),
            "prices": {model: dict(zip(TOKEN_KINDS, rates)) for model, rates in self.prices.items()},
            "efforts": dict(self.efforts),
            "steps": list(map(written, self.steps)),
        }
        return {key: value for key, value in document.items() if value not in (None, [], {})}

    def blocks(self) -> list[Block]:
        ceiling = "no ceiling" if self.ceiling is None else f"a ceiling of {self.ceiling:,}"
        title = Text(f"{self.name}: {counted(len(self.steps), 'step')} under {ceiling}.")
        return [title, Table(self.frame().dropna(axis=1, how="all")), *assumed(self.assumptions)]


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and -HIGHEST_CEILING < value <= HIGHEST_CEILING  # type: ignore[operator]


def checked_ceiling(ceiling: Any) -> int | None:
    if ceiling is not None and not (_is_number(ceiling) and ceiling >= 0 and ceiling == int(ceiling)):
        raise InputError(f"{ceiling!r} cannot be a ceiling. Give a whole number from 0, or none for no ceiling.")
    return None if ceiling is None else int(ceiling)


def checked_probability(name: str, value: Any) -> float:
    if not (_is_number(value) and 0 <= value <= 1):
        raise InputError(f"{name} is {value!r}, which is not a probability. Give a number from 0 to 1.")
    return float(value)


def assumed(assumptions: Iterable[str]) -> list[Block]:
    return section("Assumptions", Items([[line] for line in assumptions]))
