"""What changes between two chains: for the requests, and in the config beyond what they show."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from councilsim.core.blocks import Block
from councilsim.core.compare import ADDED, CHANGED, REMOVED, changes_frame, differing
from councilsim.core.findings import ERROR, Finding
from councilsim.core.policy import Change
from councilsim.core.precedence import Flags
from councilsim.core.words import counted, first_few
from councilsim.policies.cases.views import by_outcome
from councilsim.policies.chain.config import Config, Profile
from councilsim.policies.chain.run import ChainRun
from councilsim.policies.chain.sweep import OUTCOMES, read_requests, with_profile

NOT_SHOWN = "None of the requests shows it."
UNSET = "(unset)"


class ChainChange(Change):
    """Two chains, run on the same requests."""

    before: ChainRun
    after: ChainRun

    def __init__(self, old: Config, new: Config, given: Any) -> None:
        self.old = old
        self.new = new
        self.requests = read_requests(given, new, old)
        self.before = ChainRun(old, self.requests, made_up=given is None)
        self.after = ChainRun(new, self.requests, made_up=given is None)

    def frame(self) -> pd.DataFrame:
        """The requests whose model, engine, mismatch or rejection changes, or whose profile one side lacks."""
        return self._changes.copy(deep=False)

    @cached_property
    def _changes(self) -> pd.DataFrame:
        old, new = self.before.swept, self.after.swept
        had, has = self.before.present, self.after.present
        rows = np.flatnonzero(differing(old, new, ("model", "engine", "mismatch", "rejected")) | (had != has))
        change = np.select([~had[rows], ~has[rows]], [ADDED, REMOVED], CHANGED).astype(np.int8)
        return changes_frame(old, new, OUTCOMES, rows, change).set_axis(new.index[rows])

    def summary(self) -> str | None:
        requests = counted(len(self.requests), "enumerated request" if self.after.made_up else "request")
        if len(self._changes):
            return f"{len(self._changes):,} of {requests} resolve differently"
        if self._edits or self.old.thinking_levels != self.new.thinking_levels:
            return f"the config changes, though none of {requests} gets another model or engine"
        return None

    def edits(self) -> list[str]:
        return list(self._edits)

    @cached_property
    def _edits(self) -> list[str]:
        return [*self._layer_edits(), *self._option_edits()]

    def _layer_edits(self) -> Iterator[str]:
        """What the config offers to the default and profile layers, where no request moves for it."""
        old, new = self.old, self.new
        if old.default_model != new.default_model and not self._moved("model", "default").any():
            yield f"The default layer's model goes {_from_to(old.default_model, new.default_model)}. {NOT_SHOWN}"
        moved = {field: self._moved(field, "profile") for field in Profile._fields}
        for name in {**old.profiles, **new.profiles}:
            was, now = old.profiles.get(name), new.profiles.get(name)
            if was == now:
                continue
            uses_it = with_profile(self.requests, new, name)
            if was is None or now is None:
                if not uses_it.any():
                    yield f"The profile {name} is {'added' if was is None else 'removed'}. {NOT_SHOWN}"
                continue
            for field, before, after in zip(Profile._fields, was, now):
                if before != after and not (moved[field] & uses_it).any():
                    yield f"The {field} of the profile {name} goes {_from_to(before, after)}. {NOT_SHOWN}"

    def _moved(self, field: str, layer: str) -> Flags:
        """The requests whose model or engine changes, and comes from this layer on either side."""
        old, new = self.before.swept, self.after.swept
        from_layer = (old[f"{field}_source"] == layer) | (new[f"{field}_source"] == layer)
        moved: Flags = differing(old, new, [field]) & from_layer.to_numpy()
        return moved

    def _option_edits(self) -> Iterator[str]:
        old, new = self.old, self.new
        if old.has_config != new.has_config:
            yield f"A request that names no profile now has {new.profile_id(None) or 'none'} as its profile."
        if old.strict != new.strict:
            yield f"Strict mode is turned {'on' if new.strict else 'off'}."
        if engines := set(old.engines) ^ set(new.engines):
            yield f"The engines that a model can imply differ in {first_few(sorted(engines))}."
        if old.capabilities != new.capabilities:
            yield "The table of what each model can do changes."

    def findings(self) -> list[Finding]:
        return [*self._removed_profiles(), *self._faults_that_spread(), *self._thinking_levels()]

    def _removed_profiles(self) -> Iterator[Finding]:
        for name in self.old.profiles:
            if name in self.new.profiles:
                continue
            example = "A request that names it is an error."
            if not self.after.made_up:
                count = int(with_profile(self.requests, self.old, name).sum())
                example += f" This is so for {count:,} of {counted(len(self.requests), 'request')}."
            yield Finding(
                "work-removed",
                ERROR,
                f"The profile {name} is removed.",
                self.old.places.get(("profile", name), "the config"),
                name,
                example,
                "Put it back, or accept this once no request names it.",
            )

    def _faults_that_spread(self) -> Iterator[Finding]:
        """Requests that newly have a fault which others had before, so that it would pass for an old finding."""
        old_findings = {finding.identity for finding in self.before.findings()}
        old_rows: dict[tuple[str, str], list[int]] = {}
        for fault in self.before.faults:
            old_rows.setdefault((fault.severity, fault.message), []).extend(fault.rows.tolist())
        for fault in self.after.faults:
            if self.after.finding(fault).identity in old_findings:
                rows = fault.rows[~np.isin(fault.rows, old_rows.get((fault.severity, fault.message), []))]
                if len(rows):
                    yield self.after.finding(fault._replace(rows=rows))

    def _thinking_levels(self) -> Iterator[Finding]:
        old, new = self.old, self.new
        removed = {("profiles", name) for name in old.profiles if name not in new.profiles}
        for key in {**old.thinking_levels, **new.thinking_levels}:
            was, now = old.thinking_levels.get(key, UNSET), new.thinking_levels.get(key, UNSET)
            if was == now or key[:2] in removed:
                continue
            setting = ".".join(key)
            yield Finding(
                "unseen-setting",
                ERROR,
                f"{setting} goes from {was} to {now}, and councilsim does not model it.",
                new.places.get(key) or old.places.get(key, "the config"),
                f"{setting}={now}",
                "The same model may answer differently, and at another cost.",
                "Review this setting yourself, then accept it.",
                certain=False,
            )

    def blocks(self) -> list[Block]:
        if self.frame().empty:
            return []
        fields = ("model", "engine", "mismatch")
        return [by_outcome(self.frame(), fields, len(self.after.requests), "change", "profile")]


def _from_to(before: str | None, after: str | None) -> str:
    return f"from {before or 'none'} to {after or 'none'}"
