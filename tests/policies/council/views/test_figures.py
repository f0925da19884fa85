import subprocess
import sys
from io import StringIO

import pandas as pd
import pytest

import councilsim as cs
from tests.support import DATA, ROOT, refusal

WHAT_TO_PASS = {
    "precedence_grid": "Pass one set's rows of council.sweep().",
    "light_jobs": "Pass one set's rows of council.crossings().",
    "changes": "Pass the diff of two councils, or its .frame().",
}


@pytest.fixture
def diff(council):
    return cs.diff(council, council.with_pick("lens-draft", "both", "haiku"), cs.load_overrides(DATA / "hosts"))


def test_a_figure_takes_a_result_as_well_as_its_frame(council, diff):
    results = {
        "precedence_grid": cs.show_grid(council.sweep().query("job == 'lens-draft'")),
        "light_jobs": cs.show(council.crossings()),
        "changes": diff,
    }
    for name, result in results.items():
        figure = getattr(cs.figures, name)
        assert repr(figure(result)) == repr(figure(result.frame()))


def test_changes_counts_the_sets_that_see_a_move_and_those_that_mask_it(diff):
    sets = len(cs.load_overrides(DATA / "hosts")) + 1
    saved_and_read = pd.read_csv(StringIO(diff.frame().to_csv(index=False)))
    for given in (diff, saved_and_read):
        texts = [text.get_text() for text in cs.figures.changes(given).axes[0].texts]
        assert texts == ["opus-4.8 high", "→  haiku high", f"{sets - 1} of {sets} sets, masked in 1"]


def test_changes_says_when_no_pick_moves(council):
    assert cs.figures.changes(cs.diff(council, council)).axes[0].get_title("left") == "No pick changes"


@pytest.mark.parametrize("name", WHAT_TO_PASS)
def test_a_figure_says_what_it_takes(council, name):
    figure = getattr(cs.figures, name)
    assert refusal(figure, council) == f"expected a DataFrame, not Council. {WHAT_TO_PASS[name]}"
    for lacking_columns in (council.catalogue(), cs.check(council)):
        said = refusal(figure, lacking_columns)
        assert said.startswith("the frame lacks the columns ")
        assert said.endswith(WHAT_TO_PASS[name])


def test_matplotlib_is_imported_only_when_a_picture_is_drawn():
    program = """
import sys
import councilsim as cs
report = cs.report(cs.load())
report.markdown()
print("matplotlib" in sys.modules)
report.html()
print("matplotlib" in sys.modules)
"""
    ran = subprocess.run([sys.executable, "-c", program], cwd=ROOT, capture_output=True, text=True)
    assert ran.stdout.split() == ["False", "True"]
