import councilsim as cs
from tests.support import DATA


def test_the_explorers_filters_narrow_its_result(council):
    explorer = cs.widgets.Explorer(council, cs.load_overrides(DATA / "overrides"))
    assert set(explorer.result["job"]) == set(council.live_jobs)
    explorer.override_set.value, explorer.scenario.value, explorer.tier.value = "cheap-light", "both", "light"
    explorer.live.value, explorer.search.value = False, "TASK-over"
    assert explorer.result[["job", "model"]].to_numpy().tolist() == [["comment-refinement", "sonnet-5"]]
    assert "comment-refinement" in explorer.grid.value and "pr-body-draft" not in explorer.grid.value


def test_the_explorer_drafts_undoes_and_exports(tmp_path):
    council = cs.load(DATA / "model-council.ts")
    explorer = cs.widgets.Explorer(council, workload="first-review")
    explorer.job.value, explorer.cell_scenario.value, explorer.model.value = "lens-draft", "codex-only", "haiku"
    explorer.edits["Change the pick"].click()
    explorer.edits["Override its tier"].click()
    assert explorer.override_set.value == "draft"
    assert "Not safe to merge" in explorer.tabs.children[1].value and "Budget of" in explorer.tabs.children[1].value
    for index, expected in ((2, "not-installed"), (3, "really cross"), (4, "Assumptions")):
        explorer.tabs.selected_index = index
        assert expected in explorer.tabs.children[index].value

    explorer.edits["Undo"].click()
    explorer.export_kind.value = "council"
    explorer.export_path.value = str(tmp_path / "draft.yaml")
    explorer.export.click()
    assert cs.load(tmp_path / "draft.yaml") == council.with_pick("lens-draft", "codex-only", "haiku")
    explorer.export.click()
    assert "overwrites nothing" in explorer.message.value
    explorer.edits["Reset"].click()
    assert explorer.diff.is_quiet and not explorer.message.value


def test_widgets_open_on_another_teams_council():
    council = cs.load(DATA / "team-council.yaml")
    for widget in (
        cs.widgets.Explorer(council),
        cs.widgets.Crossings(council),
        cs.widgets.ModelMappings("no-such-file.json", council),
    ):
        assert not widget.message.value


def test_undo_takes_back_one_edit_and_reset_takes_back_all(council):
    explorer = cs.widgets.Explorer(council)
    explorer.job.value = "lens-draft"
    for effort in ("low", "medium", "xhigh"):
        explorer.effort.value = effort
        explorer.edits["Change the pick"].click()
    explorer.edits["Undo"].click()
    assert explorer.council.picks["both", "lens-draft"].effort == "medium"
    assert not explorer.edits["Undo"].disabled
    explorer.edits["Reset"].click()
    assert explorer.council == council
    assert explorer.edits["Undo"].disabled
