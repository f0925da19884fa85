from collections import Counter
from datetime import UTC, datetime
from math import inf, nan, sqrt
from random import Random

import genai_prices
import pytest

import councilsim as cs
from tests import reference
from tests.simpy_model import simpy_run
from tests.support import DATA, random_overrides, random_steps, refusal, rows_of, sets

OUTCOMES = ("not-needed", "blocked", "unavailable", "refused", "failed", "done")
TOKENS = {"input": 1000, "output": 2000, "cache_read": 3_000_000, "cache_write": 4000, "requests": 20}


@pytest.fixture
def workload(write):
    return lambda *steps, **top: cs.load_workload(write("w.json", {"steps": list(steps), **top}))


def exactly(value):
    return pytest.approx(value, abs=1e-9)


def both(frame):
    return rows_of(frame[(frame["scenario"] == "both") & (frame["override_set"] == frame["override_set"].iloc[-1])])


@pytest.mark.parametrize("seed", range(60))
def test_agreement_with_a_walk_of_every_outcome(council, workload, seed):
    random = Random(seed)
    steps, overrides = random_steps(random), random_overrides(random, council, 1)
    budget = cs.budget(council, workload(*steps), overrides, ceilings=[0, 1, 2, 3, 5, 40, None])
    by_step, distribution = rows_of(budget.steps()), rows_of(budget.distribution())
    for row in rows_of(budget.frame()):
        own = reference.by_set(rows_of(overrides))[row["override_set"]]
        runs = list(
            reference.every_run(steps, reference.step_fates(council, own, row["scenario"], steps), row["ceiling"])
        )

        def mine(rows, row=row):
            return [
                other
                for other in rows
                if all(other[key] == row[key] for key in ("override_set", "scenario", "ceiling"))
            ]

        assert row["expected_calls"] == exactly(sum(p * sum(calls.values()) for p, _, calls in runs))
        assert row["p_refused"] == exactly(sum(p for p, ended, _ in runs if "refused" in ended.values()))
        assert row["p_complete"] == exactly(
            sum(p for p, ended, _ in runs if set(ended.values()) <= {"done", "not-needed"})
        )
        totals = Counter()
        for p, _, calls in runs:
            totals[sum(calls.values())] += p
        assert {other["calls"]: other["probability"] for other in mine(distribution)} == exactly(dict(totals))
        for step in mine(by_step):
            name = step["step"]
            for outcome in OUTCOMES:
                assert step[f"p_{outcome.replace('-', '_')}"] == exactly(
                    sum(p for p, ended, _ in runs if ended[name] == outcome)
                )
            assert step["p_first_refused"] == exactly(
                sum(p for p, ended, _ in runs if [n for n in ended if ended[n] == "refused"][:1] == [name])
            )
            assert step["expected_calls"] == exactly(sum(p * calls[name] for p, _, calls in runs))


@pytest.mark.parametrize("name", ["first-review", "pull-request"])
def test_statistical_agreement_with_simpy_and_with_seeded_runs(council, name):
    workload, count = cs.load_workload(name).with_failure(0.25).with_ceiling(9), 4000
    steps = [{key: value for key, value in vars(step).items() if value not in (None, ())} for step in workload.steps]
    fates, random = reference.step_fates(council, [], "both", steps), Random(1)
    exact = both(cs.budget(council, workload).frame())[0]
    events = cs.simulate(council, workload, runs=count).frame().groupby("run")["result"]
    seeded = [(results.isin(["succeeded", "failed"]).sum(), (results == "refused").any()) for _, results in events]
    for runs in ([simpy_run(steps, fates, 9, random) for _ in range(count)], seeded):
        for column, values in zip(("expected_calls", "p_refused"), zip(*runs)):
            mean = sum(values) / count
            error = sqrt(sum((value - mean) ** 2 for value in values) / count / count)
            assert error > 0 and abs(mean - exact[column]) < 4 * error


def test_a_first_review_that_completes_takes_7_to_12_calls(council):
    budget = cs.budget(council, ceilings=[0, None])
    nothing, unlimited = both(budget.frame())
    assert (nothing["expected_calls"], nothing["p_refused"], nothing["expected_cost"]) == (0, 1, 0)
    assert unlimited["p_refused"] == 0
    assert both(budget.smallest_ceiling(1))[0]["ceiling"] == 12
    assert both(cs.budget(council, cs.load_workload().with_failure(0)).distribution())[0]["calls"] == 7
    assert "100% of runs are refused" in str(cs.budget(council, ceilings=0))


def test_the_smallest_ceiling_is_the_first_that_meets_the_confidence(council):
    budget = cs.budget(council, "pull-request", ceilings=range(30))
    for confidence in (0.5, 0.9, 0.999):
        expected = next(row["ceiling"] for row in both(budget.frame()) if 1 - row["p_refused"] >= confidence)
        assert both(budget.smallest_ceiling(confidence))[0]["ceiling"] == expected


def test_calls_by_model_harness_and_tier_add_up(council):
    budget = cs.budget(council, DATA / "review.yaml")
    total = both(budget.frame())[0]
    for column in ("model", "harness", "tier"):
        for measure in ("expected_calls", "expected_cost"):
            assert sum(row[measure] for row in both(budget.calls_by(column))) == exactly(total[measure])


@pytest.mark.parametrize("ceiling", [-1, 1.5, inf, nan, True, "3"])
def test_bad_ceilings(council, ceiling):
    assert "cannot be a ceiling" in refusal(cs.budget, council, ceilings=[ceiling])


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("ceiling: -1\nsteps: [{seat: chat}]", "line 1 (ceiling): expected a whole number"),
        ("ceiling: .inf\nsteps: [{seat: chat}]", "expected a whole number"),
        ("steps: [{seat: chat, failure: 1.1}]", "steps[0].failure): expected a finite number from 0 to 1"),
        ("steps: [{seat: chat, chance: nan}]", "from 0 to 1"),
        ("steps: [{seat: chat, chance: true}]", "from 0 to 1"),
        ("steps: [{seat: chat, gated: no}]", "true or false"),
        ("steps: [{seat: chat, needs: [noise]}, {seat: noise}]", "unknown earlier step 'noise'"),
        ("steps: [{seat: chat}, {seat: chat}]", "also called 'chat'"),
        ("steps: [{seat: chat, job: lens-draft}]", "exactly one"),
        ("steps: [{seat: desgin}]", "Did you mean 'design'"),
        ("steps: [{seat: chat, faliure: 0.1}]", "Did you mean 'failure'"),
        ("prices: {opus: 0}\nsteps: [{seat: chat}]", "Did you mean 'opus-4.8'"),
        ("efforts: {hihg: 2}\nsteps: [{seat: chat}]", "Did you mean 'high'"),
        ("steps: [{seat: design, turns: 2000}]", "over the limit"),
    ],
)
def test_bad_workloads(council, write, text, said):
    assert said in refusal(cs.budget, council, write("w.yaml", text))


def test_a_tangled_workload_is_refused_with_the_reason(council, workload):
    first = [{"name": f"a{n}", "seat": "design", "failure": 0.5} for n in range(40)]
    later = [{"name": f"b{n}", "seat": "noise", "needs": [f"a{n}"]} for n in range(40)]
    assert "too tangled" in refusal(cs.budget, council, workload(*first, *later))
    in_order = [step for pair in zip(first, later) for step in pair]
    assert both(cs.budget(council, workload(*in_order)).frame())[0]["expected_calls"] == exactly(40 * (1.5 + 0.75))


@pytest.mark.parametrize("day", ["2026-09-01", "2026-12-01"])
def test_cost_prices_one_request_at_the_pinned_date(council, workload, day):
    usage = genai_prices.Usage(
        input_tokens=150_250, cache_read_tokens=150_000, cache_write_tokens=200, output_tokens=100
    )
    request = genai_prices.calc_price(
        usage, "gpt-5.6-sol", genai_request_timestamp=datetime.fromisoformat(day).replace(tzinfo=UTC)
    )
    budget = cs.budget(council, workload({"seat": "flagged-codex", "turns": 3}, tokens=TOKENS, priced_on=day))
    assert both(budget.frame())[0]["expected_cost"] == exactly(float(request.total_price) * 20 * 3)
    assert day in str(budget)


def test_unpriced_stays_unknown_and_own_prices_come_first(council, workload):
    typo = council.with_model("typo", "claude", "claude-opus-4-8x").with_pick("lens-draft", "both", "typo")
    steps = [{"seat": "design"}, {"seat": "chat"}]
    row = both(cs.budget(typo, workload(*steps, tokens=TOKENS, priced_on="2026-12-01")).frame())[0]
    assert (row["expected_cost"], row["unpriced_calls"]) == (None, 1)
    own = workload(
        *steps, tokens=TOKENS, priced_on="2026-12-01", prices={"typo": 2, "sonnet-5": 0}, efforts={"high": 3}
    )
    assert both(cs.budget(typo, own).frame())[0]["expected_cost"] == exactly(3.007 * 2 * 3)
    assert both(cs.budget(council, workload(*steps)).frame())[0]["expected_cost"] is None


def test_an_effort_change_is_never_shown_as_free(council):
    harder = council.with_pick("lens-draft", "both", effort="xhigh")
    unpriced = cs.diff(council, harder, workload="first-review", thresholds=cs.Thresholds(cost=0.5))
    assert "a change of effort that is not priced" in str(unpriced)
    assert not unpriced.ok
    (row,) = rows_of(cs.diff(council, harder, workload=DATA / "review.yaml").budget.frame())
    assert row["expected_cost_new"] > row["expected_cost_old"]


def test_a_diff_can_fail_on_a_threshold(council, cli, tmp_path):
    cs.save(council.with_pick("lens-draft-noise", "both", "opus-4.8"), new := tmp_path / "new.yaml")
    arguments = ("diff", DATA / "model-council.ts", new, "--workload", DATA / "review.yaml", "--max-cost-rise")
    assert [cli(*arguments, limit).code for limit in (0.01, 0.5, -1)] == [1, 0, 2]
    stranded = sets(("a", None, "round-report", "claude-only", "gpt-5.5", None))
    mended = cs.diff(
        council,
        council,
        stranded.assign(model="haiku"),
        old_overrides=stranded,
        workload="later-round",
        thresholds=cs.Thresholds(calls=1),
    )
    assert [finding.subject for finding in mended.introduced] == ["expected_calls"]


def test_a_seeded_run_repeats_and_never_overspends(council):
    workload = cs.load_workload("pull-request").with_ceiling(5)
    first, again, other = (cs.simulate(council, workload, seed=seed, runs=20).frame() for seed in (1, 1, 2))
    assert first.equals(again) and not first.equals(other)
    assert set(first["spent"][first["result"] == "refused"]) == {first["spent"].max()} == {5}


@pytest.mark.parametrize("name", ["first-review", "later-round", "pull-request", DATA / "review.yaml"])
def test_workloads_are_labelled_and_survive_saving(tmp_path, name):
    cs.save(workload := cs.load_workload(name), tmp_path / "w.yaml")
    assert cs.load_workload(tmp_path / "w.yaml") == workload
    assert "illustrations" in workload.assumptions[0]


def test_a_hosts_first_override_counts_against_a_threshold(council):
    added = sets(("new", None, "lens-draft-noise", "both", "opus-4.8", None))
    assert not cs.diff(
        council, council, added, old_overrides=sets(), workload="first-review", thresholds=cs.Thresholds(cost=0)
    ).ok
