"""Reading and saving workloads."""

import pytest

import councilsim as cs
from tests.support import DATA, refusal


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


@pytest.mark.parametrize("name", ["first-review", "later-round", "pull-request", DATA / "review.yaml"])
def test_workloads_are_labelled_and_survive_saving(tmp_path, name):
    cs.save(workload := cs.load_workload(name), tmp_path / "w.yaml")
    assert cs.load_workload(tmp_path / "w.yaml") == workload
    assert "illustrations" in workload.assumptions[0]
