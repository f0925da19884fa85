import councilsim as cs


def test_the_sliders_give_back_their_budget(council):
    sliders = cs.widgets.BudgetSliders(council)
    sliders.ceiling.value, sliders.failure.value = 8, 0.3
    assert sliders.result.frame().equals(cs.budget(council, cs.load_workload().with_failure(0.3), ceilings=8).frame())
    views = set()
    for figure in sliders.figure.options:
        sliders.figure.value = figure
        views.add(sliders.view.value)
    assert len(views) == 4 and not sliders.message.value
