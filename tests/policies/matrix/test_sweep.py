from random import Random

import pandas as pd
import pytest

import councilsim as cs
from councilsim.policies.matrix import lookup
from tests.policies.matrix.support import CONTEXTS, EXAMPLE, api_rule, triage, winners
from tests.reference import ranked_matches
from tests.support import codes, policy_from, random_rules, rows_of


@pytest.mark.parametrize("room", [4, 30, 4096])
@pytest.mark.parametrize("seed", range(15))
def test_sweeps_agree_with_brute_force(monkeypatch, seed, room):
    monkeypatch.setattr(lookup, "LEAST_TABLE_CELLS", room)
    monkeypatch.setattr(lookup, "MOST_TABLE_CELLS", room)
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
