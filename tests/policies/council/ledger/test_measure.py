"""Measuring a workload from recorded calls."""

import pytest

import councilsim as cs
from tests.support import DATA, rows_of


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


def test_measuring_a_ledger_that_marks_only_its_failures(council):
    records = cs.simulate(council, runs=2000).ledger()
    measured = cs.measure(records.assign(failed=records["failed"].where(records["failed"]))).frame()
    assert measured["failure"].equals(cs.measure(records).frame()["failure"])
