"""Xema's list of rules, in JSON or YAML."""

from councilsim import limits
from councilsim.document import Node
from councilsim.matrix.matrix import Matrix
from councilsim.matrix.rules import OVERRIDE, STANDARD, Rule
from councilsim.policy import Origin


def read_matrix(root: Node, origin: Origin) -> Matrix:
    limits.within(len(root.value), limits.RULES, f"{root.source}: rules", "Split the matrix.")
    root.path = "rules"
    rules = tuple(map(_rule, root.items()))
    root.problems.raise_any()
    return Matrix(rules, (origin,))


def _rule(node: Node) -> Rule:
    # Xema stores more about a rule than decides a model, so other keys pass unless they look misspelt.
    rule = node.fields(("id", "selector", "target"), ("priority",), others=True)
    for key in (key for key in (*STANDARD, "extra") if isinstance(node.value, dict) and key in node.value):
        node.child(key, None).fail(f"{key!r} is outside the selector, where it would select nothing. Move it in.")
    dimensions = rule["selector"].entries()
    extras = dimensions.pop("extra").entries() if "extra" in dimensions else {}
    for key, child in (dimensions | extras).items():
        if key in dimensions and key in extras:
            child.fail(f"{key!r} is in both the selector and its extra. Keep one.")
        elif key == OVERRIDE:
            child.fail(f"{OVERRIDE} is the override of an invocation, not a dimension. Rename it.")
        elif child.value in (None, ""):
            child.fail("this selector value is empty. Give a value, or remove the key.")
    selector = {key: child.text() for key, child in (dimensions | extras).items()}
    priority = rule["priority"].number(0.0)
    priority = int(priority) if priority.is_integer() and abs(priority) < 2**53 else priority
    return Rule(rule["id"].name(), selector, rule["target"].name(), priority, frozenset(extras), node.where)
