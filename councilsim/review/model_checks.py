"""Findings about the models that a policy really uses: retired, retiring, or asked for an effort that they reject."""

import os
import shlex
from collections.abc import Iterable, Iterator
from datetime import date
from functools import cache
from typing import NamedTuple

from councilsim.core.errors import nearest
from councilsim.core.findings import ERROR, WARNING, Finding, FindingsByChange
from councilsim.core.offers import Offer, Reliance, Use
from councilsim.core.options import Options
from councilsim.core.policy import Run
from councilsim.core.words import first_few
from councilsim.models.facts import listed
from councilsim.models.identity import PLACEHOLDER, identity_of, likely_model, same_model
from councilsim.models.known import Known
from councilsim.models.sellers import maker_of
from councilsim.models.spelling import without_prefix

MODEL_RETIRED = "model-retired"
MODEL_RETIRING = "model-retiring"
EFFORT_UNSUPPORTED = "effort-unsupported"
NOTICE_DAYS = 90
MOST_JOBS_NAMED = 5
MOST_ARRIVALS_JUDGED = 50
# How alike, from 0 to 1, a stated name must be to one in use for it to be taken for a slip.
MISSPELT = 0.85


class Fault(NamedTuple):
    """What is wrong with a model at an effort, wherever it is used."""

    code: str
    severity: str
    message: str
    remedy: str


class FaultyUse(NamedTuple):
    """One use of a model that has a fault."""

    fault: Fault
    use: Use

    @property
    def key(self) -> tuple[object, ...]:
        """What stays the same when a file is reformatted, or a model is spelt in another way."""
        offer, effort, job, _, scenario, override_set, _ = self.use
        model = identity_of(offer.vendor_id or offer.model)
        rejected = effort if self.fault.code == EFFORT_UNSUPPORTED else None
        return self.fault.code, model, offer.seller, rejected, job, scenario, override_set


class ModelCheck:
    """One run's models, held against what is known of them.

    Attributes:
        known: The facts that it is held against.
        faulty: Each use that has a fault.
        offers: Every model that it uses.
        slips: Findings about names in the project file's `[models]` that seem to be misspelt.
    """

    def __init__(self, run: Run, options: Options) -> None:
        known = Known(run.stated)
        self.known = known
        offers: dict[Offer, None] = {}

        @cache
        def faults_of(offer: Offer, effort: str | None) -> list[Fault]:
            offers[offer] = None
            return list(_faults(known, offer, effort, run))

        def worst_severity(offer: Offer, effort: str | None) -> str | None:
            severities = {fault.severity for fault in faults_of(offer, effort)}
            return next((severity for severity in (ERROR, WARNING) if severity in severities), None)

        traffic = options.get("traffic")
        uses = run.faulty_uses(worst_severity, () if traffic is None else traffic.jobs)
        self.faulty = [FaultyUse(fault, use) for use in uses for fault in faults_of(use.offer, use.effort)]
        self.offers = list(offers)
        self.slips = list(_slips(known, offers, run.stated.source))

    def findings(self) -> list[Finding]:
        """All that is wrong."""
        return [*_as_findings(self.faulty), *self.slips]


def doubtful_names(old: ModelCheck, new: ModelCheck) -> Iterator[str]:
    """Sentences about the models that a change brings in, of which nothing is known.

    Such a model may be newer than the facts, so it is no finding.
    """
    were_there = {offer.model for offer in old.offers}
    arrivals = {offer.model: offer for offer in new.offers if offer.model not in were_there}
    unchecked = []
    for offer in list(arrivals.values())[:MOST_ARRIVALS_JUDGED]:
        name = offer.vendor_id or offer.model
        if new.known.names_for(offer) or listed(identity_of(name).model) or "*" in name:
            continue
        if meant := likely_model(name):
            yield f"Check the name {offer.model}: no such model is known, and it is very like {meant}."
        elif offer.seller is not None and maker_of(name) is not None:
            unchecked.append(offer.model)
    if unchecked:
        yield f"Nothing is known of {first_few(unchecked)}, so a wrong name or a retirement would not show."


def model_changes(old: ModelCheck, new: ModelCheck) -> FindingsByChange:
    """The findings of a change. A fault that was there counts as new for a job that now leans on it more."""
    old_reliance = _reliance_by_key(old.faulty)
    new_reliance = _reliance_by_key(new.faulty)

    def was_there(each: FaultyUse) -> bool:
        return each.key in old_reliance and new_reliance[each.key] <= old_reliance[each.key]

    old_slips = {finding.identity for finding in old.slips}
    introduced = _as_findings(each for each in new.faulty if not was_there(each))
    existing = _as_findings(filter(was_there, new.faulty))
    for finding in new.slips:
        (existing if finding.identity in old_slips else introduced).append(finding)
    return FindingsByChange(
        introduced, existing, _as_findings(each for each in old.faulty if each.key not in new_reliance)
    )


def _reliance_by_key(faulty: Iterable[FaultyUse]) -> dict[tuple[object, ...], Reliance]:
    # The strongest comes last, and so stays.
    return {each.key: each.use.reliance for each in sorted(faulty, key=lambda each: each.use.reliance)}


def _faults(known: Known, offer: Offer, effort: str | None, run: Run) -> Iterator[Fault]:
    facts = known.facts(offer)
    _, seller = known.as_sold(offer)
    is_named = seller is None or offer.model.startswith(f"{seller}/")
    model = offer.model if is_named else f"{offer.model} on {seller}"
    if "/" in offer.model and offer.vendor_id and not same_model(offer.model, offer.vendor_id):
        model += f" (which is {without_prefix(offer.vendor_id)})"

    if known.is_retired(offer):
        message = f"{model} was retired on {facts.retires}, so its calls fail."
        yield Fault(MODEL_RETIRED, ERROR, message, _move_on(offer, _lasting_successor(known, offer), run))
    elif facts.retires is not None and _is_soon(facts.retires, known.day):
        message = f"{model} will be retired on {facts.retires}."
        yield Fault(MODEL_RETIRING, WARNING, message, _move_on(offer, _lasting_successor(known, offer), run))

    if known.rejects(offer, effort):
        remedy = f"Use one of: {', '.join(facts.efforts)}." if facts.efforts else "Give it another effort, or none."
        yield Fault(EFFORT_UNSUPPORTED, ERROR, f"{model} does not take the effort {effort}.", remedy)


def _is_soon(retires: date, day: date) -> bool:
    return (retires - day).days <= NOTICE_DAYS


def _lasting_successor(known: Known, offer: Offer) -> str | None:
    """The first successor which is not itself on its way out."""
    seen = set()
    successor = known.facts(offer).successor
    while successor is not None and successor not in seen:
        seen.add(successor)
        facts = known.facts(Offer(successor, offer.seller, offer.provider))
        if facts.retires is None or not _is_soon(facts.retires, known.day):
            return successor
        successor = facts.successor
    return None


def _move_on(offer: Offer, successor: str | None, run: Run) -> str:
    """The remedy, with the command that carries it out where there is one."""
    files = run.editable_files()
    if files is None:
        return f"Move to another model, such as its successor, {successor}." if successor else "Move to another model."
    policy, overrides = (name if name and os.path.exists(name) else None for name in files)
    # Other sellers may keep the model, or have another successor for it.
    needs_prefix = "/" not in offer.model and offer.seller not in (None, maker_of(offer.vendor_id or offer.model))
    old = f"{offer.seller}/{offer.model}" if needs_prefix else offer.model
    new = (successor or PLACEHOLDER).removeprefix(f"{offer.seller}/")
    words = [*filter(None, [policy]), "--retire", old, new, *(["--overrides", overrides] if overrides else [])]
    opening = "Move to its successor, or to another model" if successor else f"Put a model in place of {PLACEHOLDER}"
    if "/" in offer.model and offer.vendor_id:
        opening += ", once it is deployed under that name"
    return f"{opening}: councilsim edit {shlex.join(words)} -o retire.patch"


def _as_findings(faulty: Iterable[FaultyUse]) -> list[Finding]:
    """One finding for each fault in each place, which names the jobs that it reaches."""
    by_place: dict[tuple[Fault, str, str | None], list[Use]] = {}
    for fault, use in faulty:
        by_place.setdefault((fault, use.where, use.override_set), []).append(use)

    findings = []
    for (fault, where, override_set), uses in by_place.items():
        scenarios = {use.scenario for use in uses}
        findings.append(
            Finding(
                fault.code,
                fault.severity,
                fault.message,
                where,
                subject=uses[0].offer.model,
                example=_example(uses),
                remedy=fault.remedy,
                override_set=override_set,
                scenario=scenarios.pop() if len(scenarios) == 1 else None,
            )
        )
    return findings


def _example(uses: list[Use]) -> str:
    roles = {
        Reliance.SOLE: "Nothing else can serve",
        Reliance.FIRST_CHOICE: "It is chosen for",
        Reliance.LAST_RESORT: "One outage would leave nothing else for",
        Reliance.FALLBACK: "It is a fallback for",
    }
    sentences = []
    for reliance, opening in roles.items():
        jobs = {use.job: None for use in uses if use.reliance == reliance}
        if jobs:
            scenarios = {use.scenario: None for use in uses if use.scenario and use.reliance == reliance}
            place = f", in {first_few(scenarios)}" if scenarios else ""
            sentences.append(f"{opening} {first_few(jobs, MOST_JOBS_NAMED)}{place}.")
    return " ".join(sentences)


def _slips(known: Known, offers: Iterable[Offer], source: str) -> Iterator[Finding]:
    """A model may be described before it is used. But a slip for one that is in use would silently do nothing."""
    if not known.statements:
        return
    in_use = {*known.names_for(offer) for offer in offers}
    undescribed = {without_prefix(offer.model): offer.model for offer in offers if not known.names_for(offer)}
    for name in known.statements:
        if name in in_use or listed(identity_of(name).model):
            continue
        if meant := nearest(without_prefix(name), undescribed, MISSPELT):
            yield Finding(
                "unused-model",
                WARNING,
                message=f"The project file describes the model {name}, and the policy has no such model.",
                where=f"{source} (models.{name})",
                subject=name,
                example=f"It has {undescribed[meant]}, of which the project file says nothing.",
                remedy="Correct the name, if that is the one that you mean.",
            )
