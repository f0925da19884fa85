from dataclasses import replace

import pandas as pd
import pytest

import councilsim as cs
from councilsim.core.blocks import Table
from tests.support import DATA, refusal, rows_of

QUESTIONS = {
    "sweep": lambda council, overrides: council.sweep(overrides),
    "sweep_batches": lambda council, overrides: list(council.sweep_batches(overrides, rows=300))[-1],
    "explain": lambda council, overrides: council.explain("lens-draft", "both", overrides, "sol-drafts").frame(),
    "seats": lambda council, overrides: council.seats(overrides),
    "provider_loss": lambda council, overrides: council.provider_loss(overrides),
    "crossings": lambda council, overrides: council.crossings(overrides),
    "roles": lambda council, overrides: council.roles(overrides, "sol-drafts").frame(),
    "traces": lambda council, overrides: council.traces(overrides),
}


@pytest.mark.parametrize(
    "path", [DATA / "overrides", str(DATA / "overrides" / "what-ifs.yaml")], ids=["folder", "file"]
)
@pytest.mark.parametrize("question", QUESTIONS)
def test_overrides_may_be_a_path(council, question, path):
    ask = QUESTIONS[question]
    pd.testing.assert_frame_equal(ask(council, path), ask(council, cs.load_overrides(path)))


def test_a_path_that_is_not_there_is_named(council):
    assert refusal(council.sweep, "nowhere.yaml").startswith("nowhere.yaml: ")


@pytest.mark.parametrize(
    ("question", "columns"),
    [
        ("sweep", ["effort"]),
        ("sweep_batches", ["effort"]),
        ("seats", ["effort"]),
        ("provider_loss", ["effort_before", "effort_after"]),
        ("roles", ["effort"]),
        ("traces", ["effort"]),
    ],
)
def test_efforts_compare_in_the_councils_order(council, question, columns):
    frame = QUESTIONS[question](council, DATA / "overrides")
    for column in columns:
        assert (frame[column] >= "high").tolist() == frame[column].isin(["high", "xhigh"]).tolist()


def test_a_team_has_its_own_order_of_efforts():
    frame = cs.load(DATA / "team-council.yaml").sweep(scenarios="office")
    assert frame["job"][frame["effort"] > "quick"].tolist() == ["answer"]


def test_a_diff_can_say_which_efforts_rose_even_from_one_that_is_gone(council):
    old = council.with_pick("lens-draft", "both", effort="xhigh")
    old = replace(old, efforts=("minimal", *old.efforts)).with_pick("round-report", "both", effort="minimal")
    diff = cs.diff(old, council)
    for frame, job_column in ((diff.frame(), "job"), (diff.change.seats, "job_new")):
        jobs = frame[job_column]
        assert set(jobs[frame["effort_new"] > frame["effort_old"]]) == {"round-report"}
        assert set(jobs[frame["effort_new"] < frame["effort_old"]]) == {"lens-draft"}


@pytest.mark.parametrize("question", QUESTIONS)
def test_a_frame_knows_its_models_and_layers(council, question):
    table = Table(QUESTIONS[question](council, DATA / "overrides"))
    layers = [column for column in table.frame if column == "layer" or column.endswith("source")]
    models = [column for column in table.frame if column.startswith("model") and column not in layers]
    formats = {column: table.format_of(column) for column in table.frame if table.format_of(column)}
    assert formats == dict.fromkeys(layers, "layer") | dict.fromkeys(models, "model")


@pytest.mark.parametrize("question", ["sweep", "seats", "provider_loss", "crossings", "traces", "catalogue"])
def test_changing_an_answer_leaves_the_next_alone(council, question):
    ask = getattr(council, question)
    frame = ask()
    expected = rows_of(frame)
    for place in range(frame.shape[1]):
        frame.iloc[:, place] = frame.iloc[-1, place]
    assert rows_of(frame) != expected
    assert rows_of(ask()) == expected
