"""When a replay is safe, what it says that it compared, and calls that name no set."""

import pandas as pd
import pytest

import councilsim as cs
from tests.policies.council.ledger.support import call, counts, lines
from tests.support import refusal, rows_of, sets

GOOD = call("lens-draft", "opus-4.8", "high", "claude-code")
HAIKU = call("lens-draft", "haiku", "low", "claude-code")
UNTRACED = {"model": "haiku"}
HOSTS = sets(("a", None, "lens-draft", "both", "haiku", "low"), ("b", None, "lens-draft", "both", "gpt-5.5", "high"))


@pytest.mark.parametrize(
    ("records", "outcome", "headline", "reason"),
    [
        (
            [GOOD] * 9 + [UNTRACED],
            "safe",
            "No drift in 9 compared calls.",
            "Compared 9 of 10 model calls, and each followed the council.",
        ),
        (
            [GOOD] * 8 + [UNTRACED],
            "unknown",
            "Unknown: too few calls could be compared.",
            "Compared 8 of 9 model calls, and 90% are needed. "
            "Commonest reason, in 1 record: the record names no job or seat.",
        ),
        (
            [GOOD, UNTRACED] + [GOOD | {"overrideSet": "other"}] * 998,
            "unknown",
            "Unknown: too few calls could be compared.",
            "Compared 1 of 1,000 model calls, and 90% are needed. "
            "Commonest reason, in 998 records: its override set was not given.",
        ),
        (
            [GOOD] + [GOOD | {"model": None}] * 2,
            "unknown",
            "Unknown: too few calls could be compared.",
            "Compared 1 of 3 model calls, and 90% are needed. "
            "Commonest reason, in 2 records: the record names no model.",
        ),
        (
            [GOOD] + [call("diff-ingest", None, None, None)] * 99,
            "safe",
            "No drift in 1 compared call.",
            "Compared 1 of 1 model call, and each followed the council.",
        ),
        (
            [GOOD | {"effort": "low"}] + [UNTRACED] * 99,
            "unsafe",
            "Drift: 1 of 1 compared call did not follow the council.",
            "Commonest likely cause, in 1 call: it ran the right model at another effort.",
        ),
        ([], "unknown", "Unknown: nothing could be compared.", "The ledger has no model call."),
    ],
)
def test_the_outcome_and_its_reason(write, cli, records, outcome, headline, reason):
    path = write("l.jsonl", lines(*records) + "\n")
    text = cli("replay", path)
    assert text.out.splitlines()[:3] == [
        headline,
        reason,
        f"Ledger: {path}. Council: built-in council.yaml. Sets: defaults.",
    ]
    document = cli("replay", path, "--format", "json").json
    replay = cs.replay(path)
    assert (document["outcome"], document["reason"]) == (replay.outcome, replay.reason) == (outcome, reason)
    assert document["ok"] == replay.ok == (outcome == "safe")
    assert text.code == (0 if outcome == "safe" else 1)


def test_the_share_can_be_set(write, cli):
    path = write("l.jsonl", lines(GOOD, UNTRACED))
    assert [cli("replay", path, "--min-compared", share).code for share in ("0.5", "50%", "51%")] == [0, 0, 1]
    assert "Did you mean 50% or 5000%?" in cli("replay", path, "--min-compared", "50").err
    assert "no more than 100%" in refusal(cs.replay, path, min_compared="101%")
    assert cs.replay(write("none.jsonl", lines(UNTRACED)), min_compared=0).outcome == "unknown"


def test_parts_are_judged_together_by_the_stricter_share(write):
    seen = write("seen.jsonl", lines(*[GOOD] * 9))
    unseen = write("unseen.jsonl", lines(UNTRACED))
    whole = cs.replay(seen) + cs.replay(unseen)
    assert (whole.outcome, whole.compared, whole.model_calls) == ("safe", 9, 10)
    assert f"Ledger: {seen}, {unseen}." in str(whole)
    assert (cs.replay(seen) + cs.replay(unseen, min_compared=1)).outcome == "unknown"


def test_it_always_says_which_fields_were_compared(write, cli):
    path = write("l.jsonl", lines(GOOD, GOOD))
    assert "Fields: model, effort, harness in every compared call.\n" in cli("replay", path).out
    assert cli("replay", path, "--format", "json").json["fields_not_compared"] == {}
    path = write("l.jsonl", lines(GOOD, GOOD | {"effort": None}, GOOD | {"effort": " "}, UNTRACED))
    said = "Fields: model, harness in every compared call; effort in 1 (not recorded, so not compared, in 2).\n"
    assert said in cli("replay", path).out
    assert cli("replay", path, "--format", "json").json["fields_not_compared"] == {"effort": 2}


def test_a_call_with_no_set_may_be_any_hosts(council, write):
    mixed = HAIKU | {"effort": "high"}
    path = write("l.jsonl", lines(GOOD, HAIKU, HAIKU | {"overrideSet": "b"}, mixed))
    replay = cs.replay(path, council, HOSTS)
    assert [(row["override_set"], row["expected_model"], row["verdict"]) for row in rows_of(replay.frame())] == [
        (None, "opus-4.8", "match"),
        (None, "haiku", "match"),
        ("b", "gpt-5.5", "drift"),
        (None, "opus-4.8", "drift"),
    ]
    assert replay.details()["hosts_not_told_apart"] == 3
    assert "Hosts: not told apart in 3 calls with no set" in str(replay)
    assert "line 4. It names no set, and none has its pick." in str(replay)


def test_a_call_with_no_set_is_the_only_given_hosts(council, write):
    replay = cs.replay(write("l.jsonl", lines(GOOD, HAIKU, HAIKU)), council, HOSTS[:1])
    assert (counts(replay), replay.hosts_not_told_apart) == ([2, 1, 0], 0)


def test_ten_thousand_hosts(council):
    common = [(f"host-{n}", None, "lens-draft", "both", "haiku", "low") for n in range(9_999)]
    hosts = sets(*common, ("last", None, "lens-draft-flagged", "both", "gpt-5.6-terra", "xhigh"))
    records = council.traces(hosts[-2:]).drop(columns=["override_set"])
    stray = pd.DataFrame([{"job": "lens-draft", "scenario": "both", "model": "gpt-5.6-terra"}])
    assert counts(cs.replay(pd.concat([records, stray]), council, hosts)) == [len(records), 1, 0]


def test_a_diff_moves_only_the_calls_of_hosts_that_it_reaches(council, write):
    path = write("l.jsonl", lines(GOOD, HAIKU, HAIKU))
    tables = cs.diff(council, council.with_pick("lens-draft", "both", "sonnet-5"), HOSTS, ledger=path).traffic
    assert [(row["model_old"], row["model_new"], row["count"]) for row in rows_of(tables.frame())] == [
        ("opus-4.8", "sonnet-5", 1)
    ]
    assert "Hosts were not told apart in 3 calls with no set" in str(tables)

    twins = HOSTS.assign(model="haiku", effort="low")
    second_twin = cs.diff(council, council, HOSTS, old_overrides=twins, ledger=path).traffic
    assert [(row["model_old"], row["model_new"], row["count"]) for row in rows_of(second_twin.frame())] == [
        ("haiku", "gpt-5.5", 2)
    ]
