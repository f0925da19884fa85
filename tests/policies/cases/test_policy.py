"""What holds for every policy whose cases are a table."""

import pytest

import councilsim as cs
from tests.support import DATA, refusal, rows_of

each_kind = pytest.mark.parametrize(
    ("old", "new", "cases"),
    [
        (DATA / "matrix/rules.yaml", DATA / "matrix/rules-proposed.yaml", DATA / "matrix/contexts.csv"),
        (DATA / "chain/config.toml", DATA / "chain/project.toml", None),
    ],
    ids=["matrix", "chain"],
)


@pytest.mark.parametrize("as_given", [str, lambda path: path], ids=["text", "Path"])
@pytest.mark.parametrize(
    ("policy", "cases", "count"),
    [("matrix/rules.yaml", "matrix/contexts.csv", 200), ("chain/config.toml", "chain/requests.csv", 6)],
)
def test_a_sweep_takes_a_path(policy, cases, count, as_given):
    policy = cs.load(DATA / policy)
    swept = policy.sweep(as_given(DATA / cases))
    assert len(swept) == count
    assert rows_of(swept) == rows_of(policy.sweep(cs.load_cases(DATA / cases)))


@each_kind
def test_other_cases_are_refused_with_what_is_taken(old, new, cases):
    policy = cs.load(old)
    rows = [{"phase": "triage"}]
    said = "expected a DataFrame or the path of a table, not list."
    assert said in refusal(policy.sweep, rows)
    assert said in refusal(cs.check, policy, rows)
    assert said in refusal(cs.diff, policy, policy, rows)
    assert "cases are one table, and this is not a file" in refusal(policy.sweep, old.parent)


@each_kind
def test_editing_a_diffs_frame_leaves_the_diff_alone(old, new, cases):
    diff = cs.diff(old, new, cases)
    before = rows_of(diff.frame())
    frame = diff.frame()
    frame.loc[:, "model_old"] = None
    assert any(row["model_old"] for row in before)
    assert rows_of(diff.frame()) == before


@each_kind
def test_frames_show_their_models_in_colour(old, new, cases):
    policy = cs.load(old)
    for frame in (policy.catalogue(), policy.sweep(cases), cs.diff(old, new, cases).frame()):
        assert 'class="swatch"' in cs.show(frame).render("html")
