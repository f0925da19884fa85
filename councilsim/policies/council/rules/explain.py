"""Why one job gets its model and effort in one scenario."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from councilsim.core.blocks import GOOD, WARN, Block, Table, Text
from councilsim.core.frames import frame_of, from_rows, records
from councilsim.core.precedence import Rung
from councilsim.policies.council.rules.layers import Layers
from councilsim.policies.council.rules.spec import DEGRADED, DETERMINISTIC, FIELDS, SOURCES, TIERS, Spec
from councilsim.policies.council.rules.tables import HARNESS_DEFAULT, NO_HARNESS, TABLE, TASK, TIER
from councilsim.render.result import Result


@dataclass(frozen=True, repr=False)
class Explanation(Result):
    override_set: str
    scenario: str
    job: str
    tier: str
    model: str | None
    effort: str | None
    harness: str | None
    source: str
    model_source: str | None
    effort_source: str | None
    cross_harness: bool
    runnable: bool
    ladder: tuple[Rung, ...]
    trace: dict[str, Any]
    notes: tuple[str, ...]

    @property
    def summary(self) -> str:
        return self.trace["summary"]

    def frame(self) -> pd.DataFrame:
        """The ladder: for model and then effort, every layer from the highest down."""
        return from_rows(self.ladder, Rung._fields)

    def blocks(self) -> list[Block]:
        summary = Text(self.summary, GOOD if self.runnable else WARN)
        trace = {key: value for key, value in self.trace.items() if key != "summary"}
        notes = [*self.notes, f"Set: {self.override_set}. Trace: {json.dumps(trace, ensure_ascii=False)}"]
        return [summary, Table(self.frame()), *map(Text, notes)]

    def details(self) -> dict[str, object]:
        facts = {name: value for name, value in vars(self).items() if name != "ladder"}
        return {"summary": self.summary, **facts}


def trace_of(spec: Spec, cell: Mapping[str, Any]) -> dict[str, Any]:
    """A sweep row's resolution trace, in the shape that Rennet records."""
    job = spec.jobs[cell["job"]]
    runs = (
        "{model} at {effort} effort on {harness}, from {source}" if cell["model"] else "no model: it is deterministic"
    )
    summary = f"{{job}} in {{scenario}}: {runs}.".format(**cell)
    trace = {"jobId": cell["job"], "tier": job.tier, "scenario": cell["scenario"], "source": cell["source"]}
    optional = {"crossHarness": cell["cross_harness"] or None, "row": job.row}
    return trace | {"summary": summary} | {key: value for key, value in optional.items() if value is not None}


def explain(layers: Layers, job: str, scenario: str) -> Explanation:
    """Explain the last of the sets."""
    spec, names = layers.tables.spec, layers.names
    at = (slice(-1, None), names.scenarios.index(scenario))
    cell = records(frame_of(names.decode({column: values[at] for column, values in layers.cells([job]).items()})))[0]
    cell |= {"override_set": layers.sets.categories[-1], "scenario": scenario, "job": job}
    deciders = layers.deciders([job])[:, -1, at[1], 0]
    ladder = [rung for field in range(2) for rung in _rungs(layers, cell, field, deciders[field])]

    notes = []
    if cell["cross_harness"]:
        notes.append(f"It crosses harnesses: the table puts the anchor, {spec.anchor or 'the default'}, on another.")
    if not cell["runnable"]:
        notes.append(f"It cannot run: {cell['harness']} is not installed in {scenario}.")
    if job in spec.rides:
        notes.append(f"It rides the session of {spec.rides[job]}, and takes no seat of its own.")
    passed_over = np.flatnonzero(layers.undispatched & (layers.target == names.jobs.index(job)))
    notes += [f"The host ignores the override at {where}." for where in layers.overrides.where(passed_over)]
    return Explanation(**cell, ladder=tuple(ladder), trace=trace_of(spec, cell), notes=tuple(notes))


def _rungs(layers: Layers, cell: Mapping[str, Any], field: int, decider: int) -> list[Rung]:
    spec, names, name = layers.tables.spec, layers.names, FIELDS[field]
    scenario, job = cell["scenario"], cell["job"]
    named = layers.coded.scenario
    speaks = (layers.values[field] >= 0) & np.isin(named, (-1, names.scenarios.index(scenario)))
    targets = {TASK: names.jobs.index(job), TIER: len(names.jobs) + TIERS.index(cell["tier"])}
    values = (names.models, names.efforts)[field]

    def rung(layer: int, offered: str | None, where: str | None, decided: bool = True) -> Rung:
        won = decided and cell[f"{name}_source"] == SOURCES[layer]
        return Rung.of(name, SOURCES[layer], offered, won, where)

    rungs = []
    for layer, target in targets.items():
        entries = [entry for entry in layers.active.tolist() if speaks[entry] and layers.target[entry] == target]
        entries.sort(key=lambda entry: (named[entry] < 0, entry != decider))
        rungs += [
            rung(layer, values[layers.values[field, entry]], where, entry == decider)
            for entry, where in zip(entries, layers.overrides.where(entries))
        ] or [rung(layer, None, None)]
    pick = spec.picks.get((scenario, job))
    rungs.append(rung(TABLE, pick[field], spec.pick_place(scenario, job)) if pick else rung(TABLE, None, None))
    if cell["tier"] != DETERMINISTIC:
        last = NO_HARNESS if scenario == DEGRADED else HARNESS_DEFAULT
        rungs.append(rung(last, spec.default[field], spec.place("default")))
    return rungs
