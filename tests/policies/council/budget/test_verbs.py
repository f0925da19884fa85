"""What the council's own verbs take: paths, and a workload that fits."""

import pytest

import councilsim as cs
from tests.support import DATA, refusal, rows_of

COUNCIL = DATA / "model-council-proposed.ts"
TEAM = DATA / "team-council.yaml"
WORKLOAD = DATA / "review.yaml"
HOST = DATA / "hosts" / "deep-review.json"
LEDGER = DATA / "simulated-ledger.jsonl"


@pytest.mark.parametrize("as_path", [str, lambda path: path], ids=["str", "Path"])
@pytest.mark.parametrize(
    "ask",
    [
        lambda council, workload, overrides: cs.budget(council, workload, overrides),
        lambda council, workload, overrides: cs.simulate(council, workload, overrides),
        lambda council, workload, overrides: cs.replay(LEDGER, council, overrides),
        lambda council, workload, overrides: cs.measure(LEDGER, workload, council),
        lambda council, workload, overrides: cs.load_settings(HOST, council).roles(),
    ],
    ids=["budget", "simulate", "replay", "measure", "load_settings"],
)
def test_a_path_does_as_well_as_what_it_holds(ask, as_path):
    loaded = ask(cs.load(COUNCIL), cs.load_workload(WORKLOAD), cs.load_overrides(HOST))
    from_paths = ask(as_path(COUNCIL), as_path(WORKLOAD), as_path(HOST))
    assert rows_of(from_paths.frame()) == rows_of(loaded.frame()) != []


def test_faulty_overrides_are_checked_against_the_council_at_a_path(write):
    path = write("sets.csv", "override_set,job,model\na,answr,big\nb,,big\n")
    assert "Did you mean 'answer'" in refusal(cs.load_overrides, path, council=TEAM)


def test_a_council_at_a_path_has_nothing_to_patch():
    assert cs.patch(COUNCIL) == ""
    assert refusal(cs.patch, 3) == "a patch needs a council, and this is a int."


@pytest.mark.parametrize(
    "ask",
    [
        cs.budget,
        cs.simulate,
        lambda council: cs.measure(LEDGER, council=council),
        lambda council: cs.budget(council, "pull-request"),
        lambda council: cs.budget(council, cs.load_workload().with_ceiling(3)),
        lambda council: cs.widgets.BudgetSliders(cs.load(council)),
    ],
)
def test_another_council_needs_a_workload_of_its_own(ask):
    with pytest.raises(cs.InputError) as raised:
        ask(TEAM)
    (problem,) = raised.value.problems
    assert "team-council.yaml needs a workload of its own" in problem
    assert "--workload FILE, or as workload= in Python" in problem


def test_the_workload_that_the_error_suggests_works(write):
    suggested = refusal(cs.budget, TEAM).split("`")[1]
    assert cs.budget(TEAM, write("w.yaml", suggested)).frame()["expected_calls"].tolist() == [1, 1, 1, 0]


def test_a_users_own_workload_has_each_fault_listed():
    assert "review.yaml, line 10 (steps[1]): unknown seat 'design'" in refusal(cs.budget, TEAM, WORKLOAD)


def test_a_grid_takes_a_result_as_well_as_its_frame(council):
    assert cs.show_grid(cs.show(council.seats())).render() == cs.show_grid(council.seats()).render()


def test_a_grid_says_what_it_takes(council):
    takes = "Pass one set's rows of a sweep() or of seats()."
    assert refusal(cs.show_grid, council) == f"expected a DataFrame, not Council. {takes}"
    assert refusal(cs.show_grid, council.sweep().drop(columns="job")) == f"this frame has no grid. {takes}"
    assert refusal(cs.show_grid, cs.budget(council)).endswith(f"'model', 'effort'. {takes}")
