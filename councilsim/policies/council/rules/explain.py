"""Why one job gets its model and effort in one scenario."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from councilsim.core.blocks import GOOD, WARN, Block, Table, Text, with_formats
from councilsim.core.frames import frame_of, from_rows, records
from councilsim.core.precedence import ABSENT, Rung
from councilsim.policies.council.rules.formats import FORMATS
from councilsim.policies.council.rules.layers import Layers
from councilsim.policies.council.rules.spec import DEGRADED, DETERMINISTIC, FIELDS, SOURCES, TIERS, Spec
from councilsim.policies.council.rules.tables import HARNESS_DEFAULT, MODEL, NO_HARNESS, TABLE, TASK, TIER
from councilsim.render.result import Result

# One row of a sweep, as plain values.
Cell = Mapping[str, Any]


@dataclass(frozen=True, repr=False)
class Explanation(Result):
    """Why one job gets its model and effort in one scenario, under one set.

    Its first attributes, from `override_set` to `runnable`, are the columns that `Council.sweep` describes.

    Attributes:
        ladder: What each layer offered: for the model and then for the effort, from the strongest layer down.
        trace: The record that Rennet would keep of this resolution.
        notes: Sentences about anything unusual, such as a harness that is not installed.
    """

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
        """The answer in one sentence."""
        return str(self.trace["summary"])

    def frame(self) -> pd.DataFrame:
        """The ladder, with the columns `field`, `layer`, `offered`, `outcome` and `where`."""
        return with_formats(from_rows(self.ladder, Rung._fields), FORMATS)

    def blocks(self) -> list[Block]:
        summary = Text(self.summary, GOOD if self.runnable else WARN)
        trace = {key: value for key, value in self.trace.items() if key != "summary"}
        notes = [*self.notes, f"Set: {self.override_set}. Trace: {json.dumps(trace, ensure_ascii=False)}"]
        return [summary, Table(self.frame()), *map(Text, notes)]

    def details(self) -> dict[str, object]:
        facts = {name: value for name, value in vars(self).items() if name != "ladder"}
        return {"summary": self.summary, **facts}


def trace_of(spec: Spec, cell: Cell) -> dict[str, Any]:
    """A sweep row's resolution trace, in the shape that Rennet records."""
    job = spec.jobs[cell["job"]]
    if cell["model"]:
        outcome = f"{cell['model']} at {cell['effort']} effort on {cell['harness']}, from {cell['source']}"
    else:
        outcome = "no model: it is deterministic"
    trace = {
        "jobId": cell["job"],
        "tier": job.tier,
        "scenario": cell["scenario"],
        "source": cell["source"],
        "summary": f"{cell['job']} in {cell['scenario']}: {outcome}.",
    }
    if cell["cross_harness"]:
        trace["crossHarness"] = True
    if job.row is not None:
        trace["row"] = job.row
    return trace


def explain(layers: Layers, job: str, scenario: str) -> Explanation:
    """Explain one cell of `layers.chosen_set`."""
    names = layers.names
    scenario_code = names.scenarios.index(scenario)
    outcomes = {column: values[layers.chosen_set, scenario_code] for column, values in layers.cells([job]).items()}
    [cell] = records(frame_of(names.decode(outcomes)))
    cell |= {"override_set": layers.sets.categories[layers.chosen_set], "scenario": scenario, "job": job}

    deciders = layers.deciders([job])[:, layers.chosen_set, scenario_code]
    ladder = []
    for field in range(len(FIELDS)):
        decider = deciders[field].item()
        ladder += _override_rungs(layers, cell, field, TASK, decider)
        ladder += _override_rungs(layers, cell, field, TIER, decider)
        ladder += _council_rungs(layers.tables.spec, cell, field)
    return Explanation(
        **cell,
        ladder=tuple(ladder),
        trace=trace_of(layers.tables.spec, cell),
        notes=tuple(_notes(layers, cell)),
    )


def _override_rungs(layers: Layers, cell: Cell, field: int, layer: int, decider: int) -> list[Rung]:
    """A rung for each entry that offers the field in the `TASK` or `TIER` layer. `decider` is the entry that wins."""
    names = layers.names
    task_target = names.jobs.index(cell["job"])
    tier_target = layers.tier_targets[TIERS.index(cell["tier"])]
    target = task_target if layer == TASK else tier_target
    is_general = layers.coded.scenario == ABSENT
    holds_here = is_general | (layers.coded.scenario == names.scenarios.index(cell["scenario"]))
    makes_offer = (layers.target == target) & holds_here & (layers.values[field] != ABSENT)
    entries = layers.active[makes_offer[layers.active]].tolist()
    if not entries:
        return [_no_offer(field, layer)]

    # Entries that name the scenario come first, and the decider before any that repeat it.
    entries.sort(key=lambda entry: (is_general[entry], entry != decider))
    value_names = names.models if field == MODEL else names.efforts
    return [
        Rung.of(
            field=FIELDS[field],
            layer=SOURCES[layer],
            offered=value_names[layers.values[field, entry]],
            won=entry == decider and _came_from(cell, field, layer),
            where=where,
        )
        for entry, where in zip(entries, layers.overrides.where(entries))
    ]


def _council_rungs(spec: Spec, cell: Cell, field: int) -> list[Rung]:
    """The rungs under the overrides: the table, then the default for a job that takes a model."""

    def offer(layer: int, offered: str, where: str) -> Rung:
        return Rung.of(FIELDS[field], SOURCES[layer], offered, won=_came_from(cell, field, layer), where=where)

    pick = spec.picks.get((cell["scenario"], cell["job"]))
    if pick is None:
        rungs = [_no_offer(field, TABLE)]
    else:
        rungs = [offer(TABLE, pick[field], spec.pick_place(cell["scenario"], cell["job"]))]
    if cell["tier"] != DETERMINISTIC:
        default_layer = NO_HARNESS if cell["scenario"] == DEGRADED else HARNESS_DEFAULT
        rungs.append(offer(default_layer, spec.default[field], spec.place("default")))
    return rungs


def _no_offer(field: int, layer: int) -> Rung:
    return Rung.of(FIELDS[field], SOURCES[layer], offered=None, won=False, where=None)


def _came_from(cell: Cell, field: int, layer: int) -> bool:
    source: str | None = cell[f"{FIELDS[field]}_source"]
    return source == SOURCES[layer]


def _notes(layers: Layers, cell: Cell) -> list[str]:
    spec = layers.tables.spec
    job = cell["job"]
    notes = []
    if cell["cross_harness"]:
        notes.append(f"It crosses harnesses: the table puts the anchor, {spec.anchor or 'the default'}, on another.")
    if not cell["runnable"]:
        notes.append(f"It cannot run: {cell['harness']} is not installed in {cell['scenario']}.")
    if job in spec.rides:
        notes.append(f"It rides the session of {spec.rides[job]}, and takes no seat of its own.")
    passed_over = np.flatnonzero(layers.undispatched & (layers.target == layers.names.jobs.index(job)))
    notes += [f"The host ignores the override at {where}." for where in layers.overrides.where(passed_over)]
    return notes
