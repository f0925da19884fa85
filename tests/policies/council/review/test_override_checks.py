from random import Random

import pytest

import councilsim as cs
from tests import reference
from tests.support import (
    DATA,
    codes,
    host,
    random_council,
    random_overrides,
    rows_of,
    sets,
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


def test_an_override_that_cannot_run_names_the_harness_and_the_scenario(council):
    (finding,) = cs.check(council, sets(("a", None, "lens-draft", None, "gpt-5.5", None)))
    assert finding.message == (
        "An override puts lens-draft on gpt-5.5, which needs codex. That harness is not installed in claude-only."
    )
