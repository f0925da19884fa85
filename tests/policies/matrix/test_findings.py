from random import Random

import pandas as pd
import pytest

import councilsim as cs
from tests.policies.matrix.support import CONTEXTS, EXAMPLE, winners
from tests.reference import ranked_matches
from tests.support import policy_from, random_rules, refusal


@pytest.mark.parametrize("seed", range(40))
def test_findings_agree_with_brute_force(seed):
    rules = random_rules(Random(seed), 2 + seed // 2)
    best = winners(rules)
    dead = {rule["id"] for rule in rules if rule not in best}
    needless = {
        rule["id"]
        for rule in rules[1:]
        if [w["target"] for w in winners([r for r in rules if r is not rule])] == [w["target"] for w in best]
    }
    tied = set()
    for first, *others in (ranked_matches(rules, context) for context in CONTEXTS):
        if any(
            (len(o["selector"]), o.get("priority")) == (len(first["selector"]), first.get("priority"))
            and o["target"] != first["target"]
            for o in others
        ):
            tied.add(first["id"])
    findings = cs.check(policy_from(rules))
    found = [{f.subject for f in findings if f.code == code} for code in ("dead-rule", "redundant-rule", "tie-by-id")]
    assert found == [dead, needless - dead, tied]


def test_a_misspelt_dimension_is_caught_in_rules_and_in_contexts():
    rules = [*EXAMPLE, {"id": "x", "selector": {"agnet": "a", "tenant": "t", "extra": {"phases": "p"}}, "target": "m"}]
    assert [f.message for f in cs.check(policy_from(rules))] == ["Rule x selects on 'agnet', which is nearly 'agent'."]
    assert "Did you mean 'phase'" in refusal(policy_from(EXAMPLE).sweep, pd.DataFrame({"phse": ["triage"]}))


def test_with_contexts_check_gives_shares_and_rules_never_hit():
    matrix = policy_from(EXAMPLE)
    findings = cs.check(matrix, matrix.contexts(phase=["triage", "a", "b", None]))
    assert sorted(f.subject for f in findings if f.code == "never-hit") == ["security-triage", "security-work"]
    assert findings.tables["shares"]["share"].tolist() == [0.75, 0.25, 0, 0]


def test_many_findings_lead_with_a_summary():
    findings = cs.check(policy_from(random_rules(Random(0), 1000)))
    assert len(findings) > 700
    assert "by selector shape" in str(findings).splitlines()[2]
    assert len(str(findings).splitlines()) < 150
