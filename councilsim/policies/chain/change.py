"""What changes between two chains: for the requests, and in the config beyond what they show."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from councilsim.core.blocks import Block
from councilsim.core.compare import ADDED, CHANGED, REMOVED, differing
from councilsim.core.findings import ERROR, WORK_REMOVED, Finding
from councilsim.core.precedence import Flags
from councilsim.core.words import counted, first_few
from councilsim.policies.cases.change import UNSET, TableChange, unseen_setting
from councilsim.policies.chain.config import Config, Profile
from councilsim.policies.chain.requests import PROFILE, read_requests, uses_profile
from councilsim.policies.chain.run import ChainRun
from councilsim.policies.chain.sweep import OUTCOMES

NOT_SHOWN = "None of the requests shows it."
UNKNOWN_PLACE = "the config"


class ChainChange(TableChange):
    """Two chains, run on the same requests.

    Its rows are the requests whose model, engine, mismatch or rejection changes, or whose profile one side lacks.
    """

    before: ChainRun
    after: ChainRun

    def __init__(self, old: Config, new: Config, given: pd.DataFrame | None) -> None:
        self.old = old
        self.new = new
        self.requests = read_requests(given, new, old)
        self.before = ChainRun(old, self.requests, made_up=given is None)
        self.after = ChainRun(new, self.requests, made_up=given is None)

    def work_out_changes(self) -> pd.DataFrame:
        had_profile = self.before.has_profile
        has_profile = self.after.has_profile
        moved = differing(self.before.swept, self.after.swept, ("model", "engine", "mismatch", "rejected"))
        rows = np.flatnonzero(moved | (had_profile != has_profile))
        change = np.full(len(rows), CHANGED, np.int8)
        change[~has_profile[rows]] = REMOVED
        change[~had_profile[rows]] = ADDED
        return self.side_by_side(rows, change, OUTCOMES)

    def summary(self) -> str | None:
        requests = counted(len(self.requests), "enumerated request" if self.after.made_up else "request")
        if len(self.changes):
            return f"{len(self.changes):,} of {requests} resolve differently"
        if self.edits() or self.old.thinking_levels != self.new.thinking_levels:
            return f"the config changes, though none of {requests} gets another model or engine"
        return None

    def blocks(self) -> list[Block]:
        if self.changes.empty:
            return []
        return [self.by_outcome(("model", "engine", "mismatch"), also_by=("change", PROFILE))]

    def work_out_edits(self) -> Iterator[str]:
        was = self.old.default_model
        now = self.new.default_model
        if was != now and not self._moved("model", "default").any():
            yield f"The default layer's model goes {_from_to(was, now)}. {NOT_SHOWN}"
        yield from self._profile_edits()
        yield from _option_edits(self.old, self.new)

    def _profile_edits(self) -> Iterator[str]:
        """What differs in the profiles, where no request moves for it."""
        moved = {field: self._moved(field, "profile") for field in Profile._fields}
        for name in {**self.old.profiles, **self.new.profiles}:
            was = self.old.profiles.get(name)
            now = self.new.profiles.get(name)
            if was == now:
                continue
            uses_it = uses_profile(self.requests, self.new, name)
            if was is None or now is None:
                if not uses_it.any():
                    yield f"The profile {name} is {'added' if was is None else 'removed'}. {NOT_SHOWN}"
                continue
            for field, old_offer, new_offer in zip(Profile._fields, was, now):
                is_shown = (moved[field] & uses_it).any()
                if old_offer != new_offer and not is_shown:
                    yield f"The {field} of the profile {name} goes {_from_to(old_offer, new_offer)}. {NOT_SHOWN}"

    def _moved(self, field: str, layer: str) -> Flags:
        """The requests whose model or engine changes, and comes from this layer on either side."""
        old = self.before.swept
        new = self.after.swept
        source = f"{field}_source"
        is_from_layer: Flags = ((old[source] == layer) | (new[source] == layer)).to_numpy()
        return differing(old, new, [field]) & is_from_layer

    def findings(self) -> list[Finding]:
        return [*self._removed_profiles(), *self._faults_that_spread(), *self._changed_thinking_levels()]

    @property
    def _removed_profile_ids(self) -> list[str]:
        return [name for name in self.old.profiles if name not in self.new.profiles]

    def _removed_profiles(self) -> Iterator[Finding]:
        for name in self._removed_profile_ids:
            example = "A request that names it is an error."
            if not self.after.made_up:
                count = int(uses_profile(self.requests, self.old, name).sum())
                example += f" This is so for {count:,} of {counted(len(self.requests), 'request')}."
            yield Finding(
                code=WORK_REMOVED,
                severity=ERROR,
                message=f"The profile {name} is removed.",
                where=self.old.places.get(("profile", name), UNKNOWN_PLACE),
                subject=name,
                example=example,
                remedy="Put it back, or accept this once no request names it.",
            )

    def _faults_that_spread(self) -> Iterator[Finding]:
        """Requests that newly have a fault which others had before, so that it would pass for an old finding."""
        old_identities = {finding.identity for finding in self.before.findings()}
        old_rows_by_fault: dict[tuple[str, str], list[int]] = {}
        for fault in self.before.faults:
            old_rows_by_fault.setdefault((fault.severity, fault.message), []).extend(fault.rows.tolist())
        for fault in self.after.faults:
            if self.after.finding(fault).identity not in old_identities:
                continue
            old_rows = old_rows_by_fault.get((fault.severity, fault.message), [])
            new_rows = fault.rows[~np.isin(fault.rows, old_rows)]
            if len(new_rows):
                yield self.after.finding(fault._replace(rows=new_rows))

    def _changed_thinking_levels(self) -> Iterator[Finding]:
        # A removed profile has a finding of its own.
        removed_tables = {("profiles", name) for name in self._removed_profile_ids}
        for key in {**self.old.thinking_levels, **self.new.thinking_levels}:
            was = self.old.thinking_levels.get(key, UNSET)
            now = self.new.thinking_levels.get(key, UNSET)
            if was == now or key[:2] in removed_tables:
                continue
            setting = ".".join(key)
            yield unseen_setting(
                name=setting,
                key=setting,
                was=was,
                now=now,
                where=self.new.places.get(key) or self.old.places.get(key, UNKNOWN_PLACE),
                consequence="The same model may answer differently, and at another cost.",
            )


def _option_edits(old: Config, new: Config) -> Iterator[str]:
    if old.has_config != new.has_config:
        yield f"A request that names no profile now has {new.profile_id(None) or 'none'} as its profile."
    if old.strict != new.strict:
        yield f"Strict mode is turned {'on' if new.strict else 'off'}."
    engines_on_one_side = set(old.engines) ^ set(new.engines)
    if engines_on_one_side:
        yield f"The engines that a model can imply differ in {first_few(sorted(engines_on_one_side))}."
    if old.capabilities != new.capabilities:
        yield "The table of what each model can do changes."


def _from_to(was: str | None, now: str | None) -> str:
    return f"from {was or 'none'} to {now or 'none'}"
