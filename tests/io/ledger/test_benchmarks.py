"""Rennet's benchmarks.jsonl: repeated runs, damaged lines, and old runs."""

from datetime import UTC, date, datetime, timedelta, timezone

import pandas as pd
import pytest

import councilsim as cs
from tests.policies.council.ledger.support import counts, lines
from tests.support import DATA, refusal

NEW_YEAR = int(datetime(2027, 1, 1, tzinfo=UTC).timestamp() * 1000)


def run(id, model="claude-opus-4-8", started=NEW_YEAR, calls=1, **more):
    draft = {"stage": "lens-draft", "lens": "design", "startedAtMs": started, "harness": "claude-code", "model": model}
    stages = [draft] * calls + [{"stage": "reveal", "startedAtMs": started}]
    return lines({"version": 1, "id": id, "kind": "generation", "startedAtMs": started, "stages": stages} | more)


@pytest.fixture
def replay(write):
    def replay_of(*parts, **options):
        data = b"".join(part if isinstance(part, bytes) else part.encode() for part in parts)
        return cs.replay(write("copy.jsonl", data), scenario="both", **options)

    return replay_of


def test_the_last_line_for_a_run_wins(replay):
    assert counts(replay(run("a", "haiku"), run("b"), run("a"))) == [2, 0, 2]
    assert counts(replay(run("a"), run("b"), run("a", "haiku"))) == [1, 1, 2]
    assert replay(run("a", "haiku"), run("a", version=2)).outcome == "unsafe"


def test_only_stages_that_a_model_ran_count_as_calls(replay):
    repo_map = run("map", kind="repo-map", stages=[{"stage": "tree"}] * 50)
    unseated = run("b", stages=[{"stage": "lens-draft", "lens": "noise"}])
    assert replay(run("a"), repo_map, unseated).reason == "Compared 1 of 1 model call, and each followed the council."
    other = run("c", stages=[{"stage": "report", "harness": "codex", "model": "gpt-5.5"}])
    assert replay(run("a"), other).outcome == "unknown"


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (run("x")[:70] + "\n", "the line is damaged"),
        (b"\0\0\0\n", "the line is damaged"),
        (b'{"id": "\xc3\n', "the line is damaged"),
        ("[1]\n", "the line is damaged"),
        (run("x", stages=3), "the line is damaged"),
        (run("x", model=3), "the line is damaged"),
        (run("x", "haiku", version=2), "the line has an unknown version"),
        ('{"version": 2, "phases": []}\n', "the line has an unknown version"),
    ],
)
@pytest.mark.parametrize("place", [0, 4, 9])
def test_a_bad_line_is_skipped_and_counted(replay, bad, cause, place):
    parts = [run(str(number)) for number in range(9)]
    parts.insert(place, bad)
    result = replay(*parts)
    assert (result.outcome, result.compared, result.model_calls, result.skipped_lines) == ("safe", 9, 10, 1)
    assert result.frame().set_index("cause")["first"][cause] == place + 1


def test_a_skipped_line_counts_as_a_mean_run(replay):
    result = replay(run("a", calls=8), run("b", calls=12), run("map", calls=0), run("torn")[:70])
    assert result.outcome == "unknown"
    assert result.reason == (
        "Compared 20 of about 30 model calls, and 90% are needed. Commonest reason, in 1 record: the line is damaged."
    )
    assert "Skipped, as Rennet does: 1 line, counted as 10 model calls." in str(result)
    assert (result + result).model_calls == 60


def test_a_file_with_no_known_run_is_known_by_its_name(write, cli):
    text = '{torn\n{"version": 2}\n'
    ran = cli("replay", write("benchmarks.jsonl", text), "--format", "json")
    assert (ran.code, ran.json["outcome"], ran.json["skipped_lines"]) == (1, "unknown", 2)
    assert "line 1, column 2: this is not valid JSON" in refusal(cs.replay, write("other.jsonl", text))
    assert "not UTF-8" in refusal(cs.replay, write("benchmarks.jsonl", run("a").encode("utf-16")))


@pytest.mark.parametrize(
    "since",
    [
        "2027-01-01",
        "2027-01-01T01:00+01:00",
        date(2027, 1, 1),
        datetime.fromisoformat("2027-01-01"),
        datetime(2026, 12, 31, 19, tzinfo=timezone(timedelta(hours=-5))),
        pd.Timestamp("2027-01-01"),
    ],
)
def test_since_leaves_out_older_calls(replay, since):
    assert counts(replay(run("old", "haiku", NEW_YEAR - 1), run("new"), since=since)) == [1, 0, 1]


def test_since_cuts_a_run_by_its_stages_and_revives_no_replaced_line(replay):
    assert replay(run("long", startedAtMs=0), since="2027-01-01").compared == 1
    result = replay(run("a"), run("a", started=0), since="2027-01-01")
    assert (result.outcome, result.reason) == ("unknown", "No model call is that recent.")


def test_since_leaves_out_only_the_damage_among_old_runs(replay):
    parts = ["{\n", run("a", started=0), "{\n", run("b", started=1), "{\n", run("c"), "{\n"]
    assert (replay(*parts).skipped_lines, replay(*parts, since="2027-01-01").skipped_lines) == (4, 2)


def test_since_on_the_command_line(write, cli):
    path = write("benchmarks.jsonl", run("old", "haiku", 0) + "{\n" + run("older", started=0) + run("new"))
    assert cli("replay", path, "--scenario", "both").code == 1
    ran = cli("replay", path, "--scenario", "both", "--since", "2027-01-01")
    assert ran.code == 0
    assert f"Ledger: {path}, since 2027-01-01 00:00:00+00:00." in ran.out
    assert "--since must be a date or a time" in cli("replay", path, "--since", "01/02/2027").err

    measured = [cli("measure", path, "--format", "json", *more) for more in ([], ["--since", "2027-01-01"])]
    assert [sum(row["calls"] for row in ran.json["rows"]) for ran in measured] == [3, 1]
    assert measured[0].err == f"warning: {path}: skipped 1 line, damaged or of an unknown version.\n"


def test_since_needs_times(council, write):
    traces = council.traces()
    ledgers = [
        traces,
        DATA / "simulated-ledger.jsonl",
        write("l.csv", traces.to_csv(index=False)),
        write("l.parquet", traces.to_parquet()),
        write("benchmarks.jsonl", run("a", started=None)),
    ]
    for ledger in ledgers:
        assert "--since needs times" in refusal(cs.replay, ledger, since="2027-01-01")
