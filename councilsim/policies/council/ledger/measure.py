"""A workload's failure rates and tokens, measured from recorded runs."""

import warnings
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

import numpy as np
import pandas as pd

from councilsim.core import limits
from councilsim.core.blocks import Block, Format, Table, Text, with_formats
from councilsim.core.errors import InputWarning
from councilsim.core.file import PathLike
from councilsim.core.frames import from_rows, look_up, records
from councilsim.core.ledger import Ledger
from councilsim.core.precedence import ABSENT, Codes, Flags, coalesce
from councilsim.core.tokens import TOKEN_KINDS, Tokens
from councilsim.core.words import counted
from councilsim.io.documents import write_document
from councilsim.io.ledger.batches import each_batch, ledger_name
from councilsim.io.ledger.tally import SKIPPED_LINES, stacked
from councilsim.policies.council.budget.plan import Plan
from councilsim.policies.council.budget.workload import Workload
from councilsim.policies.council.read.workload import as_workload
from councilsim.policies.council.rules.layers import Layers
from councilsim.render.result import Result

MEASURED_COLUMNS = ("run", "step", "seat", "job", "set_aside", "model", "failed", *TOKEN_KINDS)
COLUMNS = ("step", "runs", "calls", "failure", "failure_samples", *TOKEN_KINDS, "token_samples")
FORMATS: dict[str, Format] = {"failure": "chance"}


@dataclass(frozen=True, repr=False, eq=False)
class Measurement(Result):
    """What recorded calls say of the steps of a workload. `cs.measure` makes one.

    Attributes:
        template: The workload whose steps were measured.
        source: The ledger's name.
        rows: The figures, as `frame` describes them.
        unplaced: How many calls could not be given to one step.
    """

    template: Workload
    source: str
    rows: pd.DataFrame
    unplaced: int

    def frame(self) -> pd.DataFrame:
        """A row for each step. A figure with no samples is missing.

        Returns:
            `step`, the `runs` that called it, its `calls`, and its `failure` rate over `failure_samples` attempts. Then
            the mean `input`, `output`, `cache_read` and `cache_write` tokens over `token_samples` calls.
        """
        return with_formats(self.rows.copy(), FORMATS)

    def workload(self, min_samples: int = 30) -> Workload:
        """The workload with the measured figures in place of its own, and an assumption that says which.

        Args:
            min_samples: A figure with fewer samples than this is left as it was.
        """
        enough = max(min_samples, 1)
        steps = []
        notes = []
        for step, row in zip(self.template.steps, records(self.rows)):
            measured = []
            if row["failure_samples"] >= enough:
                step = replace(step, failure=round(row["failure"], 6))
                measured.append(f"failure from {counted(row['failure_samples'], 'attempt')}")
            if row["token_samples"] >= enough:
                counts = {kind: round(row[kind]) for kind in TOKEN_KINDS}
                requests = step.tokens.requests if step.tokens else 1
                step = replace(step, tokens=Tokens.of(counts, requests))
                measured.append(f"tokens from {counted(row['token_samples'], 'call')}")
            steps.append(step)
            if measured:
                notes.append(f"{step.name} ({' and '.join(measured)})")
        if not notes:
            return self.template
        assumptions = [f"Measured from {self.source}: {', '.join(notes)}."]
        assumptions += [f"For the other figures: {assumption}" for assumption in self.template.assumptions]
        return replace(self.template, steps=tuple(steps), assumptions=tuple(assumptions))

    def save(self, path: PathLike) -> None:
        """Write the workload with the measured figures to `path`, as YAML or JSON."""
        write_document(self.workload().as_document(), path)

    def blocks(self) -> list[Block]:
        title = f"Measured from {counted(int(self.rows['calls'].sum()), 'call')} in {self.source}."
        if self.unplaced:
            title += f" {counted(self.unplaced, 'other call')} could not be given to one step."
        with_whole_tokens = self.rows.round(dict.fromkeys(TOKEN_KINDS, 0))
        return [Text(title), Table(with_whole_tokens, formats=FORMATS)]


def measure_workload(
    layers: Layers, ledger: Ledger, workload: Workload | PathLike | None, since: datetime | None
) -> Measurement:
    """Measure a workload's steps from a ledger."""
    plan = Plan(as_workload(workload), layers)
    source = ledger_name(ledger)
    batches = []
    rows = 0
    for batch, skipped in each_batch(ledger, MEASURED_COLUMNS, _calls_and_skipped_lines, since):
        rows += len(batch)
        limits.within(rows, limits.TABLE_ROWS, f"{source}: records to measure", "Use a sample.")
        batches.append(batch)
        if skipped:
            message = f"{source}: skipped {counted(skipped, 'line')}, damaged or of an unknown version."
            warnings.warn(message, InputWarning, stacklevel=3)
    return measure_calls(plan, stacked(batches), source)


def _calls_and_skipped_lines(records: pd.DataFrame) -> tuple[pd.DataFrame, int]:
    is_call = records["model"].notna() & records["set_aside"].isna()
    return records[is_call], int(records["set_aside"].isin(SKIPPED_LINES).sum())


def measure_calls(plan: Plan, calls: pd.DataFrame, source: str) -> Measurement:
    """Measure a plan's steps. `calls` are the records of the ledger called `source`, in the order they were made."""
    # All these arrays are by call.
    step_of_call = _steps_of(plan, calls)
    run_of_call = calls["run"].cat.codes.to_numpy()
    is_known, failed = _failures(plan, calls, step_of_call, run_of_call)
    # By call and kind of token.
    tokens = calls[list(TOKEN_KINDS)].to_numpy(float)
    has_tokens = ~np.isnan(tokens).all(axis=1)

    rows = []
    for index, step in enumerate(plan.steps):
        is_of_step = step_of_call == index
        runs = np.unique(run_of_call[is_of_step & (run_of_call != ABSENT)])
        attempts = failed[is_of_step & is_known]
        failure = float(attempts.mean()) if len(attempts) else np.nan
        samples = np.nan_to_num(tokens[is_of_step & has_tokens])
        means = samples.mean(axis=0) if len(samples) else np.full(len(TOKEN_KINDS), np.nan)
        rows.append((step.name, len(runs), int(is_of_step.sum()), failure, len(attempts), *means, len(samples)))
    unplaced = int((step_of_call == ABSENT).sum())
    return Measurement(plan.workload, source, from_rows(rows, COLUMNS), unplaced)


def _failures(plan: Plan, calls: pd.DataFrame, step_of_call: Codes, run_of_call: Codes) -> tuple[Flags, Flags]:
    """For each call: whether its result is known, and if so whether it failed.

    A record may say so itself. Otherwise a failure shows only as a retry, so only where a retry was possible.
    """
    is_stated = calls["failed"].notna().to_numpy()
    stated_failure = calls["failed"].to_numpy(bool, na_value=False)
    if stated_failure.any() and stated_failure[is_stated].all():
        # A ledger that only ever says `failed: true` is silent about its successes.
        is_stated = np.ones(len(calls), bool)

    is_gated = look_up(np.array([step.gated for step in plan.steps]), step_of_call, False)
    order = pd.DataFrame({"run": run_of_call, "step": step_of_call, "gated": is_gated})
    calls_of_step = order.groupby(["run", "step"])
    attempt = calls_of_step.cumcount().to_numpy() + 1
    was_retried = calls_of_step.cumcount(ascending=False).to_numpy() > 0

    # With several turns, a later call may be the next turn and not a retry.
    has_one_turn = look_up(np.array([step.turns == 1 for step in plan.steps]), step_of_call, False)
    has_attempts_left = attempt < look_up(np.array(plan.attempts), step_of_call, 0)
    would_show = (run_of_call != ABSENT) & has_one_turn & has_attempts_left
    if plan.workload.ceiling is not None:
        spent = order.groupby("run")["gated"].cumsum().to_numpy()
        would_be_refused = is_gated & (spent >= plan.workload.ceiling)
        would_show &= ~would_be_refused
    return is_stated | would_show, np.where(is_stated, stated_failure, was_retried)


def _steps_of(plan: Plan, calls: pd.DataFrame) -> Codes:
    """Each record's step: the one that it names, else the only one with its seat, else the only one with its job."""
    return coalesce(
        _only_step_with(calls["step"], plan.step_names),
        _only_step_with(calls["seat"], [step.seat for step in plan.steps]),
        _only_step_with(calls["job"], [seat.job for seat in plan.seats]),
    )


def _only_step_with(recorded: pd.Series, name_by_step: Sequence[str | None]) -> Codes:
    """For each recorded name, the step that has it, or `ABSENT` if none or several do."""
    uses = Counter(name_by_step)
    steps = [name_by_step.index(name) if uses[name] == 1 else ABSENT for name in recorded.cat.categories]
    return look_up(np.array(steps, np.int16), recorded.cat.codes.to_numpy())
