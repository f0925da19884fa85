"""Every ceiling from 0 to 30 for a first review, against two million simulated runs."""

from random import Random

import numpy as np

import councilsim as cs
from benchmarks.inputs import override_rows
from benchmarks.timing import finish, race, target
from tests.reference import step_fates
from tests.simpy_model import plain_steps, simpy_run

RUNS = 2_000_000
SIMPY_RUNS = 2_000
CEILINGS = range(31)

council = cs.load()
workload = cs.load_workload("first-review")
steps = plain_steps(workload)
availabilities = step_fates(council, [], "both", steps)


def with_numpy():
    """One scenario only. Runs are drawn once with no ceiling, and every ceiling is read off their histogram."""
    random = np.random.default_rng(0)
    # Every array is by run.
    calls = np.zeros(RUNS, np.int8)
    done = {}
    for step, (_, attempts) in zip(steps, availabilities):
        asks = np.ones(RUNS, bool)
        for name in step.get("needs", ()):
            asks &= done[name]
        if "needs_any" in step:
            asks &= np.logical_or.reduce([done[name] for name in step["needs_any"]])
        # One draw settles all its attempts: the first n fail if it is below failure ** n.
        draw = random.random(RUNS, np.float32)
        calls += asks
        for attempt in range(1, attempts):
            calls += asks & (draw < step["failure"] ** attempt)
        done[step["name"]] = asks & (draw >= step["failure"] ** attempts)
    shares = np.bincount(calls) / RUNS
    answers = []
    for ceiling in CEILINGS:
        expected_calls = np.minimum(np.arange(len(shares)), ceiling) @ shares
        p_refused = shares[ceiling + 1 :].sum()
        answers.append((expected_calls, p_refused))
    return answers


def with_simpy():
    """One scenario, and one ceiling that is never reached, from which the others could be read off."""
    random = Random(0)
    return [simpy_run(steps, availabilities, 30, random) for _ in range(SIMPY_RUNS)]


def exact():
    return cs.budget(council, workload, ceilings=CEILINGS).frame()


np.testing.assert_allclose(
    exact().query("scenario == 'both'")[["expected_calls", "p_refused"]],
    with_numpy(),
    atol=3e-3,
)
print("Budget")
times = race(councilsim=exact, numpy=with_numpy, simpy=with_simpy)
target("times as fast as NumPy", times["numpy"] / times["councilsim"], at_least=10)
target("times as fast as SimPy, extrapolated", times["simpy"] * RUNS / SIMPY_RUNS / times["councilsim"], at_least=1000)

one = override_rows(1)
many = override_rows(10_000)
times = race(
    one=lambda: cs.budget(council, workload, one).frame(),
    many=lambda: cs.budget(council, workload, many).frame(),
)
target("10,000 sets, times as long as one", times["many"] / times["one"], at_most=10)
finish()
