import councilsim as cs
from tests.support import DATA, host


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


def test_model_mappings_write_only_on_save_and_show_their_errors(write):
    path = write("h.json", host(lens_draft={"dual": {"model": "haiku", "effort": "low"}}))
    before, mappings = path.read_text(), cs.widgets.ModelMappings(path)
    mappings.reset.click()
    assert "opus-4.8 high" in mappings.effect.value and path.read_text() == before
    mappings.role.value, mappings.column.value = "second-seat", "Single"
    mappings.set.click()
    assert "em dash" in mappings.message.value
    mappings.save.click()
    assert path.read_text() == '{\n  "version": 1\n}\n'


def test_the_sliders_give_back_their_budget(council):
    sliders = cs.widgets.BudgetSliders(council)
    sliders.ceiling.value, sliders.failure.value = 8, 0.3
    assert sliders.result.frame().equals(cs.budget(council, cs.load_workload().with_failure(0.3), ceilings=8).frame())
    views = set()
    for figure in sliders.figure.options:
        sliders.figure.value = figure
        views.add(sliders.view.value)
    assert len(views) == 4 and not sliders.message.value


def test_a_debugger_shows_no_stale_answer_beside_an_error():
    debugger = cs.widgets.ChainDebugger(cs.load(DATA / "chain/config.toml"), profile="coder")
    assert debugger.result.model == "codex:gpt-5.5"
    debugger.inputs["profile"].value = "codre"
    assert "Did you mean" in debugger.message.value and "gpt-5.5" not in debugger.view.value
