from random import Random

import pandas as pd
import pytest

import councilsim as cs
from councilsim.core import limits
from tests.support import DATA, random_council, random_overrides, refusal, rows_of


def test_a_sweep_is_compact_and_categorical(council):
    frame = council.sweep(council.single_edits())
    assert {str(dtype) for dtype in frame.dtypes} == {"category", "bool"}
    assert frame.memory_usage(deep=True).sum() / len(frame) <= 16


def test_batches_add_up_to_the_sweep(council):
    overrides = random_overrides(Random(1), council, 25)
    parts = list(council.sweep_batches(overrides, rows=1000))
    assert len(parts) > 5
    assert [row for part in parts for row in rows_of(part)] == rows_of(council.sweep(overrides))


def test_the_last_column_marks_the_live_jobs(council):
    council = council.with_job("unsure", "light").with_job("no-model", "deterministic", live=True)
    frame = council.sweep(DATA / "overrides")
    assert (frame.columns[-1], frame["live"].dtype) == ("live", bool)
    assert frame["live"].tolist() == frame["job"].isin(council.live_jobs).tolist()
    assert {"unsure", "lens-draft", "no-model", "chunk-titles"} & set(frame["job"][frame["live"]]) == {
        "unsure",
        "lens-draft",
    }


def test_a_diff_has_no_live_column(council):
    frame = cs.diff(council, council.with_pick("lens-draft", effort="low")).frame()
    assert [column for column in frame if column.startswith("live")] == []


@pytest.mark.parametrize("seed", range(30))
def test_a_narrowed_sweep_is_the_whole_one_filtered(council, seed):
    random = Random(seed)
    council = council if seed < 10 else random_council(random)
    overrides = random_overrides(random, council)
    every = [*council.scenarios, "degraded"]
    wanted = random.choices(every, k=seed % 5)
    whole = council.sweep(overrides)
    expected = whole[whole["scenario"].isin(wanted)].reset_index(drop=True)
    pd.testing.assert_frame_equal(council.sweep(overrides, wanted), expected)
    parts = council.sweep_batches(overrides, rows=10, scenarios=wanted)
    assert [row for part in parts for row in rows_of(part)] == rows_of(expected)


@pytest.mark.parametrize(
    ("given", "names"),
    [("both", ["both"]), ("codexOnly", ["codex-only"]), (("degraded", "dual", "both"), ["both", "degraded"])],
)
def test_a_scenario_is_known_by_its_name_or_its_column(council, given, names):
    assert council.sweep(scenarios=given)["scenario"].tolist() == [name for name in names for _ in council.jobs]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("boht", "unknown scenario 'boht'. Did you mean 'both'?"),
        (["both", "codex-onyl"], "unknown scenario 'codex-onyl'. Did you mean 'codex-only'?"),
        (1, "unknown scenario 1. Use one of:"),
    ],
)
def test_an_unknown_scenario_is_refused(council, given, message):
    assert refusal(council.sweep, scenarios=given).startswith(message)
    assert refusal(council.sweep_batches, scenarios=given).startswith(message)


def test_the_limit_on_rows_counts_the_chosen_scenarios_alone(council, monkeypatch):
    monkeypatch.setattr(limits, "SWEEP_ROWS", 100)
    assert "252 is over the limit of 100" in refusal(council.sweep)
    assert len(council.sweep(scenarios="both")) == 63


def test_the_command_gives_the_narrowed_sweep_with_live(council, cli):
    ran = cli("sweep", "--overrides", DATA / "overrides", "--scenario", "dual", "--format", "json")
    assert ran.json["rows"] == rows_of(council.sweep(DATA / "overrides", "both"))
