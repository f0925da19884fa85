"""Recorded calls against the council."""

import json
import re
from random import Random

import pandas as pd
import pytest

import councilsim as cs
from councilsim.io.ledger import parquet
from tests.policies.council.ledger.support import call, counts, lines
from tests.support import DATA, ROOT, random_council, random_overrides, rows_of, sets

OVERRIDDEN = sets(("a", None, "lens-draft", "both", "haiku", "low"))


@pytest.mark.parametrize("suffix", ["jsonl", "csv", "parquet"])
@pytest.mark.parametrize("seed", range(6))
def test_a_councils_own_ledger_has_no_drift(council, tmp_path, seed, suffix):
    random = Random(seed)
    council = council if seed < 3 else random_council(random)
    traces = council.traces(overrides := random_overrides(random, council))
    cs.write_ledger(traces, path := tmp_path / f"ledger.{suffix}")
    assert (
        counts(cs.replay(path, council, overrides))
        == counts(cs.replay(traces, council, overrides))
        == [len(traces), 0, 0]
    )


def test_a_second_opinion_has_no_trace(cli, tmp_path):
    cli("traces", "-o", path := tmp_path / "ledger.jsonl")
    untraced = [record for record in map(json.loads, path.read_text().splitlines()) if "resolutionTrace" not in record]
    assert untraced == [
        {
            "seat": "flagged-codex",
            "scenario": "both",
            "overrideSet": "defaults",
            "model": "gpt-5.6-sol",
            "effort": "high",
            "harness": "codex",
        }
    ]


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        (call("lens-draft", "opus-4.8", "high", "claude-code"), "as if the override were ignored"),
        (call("lens-draft", "gpt-5.6-sol", "high", "codex"), "as if the host were codex-only"),
        (call("lens-draft", "haiku", "xhigh", "claude-code"), "another effort"),
        (call("lens-draft", "haiku", "low", "codex"), "not its model's"),
        (call("lens-draft", "gpt-9", "low", "codex"), "does not have"),
        (call("lens-draft", "sonnet-5", "medium", "claude-code"), "harness default"),
        (call("lens-draft", "gpt-5.6-luna", "low", "codex"), "bypass"),
        (call("diff-ingest", "haiku", "low", "claude-code"), "no model should"),
        ({"seat": "flagged-codex", "scenario": "claude-only", "model": "gpt-5.6-sol"}, "no model should"),
    ],
)
def test_each_planted_fault_is_found_with_its_cause(council, write, record, cause):
    good = call("lens-draft", "claude-haiku-4-5", "low", "claude-code", other={"keys": [1]})
    path = write("l.jsonl", lines(good, good) + "\n" + lines(record, record))
    (drift,) = rows_of(cs.replay(path, council, OVERRIDDEN).frame().query("verdict == 'drift'"))
    assert cause in drift["cause"]
    assert (drift["count"], drift["first"]) == (2, 4)


def test_the_scenario_is_the_records_then_the_given_one_then_the_traces(write):
    haiku = call("chunk-titles", "haiku", "low", "claude-code")
    path = write("l.jsonl", lines(haiku, haiku | {"scenario": "claudeOnly"}))
    assert [counts(cs.replay(path, scenario=given)) for given in (None, "claude-only", "codex-only")] == [
        [1, 1, 0],
        [2, 0, 0],
        [1, 1, 0],
    ]


def test_a_flagged_record_with_no_seat_may_be_any_of_the_three(write):
    picks = [
        ("sonnet-5", "medium", "claude-code"),
        ("gpt-5.6-sol", "high", "codex"),
        ("gpt-5.6-sol", "medium", "codex"),
    ]
    assert counts(cs.replay(write("l.jsonl", lines(*(call("lens-draft-flagged", *pick) for pick in picks))))) == [
        2,
        1,
        0,
    ]


def test_records_that_cannot_be_compared_are_counted_by_reason(write, cli):
    good = call("lens-draft", "opus-4.8", "high", "claude-code")
    records = [
        call("gone", "haiku", "low", "claude-code"),
        {"model": "haiku"},
        good | {"overrideSet": "other"},
        good | {"scenario": "moon"},
        {"seat": "chat", "model": "haiku"},
    ]
    ran = cli("replay", write("l.jsonl", lines(*records)), "--format", "json")
    assert (ran.code, ran.json["counts"]["not compared"]) == (1, 5)
    assert len({row["cause"] for row in ran.json["rows"]}) == 5
    assert cli("replay", write("l.jsonl", lines(*records, *[good] * 44))).code == 1
    assert cli("replay", write("l.jsonl", lines(*records, *[good] * 45))).code == 0


def test_rennets_benchmarks_file(write, cli):
    def stage(name, lens, model, harness="claude-code"):
        return {"stage": name, "lens": lens, "model": model, "harness": harness}

    stages = [
        stage("lens-draft", "design", "claude-opus-4-8"),
        stage("lens-repair", "noise", "haiku"),
        stage("lens-draft", "flagged", "gpt-5.6-sol", "codex"),
        stage("report-classification", None, "sonnet-5"),
        {"stage": "reveal"},
    ]
    path = write(
        "benchmarks.jsonl",
        lines(
            {"version": 1, "id": "r", "kind": "generation", "stages": stages},
            {"version": 1, "id": "m", "kind": "map", "stages": stages[:1]},
        ),
    )
    assert counts(cs.replay(path, scenario="both")) == [3, 1, 2]
    assert "names no scenario" in cli("replay", path).out


def test_batches_and_parts_add_up(council, tmp_path, monkeypatch):
    records = cs.simulate(council, "pull-request", runs=300).ledger()
    whole = rows_of(cs.replay(records, council, OVERRIDDEN.assign(override_set="b")).frame())
    assert (
        rows_of(
            sum(
                cs.replay(part, council, OVERRIDDEN.assign(override_set="b")) for part in (records[:999], records[999:])
            ).frame()
        )
        == whole
    )
    monkeypatch.setattr(parquet, "BATCH_ROWS", 50)
    records.to_parquet(tmp_path / "l.parquet", row_group_size=170)
    batched = cs.replay(tmp_path / "l.parquet", council, OVERRIDDEN.assign(override_set="b")).frame()
    assert rows_of(batched.assign(first=batched["first"] - 1)) == whole


def test_the_documented_dask_recipe(council, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "hosts").symlink_to(DATA / "hosts")
    hosts = cs.load_overrides("hosts")
    records = pd.concat(
        [council.traces(hosts), council.with_pick("lens-draft", "both", "haiku").traces()] * 3, ignore_index=True
    )
    (tmp_path / "ledgers").mkdir()
    for number in range(3):
        records[number::3].astype(dict.fromkeys(records.select_dtypes("category"), "string")).to_parquet(
            tmp_path / f"ledgers/{number}.parquet"
        )
    recipe = {"__name__": "__main__"}
    exec(re.search(r"```python\n(import dask.*?)```", (ROOT / "docs/scale.md").read_text(), re.DOTALL)[1], recipe)
    assert counts(recipe["replay"]) == counts(cs.replay(records, council, hosts))
    assert recipe["replay"].count("drift") == 9
    assert (
        recipe["stuck"]
        == len(council.sweep(hosts).query("override_set != 'defaults' and scenario != 'degraded' and not runnable"))
        == 1
    )


def test_replays_of_councils_with_other_efforts_add_up(council):
    team = cs.load(DATA / "team-council.yaml")
    parts = [cs.replay(one.traces(), one) for one in (council, team)]
    total = sum(parts)
    assert counts(total) == [len(council.traces()) + len(team.traces()), 0, 0]
    assert total.frame()["expected_effort"].tolist() == [
        effort for part in parts for effort in part.frame()["expected_effort"]
    ]


def test_editing_the_frame_leaves_the_replay_alone(council):
    replay = cs.replay(council.traces())
    frame = replay.frame()
    frame.loc[0, "verdict"] = "drift"
    assert replay.ok
