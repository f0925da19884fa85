"""Spend logs, vendors' usage records, and traffic measured from them."""

import json

import pandas as pd
import pytest

import councilsim as cs
from councilsim.io.ledger import json_array
from tests.policies.router.samples import EXAMPLE, config_from, deployment
from tests.support import DATA, refusal, rows_of

SECRET = "hunter2Xq"
ANTHROPIC = {"custom_llm_provider": "anthropic", "api_base": "https://api.anthropic.com/v1/messages"}
OPENAI = {"custom_llm_provider": "openai", "api_base": "https://api.openai.com/v1/"}


def row(job, model, place=ANTHROPIC, day=1, group=None, **more):
    usage = {"cache_read_input_tokens": 6000, "cache_creation_input_tokens": 400}
    return {
        "api_key": SECRET,
        "startTime": f"2026-12-{day:02}T00:00:00.000Z",
        "model_group": group or job,
        "model": model,
        **place,
        "prompt_tokens": 7300,
        "completion_tokens": 350,
        "status": "success",
        "cache_hit": "None",
        "messages": {"text": f'a "quoted" {{ brace \\ and {SECRET} \\'},
        "metadata": {"original_model_group": group and job, "user_api_key": SECRET, "additional_usage_values": usage},
        **more,
    }


ROWS = [
    row("chat", "claude-sonnet-4-6"),
    row("chat", "anthropic/claude-sonnet-4-6", day=4),
    row("chat", "gpt-5.6-terra", OPENAI, day=5, group="general"),
    row("chat", "chat", {"custom_llm_provider": "", "api_base": ""}, day=6, status="failure"),
    row("redact", "llama-3.3-70b", OPENAI | {"api_base": f"http://u:{SECRET}@elsewhere:1/{SECRET}"}, day=11),
]


def as_lines(rows):
    return "".join(json.dumps(each) + "\n" for each in rows)


def with_text_metadata(rows):
    return [each | {"metadata": json.dumps(each["metadata"]), "messages": "{}"} for each in rows]


def saved_as_parquet(write):
    path = write("l.parquet", "")
    pd.DataFrame(ROWS).to_parquet(path)
    return path


FORMS = {
    "a page": lambda write: write("l.json", {"data": ROWS, "total": 5, "page": 1}),
    "a compact page": lambda write: write("l.json", json.dumps({"total": 5, "data": ROWS})),
    "two pages": lambda write: write("l.json", json.dumps({"data": ROWS[:2]}) + "\n" + json.dumps({"data": ROWS[2:]})),
    "a list": lambda write: write("l.json", "\ufeff" + json.dumps(ROWS, indent=1).replace("\n", "\r\n")),
    "lines": lambda write: write("l.jsonl", as_lines(ROWS)),
    "lines named as one document": lambda write: write("l.json", as_lines(ROWS)),
    "lines with the metadata as text": lambda write: write("l.jsonl", as_lines(with_text_metadata(ROWS))),
    "a database's table": lambda write: write("l.csv", pd.DataFrame(with_text_metadata(ROWS)).to_csv(index=False)),
    "pandas' CSV": lambda write: write("l.csv", pd.DataFrame(ROWS).to_csv()),
    "a flattened CSV": lambda write: write("l.csv", pd.json_normalize(ROWS).to_csv(index=False)),
    "Parquet": saved_as_parquet,
    "a frame": lambda write: pd.DataFrame(ROWS),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_spend_log_in_every_form(write, monkeypatch, form):
    monkeypatch.setattr(json_array, "BLOCK_BYTES", 333)
    log = FORMS[form](write)
    replay = cs.replay(log, EXAMPLE)
    assert [replay.count(verdict) for verdict in ("match", "fallback", "drift", "not compared")] == [2, 1, 1, 1]
    assert (replay.outcome, replay.model_calls) == ("unsafe", 4)
    assert "recorded llama-3.3-70b on elsewhere:1" in str(replay)

    traffic = cs.measure(log, cs.load(EXAMPLE))
    # Three calls in ten days, whose prompts of 7,300 tokens include the cached ones.
    assert rows_of(traffic.frame())[0] == {
        "job": "chat",
        "calls": 9,
        "input": 900,
        "output": 350,
        "cache_read": 6000,
        "cache_write": 400,
    }
    assert SECRET not in f"{replay}{replay.frame().to_csv()}{traffic}"
    assert cs.replay(log, EXAMPLE, since="2026-12-05").compared == 2


@pytest.mark.parametrize("cut", [1, 2, 30, 700])
def test_a_page_that_is_cut_off(write, cut):
    assert "cut off" in refusal(cs.replay, write("l.json", json.dumps({"data": ROWS})[:-cut]), EXAMPLE)


def test_a_bad_row_is_named_by_its_number_and_not_shown(write):
    said = refusal(
        cs.measure_traffic, write("l.json", {"data": [*ROWS, row("chat", "x", prompt_tokens=SECRET)]}), EXAMPLE
    )
    assert "l.json, record 6: prompt_tokens must be a number." in said and SECRET not in said


CONFIG = config_from(
    deployment("a", "azure/gpt-5.5", api_base="https://east.example.com", order=1),
    deployment("a", "azure/gpt-5.5", api_base="https://west.example.com", order=2),
    deployment("b", "openai/llama", api_base="os.environ/GPU_URL"),
    deployment("c", "bedrock/us.anthropic.claude-sonnet-4-6", aws_region_name="us-east-1"),
    deployment("d", "openai/gpt-5.5"),
    deployment("anthropic/*", "anthropic/*"),
)


@pytest.mark.parametrize(
    ("job", "model", "provider", "base", "verdict"),
    [
        ("a", "gpt-5.5-2026-04-23", "azure", "https://east.example.com/openai/", "match"),
        ("a", "azure/gpt-5.5", "azure", "https://west.example.com", "fallback"),
        ("a", "gpt-5.5", "azure", "https://north.example.com", "drift"),
        ("a", "gpt-5.5", "openai", "", "drift"),
        ("a", "gpt-5.5-pro", "azure", "https://east.example.com", "drift"),
        ("b", "llama", "openai", "http://10.0.0.1:8000/v1", "match"),
        (
            "c",
            "us.anthropic.claude-sonnet-4-6",
            "bedrock",
            "https://bedrock-runtime.us-east-1.amazonaws.com/x",
            "match",
        ),
        (
            "c",
            "us.anthropic.claude-sonnet-4-6",
            "bedrock",
            "https://bedrock-runtime.eu-west-1.amazonaws.com/x",
            "drift",
        ),
        ("c", "claude-sonnet-4-6", "anthropic", "", "drift"),
        ("d", "gpt-5.5", "", "", "match"),
        ("d", "gpt-5.5", "openai", "https://proxy.example.com", "drift"),
        ("anthropic/claude-opus-5", "claude-opus-5", "anthropic", "", "match"),
        ("e", "gpt-5.5", "openai", "", "not compared"),
    ],
)
def test_where_a_call_ran(job, model, provider, base, verdict):
    log = pd.DataFrame([row(job, model, {"custom_llm_provider": provider, "api_base": base})])
    assert cs.replay(log, CONFIG).frame()["verdict"].tolist() == [verdict]


def test_a_plain_ledger_of_a_router_with_sets():
    overrides = pd.DataFrame({"override_set": ["eu", "us"], "job": "general", "model": ["mistral/large", "groq/x"]})
    calls = pd.DataFrame(
        {"job": "general", "model": "large", "provider": "mistral", "override_set": [None, "eu", "us"]}
    )
    assert cs.replay(calls, EXAMPLE, overrides).frame()["verdict"].tolist() == ["match", "match", "drift"]


def test_the_calls_that_a_change_to_a_router_would_move():
    old = cs.load(EXAMPLE)
    calls = pd.DataFrame([*ROWS[:3], *[row("classify", "claude-haiku-4-5")] * 10])
    halves = {"share": ["openai/gpt-5.6-luna", "anthropic/claude-haiku-4-5"]}
    assert cs.diff(old, old.with_list("classify", [halves]), ledger=calls).traffic.moved == 0
    assert cs.diff(old.with_list("classify", [halves]), old, ledger=calls).traffic.moved == 5

    moved = cs.diff(old, old.with_list("chat", ["anthropic/claude-haiku-4-5"]), ledger=calls).traffic
    first, fallen_back = rows_of(
        moved.frame()
        .groupby("model_old", observed=True, sort=False)
        .agg({"count": "sum", "cost_new": lambda costs: costs.sum(min_count=1)})
    )
    # Twice 900 x $1 + 6,000 x $0.10 + 400 x $1.25 + 350 x $5, for a million.
    assert first == {"count": 2, "cost_new": pytest.approx(0.0075)}
    assert fallen_back == {"count": 1, "cost_new": None}
    assert "1 would get no model" in str(moved)


@pytest.mark.parametrize("model", ["claude-haiku-4-5-20251001", "anthropic/claude-haiku-4-5", "haiku"])
def test_a_council_knows_its_models_by_any_spelling(council, model):
    calls = pd.DataFrame(
        [{"job": "chunk-titles", "scenario": "claude-only", "model": model, "input": 1000, "output": 200}]
    )
    assert cs.replay(calls, council).outcome == "safe"
    moved = cs.diff(council, council.with_pick("chunk-titles", "claude-only", "sonnet-5"), ledger=calls).traffic
    assert moved.frame()[["cost_old", "cost_new"]].iloc[0].tolist() == pytest.approx([0.002, 0.004])
    assert cs.replay(calls.assign(model="claude-haiku-4-6"), council).outcome == "unsafe"


USAGES = [
    {"input_tokens": 10_000, "cached_input_tokens": 8000, "output_tokens": 500},
    {"input_tokens": 10_000, "input_tokens_details": {"cached_tokens": 8000}, "output_tokens": 500},
    {"prompt_tokens": 10_000, "prompt_tokens_details": {"cached_tokens": 8000}, "completion_tokens": 500},
    {"prompt_tokens": 10_000, "cache_read_input_tokens": 8000, "completion_tokens": 500},
    {"input_tokens": 2000, "cache_read_input_tokens": 8000, "cache_creation_input_tokens": 0, "output_tokens": 500},
]


@pytest.mark.parametrize("holder", [None, "usage", "tokens"])
@pytest.mark.parametrize("form", ["jsonl", "csv", "frame"])
def test_each_vendors_token_counts_in_one_ledger(council, write, holder, form):
    calls = [{"job": "chunk-titles", "model": "haiku", **({holder: usage} if holder else usage)} for usage in USAGES]
    ledgers = {
        "jsonl": lambda: write("l.jsonl", as_lines(calls)),
        "csv": lambda: write("l.csv", pd.json_normalize(calls).fillna(0).to_csv(index=False)),
        "frame": lambda: pd.DataFrame(calls),
    }
    (measured,) = rows_of(cs.measure_traffic(ledgers[form](), council, days=30).frame())
    assert measured == {
        "job": "chunk-titles",
        "calls": 5,
        "input": 2000,
        "output": 500,
        "cache_read": 8000,
        "cache_write": 0,
    }


def test_an_unpriced_call_says_why(council):
    calls = pd.DataFrame([{"job": "chunk-titles", "scenario": "claude-only", "model": "haiku", "n_tokens": 5}])
    assert "have no tokens" in str(cs.diff(council, council.with_pick("chunk-titles", None, "sonnet-5"), ledger=calls))


@pytest.mark.parametrize(
    "times", [["2027-01-01", "2027-01-04 00:00:00+00:00"], [1798761600, 1799020800], [1798761600000, 1799020800000]]
)
def test_times_in_any_form(council, write, times):
    calls = [{"job": "chunk-titles", "model": "haiku", "timestamp": time} for time in times]
    for ledger in (pd.DataFrame(calls), write("l.jsonl", as_lines(calls))):
        assert cs.measure_traffic(ledger, council).frame()["calls"].tolist() == [20]


def test_a_month_is_not_guessed(council):
    calls = pd.DataFrame({"job": "chunk-titles", "model": "haiku", "time": ["2027-01-01", "2027-01-01"]})
    assert "--days" in refusal(cs.measure_traffic, calls, council)
    assert "--days" in refusal(cs.measure_traffic, calls.drop(columns="time"), council)
    assert "row 1: time is not a time" in refusal(
        cs.measure_traffic, calls.assign(time=["2027-01-01", "1/2/2027"]), council
    )


def test_from_a_ledger_to_a_cost_on_the_command_line(cli, tmp_path):
    saved = tmp_path / "traffic.csv"
    log = DATA / "router/spend-logs.jsonl"
    assert "scaled to 30 days" in cli("measure", log, EXAMPLE, "--save", saved).out
    assert cs.load_traffic(saved).frame().equals(cs.measure(log, EXAMPLE).frame())
    assert cli("cost", EXAMPLE, "--traffic", saved).code == cli("replay", log, EXAMPLE).code == 0

    assert cli("measure", DATA / "simulated-ledger.jsonl", "--days", "30", "--save", saved).code == 0
    assert {"flagged-codex", "lens-draft"} < set(cs.load_traffic(saved).jobs)
    assert cs.cost(cs.load(), saved).totals()["calls"][0] == 624


def test_one_page_of_many_says_so(write):
    with pytest.warns(cs.InputWarning, match="5 of the log's 5,000 records"):
        cs.replay(write("l.json", {"data": ROWS, "total": 5000}), EXAMPLE)


def test_a_usage_bucket_is_many_calls_and_times_may_be_mixed(write):
    bucket = {"job": "general", "model": "gpt-5.6-terra", "num_model_requests": 500, "input_tokens": 50_000}
    rows = [
        bucket | {"created_at": 1798761600},
        bucket | {"created_at": "2027-01-02"},
        bucket | {"created": 1799020800},
    ]
    (measured,) = rows_of(cs.measure_traffic(write("l.jsonl", as_lines(rows)), EXAMPLE).frame())
    assert (measured["calls"], measured["input"]) == (15_000, 100)
