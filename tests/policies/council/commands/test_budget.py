"""`budget`, `simulate` and `traces`, on a council and a workload small enough to work out by hand."""

import json

import pytest

from tests.policies.council.commands.support import TEAM, printed, values
from tests.support import DATA

# In the office a reply costs $4 and has two attempts. A tag costs $1, and follows the 75% of replies that succeed.
WORKLOAD = """
ceiling: 2
tokens: {input: 1000000}
prices: {big: 4, rival: 1, small: 2, tiny: 0}
steps:
  - {seat: reply, failure: 0.5}
  - {job: tag, needs: [reply]}
"""


@pytest.fixture
def team(write):
    return TEAM, "--workload", write("w.yaml", WORKLOAD)


def test_budget_under_each_ceiling(cli, team):
    rows = printed(cli, "budget", *team, "--ceiling", "0-2", "--ceiling", "none")
    assert values(rows, "ceiling", "expected_calls", "p_refused", "p_complete", "expected_cost", scenario="office") == [
        (0, 0, 1, 0, 0),
        (1, 1, 1, 0, 4),
        (2, 2, 0.25, 0.5, 6.5),
        (None, 2.25, 0, 0.75, 6.75),
    ]


def test_budget_in_words(cli, team):
    out = cli("budget", *team).out
    assert "a run makes 2.0 calls on average. 25% of runs are refused a call. Refused: " in out
    assert ["office", "2", "2", "25%", "50%", "$6.50"] in [line.split() for line in out.splitlines()]


@pytest.mark.parametrize(
    ("table", "columns", "expected"),
    [
        ("steps", ("step", "p_done", "p_blocked", "p_refused"), [("reply", 0.75, 0, 0), ("tag", 0.5, 0.25, 0.25)]),
        ("distribution", ("calls", "probability"), [(2, 1)]),
        ("smallest-ceiling", ("ceiling", "p_refused"), [(3, 0)]),
        ("model", ("model", "expected_calls", "expected_cost"), [("big", 1.5, 6), ("rival", 0.5, 0.5)]),
        ("harness", ("harness", "expected_calls"), [("cloud-cli", 1.5), ("partner-cli", 0.5)]),
        ("tier", ("tier", "expected_calls"), [("light", 0.5), ("heavy", 1.5)]),
    ],
)
def test_budget_tables(cli, team, table, columns, expected):
    assert values(printed(cli, "budget", *team, "--table", table), *columns, scenario="office") == expected


def test_budget_with_a_confidence(cli, team):
    lines = [line.split() for line in cli("budget", *team, "--confidence", 0.7).out.splitlines()]
    assert ["defaults", "office", "2", "25%"] in lines


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["--ceiling", "many"], "'many' cannot be a ceiling"),
        (["--confidence", "2"], "confidence is 2.0, which is not a probability"),
        (["--confidence", "0.9", "--table", "steps"], "--confidence is for the table smallest-ceiling"),
    ],
)
def test_bad_budget_options(cli, team, arguments, said):
    ran = cli("budget", *team, *arguments)
    assert ran.code == 2 and said in ran.err


@pytest.mark.parametrize("command", [["budget"], ["simulate"], ["measure", DATA / "simulated-ledger.jsonl"]])
def test_a_teams_council_with_no_workload_is_one_error(cli, command):
    ran = cli(*command, TEAM)
    (line,) = ran.err.splitlines()
    assert ran.code == 2 and "needs a workload of its own" in line


def test_simulate_prints_each_grant_and_writes_the_calls(cli, write, tmp_path):
    workload = write("w.yaml", "ceiling: 3\nsteps: [{seat: reply, failure: 1}, {job: tag, turns: 2}]")
    ledger = tmp_path / "calls.jsonl"
    rows = printed(
        cli,
        "simulate",
        TEAM,
        "--workload",
        workload,
        "--scenario",
        "cloud-only",
        "--runs",
        2,
        "--seed",
        5,
        "--ledger",
        ledger,
    )
    assert values(rows, "step", "turn", "attempt", "result", "spent", "model", run=2) == [
        ("reply", 1, 1, "failed", 1, "big"),
        ("reply", 1, 2, "failed", 2, "big"),
        ("tag", 1, 1, "succeeded", 3, "small"),
        ("tag", 2, 1, "refused", 3, "small"),
    ]
    records = [json.loads(line) for line in ledger.read_text().splitlines()]
    assert len(records) == 6
    assert values(records, "model", "failed", run="seed-5-run-2") == [("big", True), ("big", True), ("small", False)]


def test_traces_writes_a_call_for_all_that_can_run(cli, tmp_path):
    assert cli("traces", TEAM, "-o", tmp_path / "calls.jsonl").code == 0
    records = [json.loads(line) for line in (tmp_path / "calls.jsonl").read_text().splitlines()]
    assert values(records, "scenario", "seat", "model", "effort", "harness") == [
        ("office", "reply", "big", "careful", "cloud-cli"),
        ("office", "tag", "rival", "quick", "partner-cli"),
        ("cloud-only", "reply", "big", "careful", "cloud-cli"),
        ("cloud-only", "tag", "small", "quick", "cloud-cli"),
        ("offline", "reply", "tiny", "careful", "local-server"),
        ("offline", "tag", "tiny", "quick", "local-server"),
    ]
    assert [record["resolutionTrace"].get("crossHarness") for record in records[:2]] == [None, True]
