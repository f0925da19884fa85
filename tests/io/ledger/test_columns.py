"""A ledger's fields in every spelling and format, tokens of zero, and the limit on a line."""

import json

import pandas as pd
import pytest

import councilsim as cs
from councilsim.core import limits
from councilsim.io.ledger import lines as line_reader
from tests.policies.council.ledger.support import call, counts, lines
from tests.support import refusal, rows_of

GOOD = call("lens-draft", "opus-4.8", "high", "claude-code")
NO_EFFORT = {key: value for key, value in GOOD.items() if key != "effort"}
ZEROS = {"input": 0, "output": 0, "cacheRead": 0, "cacheWrite": 0}


@pytest.fixture(params=["jsonl", "spaced jsonl", "csv", "parquet", "flat frame", "nested frame"])
def ledger_of(request, write, monkeypatch):
    """Records as a ledger of each kind, in blocks so small that a late key is not in the first."""
    monkeypatch.setattr(line_reader, "BLOCK_BYTES", 700)

    def make(*records):
        match request.param:
            case "jsonl":
                return write("l.jsonl", lines(*records))
            case "spaced jsonl":
                return write("l.jsonl", "".join(f" {json.dumps(r, separators=(',', ' : '))}\r\n" for r in records))
            case "csv":
                return write("l.csv", pd.json_normalize(list(records)).to_csv(index=False))
            case "parquet":
                return write("l.parquet", pd.DataFrame(records).to_parquet())
            case "flat frame":
                return pd.json_normalize(list(records))
        return pd.DataFrame(records)

    return make


@pytest.mark.parametrize("key", ["Effort", "reasoning_effort", "reasoningEffort", "Reasoning-Effort"])
def test_an_effort_is_read_under_any_spelling_however_late(ledger_of, key):
    replay = cs.replay(ledger_of(*[GOOD] * 30, GOOD | {key: "high"}, NO_EFFORT | {key: "low"}))
    assert (counts(replay), replay.fields_not_compared) == ([31, 1, 0], {})


def test_every_field_is_read_in_another_spelling(council, ledger_of):
    record = {
        "MODEL": "opus-4.8",
        "Harness": "claude-code",
        "override_set": "defaults",
        "Tokens": {"Input": 1_000_000, "cache_read": 0},
        "resolution_trace": {"job_id": "lens-draft", "Scenario": "both"},
    }
    ledger = ledger_of(record, record | {"Harness": "codex"}, record | {"override_set": "other"})
    assert counts(cs.replay(ledger)) == [1, 1, 1]
    traffic = cs.diff(council, council.with_pick("lens-draft", "both", "haiku"), ledger=ledger).traffic
    assert traffic.frame()["cost_old"].tolist() == pytest.approx([2 * 5])


def test_spellings_that_disagree_are_an_error_with_a_place(ledger_of):
    ledger = ledger_of(*[GOOD] * 30, GOOD | {"reasoning_effort": "low"})
    places = {".jsonl": "line 31", ".csv": "line 32", ".parquet": "row 31", None: "row 30"}
    place = places[getattr(ledger, "suffix", None)]
    assert f"{place}: 'effort' and 'reasoning_effort' mean the same, and disagree." in refusal(cs.replay, ledger)


def test_counts_that_disagree_are_an_error(write):
    path = write("l.jsonl", lines(GOOD, GOOD | {"tokens": {"cacheRead": 0, "cache_read": 2}}))
    assert "line 2: 'tokens.cacheRead' and 'tokens.cache_read' mean the same" in refusal(cs.measure, path)


def test_a_point_that_may_mark_thousands_is_not_guessed(write):
    path = write("l.csv", "seat;model;input\ndesign;haiku;2000.0\ndesign;haiku;2.000\n")
    assert "line 3: input is 2.000, whose point may mark thousands." in refusal(cs.measure, path)


@pytest.mark.parametrize("more", [{"tokens": {}}, {"tokens": {"total": 3}}, {"tokens": None, "run": 1}])
def test_tokens_may_hold_no_count(write, more):
    assert counts(cs.replay(write("l.jsonl", lines(GOOD | more)))) == [1, 0, 0]


def test_other_keys_stay_ignored(write):
    others = {"input": 'say "Effort": "low"', "request": {"Effort": "low"}, "tokens": {"input": 1, "reasoning": 2}}
    assert counts(cs.replay(write("l.jsonl", lines(GOOD | others)))) == [1, 0, 0]


def test_tokens_that_are_all_zero_were_not_reported(council, ledger_of):
    zeros = [GOOD | {"seat": "design", "tokens": ZEROS}] * 40
    measured = cs.measure(ledger_of(*zeros))
    assert measured.frame()["token_samples"].sum() == 0
    assert measured.workload() == measured.template
    diff = cs.diff(council, council.with_pick("lens-draft", "both", "haiku"), ledger=ledger_of(*zeros))
    assert [(row["cost_old"], row["cost_new"]) for row in rows_of(diff.traffic.frame())] == [(None, None)]
    assert "40 are unpriced" in str(diff)

    one_reported = ledger_of(*zeros, zeros[0] | {"tokens": ZEROS | {"output": 70}})
    (design,) = rows_of(cs.measure(one_reported).frame().query("step == 'design'"))
    assert (design["calls"], design["token_samples"], design["input"], design["output"]) == (41, 1, 0, 70)


@pytest.mark.parametrize(
    ("name", "first", "opening", "closing"),
    [
        ("l.jsonl", lines(GOOD), '{"model": "haiku", "note": "', '"}'),
        ("l.csv", "job,model,note\n", "lens-draft,haiku,", ""),
        ("benchmarks.jsonl", '{"version": 1, "stages": []}\n', '{"version": 1, "stages": [], "note": "', '"}'),
    ],
    ids=["jsonl", "csv", "benchmarks"],
)
@pytest.mark.parametrize("end", ["", "\n"])
def test_a_line_over_the_limit_is_refused(write, name, first, opening, closing, end):
    line = opening.ljust(limits.LEDGER_LINE_BYTES + 1 - len(closing), "x") + closing
    said = f"{name}, line 2: bytes: 4,194,305 is over the limit of 4,194,304. Put one record on a line."
    assert said in refusal(cs.replay, write(name, first + line + end))
