import pytest

import councilsim as cs
from tests.policies.matrix.support import EXAMPLE
from tests.support import DATA, codes, policy_from, refusal


def test_expectations_see_skill_sets():
    rule = {"where": {"skill": "security-review", "source": "rule"}, "expect": {"model": {"not": "gpt-5.6-luna"}}}
    contexts = cs.load_cases(DATA / "matrix/contexts.csv")
    old, new = cs.load(DATA / "matrix/rules.yaml"), cs.load(DATA / "matrix/rules-proposed.yaml")
    assert cs.check(old, contexts[contexts["phase"] != "draft"], expect=rule).ok
    assert "expectation" in codes(cs.diff(old, new, contexts, expect=rule).introduced)


def test_with_no_contexts_expectations_meet_every_pair_of_rules():
    rule = {"where": {"skill": "security-review"}, "expect": {"model": "claude-sonnet-5"}}
    assert cs.check(policy_from(EXAMPLE), expect=rule).ok
    assert not cs.check(policy_from(EXAMPLE[:-1]), expect=rule).ok
    assert not cs.diff(policy_from(EXAMPLE), policy_from(EXAMPLE[:-1]), expect=rule).ok


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("c.jsonl", '{"agent": "editor", "extra": {"region": "eu"}}'),
        ("c.csv", "agent,extra.region\neditor,eu\n"),
        ("c.csv", 'agent, region, model_override\n"editor", "eu", \n'),
        ("c.csv", "sep=;\nagent;region\n;\neditor;eu\n;\n"),
        ("c.csv", "agent,region\reditor,eu\r"),
    ],
)
def test_contexts_as_people_write_them(write, name, text):
    swept = cs.load(DATA / "matrix/rules.yaml").sweep(cs.load_cases(write(name, text)))
    assert swept[["rule", "source"]].to_numpy().tolist() == [["eu-editor", "rule"]]


def test_a_matrixs_own_dimensions_are_checked_for_typos_but_not_a_series():
    matrix = policy_from([EXAMPLE[0], {"id": "x", "selector": {"region": "eu", "team_1": "a"}, "target": "m"}])
    assert "Did you mean 'region'" in refusal(matrix.explain, regoin="eu")
    assert matrix.explain(team_2="a").rule == "default"


def test_an_expectation_is_held_in_a_context_that_no_pair_of_rules_makes():
    rules = [
        {"id": "default", "selector": {}, "target": "any"},
        {"id": "eu", "selector": {"region": "eu"}, "target": "local"},
        {"id": "legal", "selector": {"agent": "legal"}, "target": "local"},
    ]
    leak = {"id": "fast", "selector": {"phase": "triage"}, "target": "cloud", "priority": 1}
    rule = {"where": {"region": "eu", "agent": "legal"}, "expect": {"model": "local"}}
    assert cs.check(policy_from(rules), expect=rule).ok
    diff = cs.diff(policy_from(rules), policy_from([*rules, leak]), expect=rule)
    assert [finding.example for finding in diff.introduced if finding.code == "expectation"] == [
        "agent=legal, phase=triage, region=eu, model=cloud"
    ]
