import pytest

import councilsim as cs
from tests.support import (
    DATA,
    refusal,
    sets,
)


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
