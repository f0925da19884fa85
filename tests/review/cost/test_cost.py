"""What a month costs. The sums are worked by hand, from the vendors' list prices for a million tokens."""

from random import Random

import pandas as pd
import pytest

import councilsim as cs
from tests.policies.router.samples import config_from, deployment, random_router
from tests.support import DATA, found, policy_from, refusal, rows_of

PROJECT = DATA / "router"


def router(**jobs):
    return policy_from({"router": 1, "jobs": jobs})


def traffic(**calls):
    """Each call has a thousand tokens in, so it costs a thousandth of its model's rate."""
    return pd.DataFrame({"job": list(calls), "calls": list(calls.values()), "input": 1000, "output": 0})


def at(rate, provider="a", model="m", **more):
    return {"model": f"{model}{rate}", "provider": provider, "price": rate, **more}


@pytest.mark.parametrize(
    ("model", "tokens", "dollars"),
    [
        # 2,000 x $1 + 300 x $5
        ("claude-haiku-4-5-20251001", {"input": 2000, "output": 300}, 3500),
        # 600 x $0.20 + 12 x $1.20
        ("openai/gpt-5.6-luna", {"input": 600, "output": 12}, 134.4),
        # Anthropic's input leaves the cache out: 900 x $3 + 6,000 x $0.30 + 400 x $3.75 + 350 x $15
        (
            "anthropic/claude-sonnet-4-6",
            {
                "input_tokens": 900,
                "cache_read_input_tokens": 6000,
                "cache_creation_input_tokens": 400,
                "output_tokens": 350,
            },
            11_250,
        ),
        # OpenAI's includes it: 2,000 x $2 + 8,000 x $0.20 + 500 x $12
        ("gpt-5.6-terra", {"input_tokens": 10_000, "cached_input_tokens": 8000, "output_tokens": 500}, 11_600),
        # Past 272,000 tokens its rates rise: 300,000 x $4 + 1,000 x $18
        ("gpt-5.6-terra", {"input": 300_000, "output": 1000}, 1_218_000),
        # But not for a call that is three requests: 300,000 x $2 + 1,000 x $12
        ("gpt-5.6-terra", {"input": 300_000, "output": 1000, "requests": 3}, 612_000),
        # A region of Bedrock adds a tenth: 1,000 x $3.30 + 100 x $16.50
        ("bedrock/us.anthropic.claude-sonnet-4-6", {"input": 1000, "output": 100}, 4950),
        ("bedrock/global.anthropic.claude-sonnet-4-6", {"input": 1000, "output": 100}, 4500),
    ],
)
def test_a_million_calls_by_hand(model, tokens, dollars):
    cost = cs.cost(router(a=[model]), pd.DataFrame([{"job": "a", "calls": 1_000_000, **tokens}]))
    assert cost.frame()["cost"][0] == pytest.approx(dollars)


def test_the_day_picks_the_price():
    lists = router(a=["gpt-5.6-sol"])
    assert [
        cs.cost(lists, traffic(a=1000), as_of=day).frame()["cost"][0] for day in ("2026-09-01", "2026-12-01")
    ] == pytest.approx([4, 5])


def test_an_outage_is_one_line_and_stopped_work_is_no_saving():
    cost = cs.cost(router(x=[at(1), at(2, "b")], y=[at(5, "c")]), traffic(x=870_000, y=1000))
    assert cost.sentences == [
        "With every provider up, a month costs $875.",
        "With c down, 1,000 calls are not served (y), and the rest cost the same.",
        "With a down, a month costs $870 more (+99%): $1,745.",
        "With b down, a month costs the same: $875.",
    ]
    (row,) = rows_of(cost.frame().query("scenario == 'no-c' and job == 'y'"))
    assert (row["calls"], row["cost"], row["unserved_calls"]) == (1000, 0, 1000)


@pytest.mark.parametrize(("calls", "text"), [(0.5, "$0.0005"), (1234, "$1.23"), (12_345_678_900, "$12,345,679")])
def test_small_and_large_sums(calls, text):
    assert cs.cost(router(x=[at(1)]), traffic(x=calls)).sentences[0].endswith(f" {text}.")


@pytest.mark.parametrize("seed", range(20))
def test_a_cost_agrees_with_the_sweep(seed):
    lists = random_router(Random(seed))
    priced = lists.with_stated(
        lists.stated._replace(tables={"models": {"x": {"price": (1,) * 4}, "y": {"price": (7,) * 4}}})
    )
    swept = lists.sweep(scenarios=lists.outages(2))
    swept["cost"] = swept["share"] * swept["model"].astype(object).map({"x": 1, "y": 7})
    cost = cs.cost(priced, traffic(**dict.fromkeys(lists.jobs, 1000)), scenarios=lists.outages(2))
    cells = swept.groupby(["scenario", "job"], observed=True, sort=False)
    assert cost.frame()["cost"].tolist() == pytest.approx(cells["cost"].sum().tolist())
    assert (cost.frame()["unserved_calls"] == 0).tolist() == cells["runnable"].all().tolist()
    for column in ("model", "provider"):
        totals = cost.by(column).groupby("scenario", observed=True)[["calls", "cost"]].sum()
        assert totals.to_numpy() == pytest.approx(cost.totals()[["calls", "cost"]].to_numpy())


def test_a_council_by_host(council):
    cost = cs.cost(
        council, traffic(**{"lens-draft": 1000, "lens-draft-flagged": 1000, "flagged-codex": 1000}), DATA / "hosts"
    )
    frame = cost.frame().set_index(["override_set", "scenario", "job"])
    assert frame.loc[("defaults", "both"), "cost"].tolist() == pytest.approx([5, 2, 5])
    assert frame.loc[("hand-edited", "claude-only"), "unserved_calls"].tolist() == [0, 1000, 1000]
    assert frame.loc[("defaults", "degraded"), "unserved_calls"].tolist() == [1000] * 3
    assert "degraded" not in str(cost)


def test_a_job_with_no_model_is_free(council):
    job = next(name for name, job in council.jobs.items() if job.tier == "deterministic")
    assert not cs.cost(council, traffic(**{job: 5})).frame()[["cost", "unserved_calls"]].to_numpy().any()


def test_unpriced_is_unknown_and_says_why():
    cost = cs.cost(router(x=["openai/gpt-5.6-lunna"], y=[at(1)], z=["gpu/llama"]), traffic(x=1, y=1000, z=1))
    assert (
        rows_of(cost.totals())[0] | {"cost": None, "priced_cost": 1, "unpriced_calls": 2} == rows_of(cost.totals())[0]
    )
    assert cost.sentences[0].endswith("at least $1.00.")
    assert "no list price is known for openai/gpt-5.6-lunna on openai" in cost.assumptions[-2]
    assert "not known who sells gpu/llama on gpu" in cost.assumptions[-1]


def test_a_deployments_own_price_and_a_wildcard(tmp_path):
    own = {"input_cost_per_token": "3e-6", "output_cost_per_token": 0.000004}
    config = config_from(
        deployment("x", "openai/llama", api_base="http://gpu:1", **own), deployment("anthropic/*", "anthropic/*")
    )
    calls = traffic(**{"x": 1000, "anthropic/claude-haiku-4-5": 1000})
    assert cs.cost(config, calls).frame()["cost"][:2].tolist() == pytest.approx([3, 1])
    cs.save(config, tmp_path / "saved.yaml")
    assert cs.load(tmp_path / "saved.yaml") == config
    dearer = config_from(
        deployment("x", "openai/llama", api_base="http://gpu:1", **own | {"input_cost_per_token": 1}),
        deployment("anthropic/*", "anthropic/*"),
    )
    assert cs.diff(config, dearer).edits == ["x gives openai/llama on gpu:1 another price."]


def test_max_cost_holds_in_every_scenario(cli, write):
    lists = write("l.json", {"router": 1, "jobs": {"x": [at(1), at(2, "b")]}})
    calls = write("t.csv", "job,calls,input,output\nx,1000000,1000,0\n")
    for command in ("check", "cost"):
        assert [cli(command, lists, "--traffic", calls, "--max-cost", most).code for most in ("$2,000", "1999")] == [
            0,
            1,
        ]
    assert found(cs.check(lists, traffic=calls, max_cost=1500), "cost-threshold") == ["max-cost in no-a"]
    assert "--traffic" in cli("check", lists, "--max-cost", "5").err
    assert not cs.check(router(x=["gpu/llama"]), traffic=calls, max_cost=10**9).ok


@pytest.mark.parametrize(
    ("old", "new", "outcome"),
    [
        ({"x": [at(10)]}, {"x": [at(11)]}, "safe"),
        ({"x": [at(10)]}, {"x": [at(13)]}, "unsafe"),
        # Dearer only in an outage.
        ({"x": [at(10), at(10, "b")]}, {"x": [at(10), at(20, "b")]}, "unsafe"),
        # A first fallback at the same price is no rise, though that outage cost nothing before.
        ({"x": [at(10)]}, {"x": [at(10), at(10, "b")]}, "safe"),
        ({"x": [at(10)]}, {"x": ["gpu/llama"]}, "unknown"),
        ({"x": ["gpu/llama"]}, {"x": ["gpu/qwen"]}, "unknown"),
        ({"x": ["gpu/llama"], "y": [at(10)]}, {"x": ["gpu/llama"], "y": [at(9)]}, "safe"),
        ({"x": ["a/llama"], "y": [at(10)]}, {"x": ["a/llama"], "y": [at(20)]}, "unknown"),
        ({"x": [at(10, effort="low")]}, {"x": [at(10, effort="high")]}, "unknown"),
        ({"x": [at(10, effort="high")]}, {"x": [at(10, effort="low")]}, "safe"),
    ],
)
def test_max_cost_rise(old, new, outcome):
    calls = traffic(**dict.fromkeys(old, 1000))
    assert cs.diff(router(**old), router(**new), traffic=calls, thresholds=cs.Thresholds(cost="10%")).outcome == outcome


def test_removed_work_does_not_pay_for_a_rise():
    old = router(x=[at(10)], y=[at(10)])
    change = cs.diff(old, router(x=[at(15)]), traffic=traffic(x=1000, y=1000), thresholds=cs.Thresholds(cost="10%"))
    assert found(change.introduced, "cost-threshold") == ["max-cost-rise in all-up"]
    assert change.cost.frame()["rise"][0] == pytest.approx(5)
    assert change.cost.summary.endswith("1,000 calls are no longer served, and the rest cost $5.00 more (+25%).")


def test_a_cost_that_was_over_counts_only_if_it_rises():
    outcomes = [
        cs.diff(router(x=[at(10)]), router(x=[at(rate)]), traffic=traffic(x=1000), max_cost=5) for rate in (9, 11)
    ]
    assert [(each.outcome, len(each.existing)) for each in outcomes] == [("safe", 1), ("unsafe", 0)]


@pytest.mark.parametrize("edit", [("t.csv", "1000000", "3000000"), ("councilsim.toml", "2000", "500")])
def test_more_traffic_or_a_lower_limit_would_turn_main_red(git, write, cli, tmp_path, edit):
    write("l.json", {"router": 1, "jobs": {"x": [at(1)]}})
    write("t.csv", "job,calls,input,output\nx,1000000,1000,0\n")
    write("councilsim.toml", 'policy = "l.json"\ntraffic = "t.csv"\nmax_cost = 2000\nmax_cost_rise = "5%"')
    git.commit()
    assert cli("diff", "--base", "main").out.startswith("No change")
    name, old, new = edit
    write(name, (tmp_path / name).read_text().replace(old, new))
    ran = cli("diff", "--base", "main", "--format", "json")
    assert [each["subject"] for each in ran.json["findings"]] == ["max-cost in all-up"]
    assert ran.json["notes"]


def test_a_council_change_by_host():
    change = cs.load_project(DATA).diff(new=DATA / "model-council-proposed.ts")
    rises = change.cost.frame().query("scenario == 'both'").set_index("override_set")["rise"]
    assert rises["deep-review"] == 0 > rises["stock"]


def test_the_report_and_the_command(cli, monkeypatch):
    project = cs.load_project(PROJECT)
    assert project.cost().sentences[0] in str(project.report())
    assert "What a month costs" in project.report().html()
    monkeypatch.chdir(PROJECT)
    assert cli("cost", "--format", "json").json["summary"] == project.cost().sentences
    assert len(cli("cost", "--outages", "2", "--by", "scenario", "--format", "json").json["rows"]) == 11


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("job,calls,input,output\nchta,1,1,1", "line 2: unknown job 'chta'. Did you mean 'chat'?"),
        ("job,calls,input,output\nchat,1,1,1\nchat,2,1,1", "line 3: chat already has a row"),
        ("job,calls,input,output\nchat,1.2M,1,1", "line 2: calls is '1.2M'"),
        ("job;calls;input;output\nchat;2.000;1;1", "may mark thousands"),
        ("job,calls,input,output\nchat,,1,1", "the calls are missing"),
        ("job,calls,input,output\nchat,5,,1", "the input is missing"),
        ("job,calls,input,output\nchat,-1,1,1", "a number from 0"),
        ("job,calls,input,output\nchat,5,1,1\n,5,,", "remove the row if it is a total"),
        ("job,calls,input,output\nchat,9000,450000000,1", "the tokens of one call"),
        ("job,calls per day,input,output\nchat,1,1,1", "'calls per day' is not understood"),
        ("job,calls,input,output,cached\nchat,1,1,1,1", "'cached' is not understood"),
        ("job,calls,input_tokens,cached_tokens,output\nchat,1,5,9,1", "line 2: more tokens are cached"),
        ("job,model\nchat,x", "councilsim measure"),
        ("job,calls,input,output\n", "there are no jobs"),
    ],
)
def test_bad_traffic(write, text, said):
    assert said in refusal(cs.cost, PROJECT / "litellm.yaml", write("t.csv", text))


def test_traffic_as_people_type_it(write):
    text = 'Task,Calls per month,Input tokens,Output tokens,Cache read,Notes\n chat ,"1,200,000",900,350,,busy\n'
    assert rows_of(cs.load_traffic(write("t.csv", text)).frame()) == [
        {"job": "chat", "calls": 1_200_000, "input": 900, "output": 350, "cache_read": 0, "cache_write": 0}
    ]


def test_other_kinds_have_no_traffic():
    assert "--traffic needs" in refusal(cs.cost, DATA / "matrix/rules.yaml", traffic(x=1))
