from random import Random

import pytest

import councilsim as cs
from tests import reference
from tests.support import (
    DATA,
    TABLES,
    codes,
    host,
    policy_from,
    random_council,
    random_overrides,
    refusal,
    rows_of,
    sets,
)


def test_the_built_in_council_is_clean(council, cli):
    assert cs.check(council).frame().empty
    assert list(cs.check(council).frame().columns[:4]) == ["code", "severity", "message", "where"]
    assert cli("check")[:2] == (0, "No findings.\n")


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ('"lens-draft-noise": pick("haiku"', '"lens-draft-noise": pick("gpt-5.5"', ["not-installed"]),
        ('  "round-report": pick("gpt-5.6-terra", "low"),\n', "", ["missing-pick"]),
        (
            '"round-report": pick("gpt-5.6-terra"',
            '"diff-ingest": pick("haiku", "low"), "round-report": pick("gpt-5.6-terra"',
            ["stray-pick"],
        ),
        ('"lens-draft-flagged": pick("gpt-5.6-sol"', '"lens-draft-flagged": pick("gpt-5.5"', ["role-mismatch"]),
        ('"decision-why": pick("gpt-5.6-sol"', '"decision-why": pick("gpt-5.5"', ["rider-split"]),
    ],
)
def test_a_tables_fault_is_found_once_however_many_sets(old, new, expected):
    council = policy_from(TABLES.replace(old, new), "t.ts")
    findings = cs.check(council, sets(*((f"s{n}", None, "adjudication", "both", "haiku", None) for n in range(5))))
    assert [finding.code for finding in findings] == expected
    assert all(
        f.where.startswith("t.ts, line ") and f.subject in f.message and f.example and f.remedy for f in findings
    )


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ([("light", None, None, "haiku", None)], ["not-installed"]),
        ([("light", None, None, "haiku", None), ("light", None, "codex-only", "gpt-5.5", None)], []),
        ([(None, "lens-draft", "degraded", "gpt-5.5", None)], []),
        ([(None, "diff-ingest", None, "haiku", None)], ["ignored-override"]),
        ([("deterministic", None, None, None, "low")], ["ignored-override"]),
        ([(None, "lens-draft", "both", "opus-4.8", "high")], ["pins-default"]),
        ([(None, "lens-draft", "both", "opus-4.8", "low")], []),
        ([(None, "lens-draft-flagged", "both", "opus-4.8", None)], ["role-mismatch"]),
        ([(None, "decomposition-proposal", "both", "haiku", None)], ["rider-split"]),
    ],
)
def test_findings_about_overrides(council, rows, expected):
    assert codes(cs.check(council, sets(*(("a", *row) for row in rows)))) == expected


def test_a_tier_override_is_ignored_only_when_hidden_completely():
    council, tier = cs.load(DATA / "team-council.yaml"), ("a", "light", None, "office", "big", "careful")
    assert codes(cs.check(council, sets(tier, ("a", None, "tag", "office", "small", None)))) == []
    assert codes(cs.check(council, sets(tier, ("a", None, "tag", "office", "small", "careful")))) == [
        "ignored-override"
    ]


@pytest.mark.parametrize("seed", range(40))
def test_not_installed_is_reported_exactly_where_a_pick_cannot_run(seed):
    random = Random(seed)
    council = random_council(random)
    overrides = random_overrides(random, council)
    stuck = [
        row
        for row in reference.sweep(council, rows_of(overrides))
        if not row["runnable"] and row["scenario"] != "degraded"
    ]
    expected = {(None, row["job"]) for row in stuck if row["model_source"] == "council-table"}
    expected |= {(row["override_set"], row["job"]) for row in stuck if row["model_source"] == "task-override"}
    expected |= {(row["override_set"], row["tier"]) for row in stuck if row["model_source"] == "tier-override"}
    assert {(f.override_set, f.subject) for f in cs.check(council, overrides) if f.code == "not-installed"} == expected


def test_like_findings_across_a_fleet_are_grouped(write, tmp_path, cli):
    for number in range(300):
        write(f"h{number}.json", host(lens_draft_flagged={"codexOnly": {"effort": "low"}}))
    ran = cli("check", "--overrides", tmp_path)
    assert (ran.code, ran.out.count("hidden-override")) == (0, 1)
    assert "299 more places" in ran.out
    assert len(cli("check", "--overrides", tmp_path, "--format", "json").json["findings"]) == 300


@pytest.mark.parametrize(
    ("row", "broken"),
    [
        ((None, "project-scout", "both", None, "low"), "medium or above"),
        (("light", None, "both", "opus-4.8", None), "no light job"),
        ((None, "lens-draft-flagged", "both", "gpt-5.6-terra", None), None),
        ((None, "adjudication", "both", None, "low"), None),
    ],
)
def test_the_example_expectations(council, row, broken):
    findings = [
        f for f in cs.check(council, sets(("a", *row)), expect=DATA / "expectations.yaml") if f.code == "expectation"
    ]
    assert [broken in finding.message for finding in findings] == ([True] if broken else [])


def test_expect_raises_with_the_offending_rows(council):
    cs.expect(council, DATA / "expectations.yaml")
    with pytest.raises(AssertionError, match="flagged-codex") as raised:
        cs.expect(council.with_pick("second-seat", "codex-only", "gpt-5.6-luna"), DATA / "expectations.yaml")
    assert raised.value.rows[["scenario", "seat", "model"]].to_numpy().tolist() == [
        ["both", "flagged-codex", "gpt-5.6-luna"]
    ]


def test_an_expectation_that_selects_no_row_is_an_error(write, cli):
    ran = cli("check", "--expect", write("e.yaml", "- {where: {tier: light, job: lens-draft}, expect: {effort: low}}"))
    assert ran.code == 1
    assert "selects no row" in ran.out


@pytest.mark.parametrize(
    ("rule", "said"),
    [
        ({"expect": {"model": {"not": "opus-48"}}}, "Did you mean 'opus-4.8'"),
        ({"expect": {"modle": "haiku"}}, "Did you mean 'model'"),
        ({"expect": {"effort": {"at_leats": "low"}}}, "Did you mean 'at_least'"),
        ({"expect": {"model": {"at_least": "haiku"}}}, "has an order"),
        ({"expect": {"runnable": "no"}}, "unknown runnable"),
        ({"expect": {"__import__('os')": "x"}}, "unknown column"),
        ({"expect": {}}, "could never fail"),
    ],
)
def test_an_expectation_that_could_not_work_is_refused(council, rule, said):
    assert said in refusal(cs.expect, council, [rule])


def test_a_job_with_no_effort_breaks_no_bound(council):
    assert cs.check(council, expect={"expect": {"effort": {"at_most": "xhigh"}}}).ok
    assert not cs.check(council, expect={"expect": {"effort": {"at_most": "high"}}}).ok
