"""Xema's list of rules, in JSON or YAML: as its description writes them, or as its API does."""

import json
import re
from functools import lru_cache
from typing import NamedTuple

from councilsim.core.errors import NEAR_MISS, nearest, unknown_name
from councilsim.core.file import Origin
from councilsim.core.nodes import Node
from councilsim.core.words import clipped
from councilsim.policies.matrix.matrix import Matrix
from councilsim.policies.matrix.rules import EXTRA, KNOWN_DIMENSIONS, OVERRIDE, Rule, check_rule_count

KEYS = ("id", "selector", "target", "priority")
API_KEYS = ("isDefault", "targetKind", "targetModelId", "targetReasoningEffort", "targetTemperature")
# The API's keys share long prefixes with others, such as `targetModelClass`, so a typo must be closer.
API_NEAR_MISS = 0.9
# Keys that cannot decide a model, in lower case and without underscores or hyphens.
BOOKKEEPING = re.compile(
    r"name|displayname|title|label|description|comments?|notes?|timestamp"
    r"|(author|owner|org|organi[sz]ation)(id|name)?"
    r"|(created|updated|modified|lastmodified)(at|on|by|byid|byuserid)?"
)
# Above this, a float no longer holds every whole number.
LARGEST_EXACT_FLOAT = 2**53


class _Selector(NamedTuple):
    """Each dimension's value, and which of the dimensions were under `extra`."""

    values: dict[str, str]
    extras: frozenset[str]


def read_matrix(root: Node, origin: Origin) -> Matrix:
    """The matrix in a parsed file. Every fault in it is reported at once."""
    check_rule_count(len(root.value), root.source)
    root = Node(root.value, root.source, root.problems, key="rules")
    rules = tuple(_RuleReader(node).rule() for node in root.items())
    root.problems.raise_any()
    return Matrix(rules, (origin,))


class _RuleReader:
    """Reads one rule. A fault goes to the node's problems, and the reading goes on."""

    def __init__(self, node: Node) -> None:
        self.node = node
        # The API writes null for whatever is unset.
        self.given = {key: child for key, child in node.entries().items() if child.given}
        self.is_from_api = any(key in self.given for key in API_KEYS)
        self.absent = Node(None, node.source, node.problems, is_field=True)

    def rule(self) -> Rule:
        unseen = self._unseen_settings()
        self._require("id")
        selector = self._selector()
        model = self._model()
        priority = self._priority()
        return Rule(
            id=self._field("id").name(),
            selector=selector.values,
            target=model,
            priority=priority,
            extras=selector.extras,
            where=self.node.where,
            effort=self._field("targetReasoningEffort").name() or None,
            temperature=self._field("targetTemperature").number(None, low=0),
            unseen=unseen,
        )

    def _field(self, key: str) -> Node:
        return self.given.get(key, self.absent)

    def _require(self, key: str) -> None:
        # A misspelling of it has been reported already.
        if key not in self.given and not any(_key_meant_by(other) == key for other in self.given):
            self.node.fail(f"{key!r} is missing. Add it.")

    def _selector(self) -> _Selector:
        flag = self._field("isDefault")
        is_default = flag.flag(None)
        if not is_default:
            self._require("selector")
        selector = _read_selector(self._field("selector"), may_hold_nulls=self.is_from_api)
        if is_default and selector.values:
            flag.fail("the DEFAULT rule matches everything. Remove its selector, or make isDefault false.")
        elif is_default is False and "selector" in self.given and not selector.values:
            flag.fail("an empty selector makes this the DEFAULT rule. Add a dimension, or make this true.")
        return selector

    def _model(self) -> str:
        """The model, under either of its keys."""
        kind = self._field("targetKind").name()
        if kind and kind.lower() != "model":
            self._field("targetKind").fail(
                f"councilsim cannot tell which model a target of kind {clipped(kind)!r} gets. "
                "Write the rule with the targetKind 'model' and a targetModelId."
            )
            return ""
        target = self._field("target").name()
        model_id = self._field("targetModelId").name()
        if target and model_id and target != model_id:
            self._field("target").fail("this disagrees with targetModelId. Keep one.")
        if "target" not in self.given:
            self._require("targetModelId" if self.is_from_api else "target")
        return target or model_id

    def _priority(self) -> float:
        """The priority, as an int where it is whole, so that it is shown as it was written."""
        priority: float = self._field("priority").number(0.0)
        if priority.is_integer() and abs(priority) < LARGEST_EXACT_FLOAT:
            return int(priority)
        return priority

    def _unseen_settings(self) -> dict[str, str]:
        """The keys that may matter to Xema but are not modelled, each with its value as JSON."""
        unseen = {}
        for key, child in self.given.items():
            if key in KEYS or key in API_KEYS or _is_bookkeeping(key):
                continue
            meant = _key_meant_by(key)
            if key in KNOWN_DIMENSIONS or key == EXTRA:
                child.fail(f"{key!r} is outside the selector, where it would select nothing. Move it in.")
            elif meant:
                child.fail(unknown_name("key", key, [meant]))
            else:
                unseen[key] = json.dumps(child.data(), sort_keys=True)
        return unseen


def _read_selector(node: Node, may_hold_nulls: bool) -> _Selector:
    direct = node.entries()
    extras = direct.pop(EXTRA).entries() if EXTRA in direct else {}
    if may_hold_nulls:
        direct = {dimension: child for dimension, child in direct.items() if child.given}
    dimensions = direct | extras
    for dimension, child in dimensions.items():
        if dimension in direct and dimension in extras:
            child.fail(f"{dimension!r} is in both the selector and its extra. Keep one.")
        elif dimension == OVERRIDE:
            child.fail(f"{OVERRIDE} is the override of an invocation, not a dimension. Rename it.")
        elif not child.given or child.value == "":
            child.fail("this selector value is empty. Give a value, or remove the key.")
    values = {dimension: child.text() for dimension, child in dimensions.items()}
    return _Selector(values, frozenset(extras))


def _is_bookkeeping(key: str) -> bool:
    return BOOKKEEPING.fullmatch(re.sub("[_-]", "", key.lower())) is not None


@lru_cache(maxsize=1024)
def _key_meant_by(key: str) -> str | None:
    """The key that this one is, or is a misspelling of. Every rule of a file asks about the same few."""
    return nearest(key, API_KEYS, API_NEAR_MISS) or nearest(key, KEYS, NEAR_MISS)
