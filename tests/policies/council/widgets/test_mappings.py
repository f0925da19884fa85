import json

import councilsim as cs
from tests.support import DATA, host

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
    example.use("Save")
    assert "installed example" in example.message
