import json

import pytest

import councilsim as cs
from tests.support import DATA, host, refusal

CELL = {"model": "haiku", "effort": "low"}


def test_one_cell_is_reset_and_only_save_writes(write):
    path = write("h.json", host(lens_draft={"dual": CELL, "claudeOnly": CELL}))
    before = path.read_text()
    mappings = cs.widgets.ModelMappings(path)
    mappings.choose("lens-draft", "both")
    mappings.use("Reset this cell")
    assert path.read_text() == before
    mappings.use("Save")
    assert json.loads(path.read_text()) == host(lens_draft={"claudeOnly": CELL})


def test_only_the_cells_text_changes(write):
    text = '{"version":1,\r\n\t"token" : "s3cret", '
    text += '"routing": {"task": {"lens-draft": {"dual": {"model":"haiku","effort":"low"}}}}}'
    path = write("h.json", text)
    mappings = cs.widgets.ModelMappings(path)
    mappings.choose("lens-draft", "both")
    mappings.use("Effort", "high")
    assert "s3cret" not in mappings.html
    mappings.use("Save")
    assert path.read_bytes() == text.replace("low", "high").encode()


def test_a_file_that_changed_is_read_again_with_the_edits_kept(write):
    path = write("h.json", {"version": 1})
    settings = cs.load_settings(path)
    mappings = cs.widgets.ModelMappings(settings)
    mappings.choose("lens-draft", "both")
    mappings.use("Model", "haiku")
    write("h.json", {"version": 1, "appearance": "dark"})
    mappings.use("Save")
    assert "changed on the disk" in mappings._controls and "haiku" not in path.read_text()
    mappings.use("Save")
    assert "haiku" in path.read_text() and "dark" in path.read_text()
    assert cs.widgets.ModelMappings(settings).result.data == path.read_bytes()


def test_a_missing_file_says_so(tmp_path):
    assert "does not exist" in cs.widgets.ModelMappings(tmp_path / "typo/h.json").html
    assert not (tmp_path / "typo").exists()


def test_a_fault_can_be_mended_in_the_grid(write):
    path = write("h.json", host(adjudication={"codexOnly": {"model": "gone"}}))
    mappings = cs.widgets.ModelMappings(path)
    assert "The host drops" in mappings.html
    mappings.choose("adjudication", "codex-only")
    mappings.use("Reset this cell")
    assert not mappings.result.faults


def test_it_chooses_among_a_projects_hosts_and_never_edits_an_installed_example(tmp_path):
    mappings = cs.widgets.ModelMappings(cs.load_overrides(DATA / "hosts"))
    mappings.use("Host", str(DATA / "hosts/stock.json"))
    assert mappings.result.path.endswith("stock.json")
    assert "no settings file" in cs.widgets.ModelMappings(cs.load_overrides(DATA / "overrides")).html

    example = cs.widgets.ModelMappings(cs.load_project(DATA / "router").or_example("council").overrides)
    example.use("Effort", "xhigh")
    assert "installed example" in example.html and 'aria-label="Save"' not in example.html
    assert "installed example" in refusal(example.result.save)


def cell_in(path, job="lens-draft"):
    return json.loads(path.read_text())["routing"]["task"][job]["dual"]


def with_low_effort(path):
    mappings = cs.widgets.ModelMappings(path)
    mappings.choose("lens-draft", "both")
    mappings.use("Effort", "low")
    return mappings


@pytest.mark.parametrize("first", [{"version": 1}, host(lens_draft={"dual": {"model": "sonnet-5", "effort": "high"}})])
def test_an_edit_is_merged_with_the_disk_field_by_field(first, write):
    mappings = with_low_effort(write("h.json", first))
    path = write("h.json", host(lens_draft={"dual": {"model": "haiku", "effort": "high"}}))
    mappings.use("Save")
    mappings.use("Save")
    assert cell_in(path) == {"model": "haiku", "effort": "low"}


@pytest.mark.parametrize(("whose", "effort"), [("my", "low"), ("the file's", "xhigh")])
def test_a_real_clash_is_named_and_waits_for_a_choice(whose, effort, write):
    mappings = with_low_effort(write("h.json", {"version": 1}))
    mappings.choose("orchestrator-chat", "both")
    mappings.use("Model", "haiku")
    path = write("h.json", host(lens_draft={"dual": {"model": "haiku", "effort": "xhigh"}}))
    for _ in range(3):
        mappings.use("Save")
        assert "the effort of lens-draft in both is now xhigh, and you chose low" in mappings.message
    assert cell_in(path)["effort"] == "xhigh"
    mappings.use(f"Keep {whose} effort of lens-draft in both")
    mappings.use("Save")
    assert (cell_in(path), cell_in(path, "orchestrator-chat")["model"]) == (
        {"model": "haiku", "effort": effort},
        "haiku",
    )


def test_a_reset_does_not_drop_what_somebody_else_has_just_set(write):
    settings = cs.load_settings(write("h.json", host(lens_draft={"dual": CELL}))).reset("lens-draft")
    write("h.json", host(lens_draft={"dual": CELL | {"model": "sonnet-5"}, "claudeOnly": CELL}))
    merged = settings.read_again()
    assert "you reset the cell" in refusal(merged.save)
    assert list(merged.cells()) == [("lens-draft", "claude-only")]


def test_an_edit_waits_while_the_file_has_a_fault(write):
    mappings = with_low_effort(write("h.json", {"version": 1}))
    path = write("h.json", host(orchestrator_chat={"dual": {"model": "opus-5", "effort": "xhigh"}}))
    mappings.use("Save")
    mappings.use("Save")
    assert "has a fault" in mappings._main and "edits wait" in mappings._top and "lens-draft" not in path.read_text()
    mappings.choose("orchestrator-chat", "both")
    mappings.use("Model", "haiku")
    mappings.use("Save")
    assert (cell_in(path)["effort"], cell_in(path, "orchestrator-chat")) == (
        "low",
        {"model": "haiku", "effort": "xhigh"},
    )


def test_an_edit_waits_while_there_is_half_a_file_and_can_be_discarded(write):
    path = write("h.json", {"version": 1})
    kept, discarded = with_low_effort(path), with_low_effort(path)
    write("h.json", '{"version": 1, "rou')
    kept.use("Save")
    discarded.use("Discard the edits")
    assert "cannot be read now" in kept._top and kept.result.changed and not discarded.result.changed
    write("h.json", {"version": 1})
    kept.use("Save")
    assert cell_in(path)["effort"] == "low" and "cannot be read" not in kept.html


def test_a_file_that_is_gone_is_not_taken_for_an_empty_one(write):
    first = host(lens_draft={"dual": {"model": "haiku", "effort": "high"}}) | {"theme": "dark"}
    path = write("h.json", first)
    mappings = with_low_effort(path)
    path.unlink()
    mappings.use("Save")
    assert "the file is gone" in mappings._top and not path.exists()
    mappings.use("Write the file again")
    assert json.loads(path.read_text()) == first | host(lens_draft={"dual": CELL})


def test_a_cell_with_two_faults_is_mended_a_field_at_a_time(write):
    mappings = cs.widgets.ModelMappings(write("h.json", host(lens_draft={"dual": {"model": "gone", "effort": "top"}})))
    mappings.choose("lens-draft", "both")
    mappings.use("Model", "haiku")
    mappings.use("Effort", "low")
    assert not mappings.result.faults


@pytest.mark.parametrize("routing", ["{}", '{ "task": {} }', '{"task": {"lens-draft": {}}}'])
def test_a_saved_edit_and_its_reset_give_back_the_first_bytes(routing, write):
    text = f'{{"version": 1,\n "routing": {routing}}}'
    path = write("h.json", text)
    mappings = with_low_effort(path)
    for label in ("Save", "Reset this cell", "Save"):
        mappings.use(label)
    assert path.read_text() == text
