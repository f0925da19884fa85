"""What changes between two routers, in every outage."""

import math
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import NamedTuple, cast

import numpy as np
import pandas as pd

from councilsim.core import limits
from councilsim.core.blocks import Block, with_formats
from councilsim.core.errors import InputError
from councilsim.core.findings import DEFAULTS, ERROR, UNSEEN_SETTING, WORK_REMOVED, Finding
from councilsim.core.frames import from_rows
from councilsim.core.hosts import HostEffects
from councilsim.core.options import Options
from councilsim.core.policy import Change, Weighing
from councilsim.core.thresholds import Thresholds
from councilsim.core.tokens import TOKEN_KINDS
from councilsim.core.words import counted, percent
from councilsim.io.ledger.batches import tallied
from councilsim.policies.router.ledger.compare import KEYS as LEDGER_KEYS
from councilsim.policies.router.ledger.moves import moved_calls
from councilsim.policies.router.review.misfits import changed_purpose
from councilsim.policies.router.review.proof import Move, moves
from councilsim.policies.router.review.run import RouterRun
from councilsim.policies.router.rules.candidates import (
    Candidates,
    Pick,
    fit_for_purpose,
    list_in_words,
    providers_of,
    turns_of,
    waiting_picks,
)
from councilsim.policies.router.rules.outages import outage_in_words
from councilsim.policies.router.rules.respelling import respellings, respelt
from councilsim.policies.router.rules.wildcards import list_for
from councilsim.policies.router.views.change import change_blocks

COLUMNS = (
    *("override_set", "job", "change"),
    *("provider_old", "model_old", "effort_old"),
    *("provider_new", "model_new", "effort_new"),
    "down",
)
STOPPING = ("lost", "removed")
NO_PICK = (None, None, None)


class EditedList(NamedTuple):
    """One job's list under one set, where it differs between the sides. A side that lacks the job has None."""

    override_set: str
    job: str
    old: Candidates | None
    new: Candidates | None

    def moves(self) -> list[Move]:
        """The pairs of different winners. A model that is only spelt in another way is the same winner."""
        old = self.old or ()
        new = self.new or ()
        spellings = respellings(old, new)
        if not spellings:
            return moves(old, new)
        as_written: dict[Pick | None, Pick] = {now: was for was, now in spellings.items()}
        return [move._replace(old=as_written.get(move.old, move.old)) for move in moves(respelt(old, spellings), new)]

    def change_of(self, move: Move) -> str:
        """What the frame calls one of its moves."""
        if self.old is None:
            return "added"
        if self.new is None:
            return "removed"
        if move.new is None:
            return "lost"
        return "gained" if move.old is None else "changed"


class RouterChange(Change):
    """Two routers. Its rows are the pairs of an old winner and a different new one, each with its smallest outage.

    `renamed` has the providers that the old side spelt in another way. It has the new spellings by now.
    """

    before: RouterRun
    after: RouterRun

    def __init__(self, before: RouterRun, after: RouterRun, renamed: Mapping[str, str]) -> None:
        self._renamed = renamed
        self.before = before
        self.after = after
        before.rival = after
        after.rival = before

    @cached_property
    def _edited(self) -> list[EditedList]:
        edited = []
        for name in {**self.after.sets, **self.before.sets}:
            # Where one side lacks a set, its users have the defaults there.
            old = self.before.sets.get(name, self.before.lists.jobs)
            new = self.after.sets.get(name, self.after.lists.jobs)
            for job in {**new, **old}:
                edit = EditedList(name, job, list_for(job, old), list_for(job, new))
                if edit.old != edit.new:
                    edited.append(edit)
        return edited

    @cached_property
    def _written(self) -> list[EditedList]:
        """The edited lists, without those that a set only takes from the defaults."""
        of_defaults = {edit.job: edit for edit in self._edited if edit.override_set == DEFAULTS}

        def is_inherited(edit: EditedList) -> bool:
            is_named = any(
                edit.job in run.overrides.sets.get(edit.override_set, ()) for run in (self.before, self.after)
            )
            # A set may also reach a job through the wildcard that serves it on one side.
            is_alike = edit._replace(override_set=DEFAULTS) == of_defaults.get(edit.job)
            return is_alike and not is_named

        return [edit for edit in self._edited if edit.override_set == DEFAULTS or not is_inherited(edit)]

    @cached_property
    def _rows(self) -> list[tuple[object, ...]]:
        remedy = "Compare fewer jobs or sets at a time."
        pairs = sum(_distinct_picks(edit.old) * _distinct_picks(edit.new) for edit in self._written)
        limits.within(pairs, limits.PROOF_ROWS, "pairs of candidates to compare", remedy)
        moves_of = {(edit.override_set, edit.job): edit.moves() for edit in self._written}
        rows: list[tuple[object, ...]] = []
        for edit in self._edited:
            key = (edit.override_set, edit.job)
            for move in moves_of[key if key in moves_of else (DEFAULTS, edit.job)]:
                picks = (*(move.old or NO_PICK), *(move.new or NO_PICK))
                rows.append((*key, edit.change_of(move), *picks, tuple(sorted(move.down))))
            limits.within(len(rows), limits.PROOF_ROWS, "rows of a diff", remedy)
        return rows

    def frame(self) -> pd.DataFrame:
        return with_formats(from_rows(self._rows, COLUMNS), {"model_old": "model", "model_new": "model"})

    def telling_rows(self) -> pd.DataFrame:
        return self._telling_rows

    @cached_property
    def _telling_rows(self) -> pd.DataFrame:
        """Where one of a rank's candidates is replaced, the others keep their calls, so their pairs tell nothing."""
        sides = [
            ((name, job, down, *picks[:3]), (name, job, down, *picks[3:])) for name, job, _, *picks, down in self._rows
        ]
        bystanders = {old for old, _ in sides} & {new for _, new in sides}
        frame = self.frame()
        return frame[[bystanders.isdisjoint(pair) for pair in sides]] if bystanders else frame

    def summary(self) -> str | None:
        jobs: dict[str, set[object]] = {"added": set(), "removed": set(), "at once": set(), "in an outage": set()}
        for _, job, change, *_, down in self._rows:
            if change in ("added", "removed"):
                jobs[str(change)].add(job)
            else:
                jobs["in an outage" if down else "at once"].add(job)
        parts = {
            "changed with every provider up": jobs["at once"],
            "changed only in an outage": jobs["in an outage"] - jobs["at once"],
            "added": jobs["added"],
            "removed": jobs["removed"],
        }
        return ", ".join(f"{counted(len(names), 'job')} {what}" for what, names in parts.items() if names) or None

    def moved_jobs(self) -> set[str]:
        return {str(job) for _, job, *_ in self._rows}

    def stopped_jobs(self) -> dict[str, str]:
        stopped = {
            edit.job: "everywhere" if edit.override_set == DEFAULTS else f"in {edit.override_set}"
            for edit in reversed(self._written)
            if any(changed_purpose(edit.job, edit.old or (), edit.new or ()))
        }
        for name, job, change, *_, down in sorted(self._rows, key=lambda row: len(cast("tuple[str]", row[-1]))):
            if self._is_more_fragile(str(name), str(job), str(change)):
                where = "everywhere" if change == "removed" else f"with {outage_in_words(cast('tuple[str]', down))}"
                stopped.setdefault(str(job), where if name == DEFAULTS else f"{where}, in {name}")
        return stopped

    def host_effects(self) -> HostEffects | None:
        hosts = list({**self.after.sets, **self.before.sets})
        if len(hosts) == 1:
            return None
        host_codes = {name: code for code, name in enumerate(hosts)}
        job_codes = {job: code for code, job in enumerate(sorted(self.moved_jobs()))}
        sees = np.zeros((len(hosts), len(job_codes)), bool)
        stops = np.zeros_like(sees)
        for name, job, change, *_ in self._rows:
            place = (host_codes[str(name)], job_codes[str(job)])
            sees[place] = True
            stops[place] |= self._is_more_fragile(str(name), str(job), str(change))
        misses = sees[0] & ~sees[1:]
        when = "" if "everywhere" in self.stopped_jobs().values() else " in some outage"
        return HostEffects("override set", hosts[1:], list(job_codes), sees[1:], misses, stops[1:], when)

    def _is_more_fragile(self, name: str, job: str, change: str) -> bool:
        """A job that moves to other providers stops in other outages than before. It counts if it takes fewer."""
        old, new = (run.sets.get(name, run.lists.jobs).get(job) for run in (self.before, self.after))
        return change in STOPPING and (not old or not new or len(providers_of(new)) < len(providers_of(old)))

    def unchanged(self) -> str:
        return "every job is served as before, in every outage"

    def edits(self) -> list[str]:
        sentences = [f"The provider {old} is now written {new}." for old, new in self._renamed.items()]
        for edit in self._written:
            subject = edit.job if edit.override_set == DEFAULTS else f"{edit.job}, in the set {edit.override_set},"
            sentences += _edits_that_no_row_shows(subject, edit.old, edit.new)
        old = self.before.lists.assumptions
        new = self.after.lists.assumptions
        sentences += [f"No longer true: {sentence}" for sentence in old if sentence not in new]
        sentences += [f"Now true: {sentence}" for sentence in new if sentence not in old]
        return sentences

    def findings(self) -> list[Finding]:
        found = [*self._losses(edit) for edit in self._written]
        return [*found, *self._unseen_settings()]

    def _losses(self, edit: EditedList) -> Iterator[Finding]:
        name, job, old, new = edit
        if old and new is None and name == DEFAULTS:
            yield Finding(
                WORK_REMOVED,
                ERROR,
                message=f"The job {job} is gone, so its callers will fail.",
                where=self.before.lists.places.get(job, self.before.lists.name),
                subject=job,
                example=f"Its list was {list_in_words(old)}.",
                remedy="Keep it until nothing asks for it. If nothing does, accept this.",
            )
        if not old or not new:
            return
        set_name = None if name == DEFAULTS else name
        yield from (finding._replace(override_set=set_name) for finding in changed_purpose(job, old, new))
        if _loses_its_fallback(old, new) or _loses_its_fallback(fit_for_purpose(old), fit_for_purpose(new)):
            is_overridden = job in self.after.overrides.sets.get(name, ())
            yield Finding(
                "lost-fallback",
                ERROR,
                message=f"{job} survived any one outage, and now stops when {new[0].provider} is down.",
                where=self.after.place_of_override(name, job)
                if is_overridden
                else self.after.lists.places.get(job, new[0].where),
                subject=job,
                example=f"Its list goes from {list_in_words(old)}, to {list_in_words(new)}.",
                remedy="Keep a fallback on another provider.",
                override_set=set_name,
            )

    def _unseen_settings(self) -> Iterator[Finding]:
        if not self.before.lists.origins:
            # The file is new, so no setting has changed.
            return
        old = self.before.lists.unmodelled
        new = self.after.lists.unmodelled
        for name, setting in {**old, **new}.items():
            if name in old and name in new and old[name].digest == new[name].digest:
                continue
            if setting.comes_and_goes and not (name in old and name in new):
                continue
            if setting.job and not (setting.job in self.before.lists.jobs and setting.job in self.after.lists.jobs):
                continue
            how = "removed" if name not in new else "changed" if name in old else "added"
            yield Finding(
                UNSEEN_SETTING,
                ERROR,
                message=f"The setting {name} is {how}, and councilsim does not model it.",
                where=setting.where,
                subject=f"{name} {new[name].digest if name in new else how}",
                example="It may change who serves a call, or whether anyone does.",
                remedy="Review this setting yourself, then accept it.",
                certain=False,
            )

    def weigh(self, old: Options, new: Options, thresholds: Thresholds) -> Weighing:
        if thresholds.beyond_traffic(new) != Thresholds():
            raise InputError("the only threshold for a router is on its cost, and that needs --traffic FILE.")
        if new.get("ledger") is None:
            return Weighing()
        calls = tallied(new.get("ledger"), LEDGER_KEYS, TOKEN_KINDS)
        return Weighing({"traffic": moved_calls(self.before, self.after, calls)})

    def blocks(self) -> list[Block]:
        return change_blocks(self.telling_rows())


def _loses_its_fallback(old: Candidates, new: Candidates) -> bool:
    return len(providers_of(old)) > 1 and len(providers_of(new)) == 1


def _distinct_picks(candidates: Candidates | None) -> int:
    """Not being served counts as one."""
    return len({candidate.pick for candidate in candidates or ()}) + 1


def _edits_that_no_row_shows(subject: str, old: Candidates | None, new: Candidates | None) -> Iterator[str]:
    if old is None or new is None:
        if not (old or new):
            yield f"{subject} is {'added' if old is None else 'removed'}. Nothing can serve it."
        return
    spellings = respellings(old, new)
    for was_spelt, now_spelt in spellings.items():
        yield f"{subject} spells {was_spelt.model} as {now_spelt.model}, which is the same model."
    old = respelt(old, spellings)
    before = {candidate.pick: candidate for candidate in old}
    for pick, candidate in {each.pick: each for each in new if each.pick in before}.items():
        if before[pick].rates != candidate.rates:
            yield f"{subject} gives {pick} another price."
        if before[pick].same_as != candidate.same_as:
            was_really, is_really = (each.same_as or "itself" for each in (before[pick], candidate))
            yield f"{subject} says that {pick} is really {is_really}, where it was {was_really}."
    if waiting_picks(old) != waiting_picks(new):
        yield (
            f"{subject} changes the fallbacks that wait on a provider already in its list. Those help when one model "
            f"fails, and never in an outage. Its list is now {list_in_words(new)}."
        )
    for was in (turn.shares() for turn in turns_of(old) if len(turn.candidates) > 1):
        for now in (turn.shares() for turn in turns_of(new)):
            kept = [pick for pick in was if pick in now]
            if any(not math.isclose(now[pick] / was[pick], now[kept[0]] / was[kept[0]]) for pick in kept):
                parts = ", ".join(f"{pick} {percent(was[pick])} → {percent(now[pick])}" for pick in kept)
                yield f"{subject} shares its calls differently: {parts}."
