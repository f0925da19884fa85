from random import Random

import pandas as pd
import pytest

import councilsim as cs
from tests.policies.matrix.support import CONTEXTS, EXAMPLE, api_rule, triage, winners
from tests.support import codes, policy_from, random_rules, rows_of


@pytest.mark.parametrize("seed", range(60))
def test_the_proof_has_exactly_the_pairs_that_brute_force_finds(seed):
    random = Random(seed)
    old = random_rules(random, random.randint(1, 14))
    changes = [{}, {}, {}, {"target": random.choice("ABC")}, {"priority": random.randint(-1, 2)}]
    new = [rule | random.choice(changes) for rule in old if not rule["selector"] or random.random() < 0.85]
    new += [rule | {"id": f"n{rule['id']}"} for rule in random_rules(random, 2)[1:]]
    moved = [(was, now) for was, now in zip(winners(old), winners(new)) if was["target"] != now["target"]]
    rows = rows_of(cs.diff(policy_from(old), policy_from(new)).frame())
    assert sorted((row["rule_old"], row["rule_new"]) for row in rows) == sorted(
        {(was["id"], now["id"]) for was, now in moved}
    )
    for row in rows:
        assert [policy_from(rules).explain(row["example"]).rule for rules in (old, new)] == [
            row["rule_old"],
            row["rule_new"],
        ]
    sampled = cs.diff(policy_from(old), policy_from(new), pd.DataFrame(CONTEXTS))
    assert sampled.change.share_moved == len(moved) / len(CONTEXTS)
    assert str(sampled).startswith(sampled.verdict)
    unexercised = cs.diff(policy_from(old), policy_from(new), pd.DataFrame(CONTEXTS).head(0)).change.edits()
    assert any("it moves others" in edit for edit in unexercised) == bool(moved)


def test_the_descriptions_example_is_clean_until_security_triage_goes(write, cli):
    old, new = write("old.json", EXAMPLE), write("new.json", EXAMPLE[:-1])
    assert cli("check", old).out == "No findings.\n"
    assert "fast-tasks (gpt-5.6-luna) beats security-work (claude-sonnet-5) by id alone" in cli("check", new).out
    assert "tie-by-id" in cli("diff", old, new).out
    assert cli("diff", old, new, "--format", "json").json["changes"] == [
        {
            "rule_old": "security-triage",
            "rule_new": "fast-tasks",
            "model_old": "claude-sonnet-5",
            "model_new": "gpt-5.6-luna",
            "example": {"skill": "security-review", "phase": "triage"},
        }
    ]
    assert "equivalent" in cli("diff", old, write("same.json", EXAMPLE[::-1])).out


@pytest.mark.parametrize("contexts", [None, pd.DataFrame({"phase": ["draft"]})])
@pytest.mark.parametrize(
    ("old", "new", "subject"),
    [
        ({}, {"enabled": False}, "t.enabled=false"),
        ({"enabled": False}, {"enabled": None}, "t.enabled=(unset)"),
        ({"strategy": {"kind": "a"}}, {"strategy": {"kind": "b"}}, 't.strategy={"kind": "b"}'),
    ],
)
def test_a_changed_key_that_is_not_modelled_cannot_be_judged(old, new, subject, contexts):
    diff = cs.diff(triage(**old), triage(**new), contexts)
    assert [(f.code, f.severity, f.certain, f.subject) for f in diff.introduced] == [
        ("unseen-setting", "error", False, subject)
    ]
    assert diff.change.summary() == "1 setting changed that councilsim does not model"


def test_long_values_that_are_not_modelled_have_subjects_of_their_own():
    one, other = (cs.diff(triage(), triage(script="x" * 500 + end)).introduced.items[0].subject for end in "ab")
    assert one != other
    assert len(one) < 80


def test_a_rule_that_comes_or_goes_is_unseen_only_where_it_differs_from_the_rest():
    def matrix(*enabled):
        added = [api_rule("t", "n", {"phase": "triage"}, enabled=value) for value in enabled]
        return policy_from([api_rule("d", enabled=True), *added])

    assert cs.diff(matrix(), matrix(True)).ok
    assert codes(cs.diff(matrix(), matrix(False)).introduced) == ["unseen-setting"]
    assert codes(cs.diff(matrix(False), matrix()).introduced) == ["unseen-setting"]


def test_bookkeeping_order_and_format_are_no_change():
    old = triage(name="Old", description="a", createdBy="ann", limits={"on": True, "most": 1.0, "kind": "x"})
    new = """
        - {id: t, selector: {phase: triage}, target: m, name: N, updated_at: now, limits: {kind: x, most: 1, on: True}}
        - {id: d, selector: {}, target: m, priority: 0, author: bob}
    """
    diff = cs.diff(old, policy_from(new, "m.yaml"))
    assert (diff.change.summary(), diff.change.edits(), diff.introduced.items) == (None, [], ())


@pytest.mark.parametrize("contexts", [None, pd.DataFrame({"phase": ["triage"]})])
@pytest.mark.parametrize(
    ("rules", "edit"),
    [
        ([EXAMPLE[0] | {"id": "fallback"}, *EXAMPLE[1:]], "Rule default is renamed fallback."),
        ([*EXAMPLE, EXAMPLE[2] | {"id": "dead", "target": "o3", "priority": 0}], "Rule dead is added."),
        ([*EXAMPLE[:3], EXAMPLE[3] | {"priority": 5}], "Rule security-triage has priority 5 instead of 2."),
    ],
)
def test_an_edit_that_moves_no_model_is_still_told(rules, edit, contexts):
    diff = cs.diff(policy_from(EXAMPLE), policy_from(rules), contexts)
    assert diff.frame().empty and diff.ok
    assert diff.change.edits() == [f"{edit} That gives no context another model."]
    assert diff.change.summary().startswith("1 rule changed, but ")


def test_a_move_that_the_given_contexts_miss_is_told(monkeypatch):
    old, new = policy_from(EXAMPLE), policy_from(EXAMPLE[:-1])
    assert cs.diff(old, new).change.edits() == []
    monkeypatch.setattr("councilsim.core.limits.PROOF_ROWS", 0)
    assert cs.diff(old, new, pd.DataFrame({"phase": ["triage"]})).change.edits() == [
        "Rule security-triage is removed. That moves none of the given contexts, but it moves others: "
        "skill=security-review, phase=triage goes from claude-sonnet-5 to gpt-5.6-luna."
    ]
