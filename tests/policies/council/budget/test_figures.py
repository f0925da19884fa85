"""What the figures of a budget take, and what they draw of it."""

import pandas as pd
import pytest

import councilsim as cs
from tests.support import DATA, refusal, sets

ON_HAIKU = sets(("cheap", None, "lens-draft", "both", "haiku", None))
TOKENS = {"input": 1_000_000}


def bars(figure):
    return figure.axes[0].patches


def test_allowance_draws_each_call_of_a_simulation(council, workload):
    run = cs.simulate(council, workload({"seat": "chat", "turns": 5}, ceiling=3))
    figure = cs.figures.allowance(run)
    assert [bar.get_x() for bar in bars(figure)] == [0, 1, 2]
    assert [text.get_text() for text in figure.axes[0].texts] == ["refused", " ceiling"]
    assert figure.png() == cs.figures.allowance(run.frame()).png()


def test_call_distribution_draws_a_budgets_fullest_scenario(council, workload):
    # Its two legs both run only where both harnesses are installed.
    legs = workload({"seat": "flagged-claude", "chance": 0.25}, {"seat": "flagged-codex"})
    figure = cs.figures.call_distribution(cs.budget(council, legs))
    assert [(bar.get_center()[0], bar.get_height()) for bar in bars(figure)] == [(1, 0.75), (2, 0.25)]
    assert figure.axes[0].get_title("left") == "Calls in a run (both)"


def test_cost_by_model_draws_a_budgets_only_set(council, workload):
    design = workload({"seat": "design"}, tokens=TOKENS, prices={"haiku": 2, "opus-4.8": 5})
    figure = cs.figures.cost_by_model(cs.budget(council, design, ON_HAIKU))
    assert [bar.get_width() for bar in bars(figure)] == [2]
    assert [label.get_text() for label in figure.axes[0].get_yticklabels()] == ["haiku"]


def test_refusals_draws_a_budgets_ceilings(council, workload):
    budget = cs.budget(council, workload({"seat": "design", "failure": 0.25}), ON_HAIKU, ceilings=[0, 1, 2, None])
    line = cs.figures.refusals(budget).axes[0].lines[0]
    assert line.get_xydata().tolist() == [[0, 1], [1, 0.25], [2, 0]]


@pytest.mark.parametrize("name", ["call_distribution", "cost_by_model", "refusals"])
def test_no_set_is_guessed_among_several(council, name):
    budget = cs.budget(council, overrides=DATA / "hosts")
    assert "shows one override set, and the budget has 4" in refusal(getattr(cs.figures, name), budget)


@pytest.mark.parametrize("name", ["call_distribution", "cost_by_model"])
def test_no_ceiling_is_guessed_among_several(council, name):
    budget = cs.budget(council, ceilings=[3, 4])
    assert "shows one ceiling, and the budget has 2" in refusal(getattr(cs.figures, name), budget)


def test_allowance_needs_exactly_one_run(council):
    assert "shows one run" in refusal(cs.figures.allowance, cs.simulate(council, runs=2))
    assert "the frame has no rows" in refusal(cs.figures.allowance, cs.simulate(council).frame().head(0))


@pytest.mark.parametrize(
    ("name", "takes"),
    [
        ("allowance", "Pass cs.simulate(...)"),
        ("call_distribution", "Pass cs.budget(...), or the rows of its distribution()"),
        ("cost_by_model", 'Pass cs.budget(...), or the rows of its calls_by("model")'),
        ("refusals", "Pass cs.budget(..., ceilings=...)"),
    ],
)
def test_a_figure_says_what_it_takes(council, name, takes):
    figure = getattr(cs.figures, name)
    assert f"expected a DataFrame, not Council. {takes}" in refusal(figure, council)
    for wrong in (pd.DataFrame({"other": [1]}), cs.load_workload()):
        said = refusal(figure, wrong)
        assert said.startswith("the frame lacks the columns") and takes in said
