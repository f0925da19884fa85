import json
import re
from random import Random

import pandas as pd
import pytest

import councilsim as cs
from councilsim.policies.council.ledger.read import lines as line_reader
from councilsim.policies.council.ledger.read import parquet
from tests.support import DATA, ROOT, random_council, random_overrides, refusal, rows_of, sets

OVERRIDDEN = sets(("a", None, "lens-draft", "both", "haiku", "low"))


def call(job, model, effort, harness, **more):
    return {
        "model": model,
        "effort": effort,
        "harness": harness,
        "resolutionTrace": {"jobId": job, "scenario": "both"},
    } | more


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def counts(replay):
    return [replay.count(verdict) for verdict in ("match", "drift", "not compared")]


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


@pytest.mark.parametrize(
    "bad",
    [
        "{oops}",
        "[1]",
        "null",
        '{"model": 3}',
        '{"model": "a", "model": "b"}',
        '{"model": "a", "tokens": {"input": "x"}}',
        '{"model": "a"}{"model": "b"}',
        '{"model":',
    ],
)
def test_a_bad_line_is_an_error_with_its_number(write, monkeypatch, bad):
    monkeypatch.setattr(line_reader, "BLOCK_BYTES", 700)
    good = lines(call("lens-draft", "opus-4.8", "high", "claude-code"))
    assert "l.jsonl, line 31" in refusal(cs.replay, write("l.jsonl", good * 30 + bad + "\n" + good))


@pytest.mark.parametrize("suffix", ["jsonl", "csv"])
def test_a_last_line_cut_off_in_mid_write_is_left_out(council, tmp_path, cli, suffix):
    cs.write_ledger(traces := council.traces(), path := tmp_path / f"l.{suffix}")
    path.write_bytes(path.read_bytes()[:-115])
    ran = cli("replay", path, "--format", "json")
    assert (ran.code, ran.json["counts"]["match"]) == (0, len(traces) - 1)
    assert re.fullmatch(r"warning: .*cut off.*\n", ran.err)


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


def test_a_diff_weighs_recorded_calls(council, write):
    tokens = {"input": 1_000_000, "output": 100_000}
    moved = call("lens-draft", "opus-4.8", "high", "claude-code")
    path = write(
        "l.jsonl",
        lines(
            moved | {"tokens": tokens}, moved, call("round-report", "sonnet-5", "low", "claude-code"), {"model": "x"}
        ),
    )
    diff = cs.diff(council, council.with_pick("lens-draft", "both", "haiku"), ledger=path)
    (row,) = rows_of(diff.traffic.frame())
    assert (diff.traffic.share, row["cost_old"], row["cost_new"]) == pytest.approx((2 / 3, 5 + 2.5, 1 + 0.5))
    assert "1 are unpriced" in str(diff) and "Assumptions" in str(diff)


@pytest.mark.parametrize("dropped", [[], ["failed", "step"]], ids=["own records", "plain records"])
def test_measuring_recovers_the_generating_workload(council, tmp_path, dropped):
    truth = cs.load_workload(DATA / "review.yaml").with_ceiling(8)
    cs.write_ledger(
        cs.simulate(council, truth, runs=4000, seed=3).ledger().drop(columns=dropped), path := tmp_path / "l.jsonl"
    )
    measured = cs.measure(path, truth.with_failure(0.5))
    for step, row, found in zip(truth.steps, rows_of(measured.frame()), measured.workload().steps):
        if row["failure_samples"] >= 30:
            assert (
                abs(found.failure - step.failure)
                <= 4 * (step.failure * (1 - step.failure) / row["failure_samples"]) ** 0.5
            )
        else:
            assert found.failure == 0.5
        assert found.tokens == step.tokens
    assert (measured.frame()["failure_samples"] >= 30).sum() >= (4 if dropped else 9)


def test_the_documented_dask_recipe(council, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "hosts").symlink_to(DATA / "hosts")
    hosts = cs.load_overrides("hosts")
    records = pd.concat(
        [council.traces(hosts), council.with_pick("lens-draft", "both", "haiku").traces()] * 3, ignore_index=True
    )
    (tmp_path / "ledgers").mkdir()
    for number in range(3):
        records[number::3].astype(dict.fromkeys(records.select_dtypes("category"), "str")).to_parquet(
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


HEADER = "job,scenario,effort,model\n"
ROW = "lens-draft,both,high,opus-4.8\n"


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (HEADER + ROW + 'lens-draft,both,high,"opus\n' + ROW, "line 3: a quote is not closed"),
        (HEADER + "\n" + ROW + "lens-draft,both\n" + ROW, "line 4: 2 cells"),
        ((HEADER + ROW + "é" + ROW).encode("latin-1"), "line 3: this is not UTF-8"),
        ("Calls\n" + HEADER + ROW, "title"),
        (HEADER.replace("effort", "efort") + ROW, "Did you mean 'effort'"),
        ("", "empty"),
    ],
)
def test_bad_csv_ledgers(write, text, said):
    assert said in refusal(cs.replay, write("l.csv", text))


def test_a_csv_ledger_cut_inside_its_last_cell_shows_no_drift(write):
    with pytest.warns(cs.InputWarning, match="line 3"):
        assert counts(cs.replay(write("l.csv", HEADER + ROW + ROW[:-3]))) == [1, 0, 0]
    assert counts(cs.replay(write("l.csv", HEADER + ROW + ROW[:-1]))) == [2, 0, 0]


def test_a_whole_but_invalid_last_line_is_an_error(write):
    assert "line 2" in refusal(cs.replay, write("l.jsonl", '{"model": "a"}\n{"model": "b",}'))


def test_measuring_a_ledger_that_marks_only_its_failures(council):
    records = cs.simulate(council, runs=2000).ledger()
    measured = cs.measure(records.assign(failed=records["failed"].where(records["failed"]))).frame()
    assert measured["failure"].equals(cs.measure(records).frame()["failure"])
