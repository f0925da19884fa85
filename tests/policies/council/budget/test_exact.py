"""The exact method, against a walk of every outcome and against sampled runs."""

from collections import Counter
from math import sqrt
from random import Random

import pytest

import councilsim as cs
from tests import reference
from tests.policies.council.budget.support import both, exactly
from tests.simpy_model import plain_steps, simpy_run
from tests.support import random_overrides, random_steps, refusal, rows_of

OUTCOMES = ("not-needed", "blocked", "unavailable", "refused", "failed", "done")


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
    steps = plain_steps(workload)
    fates, random = reference.step_fates(council, [], "both", steps), Random(1)
    exact = both(cs.budget(council, workload).frame())[0]
    events = cs.simulate(council, workload, runs=count).frame().groupby("run")["result"]
    seeded = [(results.isin(["succeeded", "failed"]).sum(), (results == "refused").any()) for _, results in events]
    for runs in ([simpy_run(steps, fates, 9, random) for _ in range(count)], seeded):
        for column, values in zip(("expected_calls", "p_refused"), zip(*runs)):
            mean = sum(values) / count
            error = sqrt(sum((value - mean) ** 2 for value in values) / count / count)
            assert error > 0 and abs(mean - exact[column]) < 4 * error


def test_a_tangled_workload_is_refused_with_the_reason(council, workload):
    first = [{"name": f"a{n}", "seat": "design", "failure": 0.5} for n in range(40)]
    later = [{"name": f"b{n}", "seat": "noise", "needs": [f"a{n}"]} for n in range(40)]
    assert "too tangled" in refusal(cs.budget, council, workload(*first, *later))
    in_order = [step for pair in zip(first, later) for step in pair]
    assert both(cs.budget(council, workload(*in_order)).frame())[0]["expected_calls"] == exactly(40 * (1.5 + 0.75))
