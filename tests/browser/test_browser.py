import nbformat
import pytest
from playwright.sync_api import expect

from tests.support import DATA


def press(panel, name):
    panel.get_by_role("button", name=name, exact=True).click()


def choose(panel, label, option):
    panel.get_by_label(label, exact=True).select_option(option)


def test_the_explorer(notebook):
    explorer = notebook("1-", "Explorer")
    grid = explorer.locator("table").first
    expect(grid).not_to_contain_text("task-override")
    choose(explorer, "Set", "sol-drafts")
    expect(grid).to_contain_text("task-override")
    explorer.get_by_label("Search").fill("noise")
    expect(grid.locator("tbody tr")).to_have_count(1)
    choose(explorer, "Job", "lens-draft-noise")
    choose(explorer, "in", "claude-only")
    expect(explorer).to_contain_text("lens-draft-noise in claude-only: haiku")
    choose(explorer, "Model", "gpt-5.5")
    press(explorer, "Change the pick")
    expect(explorer).to_contain_text("Not safe to merge")
    press(explorer, "Undo")
    expect(explorer).to_contain_text("No change")


def test_crossings(notebook):
    crossings = notebook("3-", "Crossings")
    expect(crossings).to_contain_text("They disagree on 0.")
    choose(crossings, "Set", "review-on-codex")
    expect(crossings).to_contain_text("They disagree on 20.")


def test_model_mappings(notebook, kit):
    mappings, path = notebook("4-", "ModelMappings"), kit / "data/hosts/deep-review.json"
    choose(mappings, "Model", "haiku")
    press(mappings, "Set")
    expect(mappings).to_contain_text("haiku xhigh (task-override)")
    assert "haiku" not in path.read_text()
    press(mappings, "Save")
    expect(mappings).to_contain_text("Saved")
    assert "haiku" in path.read_text()


def test_budget_sliders(notebook):
    sliders = notebook("6-", "BudgetSliders")
    expect(sliders.locator("table")).to_contain_text("16.3%")
    picture = sliders.locator("img").get_attribute("src")
    sliders.locator(".noUi-handle").first.press("ArrowLeft")
    expect(sliders.locator("table")).not_to_contain_text("16.3%")
    expect(sliders.locator("img")).not_to_have_attribute("src", picture)
    sliders.locator(".noUi-handle").last.press("ArrowRight")
    expect(sliders).to_contain_text("every attempt fails with probability 0.11")


def test_the_matrix_debugger(notebook):
    debugger = notebook("7-", "MatrixDebugger")
    expect(debugger).to_contain_text("from rule security-triage")
    debugger.get_by_label("phase").fill("draft")
    expect(debugger).to_contain_text("from rule security-work")


def test_the_chain_debugger_shows_its_own_errors(notebook):
    debugger = notebook("8-", "ChainDebugger")
    debugger.get_by_label("Strict").check()
    expect(debugger).to_contain_text("Strict mode rejects the request.")
    debugger.get_by_label("profile", exact=True).fill("codre")
    expect(debugger).to_contain_text("Did you mean 'coder'?")


@pytest.mark.parametrize("theme", ["Light", "Dark"])
def test_names_stay_text_and_readable_in_either_theme(notebook, kit, page, theme):
    names = ["<b>x</b>", "a|b", "$5 to $6", "=1+1"]
    sources = [
        f"import councilsim as cs\ncouncil = cs.load()\nfor name in {names}: council = council.with_job(name, 'light')",
        "cs.show(council.catalogue().tail(4))",
        "cs.widgets.Explorer(council)",
    ]
    document = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, sources)))
    document.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(document, kit / f"notebooks/{theme}.ipynb")
    explorer = notebook(theme, "Explorer")
    page.evaluate(f"jupyterapp.commands.execute('apputils:change-theme', {{theme: 'JupyterLab {theme}'}})")
    for table in (page.locator(".cs table").first, explorer.locator("table").first):
        for name in names:
            expect(cell := table.get_by_role("cell", name=name, exact=True)).to_have_text(name)
        bright = "cell => getComputedStyle(cell).color.match(/\\d+/)[0] > 128"
        page.wait_for_function(f"cell => ({bright})(cell) == {str(theme == 'Dark').lower()}", arg=cell.element_handle())
    expect(page.locator(".cs b, .cs mjx-container")).to_have_count(0)


def test_the_reports_tables_can_be_filtered_with_no_network(page, cli, tmp_path):
    cli("report", "--overrides", DATA / "hosts", "-o", report := tmp_path / "report.html")
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(report.as_uri())
    rows = page.locator("table").first.locator("tbody tr:visible")
    expect(rows).to_have_count(13)
    page.get_by_label("Filter rows").first.fill("lens opus")
    expect(rows).to_have_count(1)
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    assert [url for url in requests if not url.startswith(("file:", "data:"))] == []
