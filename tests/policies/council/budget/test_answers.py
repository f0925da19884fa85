"""A budget's frames."""

from math import inf, nan

import pytest

import councilsim as cs
from tests.policies.council.budget.support import both, exactly
from tests.support import DATA, refusal, rows_of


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


def test_one_unpriced_step_makes_its_models_cost_unknown(council, workload):
    steps = [{"seat": "design", "tokens": {"input": 1_000_000}}, {"seat": "sequence"}, {"seat": "chat"}]
    budget = cs.budget(council, workload(*steps, prices={"opus-4.8": 5, "sonnet-5": 0}))
    costs = {row["model"]: row["expected_cost"] for row in both(budget.calls_by("model"))}
    assert costs == {"opus-4.8": None, "sonnet-5": 0}


def test_frames_keep_their_formats_when_filtered_and_shown(council, workload):
    step = {"seat": "chat", "failure": 0.25, "tokens": {"input": 1_000_000}}
    frame = cs.budget(council, workload(step, prices={"sonnet-5": 3})).frame()
    shown = cs.show(frame.query("scenario == 'both'")).render()
    assert shown.splitlines()[-1].split() == ["defaults", "both", "none", "1", "0%", "$3.00", "75%", "0"]


def test_editing_a_frame_leaves_the_budget_alone(council):
    budget = cs.budget(council)
    before = rows_of(budget.steps())
    edited = budget.steps()
    edited.loc[0, "model"] = "haiku"
    edited.loc[0, "expected_calls"] = 99
    assert rows_of(budget.steps()) == before
