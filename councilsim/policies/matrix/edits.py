"""How the rules of two matrices differ as they are written, whatever that does to any context."""

from collections.abc import Hashable, Iterator
from typing import NamedTuple

from councilsim.core.file import short_digest
from councilsim.core.findings import Finding
from councilsim.core.words import clipped, in_words
from councilsim.policies.cases.change import UNSET, unseen_setting
from councilsim.policies.matrix.rules import Rule, Rules

LONGEST_VALUE = 60


class Edit(NamedTuple):
    """A rule before and after. An added rule has no `was`, and a removed one no `now`."""

    was: Rule | None
    now: Rule | None

    @property
    def rule(self) -> Rule:
        """The rule as it last was."""
        rule = self.now or self.was
        assert rule is not None
        return rule

    def in_words(self) -> str | None:
        """The edit as a sentence, or None if only keys that councilsim does not model differ."""
        was, now = self
        if was is None:
            return f"Rule {self.rule.id} is added."
        if now is None:
            return f"Rule {was.id} is removed."
        if was.id != now.id:
            return f"Rule {was.id} is renamed {now.id}."
        parts = []
        if was.selector != now.selector:
            parts.append(f"selects {in_words(now.selector)} instead of {in_words(was.selector)}")
        if was.priority != now.priority:
            parts.append(f"has priority {now.priority} instead of {was.priority}")
        if was.pick != now.pick:
            parts.append(f"picks {now.pick_text} instead of {was.pick_text}")
        return f"Rule {now.id} {', and '.join(parts)}." if parts else None


def rule_edits(old: Rules, new: Rules) -> list[Edit]:
    """Each rule that differs. A rule that is removed, and added under another id, is one edit."""
    old_by_id = {rule.id: rule for rule in old.ranked}
    new_ids = {rule.id for rule in new.rules}
    removed_by_content: dict[Hashable, list[Rule]] = {}
    for rule in old.ranked:
        if rule.id not in new_ids:
            removed_by_content.setdefault(_all_but_id(rule), []).append(rule)

    edits = []
    for rule in new.ranked:
        was = old_by_id.get(rule.id)
        if was is None:
            alike = removed_by_content.get(_all_but_id(rule))
            if alike:
                was = alike.pop(0)
        if was != rule:
            edits.append(Edit(was, rule))
    for still_removed in removed_by_content.values():
        edits += [Edit(rule, None) for rule in still_removed]
    return edits


def _all_but_id(rule: Rule) -> Hashable:
    return frozenset(rule.selector.items()), rule.priority, rule.pick, frozenset(rule.unseen.items())


def unseen_settings(old: Rules, new: Rules, edits: list[Edit]) -> Iterator[Finding]:
    """A finding for each key that councilsim does not model, in each rule where it differs."""
    # What every rule on both sides has, such as `enabled: true`, says nothing of a rule that comes or goes.
    settings_by_rule = [set(rule.unseen.items()) for rule in (*old.rules, *new.rules)]
    common = dict(set.intersection(*settings_by_rule))
    for edit in edits:
        rule = edit.rule
        before = edit.was.unseen if edit.was else common
        after = edit.now.unseen if edit.now else common
        for key in {**before, **after}:
            was = before.get(key, UNSET)
            now = after.get(key, UNSET)
            if was != now:
                yield unseen_setting(
                    name=f"Rule {rule.id}'s {key}",
                    key=f"{rule.id}.{key}",
                    was=_shortened(was),
                    now=_shortened(now),
                    where=rule.where,
                    consequence=f"It may change what {in_words(rule.selector)} gets.",
                    shape=rule.shape,
                )


def _shortened(value: str) -> str:
    """A long value is cut short, with a digest so that accepting it accepts no other."""
    if len(value) <= LONGEST_VALUE:
        return value
    return f"{clipped(value, LONGEST_VALUE // 2)} sha256:{short_digest(value)}"
