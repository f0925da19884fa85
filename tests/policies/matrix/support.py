"""Matrices that several test files use."""

from tests.reference import every_context, ranked_matches
from tests.support import MATRIX_VALUES, policy_from

CONTEXTS = every_context(MATRIX_VALUES)

# The example in Xema's description of its matrix.
EXAMPLE = [
    {"id": "default", "selector": {}, "target": "gpt-5.6-terra", "priority": 0},
    {"id": "security-work", "selector": {"skill": "security-review"}, "target": "claude-sonnet-5", "priority": 1},
    {"id": "fast-tasks", "selector": {"phase": "triage"}, "target": "gpt-5.6-luna", "priority": 1},
    {
        "id": "security-triage",
        "selector": {"skill": "security-review", "phase": "triage"},
        "target": "claude-sonnet-5",
        "priority": 2,
    },
]


def winners(rules):
    return [ranked_matches(rules, context)[0] for context in CONTEXTS]


def api_rule(rule_id, model="m", selector=None, **more):
    """A rule as Xema's API exports it."""
    return {
        "id": rule_id,
        "orgId": "org-1",
        "isDefault": selector is None,
        "selector": selector and dict.fromkeys(["agent", "stage", "extra"]) | selector,
        "priority": None,
        "targetKind": "model",
        "targetModelId": model,
        "targetModelClass": None,
        "targetReasoningEffort": None,
        "targetTemperature": None,
        "createdAt": "2026-01-01T00:00:00Z",
    } | more


def triage(**more):
    return policy_from([api_rule("d"), api_rule("t", selector={"phase": "triage"}, **more)])
