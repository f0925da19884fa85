"""One cell of a council's board, explained in sentences and layer by layer."""

from collections.abc import Iterator

from councilsim.core.blocks import Step, Why
from councilsim.core.findings import DEFAULTS
from councilsim.core.words import pick_text
from councilsim.policies.council.rules.one_set import Offered, OneSet, Resolved
from councilsim.policies.council.rules.spec import DEGRADED, Spec
from councilsim.policies.council.rules.tables import HARNESS_DEFAULT, NO_HARNESS, TABLE, TASK, TIER
from councilsim.policies.council.rules.words import provider_words, scenario_words


def was_words(now: Resolved, before: Resolved | None) -> str | None:
    """What a cell had before a change, of the fields that differ. None if it has what it had."""
    if before is None:
        return None
    if not before.exists:
        return "not there"
    if now.model != before.model:
        return pick_text(before.model, None if before.effort == now.effort else before.effort)
    return None if now.effort == before.effort else before.effort


def is_masked(now: Resolved, before: Resolved | None) -> bool:
    """Whether the table changes for a cell, and an override hides all of that."""
    return before is not None and before.exists and now.base != before.base and was_words(now, before) is None


def needs_words(spec: Spec, cell: Resolved) -> str:
    """What a cell that cannot run lacks."""
    return f"needs {provider_words(spec.models[cell.model or ''])}"


def why(own: OneSet, now: Resolved, before: Resolved | None, host_noun: str) -> Why:
    """The explanation of one of a set's cells."""
    spec = own.layers.tables.spec
    context = [now.job, scenario_words(spec, now.scenario)]
    if own.name != DEFAULTS:
        context.append(own.name)
    if now.model is None:
        return Why(" · ".join(context), "No model", ["Plain code does this job."], [])
    sentences = [*_about_the_pick(spec, now, before, host_noun), *_asides(own, now)]
    return Why(" · ".join(context), f"{now.model} at {now.effort} effort", sentences, list(_steps(own, now, before)))


def _about_the_pick(spec: Spec, now: Resolved, before: Resolved | None, host_noun: str) -> Iterator[str]:
    if not now.runnable:
        yield f"It cannot run: {now.model} {needs_words(spec, now)}, which such a host lacks."
    if is_masked(now, before):
        yield f"This {host_noun}'s override wins, so it will not see the table's move to {_words(now.base)}."
    elif now.is_overridden:
        yield f"This {host_noun}'s override beats the table."
    elif now.model_layer == TABLE:
        yield "The table decides."
    else:
        yield "No table has a pick for it, so it gets the default."
    if before is not None and before.exists and was_words(now, before):
        yield f"Before the change it had {pick_text(before.model, before.effort)}."


def _asides(own: OneSet, now: Resolved) -> Iterator[str]:
    spec = own.layers.tables.spec
    if own.is_dropped:
        yield "The host drops its whole settings file, which names a model or an effort that the council lacks."
    elif own.has_ignored_override(now.job):
        yield "Its settings have an override of this job that the host ignores."
    if now.job in spec.rides:
        yield f"It rides the session of {spec.rides[now.job]}."
    if spec.jobs[now.job].live is False:
        yield "No feature asks for this job yet."


def _steps(own: OneSet, now: Resolved, before: Resolved | None) -> Iterator[Step]:
    spec = own.layers.tables.spec
    if any(now.task) or any(now.tier):
        task_place, tier_place = own.places_of_overrides(now.job, now.scenario)
        yield _step("Job override", now, TASK, _words(now.task), task_place)
        yield _step("Tier override", now, TIER, _words(now.tier), tier_place)

    table = _words(now.base) if (now.scenario, now.job) in spec.picks else ""
    if table and before is not None and before.exists and before.base != now.base:
        table = f"{_words(before.base)} → {table}"
    yield _step("Table", now, TABLE, table, spec.pick_place(now.scenario, now.job))
    default_layer = NO_HARNESS if now.scenario == DEGRADED else HARNESS_DEFAULT
    yield _step("Default", now, default_layer, str(spec.default), spec.place("default"))


def _step(title: str, cell: Resolved, layer: int, text: str, where: str) -> Step:
    if not text:
        return Step(title, "none")
    won = [field for field, own in (("model", cell.model_layer), ("effort", cell.effort_layer)) if own == layer]
    if not won:
        return Step(title, "hidden", text, where)
    return Step(title, "✓ wins" if len(won) > 1 else f"✓ gives the {won[0]}", text, where, "notable")


def _words(offered: Offered) -> str:
    return " ".join(filter(None, offered))
