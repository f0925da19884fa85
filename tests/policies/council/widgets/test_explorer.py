import shutil

import pytest

import councilsim as cs
from tests.support import DATA, refusal, sets


@pytest.fixture
def explorer(tmp_path, monkeypatch):
    shutil.copytree(DATA, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return cs.widgets.Explorer(cs.load_project())


def pick(explorer, job, scenario):
    (row,) = explorer.result.query("job == @job and scenario == @scenario").itertuples()
    return row.model, row.effort


def test_the_filters_narrow_the_grid_and_the_result(council):
    explorer = cs.widgets.Explorer(council, DATA / "overrides")
    assert set(explorer.result["job"]) == set(council.live_jobs)
    explorer.use("Live only", False)
    assert set(explorer.result["job"]) == set(council.jobs)
    explorer.use("Find", "NOISE lens")
    assert set(explorer.result["job"]) == {"lens-draft-noise"}
    assert explorer.cell == ("lens-draft-noise", "both")
    explorer.use("Changed only", True)
    assert "No job passes" in explorer.html and explorer.cell is None


def test_every_cell_of_every_host_shows_what_the_sweep_says(council):
    for source in (DATA / "overrides", DATA / "hosts"):
        board = council.run(cs.load_overrides(source)).board(None, None)
        for row in council.sweep(source).itertuples():
            cell = board.cells(row.override_set, row.job, [row.scenario])[row.scenario]
            if row.tier != "deterministic":
                assert (cell.model, cell.effort, cell.look == "broken") == (row.model, row.effort, not row.runnable)


def test_an_edit_lies_over_the_chosen_host(explorer):
    explorer.use("Host", "deep-review")
    before = explorer.result
    explorer.choose("orchestrator-chat", "both")
    explorer.use("Model", "haiku")
    assert pick(explorer, "orchestrator-chat", "both")[0] == "haiku"
    assert explorer.result.query("job != 'orchestrator-chat'").equals(before.query("job != 'orchestrator-chat'"))
    assert explorer.diff.frame()["override_set"].tolist() == ["deep-review"]
    assert explorer.council == cs.load_project().policy


def test_a_host_that_masks_an_edit_of_the_table_is_told_so(explorer):
    explorer.use("Host", "deep-review")
    explorer.choose("lens-draft", "both")
    explorer.use("Edit", "table")
    explorer.use("Model", "sonnet-5")
    assert "misses the change" in explorer._main
    assert "will not see the table" in explorer._side


def test_a_tier_is_edited_at_once_and_the_teams_rules_hold(explorer):
    explorer.choose("pr-body-draft", "claude-only")
    explorer.use("Edit", "tier")
    explorer.use("Model", "opus-4.8")
    assert set(explorer.result.query("tier == 'light' and scenario == 'claude-only'")["model"]) == {"opus-4.8"}
    assert "Not safe to merge" in explorer._top and "no light job on opus-4.8" in explorer._top


def test_any_edit_can_be_taken_back(explorer):
    for job in ("lens-draft", "round-report", "pr-body-draft"):
        explorer.choose(job, "both")
        explorer.use("Effort", "xhigh")
    explorer.use("Take back edit 2: round-report → xhigh, with Claude and Codex")
    assert set(explorer.diff.frame()["job"]) == {"lens-draft", "pr-body-draft"}


def test_only_forms_that_hold_the_whole_draft_are_offered(explorer):
    explorer.use("Keep")
    assert "nothing to keep" in explorer.html
    explorer.use("Who runs what")
    explorer.use("Host", "stock")
    explorer.choose("lens-draft", "both")
    explorer.use("Effort", "xhigh")
    explorer.use("Keep")
    assert "git apply" in explorer.html and "the whole policy" not in explorer.html
    explorer.use("Write")
    explorer.use("Write")
    assert "overwrites nothing" in explorer._main.partition(">Write</button>")[2].partition("<h3>")[0]

    in_memory = cs.widgets.Explorer(overrides=sets(("mine", "light", None, None, None, "low")))
    in_memory.use("Override set", "mine")
    in_memory.use("Effort", "low")
    in_memory.use("Keep")
    assert "unknown control" in refusal(in_memory.use, "Apply") and "unknown control" in refusal(in_memory.use, "Write")


def test_a_file_that_changed_after_the_preview_is_left_alone_until_it_is_read_again(explorer, tmp_path):
    explorer.choose("lens-draft", "both")
    explorer.use("Model", "sonnet-5")
    explorer.use("Keep")
    cs.draft("model-council.ts").with_pick("round-report", "both", "haiku").apply()
    explorer.use("Apply")
    assert "changed since it was read" in explorer.message
    explorer.use("Read the files again")
    explorer.use("Apply")
    picks = cs.load("model-council.ts").picks
    assert (picks["both", "lens-draft"].model, picks["both", "round-report"].model) == ("sonnet-5", "haiku")
    assert not explorer.draft.edits and "Applied to" in explorer.html


def test_one_host_among_thousands_is_found_by_name(council):
    explorer = cs.widgets.Explorer(
        council, sets(*((f"box-{n}", "light", None, None, None, "high") for n in range(2000)))
    )
    explorer.use("Override set", "box-19")
    assert set(explorer.result["override_set"]) == {"box-19"}
    assert len(explorer.html) < 60_000


def test_widgets_open_on_another_teams_council():
    council = cs.load(DATA / "team-council.yaml")
    assert not cs.widgets.Explorer(council).message
    assert not cs.widgets.Crossings(council).message
    assert "no what-if edits" in refusal(cs.widgets.Explorer, DATA / "matrix/rules.yaml")


def test_crossings_are_counted_before_the_filter_and_against_live_work(council):
    crossings = cs.widgets.Crossings(council)
    crossings.use("Disagreements only", True)
    assert crossings.result.empty
    assert "20 really cross and the trace flags 20" in crossings.html
    assert council.main_job in council.live_jobs and council.anchor not in council.live_jobs
