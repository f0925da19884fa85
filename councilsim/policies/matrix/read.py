"""Xema's list of rules, in JSON or YAML: as its description writes them, or as its API does."""

import json
import re
from functools import lru_cache

from councilsim.core import limits
from councilsim.core.errors import NEAR_MISS, nearest, unknown_name
from councilsim.core.file import Origin
from councilsim.core.nodes import Node
from councilsim.core.words import clipped
from councilsim.policies.matrix.matrix import Matrix
from councilsim.policies.matrix.rules import KNOWN, OVERRIDE, Rule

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


def read_matrix(root: Node, origin: Origin) -> Matrix:
    limits.within(len(root.value), limits.RULES, f"{root.source}: rules", "Split the matrix.")
    root.path = "rules"
    rules = tuple(map(_rule, root.items()))
    root.problems.raise_any()
    return Matrix(rules, (origin,))


def _rule(node: Node) -> Rule:
    # The API writes null for whatever is unset.
    given = {key: child for key, child in node.entries().items() if child.given}
    from_api = any(key in given for key in API_KEYS)
    absent = Node(None, node.source, node.problems, is_field=True)
    fields = {key: given.get(key, absent) for key in (*KEYS, *API_KEYS)}
    unseen = _unseen(given)

    def require(key: str) -> None:
        if key not in given and key not in map(_meant, given):
            node.fail(f"{key!r} is missing. Add it.")

    require("id")
    is_default = fields["isDefault"].flag(None)
    if not is_default:
        require("selector")
    selector, extras = _selector(fields["selector"], from_api)
    if is_default and selector:
        fields["isDefault"].fail("the DEFAULT rule matches everything. Remove its selector, or make isDefault false.")
    elif is_default is False and "selector" in given and not selector:
        fields["isDefault"].fail("an empty selector makes this the DEFAULT rule. Add a dimension, or make this true.")

    model = _model(fields)
    if model is not None and "target" not in given:
        require("targetModelId" if from_api else "target")
    priority = fields["priority"].number(0.0)
    return Rule(
        fields["id"].name(),
        selector,
        model or "",
        int(priority) if priority.is_integer() and abs(priority) < 2**53 else priority,
        extras,
        node.where,
        effort=fields["targetReasoningEffort"].name() or None,
        temperature=fields["targetTemperature"].number(None, low=0),
        unseen=unseen,
    )


def _model(fields: dict[str, Node]) -> str | None:
    """The model under either of its keys, or None if the target is of another kind."""
    kind = fields["targetKind"].name()
    if kind and kind.lower() != "model":
        fields["targetKind"].fail(
            f"councilsim cannot tell which model a target of kind {clipped(kind)!r} gets. "
            "Write the rule with the targetKind 'model' and a targetModelId."
        )
        return None
    target, model_id = fields["target"].name(), fields["targetModelId"].name()
    if target and model_id and target != model_id:
        fields["target"].fail("this disagrees with targetModelId. Keep one.")
    return target or model_id


def _selector(node: Node, from_api: bool) -> tuple[dict[str, str], frozenset[str]]:
    """Each dimension's value, and which dimensions are under `extra`."""
    dimensions = node.entries()
    extras = dimensions.pop("extra").entries() if "extra" in dimensions else {}
    if from_api:
        dimensions = {key: child for key, child in dimensions.items() if child.given}
    for key, child in (dimensions | extras).items():
        if key in dimensions and key in extras:
            child.fail(f"{key!r} is in both the selector and its extra. Keep one.")
        elif key == OVERRIDE:
            child.fail(f"{OVERRIDE} is the override of an invocation, not a dimension. Rename it.")
        elif not child.given or child.value == "":
            child.fail("this selector value is empty. Give a value, or remove the key.")
    return {key: child.text() for key, child in (dimensions | extras).items()}, frozenset(extras)


def _unseen(given: dict[str, Node]) -> dict[str, str]:
    """The keys that may matter to Xema but are not modelled, each with its value as JSON."""
    unseen = {}
    for key, child in given.items():
        if key in KEYS or key in API_KEYS or BOOKKEEPING.fullmatch(re.sub("[_-]", "", key.lower())):
            continue
        if key in KNOWN or key == "extra":
            child.fail(f"{key!r} is outside the selector, where it would select nothing. Move it in.")
        elif meant := _meant(key):
            child.fail(unknown_name("key", key, [meant]))
        else:
            unseen[key] = json.dumps(child.data(), sort_keys=True)
    return unseen


@lru_cache(maxsize=1024)
def _meant(key: str) -> str | None:
    """The key that this one is, or is a misspelling of."""
    return nearest(key, API_KEYS, API_NEAR_MISS) or nearest(key, KEYS, NEAR_MISS)
