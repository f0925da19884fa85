import pytest

import councilsim as cs
from tests.policies.matrix.support import EXAMPLE, api_rule, triage
from tests.support import policy_from, refusal, rows_of


@pytest.mark.parametrize(
    ("rules", "said"),
    [
        (EXAMPLE[1:], "no DEFAULT"),
        ([*EXAMPLE, {"id": "x", "selector": {"extra": {}}, "target": "m"}], "second DEFAULT"),
        ([*EXAMPLE, EXAMPLE[1]], "is repeated"),
        ([*EXAMPLE, {"id": "x", "selector": {"project": 7}, "target": "m"}], "[4].selector.project): expected text"),
        ([EXAMPLE[0] | {"extra": {"region": "eu"}}], "outside the selector"),
        ([EXAMPLE[0] | {"priorty": 1}], "Did you mean 'priority'"),
        ([EXAMPLE[0] | {"priority": "1"}], "number"),
    ],
)
def test_bad_matrices(rules, said):
    assert said in refusal(policy_from, rules)


def test_the_apis_form_loads():
    bare = policy_from([{"id": "d", "isDefault": True, "targetKind": "model", "targetModelId": "m"}])
    assert bare.explain().summary == "an empty context gets m, from rule d."
    assert rows_of(triage(model="n").sweep()) == [
        {"phase": None, "rule": "d", "dimensions": 0, "model": "m", "source": "default"},
        {"phase": "triage", "rule": "t", "dimensions": 1, "model": "n", "source": "rule"},
    ]


@pytest.mark.parametrize(
    ("more", "said"),
    [
        ({"targetKind": "strategy", "targetModelId": None}, "[1].targetKind): councilsim cannot tell which model"),
        ({"targetModelId": None}, "[1]): 'targetModelId' is missing"),
        ({"target": "other"}, "[1].target): this disagrees with targetModelId"),
        ({"isDefault": True}, "[1].isDefault): the DEFAULT rule matches everything"),
        ({"selector": {"agent": None}}, "[1].isDefault): an empty selector makes this the DEFAULT rule"),
        ({"selector": None}, "[1]): 'selector' is missing"),
        ({"targetTemperature": "hot"}, "[1].targetTemperature): expected a finite number"),
        ({"targetTemprature": 1}, "Did you mean 'targetTemperature'"),
        *(({key: "x"}, f"{key!r} is outside the selector") for key in ("stage", "purpose", "modelClass")),
    ],
)
def test_bad_rules_in_the_apis_form(more, said):
    message = refusal(policy_from, [api_rule("d"), api_rule("t", selector={"phase": "triage"}) | more])
    assert said in message
    assert "problems" not in message


def test_the_apis_dimensions_are_known():
    selector = {"stage": "s", "purpose": "p", "modelClass": "c"}
    matrix = policy_from([api_rule("d"), api_rule("x", "n", selector), api_rule("y", "o", {"purpse": "p"})])
    assert [f.message for f in cs.check(matrix)] == ["Rule y selects on 'purpse', which is nearly 'purpose'."]
    assert matrix.explain(selector).rule == "x"
    assert triage().explain(phase="triage", state="open").rule == "t"


@pytest.mark.parametrize("null", ["null", "~", "Null", "NULL", ""])
@pytest.mark.parametrize(
    ("rule", "said"),
    [
        ("{id: x, selector: {phase: p}, target: %s }", "'target' is missing"),
        ("{id: %s , selector: {phase: p}, target: m}", "'id' is missing"),
        ("{id: x, selector: %s , target: m}", "'selector' is missing"),
        ("{id: x, selector: {phase: %s }, target: m}", "this selector value is empty"),
        ("{id: x, selector: {extra: {team: %s }}, target: m}", "this selector value is empty"),
    ],
)
def test_a_yaml_null_is_an_error_as_in_json(rule, said, null):
    assert said in refusal(policy_from, f"- {{id: d, selector: {{}}, target: m}}\n- {rule % null}", "m.yaml")


def test_a_quoted_null_is_text():
    matrix = policy_from(
        "[{id: d, selector: {}, target: m}, {id: 'null', selector: {a: 'null'}, target: '~'}]", "m.yaml"
    )
    assert matrix.explain(a="null").summary == "a=null gets ~, from rule null."
