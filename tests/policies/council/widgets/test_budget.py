import councilsim as cs
from tests.support import DATA


def test_the_sliders_give_back_their_budget(council):
    sliders = cs.widgets.BudgetSliders(council)
    sliders.use("Ceiling", 8)
    sliders.use("Failure rate", 25)
    assert sliders.result.frame().equals(cs.budget(council, cs.load_workload().with_failure(0.25), ceilings=8).frame())
    pages = set()
    for page in ("By step", "By host", "By ceiling", "Calls in a run", "Cost by model", "One run"):
        sliders.use(page)
        pages.add(sliders._main)
        assert not sliders.message
    assert len(pages) == 6


def test_it_names_who_is_refused_and_compares_hosts(council):
    sliders = cs.widgets.BudgetSliders(council, DATA / "review.yaml", DATA / "hosts")
    assert "16.3% of runs are refused a call" in sliders._top and "Refused: chat (" in sliders._top
    sliders.use("By host")
    assert "deep-review" in sliders._main


def test_work_that_cannot_run_has_no_smallest_ceiling(council):
    sliders = cs.widgets.BudgetSliders(council, DATA / "review.yaml", DATA / "hosts")
    sliders.use("Host", "hand-edited")
    sliders.use("With", "claude-only")
    assert "The work cannot run" in sliders._top and "flagged-compile" in sliders._top
    rows = sliders.result.smallest_ceiling().query("override_set == 'hand-edited'").set_index("scenario")
    assert rows["ceiling"].isna().to_dict()["claude-only"] and rows.loc["both", "ceiling"] > 0
    assert rows.loc["claude-only", "note"] == "the work cannot run"


def test_a_run_that_is_refused_nothing_is_not_said_to_use_up_its_allowance(council):
    run = cs.simulate(council, cs.load_workload().with_ceiling(50))
    assert "of its 50 calls," in repr(cs.figures.allowance(run)) and "refused" not in repr(cs.figures.allowance(run))
