"""Seeded runs of a workload, grant by grant."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from typing import NamedTuple

import numpy as np
import pandas as pd

from councilsim.core import limits
from councilsim.core.blocks import GOOD, WARN, Block, Table, Text, with_formats
from councilsim.core.errors import InputError
from councilsim.core.frames import categorical, from_rows, text_type
from councilsim.core.numbers import is_whole_number
from councilsim.core.tokens import TOKEN_KINDS
from councilsim.core.words import counted
from councilsim.io.progress import progress
from councilsim.policies.council.budget.columns import FORMATS
from councilsim.policies.council.budget.needs import BLOCKED, DONE, FAILED, NOT_NEEDED, OUTCOMES, REFUSED
from councilsim.policies.council.budget.plan import Plan
from councilsim.policies.council.rules.traces import seat_records
from councilsim.render.result import Result

# The results of the events that are calls. Any other event's result is one of the `OUTCOMES`.
CALL_RESULTS = ("succeeded", "failed")
EVENTS_SHOWN = 60


class Event(NamedTuple):
    """A call that `succeeded` or `failed`, or why a step made none. `spent` is the run's gated calls after it."""

    run: int
    step: int
    turn: int | None
    attempt: int | None
    result: str
    spent: int


class _Run:
    """One run, whose `events` are listed as it is played."""

    def __init__(self, plan: Plan, number: int, random: Random) -> None:
        self.plan = plan
        self.number = number
        self.random = random
        self.spent = 0
        self.events: list[Event] = []

    def play(self, best_outcomes: Sequence[int]) -> list[Event]:
        """Take the steps in order. `best_outcomes` is one host's row of `Plan.best_outcome`."""
        state = self.plan.needs.start
        for index, step in enumerate(self.plan.steps):
            outcome = best_outcomes[index]
            if outcome == NOT_NEEDED or self.random.random() >= step.chance:
                outcome = NOT_NEEDED
            elif state.blocks(index):
                outcome = BLOCKED

            if outcome == DONE:
                outcome = self._make_calls(index)
            else:
                self.events.append(Event(self.number, index, None, None, OUTCOMES[outcome], self.spent))
            state = self.plan.needs.after(state, index, outcome)
        return self.events

    def _make_calls(self, index: int) -> int:
        """Take a step's turns, and return its outcome."""
        step = self.plan.steps[index]
        for turn in range(1, step.turns + 1):
            for attempt in range(1, self.plan.attempts[index] + 1):
                if step.gated:
                    if self.spent == self.plan.workload.ceiling:
                        self.events.append(Event(self.number, index, turn, attempt, OUTCOMES[REFUSED], self.spent))
                        return REFUSED
                    self.spent += 1
                result = "failed" if self.random.random() < step.failure else "succeeded"
                self.events.append(Event(self.number, index, turn, attempt, result, self.spent))
                if result == "succeeded":
                    break
            else:
                return FAILED
        return DONE


@dataclass(frozen=True, repr=False, eq=False)
class Simulation(Result):
    """Seeded runs of a workload on one host: the plan's last set, in one scenario. `cs.simulate` makes one."""

    plan: Plan
    scenario: str
    seed: int
    runs: int
    events: pd.DataFrame

    @classmethod
    def of(cls, plan: Plan, scenario: str, seed: int, runs: int) -> Simulation:
        """Play some runs. The same seed gives the same ones."""
        if not (is_whole_number(runs, low=1) and is_whole_number(seed)):
            raise InputError(f"runs is {runs!r} and the seed is {seed!r}. Give whole numbers, with at least one run.")
        run_count = int(runs)
        possible_calls = run_count * sum(plan.most_calls)
        limits.within(possible_calls, limits.TABLE_ROWS, "possible calls in all runs", "Ask for fewer runs.")

        best_outcomes = plan.best_outcome[_host_of(plan, scenario)].tolist()
        random = Random(int(seed))
        played: list[Event] = []
        with progress(run_count, "runs") as advance:
            for number in range(1, run_count + 1):
                played += _Run(plan, number, random).play(best_outcomes)
                advance(1)
        events = from_rows(played, Event._fields)
        for column in ("turn", "attempt"):
            # By way of `object`, since a column of nothing but None was taken for text.
            events[column] = events[column].astype(object).astype("Int64")
        return cls(plan, scenario, int(seed), run_count, events)

    def frame(self) -> pd.DataFrame:
        """A row for every call, and for every step that made none, in order.

        Returns:
            `run`, `step`, `turn`, `attempt`, `result`, `spent` (the run's gated calls so far), `model`, `gated` and
            `ceiling`. A `result` is `succeeded`, `failed`, `refused`, `blocked`, `unavailable` or `not-needed`.
        """
        plan = self.plan
        step_of_event = self.events["step"].to_numpy()
        models = plan.cells["model"][_host_of(plan, self.scenario)]
        frame = self.events.assign(
            step=categorical(step_of_event, plan.step_names),
            model=categorical(models[step_of_event], plan.layers.names.models),
            gated=np.array([step.gated for step in plan.steps])[step_of_event],
            ceiling=pd.array([plan.workload.ceiling], dtype="Int64").repeat(len(step_of_event)),
        )
        return with_formats(frame, FORMATS)

    def ledger(self) -> pd.DataFrame:
        """The calls as ledger records, for `cs.write_ledger`, `cs.replay` or `cs.measure`.

        Returns:
            The columns of `Council.traces`, then `run`, `step`, `failed`, and the tokens `input`, `output`,
            `cache_read` and `cache_write`.
        """
        plan = self.plan
        calls = self.events[self.events["result"].isin(CALL_RESULTS)]
        step_of_call = calls["step"].to_numpy()

        # There is a record for each set, scenario and step, in that order.
        every_record = seat_records(plan.layers, [(step.seat, seat) for step, seat in zip(plan.steps, plan.seats)])
        row_numbers = np.arange(len(every_record)).reshape(plan.best_outcome.shape)
        row_of_step = row_numbers[_host_of(plan, self.scenario)]
        records = every_record.take(row_of_step[step_of_call]).reset_index(drop=True)

        run_names = [f"seed-{self.seed}-run-{run}" for run in range(1, self.runs + 1)]
        records["run"] = categorical(calls["run"].to_numpy() - 1, text_type(run_names))
        records["step"] = categorical(step_of_call, plan.step_names)
        records["failed"] = (calls["result"] == "failed").to_numpy()
        for kind in TOKEN_KINDS:
            by_step = [None if step.tokens is None else round(getattr(step.tokens, kind)) for step in plan.steps]
            records[kind] = pd.array(by_step, dtype="Int64").take(step_of_call)
        return with_formats(records, {"model": "model", "source": "layer"})

    def blocks(self) -> list[Block]:
        frame = self.frame()
        calls = int(frame["result"].isin(CALL_RESULTS).sum())
        refused = int((frame["result"] == "refused").sum())
        text = (
            f"{counted(self.runs, 'simulated run')} in {self.scenario}, seed {self.seed}: "
            f"{counted(calls, 'call')} made, {refused:,} refused."
        )
        if self.runs == 1:
            frame = frame.drop(columns="run")
        return [Text(text, WARN if refused else GOOD), Table(frame, EVENTS_SHOWN, formats=FORMATS)]


def _host_of(plan: Plan, scenario: str) -> tuple[int, int]:
    """The simulated set and scenario, as an index into the plan's arrays. The chosen set comes after `defaults`."""
    chosen_set = plan.layers.set_count - 1
    return chosen_set, plan.layers.names.scenarios.index(scenario)
