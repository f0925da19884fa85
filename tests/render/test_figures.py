import pytest
from matplotlib.figure import Figure

import councilsim as cs
from tests.support import DATA, refusal


def figure_frames(council):
    budget, matrix = cs.budget(council, ceilings=12), cs.load(DATA / "matrix/rules.yaml")
    return {
        "precedence_grid": (council.sweep().query("job == 'lens-draft'"), "opus-4.8 high"),
        "ladder": (council.explain("lens-draft", "both").frame(), "sonnet-5 (hidden)"),
        "light_jobs": (council.crossings(), "20 on codex"),
        "changes": (cs.diff(council, council.with_pick("lens-draft", "both", "haiku")).frame(), "haiku high"),
        "moves": (cs.diff(council, council.with_pick("lens-draft", "both", "haiku")), "1 job: lens-draft"),
        "monthly_cost": (cs.load_project(DATA / "router").cost(), "calls not served"),
        "outages": (cs.load(DATA / "router/litellm.yaml").sweep(), "not served"),
        "winners": (matrix.sweep(matrix.contexts(skill=["docs", None], phase=["draft"])), "docs-drafts"),
        "allowance": (cs.simulate(council, cs.load_workload().with_ceiling(2)).frame(), "refused"),
        "call_distribution": (budget.distribution().query("scenario == 'both'"), "share of runs"),
        "timeline": (cs.load_project(DATA).history(or_example=True), "claude-sonnet-4-6"),
        "refusals": (budget.frame(), "both, claude-only, codex-only"),
        "cost_by_model": (budget.calls_by("model").query("scenario == 'both'"), "illustrations"),
    }


def test_every_figure_draws_its_frame_on_its_own_or_a_given_axes(council):
    frames = figure_frames(council)
    assert sorted(frames) == cs.figures.__all__
    for name, (frame, label) in frames.items():
        assert label in getattr(cs.figures, name)(frame).svg().decode()
        ax = Figure().add_subplot()
        assert getattr(cs.figures, name)(frame, ax) is ax.figure
        assert ax.get_title("left")
    assert "has several" in refusal(cs.figures.precedence_grid, council.sweep(council.grid(tiers="light")))


def test_a_figures_repr_follows_its_data(council):
    same, again, other = (
        repr(cs.figures.ladder(c.explain("lens-draft", "both").frame()))
        for c in (council, council, council.with_default("haiku"))
    )
    assert same == again != other


def test_a_ladder_takes_an_explanation_as_well_as_its_frame(council):
    explanation = council.explain("lens-draft", "both")
    assert cs.figures.ladder(explanation).svg() == cs.figures.ladder(explanation.frame()).svg()


@pytest.mark.parametrize(
    ("make", "said"),
    [
        (lambda council: "lens-draft", "expected a DataFrame, not str."),
        (lambda council: council.sweep(), "the frame lacks the columns 'field', 'layer', 'offered', 'outcome'."),
        (lambda council: council.explain("lens-draft", "both").frame().head(0), "the frame has no rows."),
    ],
)
def test_a_ladder_says_what_it_takes(council, make, said):
    message = refusal(cs.figures.ladder, make(council))
    assert message == f"{said} Pass what explain(...) gives for a policy with layers, or its frame."
