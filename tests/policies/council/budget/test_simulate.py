"""Seeded runs."""

import pytest

import councilsim as cs
from tests.support import refusal


def test_a_seeded_run_repeats_and_never_overspends(council):
    workload = cs.load_workload("pull-request").with_ceiling(5)
    first, again, other = (cs.simulate(council, workload, seed=seed, runs=20).frame() for seed in (1, 1, 2))
    assert first.equals(again) and not first.equals(other)
    assert set(first["spent"][first["result"] == "refused"]) == {first["spent"].max()} == {5}


@pytest.mark.parametrize("given", [{"runs": 0}, {"runs": 1.5}, {"runs": True}, {"seed": "7"}, {"seed": None}])
def test_bad_runs_and_seeds(council, given):
    assert "Give whole numbers, with at least one run" in refusal(cs.simulate, council, **given)
