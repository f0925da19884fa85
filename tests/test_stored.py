"""What users stored with an earlier release opens whole."""

import pytest

import councilsim as cs
from tests.support import ROOT, rows_of

STORED = ROOT / "tests/stored"


def test_councils(council):
    team = cs.load(STORED / "council-1.yaml")
    assert [str(team.picks[scenario, "tag"]) for scenario in team.scenarios] == [
        "rival quick",
        "small quick",
        "tiny quick",
    ]
    assert cs.load(STORED / "council-1-saved.json") == council.with_pick("lens-draft", "both", "haiku")


def test_routers():
    router = cs.load(STORED / "router-1.yaml")
    assert [(each.rank, *each.pick, each.weight) for each in router.jobs["chat"]] == [
        (1, "anthropic", "anthropic/claude-sonnet-4-6", None, None),
        (2, "azure", "gpt-5", "low", 3),
        (2, "openai", "gpt-5", None, 1),
    ]


def test_traffic():
    assert cs.load_traffic(STORED / "traffic.csv").jobs["chat"][:2] == (1200.5, (900, 350, 6000, 400, 3))


def test_override_sets(council):
    why = council.explain("lens-draft", "both", cs.load_overrides(STORED / "sets.csv"))
    assert (why.model_source, why.effort_source) == ("tier-override", "task-override")
    assert list(cs.load_overrides(STORED / "sets.yaml").sets) == ["cheap-light", "sol-drafts"]


@pytest.mark.parametrize("name", ["workload.yaml", "workload-saved.yaml"])
def test_workloads(council, name):
    row = rows_of(cs.budget(council, STORED / name).frame())[0]
    assert (row["expected_calls"], row["expected_cost"]) == pytest.approx((10.49, 6.99), abs=0.005)


def test_expectations(council):
    findings = cs.check(council.with_pick("chunk-titles", "both", "opus-4.8"), expect=STORED / "expectations.yaml")
    assert [(finding.code, finding.subject) for finding in findings] == [("expectation", "chunk-titles")]


@pytest.mark.parametrize("suffix", ["jsonl", "csv", "parquet"])
def test_ledgers(suffix):
    replay = cs.replay(STORED / f"ledger.{suffix}")
    assert (replay.ok, replay.count("match")) == (True, 12)
