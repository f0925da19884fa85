"""Seeded runs of a workload, grant by grant."""

from collections.abc import Iterator
from dataclasses import dataclass
from numbers import Integral
from random import Random
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from councilsim.core import limits
from councilsim.core.blocks import GOOD, WARN, Block, Table, Text
from councilsim.core.errors import InputError
from councilsim.core.frames import categorical, from_rows
from councilsim.core.words import counted
from councilsim.io.progress import progress
from councilsim.policies.council.budget.plan import BLOCKED, DONE, FAILED, NOT_NEEDED, OUTCOMES, REFUSED, Plan
from councilsim.policies.council.budget.workload import TOKEN_KINDS
from councilsim.policies.council.rules.traces import seat_records
from councilsim.render.result import Result


class Event(NamedTuple):
    """A call that `succeeded` or `failed`, or why a step made none. `spent` is the allowance used after it."""

    step: int
    turn: int | None
    attempt: int | None
    result: str
    spent: int


def _walk(plan: Plan, fates: list[int], random: Random) -> Iterator[Event]:
    state, spent, ceiling = plan.start, 0, plan.workload.ceiling
    for index, (step, outcome) in enumerate(zip(plan.steps, fates)):
        if outcome == NOT_NEEDED or random.random() >= step.chance:
            outcome = NOT_NEEDED
        elif plan.is_blocked(state, index):
            outcome = BLOCKED
        if outcome != DONE:
            yield Event(index, None, None, OUTCOMES[outcome], spent)
        turn = attempt = 1
        while outcome == DONE and turn <= step.turns:
            if step.gated and spent == ceiling:
                outcome = REFUSED
                yield Event(index, turn, attempt, OUTCOMES[REFUSED], spent)
                break
            spent += step.gated
            failed = random.random() < step.failure
            yield Event(index, turn, attempt, "failed" if failed else "succeeded", spent)
            turn, attempt = (turn, attempt + 1) if failed else (turn + 1, 1)
            if attempt > plan.attempts[index]:
                outcome = FAILED
        state = plan.after(state, index, outcome)


@dataclass(frozen=True, repr=False, eq=False)
class Simulation(Result):
    """Runs of the plan's last set in one scenario."""

    plan: Plan
    scenario: str
    seed: int
    runs: int
    events: pd.DataFrame

    @classmethod
    def of(cls, plan: Plan, scenario: str, seed: Any, runs: Any) -> "Simulation":
        if not (isinstance(runs, Integral) and isinstance(seed, Integral) and int(runs) >= 1):
            raise InputError(f"runs is {runs!r} and the seed is {seed!r}. Give whole numbers, with at least one run.")
        runs, seed = int(runs), int(seed)
        limits.within(runs * sum(plan.most), limits.TABLE_ROWS, "possible calls in all runs", "Ask for fewer runs.")
        fates, random, rows = (plan.fate[-1, plan.layers.names.scenarios.index(scenario)].tolist(), Random(seed), [])
        with progress(runs, "runs") as advance:
            for run in range(1, runs + 1):
                rows += [(run, *event) for event in _walk(plan, fates, random)]
                advance(1)
        events = from_rows(rows, ("run", *Event._fields)).astype({"turn": object, "attempt": object})
        return cls(plan, scenario, seed, runs, events.astype({"turn": "Int64", "attempt": "Int64"}))

    def frame(self) -> pd.DataFrame:
        """Every call and every step that made none, in order."""
        plan, step = self.plan, self.events["step"].to_numpy()
        models = plan.cells["model"][-1, plan.layers.names.scenarios.index(self.scenario)]
        return self.events.assign(
            step=categorical(step, tuple(s.name for s in plan.steps)),
            model=categorical(models[step], plan.layers.names.models),
            gated=np.array([s.gated for s in plan.steps])[step],
            ceiling=pd.array([plan.workload.ceiling], dtype="Int64").repeat(len(step)),
        )

    def ledger(self) -> pd.DataFrame:
        """The calls as ledger records, for `cs.write_ledger` or `cs.replay`."""
        plan, layers = self.plan, self.plan.layers
        calls = self.events[self.events["result"].isin(["succeeded", "failed"])]
        step = calls["step"].to_numpy()
        records = seat_records(layers, [(s.seat, seat) for s, seat in zip(plan.steps, plan.seats)])
        start = (layers.set_count - 1) * len(layers.names.scenarios) + layers.names.scenarios.index(self.scenario)
        records = records.take(start * len(plan.steps) + step).reset_index(drop=True)
        tokens = {
            kind: pd.array([s.tokens and round(s.tokens[n]) for s in plan.steps], dtype="Int64").take(step)
            for n, kind in enumerate(TOKEN_KINDS)
        }
        runs = tuple(f"seed-{self.seed}-run-{run}" for run in range(1, self.runs + 1))
        return records.assign(
            run=pd.Categorical.from_codes(calls["run"].to_numpy() - 1, pd.Index(runs)),
            step=categorical(step, tuple(s.name for s in plan.steps)),
            failed=(calls["result"] == "failed").to_numpy(),
            **tokens,
        )

    def blocks(self) -> list[Block]:
        frame = self.frame()
        calls = int(frame["result"].isin(["succeeded", "failed"]).sum())
        refused = int((frame["result"] == "refused").sum())
        text = f"{counted(self.runs, 'simulated run')} in {self.scenario}, seed {self.seed}: "
        text += f"{counted(calls, 'call')} made, {refused:,} refused."
        return [Text(text, WARN if refused else GOOD), Table(frame.drop(columns=["run"] * (self.runs == 1)), 60)]
