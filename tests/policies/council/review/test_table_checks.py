import pytest

import councilsim as cs
from tests.support import (
    TABLES,
    policy_from,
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


def test_a_pick_that_cannot_run_names_the_harness_that_it_needs(council):
    (finding,) = cs.check(council.with_pick("lens-draft", "claude-only", "gpt-5.5"))
    assert finding.message == (
        "The claude-only table puts lens-draft on gpt-5.5, which needs codex. That harness is not installed there."
    )
