"""How the rules of two matrices differ as they are written, whatever that does to any context."""

from collections.abc import Iterator
from hashlib import sha256
from typing import NamedTuple

from councilsim.core.findings import ERROR, Finding
from councilsim.core.words import clipped, in_words
from councilsim.policies.matrix.rules import Rule, Rules

UNSET = "(unset)"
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
        """The edit, or None if only keys that councilsim does not model differ."""
        was, now = self
        if was is None or now is None:
            return f"Rule {self.rule.id} is {'added' if was is None else 'removed'}."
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
    before = {rule.id: rule for rule in old.ranked}
    after = {rule.id: rule for rule in new.ranked}
    removed: dict[object, list[Rule]] = {}
    for rule in before.values():
        if rule.id not in after:
            removed.setdefault(_all_but_id(rule), []).append(rule)

    edits = []
    for rule in after.values():
        if rule.id not in before:
            alike = removed.get(_all_but_id(rule))
            edits.append(Edit(alike.pop(0) if alike else None, rule))
        elif before[rule.id] != rule:
            edits.append(Edit(before[rule.id], rule))
    return edits + [Edit(rule, None) for rules in removed.values() for rule in rules]


def _all_but_id(rule: Rule) -> object:
    return frozenset(rule.selector.items()), rule.priority, rule.pick, frozenset(rule.unseen.items())


def unseen_settings(old: Rules, new: Rules, edits: list[Edit]) -> Iterator[Finding]:
    """A finding for each key that councilsim does not model, in each rule where it differs."""
    # What every rule on both sides has, such as `enabled: true`, says nothing of a rule that comes or goes.
    shared = set.intersection(*(set(rule.unseen.items()) for rule in (*old.rules, *new.rules)))
    for edit in edits:
        before = edit.was.unseen if edit.was else dict(shared)
        after = edit.now.unseen if edit.now else dict(shared)
        for key in {**before, **after}:
            was, now = before.get(key, UNSET), after.get(key, UNSET)
            if was == now:
                continue
            rule = edit.rule
            yield Finding(
                "unseen-setting",
                ERROR,
                f"Rule {rule.id}'s {key} goes from {_shown(was)} to {_shown(now)}, and councilsim does not model it.",
                rule.where,
                f"{rule.id}.{key}={_shown(now)}",
                f"It may change what {in_words(rule.selector)} gets.",
                "Review this setting yourself, then accept it.",
                shape=rule.shape,
                certain=False,
            )


def _shown(value: str) -> str:
    """A long value is cut short, with a digest so that accepting it accepts no other."""
    if len(value) <= LONGEST_VALUE:
        return value
    return f"{clipped(value, LONGEST_VALUE // 2)} sha256:{sha256(value.encode()).hexdigest()[:12]}"
