"""Explanations, roles, override sets and settings."""

import json

import pandas as pd

from councilsim.chain.explain import ChainExplanation
from councilsim.council.explain import Explanation
from councilsim.council.overrides import Overrides
from councilsim.council.roles import RoleView
from councilsim.errors import counted
from councilsim.formats.settings_edits import Fault, Settings, SettingsPreview
from councilsim.matrix.explain import MatrixExplanation
from councilsim.views.blocks import BAD, GOOD, WARN, Block, Code, Heading, Items, Table, Text, blocks_of
from councilsim.views.diff import seat_changes


@blocks_of.register
def _(explanation: Explanation) -> list[Block]:
    summary = Text(explanation.summary, GOOD if explanation.runnable else WARN)
    trace = {key: value for key, value in explanation.trace.items() if key != "summary"}
    notes = [*explanation.notes, f"Set: {explanation.override_set}. Trace: {json.dumps(trace, ensure_ascii=False)}"]
    return [summary, Table(explanation.frame()), *map(Text, notes)]


@blocks_of.register
def _(explanation: MatrixExplanation) -> list[Block]:
    record = f"Decision: {json.dumps(explanation.decision, ensure_ascii=False)}"
    return [Text(explanation.summary, GOOD), Table(explanation.frame()), Text(record)]


@blocks_of.register
def _(explanation: ChainExplanation) -> list[Block]:
    tone = BAD if explanation.rejected else WARN if explanation.notes else GOOD
    return [Text(explanation.summary, tone), *map(Text, explanation.notes), Table(explanation.frame())]


@blocks_of.register
def _(overrides: Overrides) -> list[Block]:
    rows = [Table(overrides.frame().dropna(axis=1, how="all"), 20)] if len(overrides.entries) else []
    return [Text(f"{overrides.description.capitalize()}."), *rows]


@blocks_of.register
def _(view: RoleView) -> list[Block]:
    return [Table(view.table())]


@blocks_of.register
def _(settings: Settings) -> list[Block]:
    title = f"{settings.path}, with unsaved edits" if settings.changed else settings.path
    return [Text(title), *_fault_blocks(settings.faults), *blocks_of(settings.roles())]


@blocks_of.register
def _(preview: SettingsPreview) -> list[Block]:
    if not preview.text:
        return [Text(f"No change to {preview.path}."), *_fault_blocks(preview.faults)]
    seats = seat_changes(preview.seats, 1) or [Text("No seat changes.")]
    return [*seats, Heading("The file, with other settings masked"), Code(preview.text), *_fault_blocks(preview.faults)]


def _fault_blocks(faults: tuple[Fault, ...]) -> list[Block]:
    if not faults:
        return []
    warning = Text("The host runs on the tables alone, until these cells are set or reset.", BAD)
    return [warning, Items([[fault.message] for fault in faults])]


def crossing_blocks(frame: pd.DataFrame) -> list[Block]:
    """One set's crossings, those where the flag is wrong first."""
    flagged, real, wrong = (int(frame[column].sum()) for column in ("cross_harness", "really_crosses", "disagrees"))
    text = f"Of {counted(len(frame), 'row')}, the trace flags {flagged:,} and {real:,} really cross. "
    text += f"They disagree on {wrong:,}."
    rows = frame.sort_values(["disagrees", "really_crosses", "live"], ascending=False, kind="stable")
    return [Text(text, WARN if wrong else GOOD), Table(rows.drop(columns=["override_set", "heavy_job"]), 200)]
