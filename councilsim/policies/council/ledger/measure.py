"""A workload's failure rates and tokens, measured from recorded runs."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from councilsim.core.blocks import Block, Table, Text
from councilsim.core.frames import from_rows, look_up, records
from councilsim.core.precedence import ABSENT, Codes, first_present
from councilsim.core.words import counted
from councilsim.policies.council.budget.plan import Plan
from councilsim.policies.council.budget.workload import TOKEN_KINDS, Step, Tokens, Workload
from councilsim.render.result import Result

COLUMNS = ("step", "runs", "calls", "failure", "failure_samples", *TOKEN_KINDS, "token_samples")


@dataclass(frozen=True, repr=False, eq=False)
class Measurement(Result):
    """What recorded calls say of the steps of the `template` workload. `unplaced` calls belong to no step."""

    template: Workload
    source: str
    rows: pd.DataFrame
    unplaced: int

    def frame(self) -> pd.DataFrame:
        """A row for each step. A figure with no samples is missing."""
        return self.rows.copy()

    def workload(self, min_samples: int = 30) -> Workload:
        """The workload with each figure replaced that has enough samples, and its assumptions saying which."""
        steps = []
        said = []
        for step, row in zip(self.template.steps, records(self.rows)):
            measured = []
            if row["failure_samples"] >= max(min_samples, 1):
                step = replace(step, failure=round(row["failure"], 6))
                measured.append(f"failure from {counted(row['failure_samples'], 'attempt')}")
            if row["token_samples"] >= max(min_samples, 1):
                requests = step.tokens.requests if step.tokens else 1
                step = replace(step, tokens=Tokens(*(round(row[kind]) for kind in TOKEN_KINDS), requests))  # type: ignore[call-arg]
                measured.append(f"tokens from {counted(row['token_samples'], 'call')}")
            steps.append(step)
            if measured:
                said.append(f"{step.name} ({' and '.join(measured)})")
        if not said:
            return self.template
        kept = (f"For the other figures: {assumption}" for assumption in self.template.assumptions)
        return replace(
            self.template, steps=tuple(steps), assumptions=(f"Measured from {self.source}: {', '.join(said)}.", *kept)
        )

    def blocks(self) -> list[Block]:
        frame = self.frame()
        title = f"Measured from {counted(int(frame['calls'].sum()), 'call')} in {self.source}."
        title += f" {counted(self.unplaced, 'other call')} could not be given to one step." * bool(self.unplaced)
        return [Text(title), Table(frame.round(dict.fromkeys(("input", "output", "cache_read", "cache_write"), 0)))]


def measure(plan: Plan, calls: pd.DataFrame, source: str) -> Measurement:
    """`calls` are ledger records in the order that they were made."""
    step = _steps_of(plan, calls)
    run = calls["run"].cat.codes.to_numpy()
    gated = look_up(np.array([s.gated for s in plan.steps]), step, False)
    order = pd.DataFrame({"run": run, "step": step, "gated": gated})
    spent = order.groupby("run")["gated"].cumsum().to_numpy()
    attempts = order.groupby(["run", "step"])
    attempt, retried = attempts.cumcount().to_numpy() + 1, attempts.cumcount(ascending=False).to_numpy() > 0
    # A ledger that only ever says `failed: true` is silent about its successes.
    only_failures = calls["failed"].any() and calls["failed"].all()
    told = calls["failed"].notna().to_numpy() | only_failures
    failed = np.where(told, calls["failed"].fillna(False).to_numpy(bool), retried)
    tokens = calls[list(TOKEN_KINDS)].to_numpy(float)
    has_tokens = ~np.isnan(tokens).all(axis=1)

    def row(index: int, own: Step) -> tuple[object, ...]:
        mine = step == index
        # Without a record's own word, a failure shows only as a retry, so only where one was allowed and affordable.
        affordable = not own.gated or plan.workload.ceiling is None or spent < plan.workload.ceiling
        trials = mine & (told | ((own.turns == 1) & (run >= 0) & (attempt < plan.attempts[index]) & affordable))
        sample = np.nan_to_num(tokens[mine & has_tokens])
        means = sample.mean(axis=0) if len(sample) else np.full(len(TOKEN_KINDS), np.nan)
        failure = failed[trials].mean() if trials.any() else np.nan
        runs = len(np.unique(run[mine & (run >= 0)]))
        return (own.name, runs, int(mine.sum()), float(failure), int(trials.sum()), *means.tolist(), len(sample))

    rows = from_rows((row(index, own) for index, own in enumerate(plan.steps)), COLUMNS)
    return Measurement(plan.workload, source, rows, int((step == ABSENT).sum()))


def _steps_of(plan: Plan, calls: pd.DataFrame) -> Codes:
    """Each record's step: the one that it names, else the only one with its seat, else the only one with its job."""
    names: dict[str, list[str | None]] = {
        "step": [step.name for step in plan.steps],
        "seat": [step.seat for step in plan.steps],
        "job": [seat.job for seat in plan.seats],
    }
    offers = []
    for column, own in names.items():
        uses = Counter(own)
        table = [own.index(name) if uses[name] == 1 else ABSENT for name in calls[column].cat.categories]
        offers.append((look_up(np.array(table, np.int16), calls[column].cat.codes.to_numpy()), 0))
    return first_present(*offers)[0]
