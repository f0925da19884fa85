from random import Random

import pandas as pd
import pytest

import councilsim as cs
from councilsim.policies.matrix import lookup
from tests.reference import every_context, ranked_matches
from tests.support import DATA, MATRIX_VALUES, codes, policy_from, random_rules, refusal, rows_of

CONTEXTS = every_context(MATRIX_VALUES)
# The example in Xema's description of its matrix.
EXAMPLE = [
    {"id": "default", "selector": {}, "target": "gpt-4o", "priority": 0},
    {"id": "security-work", "selector": {"skill": "security-review"}, "target": "claude-3-5-sonnet", "priority": 1},
    {"id": "fast-tasks", "selector": {"phase": "triage"}, "target": "gpt-4o-mini", "priority": 1},
    {
        "id": "security-triage",
        "selector": {"skill": "security-review", "phase": "triage"},
        "target": "claude-3-5-sonnet",
        "priority": 2,
    },
]


def winners(rules):
    return [ranked_matches(rules, context)[0] for context in CONTEXTS]


@pytest.mark.parametrize("room", [4, 30, 4096])
@pytest.mark.parametrize("seed", range(15))
def test_sweeps_agree_with_brute_force(monkeypatch, seed, room):
    monkeypatch.setattr(lookup, "TABLE_CELLS", (room, room))
    rules = random_rules(Random(seed), 3 * seed)
    matrix = policy_from(rules)
    swept = matrix.sweep(pd.DataFrame(CONTEXTS))
    assert list(zip(swept["rule"], swept["model"], swept["dimensions"])) == [
        (r["id"], r["target"], len(r["selector"])) for r in winners(rules)
    ]
    context = Random(seed).choice(CONTEXTS)
    assert [rule.id for rule in matrix.explain(context).matching] == [
        rule["id"] for rule in ranked_matches(rules, context)
    ]
    assert len(matrix.sweep()) == len(rules)


def test_a_large_sweep_agrees_with_brute_force():
    random = Random(1)
    values = {
        name: [f"{name}{n}" for n in range(size)]
        for name, size in {"agent": 300, "skill": 40, "project": 2000, "phase": 5, "region": 200}.items()
    }
    rules = random_rules(random, 3000, values)
    contexts = [
        {name: random.choice(options) for name, options in values.items()} | rule["selector"]
        for rule in random.sample(rules, 150)
    ]
    expected = [ranked_matches(rules, context | {"skill": [context["skill"]]})[0]["id"] for context in contexts]
    assert policy_from(rules).sweep(pd.DataFrame(contexts * 2000))["rule"].tolist() == expected * 2000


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


def test_the_descriptions_example_is_clean_until_security_triage_goes(write, cli):
    old, new = write("old.json", EXAMPLE), write("new.json", EXAMPLE[:-1])
    assert cli("check", old).out == "No findings.\n"
    assert "fast-tasks (gpt-4o-mini) beats security-work (claude-3-5-sonnet) by id alone" in cli("check", new).out
    assert "tie-by-id" in cli("diff", old, new).out
    assert cli("diff", old, new, "--format", "json").json["changes"] == [
        {
            "rule_old": "security-triage",
            "rule_new": "fast-tasks",
            "model_old": "claude-3-5-sonnet",
            "model_new": "gpt-4o-mini",
            "example": {"skill": "security-review", "phase": "triage"},
        }
    ]
    assert "equivalent" in cli("diff", old, write("same.json", EXAMPLE[::-1])).out


def test_explain_says_why_each_rule_lost_and_records_an_override():
    explained = policy_from(EXAMPLE[:-1]).explain(
        skill=["security-review", "other"], phase="triage", model_override="o3"
    )
    assert explained.frame()["outcome"].tolist() == [
        "best rule, but the override beats it",
        "lost: later id",
        "lost: fewer dimensions",
    ]
    assert {key: explained.decision[key] for key in ("model", "source", "rule", "rule_model")} == {
        "model": "o3",
        "source": "override",
        "rule": "fast-tasks",
        "rule_model": "gpt-4o-mini",
    }


def test_values_are_text_compared_exactly(write):
    values = ["007", "NA", "no", "none", "Ab"]
    matrix = cs.load(
        write(
            "m.yaml",
            "- {id: d, selector: {}, target: x}\n"
            + "".join(f"- {{id: {v}, selector: {{extra: {{team: {v}}}}}, target: y}}\n" for v in values),
        )
    )
    contexts = cs.load_cases(
        write("c.csv", "\ufeffTeam;note\r\n" + "".join(f"{v};x\r\n\r\n" for v in [*values, "7", "ab", " Ab", ""]))
    )
    assert matrix.sweep(contexts)["rule"].tolist() == [*values, "d", "d", "d", "d"]


def test_skill_sets_from_every_kind_of_table(write, cli):
    matrix, rows = write("m.json", EXAMPLE), [{"skill": ["a", "security-review"]}, {"skill": ["a"]}]
    files = [
        write("c.csv", "skill\na|security-review\na\n"),
        write("c.jsonl", '{"skill": ["a", "security-review"]}\n{"skill": "a"}'),
        write("c.parquet", pd.DataFrame(rows).to_parquet()),
    ]
    for path in files:
        assert [row["rule"] for row in cli("sweep", matrix, "--cases", path, "--format", "json").json["rows"]] == [
            "security-work",
            "default",
        ]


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


def test_expectations_see_skill_sets():
    rule = {"where": {"skill": "security-review", "source": "rule"}, "expect": {"model": {"not": "gpt-4o-mini"}}}
    contexts = cs.load_cases(DATA / "matrix/contexts.csv")
    old, new = cs.load(DATA / "matrix/rules.yaml"), cs.load(DATA / "matrix/rules-proposed.yaml")
    assert cs.check(old, contexts[contexts["phase"] != "draft"], expect=rule).ok
    assert "expectation" in codes(cs.diff(old, new, contexts, expect=rule).introduced)


def test_with_no_contexts_expectations_meet_every_pair_of_rules():
    rule = {"where": {"skill": "security-review"}, "expect": {"model": "claude-3-5-sonnet"}}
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


def test_inputs_that_share_a_results_name_are_kept():
    contexts = pd.DataFrame({"phase": ["triage"], "model": ["a"], "input_model": ["b"], "change": ["c"]})
    (row,) = rows_of(cs.diff(policy_from(EXAMPLE), policy_from(EXAMPLE[:1]), contexts).frame())
    assert list(row.values())[:5] == ["triage", "a", "b", "c", "changed"]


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


@pytest.mark.parametrize(
    ("key", "column", "values"),
    [("targetReasoningEffort", "effort", ("low", "high")), ("targetTemperature", "temperature", (0.0, 0.25))],
)
def test_effort_and_temperature_are_part_of_the_answer(key, column, values):
    plain, low, high = triage(), triage(**{key: values[0]}), triage(**{key: values[1]})
    contexts = pd.DataFrame({"phase": ["triage", "draft", "triage"], "model_override": [None, None, "o3"]})
    for old, new, expected in ((low, high, values), (plain, low, (None, values[0]))):
        for diff in (cs.diff(old, new), cs.diff(old, new, contexts)):
            (row,) = rows_of(diff.frame())
            assert (row[f"{column}_old"], row[f"{column}_new"]) == expected
            assert f"model or {column}" in diff.change.summary()
        assert str(values[1]) in str(cs.diff(old, high, contexts))
    assert [row[column] for row in rows_of(high.sweep(contexts))] == [values[1], None, None]
    assert list(high.catalogue())[-2:] == ["model", column]
    explained = high.explain(phase="triage")
    assert explained.summary == f"phase=triage gets m at {column} {values[1]}, from rule t."
    assert explained.decision[column] == explained.frame()[column][0] == values[1]
    assert (codes(cs.check(plain)), codes(cs.check(high))) == (["redundant-rule"], [])
    tied = [
        api_rule("d", "n"),
        api_rule("a", "m", {"agent": "a"}),
        api_rule("b", "m", {"phase": "b"}, **{key: values[1]}),
    ]
    assert [f.message for f in cs.check(policy_from(tied))] == [
        f"Rule a (m) beats b (m at {column} {values[1]}) by id alone."
    ]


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


@pytest.mark.parametrize(
    ("written", "nulled", "said"),
    [("harness: h", "harness: null", "'harness' is missing"), ("[m]", "[m, ~]", "models[1]): this is null")],
)
def test_a_null_in_a_council_is_no_name_either(written, nulled, said):
    council = """
        council: 1
        efforts: [low]
        providers: {p: {harness: h, models: [m]}}
        scenarios: {s: {harnesses: [h]}}
        default: {model: m, effort: low}
        jobs: {j: {tier: light, label: null}}
    """
    assert policy_from(council, "c.yaml").jobs["j"].label == ""
    assert said in refusal(policy_from, council.replace(written, nulled), "c.yaml")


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
        "skill=security-review, phase=triage goes from claude-3-5-sonnet to gpt-4o-mini."
    ]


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
