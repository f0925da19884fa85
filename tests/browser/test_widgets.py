"""Whole tasks, by mouse and by keyboard, in a laptop's window. The command line checks what comes of them."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser.lab import LAPTOP, run_all, use_theme
from tests.support import DATA

EXPLORER = 'cs.widgets.Explorer(cs.load_project("data"))'


def press(panel, name):
    panel.get_by_role("button", name=name).click()


def choose(panel, label, option):
    panel.get_by_label(label, exact=True).select_option(option)


def cell(panel, job, scenario):
    return panel.locator(f"[data-cell='{json.dumps([job, scenario], separators=(',', ':'))}']")


def test_break_a_council_mend_it_and_apply_it_by_mouse(widget, cli):
    explorer = widget(EXPLORER)
    noise = cell(explorer, "lens-draft-noise", "claude-only")
    noise.click()
    expect(explorer.locator(".side")).to_contain_text("haiku at low effort")
    choose(explorer, "Model", "gpt-5.5")
    expect(noise).to_contain_text("needs Codex · was haiku")
    expect(explorer.locator(".top")).to_contain_text("Not safe to merge")

    choose(explorer, "Host", "stock")
    cell(explorer, "lens-draft", "both").click()
    expect(explorer.locator(".side")).to_contain_text("lens-draft · Claude and Codex · stock")
    choose(explorer, "Model", "sonnet-5")
    expect(explorer.locator(".bottom")).to_contain_text("2 edits")
    press(explorer, "Take back edit 1")
    expect(explorer.locator(".top")).to_contain_text("Safe to merge")
    press(explorer, "Keep")
    expect(explorer.locator("pre").first).to_contain_text('"model": "sonnet-5"')
    press(explorer, "Apply")
    expect(explorer).to_contain_text("Applied to data/hosts/stock.json")

    reviewed = cli(
        "diff",
        "data/model-council.ts",
        "--overrides",
        "data/hosts",
        "--old-overrides",
        DATA / "hosts",
        "--format",
        "json",
    ).json
    assert [(row["override_set"], row["job"], row["model_new"]) for row in reviewed["changes"]] == [
        ("stock", "lens-draft", "sonnet-5")
    ]


def test_retire_a_model_and_apply_it(widget, cli):
    explorer = widget(EXPLORER)
    press(explorer, "Retire a model")
    choose(explorer, "Retire", "opus-4.8")
    explorer.get_by_label("Successor").fill("opus-5")
    press(explorer, "Move its work")
    expect(explorer.locator(".bottom")).to_contain_text("opus-4.8 → opus-5")
    press(explorer, "Keep")
    expect(explorer.locator("pre").first).to_contain_text("opus-5")
    press(explorer, "Apply")
    expect(explorer).to_contain_text("Applied to data/model-council.ts")
    assert "lens-draft in both: opus-5" in cli("explain", "data/model-council.ts", "lens-draft", "both").out


def test_edit_a_council_and_write_it_out_by_keyboard(widget, page, cli):
    explorer = widget(EXPLORER)
    keys = page.keyboard
    explorer.get_by_label("Live only").focus()
    for key in ("Tab", "ArrowDown", "ArrowRight", "ArrowRight"):
        keys.press(key)
    job, scenario = json.loads(page.evaluate("document.activeElement.dataset.cell"))
    expect(explorer.locator(".side")).to_contain_text(f"{job} · Codex only")
    for key in ("Enter", "Tab", "Tab", "x"):
        keys.press(key)
    expect(cell(explorer, job, scenario)).to_contain_text("xhigh")
    # JupyterLab's own x would have cut the cell.
    expect(page.locator(".jp-CodeCell .cs-panel")).to_have_count(1)
    keys.press("Escape")
    expect(cell(explorer, job, scenario)).to_be_focused()
    headline = explorer.locator(".top .verdict strong").inner_text()

    explorer.get_by_role("button", name="Keep").press("Enter")
    explorer.get_by_label("File", exact=True).fill("mine.yaml")
    keys.press("Enter")
    expect(explorer.get_by_text("Wrote mine.yaml")).to_be_in_viewport()
    explorer.get_by_role("button", name="Copy as Python").press("Enter")
    expect(explorer.get_by_role("button", name="Copied")).to_be_visible()
    assert f"with_pick(job={job!r}, scenario='codex-only', effort='xhigh')" in page.evaluate(
        "navigator.clipboard.readText()"
    )

    reviewed = cli("diff", "data/model-council.ts", "mine.yaml", "--format", "json").json
    assert [(row["job"], row["scenario"], row["effort_new"]) for row in reviewed["changes"]] == [
        (job, scenario, "xhigh")
    ]
    assert cli("diff", "data/model-council.ts", "mine.yaml", "--expect", "data/expectations.yaml").out.startswith(
        headline
    )


def test_reorder_a_routers_list_and_switch_a_provider_off(widget, cli):
    shutil.copy("data/router/litellm.yaml", "old.yaml")
    explorer = widget('cs.widgets.Explorer(cs.load_project("data/router"))')
    press(explorer, "Move bedrock/us.anthropic.claude-sonnet-4-6 on bedrock/us-east-1 up")
    expect(cell(explorer, "chat", "all-up")).to_contain_text("bedrock/us-east-1")
    choose(explorer, "Switch off", "anthropic")
    expect(cell(explorer, "chat", "no-anthropic+bedrock/us-east-1")).to_contain_text("gpt-5.6-terra")
    press(explorer, "Keep")
    press(explorer, "Apply")
    expect(explorer).to_contain_text("Applied to")
    assert cli("explain", "data/router/litellm.yaml", "chat").out.startswith(
        "With every provider up, chat is served by bedrock/"
    )
    assert cli("diff", "old.yaml", "data/router/litellm.yaml").out.startswith("Safe to merge. 1 job changed")


@pytest.mark.parametrize("theme", ["Light", "Dark"])
def test_it_fits_the_window_and_names_stay_text_in_either_theme(widget, page, theme):
    names = ["<b>x</b>", "a|b", "$5 to $6", 'it\'s "so"']
    explorer = widget(
        f"council = cs.load()\nfor name in {names}: council = council.with_job(name, 'light')\n"
        "cs.widgets.Explorer(council)"
    )
    use_theme(page, theme)
    for name in names:
        explorer.get_by_role("row").filter(has_text=name).locator("[data-cell]").first.click()
        expect(explorer.locator(".side")).to_contain_text(f"{name} · Claude and Codex")
    expect(page.locator(".cs b, .cs mjx-container")).to_have_count(0)

    explorer.scroll_into_view_if_needed()
    expect(explorer).to_be_in_viewport(ratio=1)
    assert explorer.bounding_box()["height"] < LAPTOP["height"]
    assert explorer.locator(".view").evaluate("view => view.scrollWidth <= view.clientWidth")
    is_bright = explorer.locator(".model").first.evaluate("text => getComputedStyle(text).color.match(/\\d+/)[0] > 128")
    assert is_bright == (theme == "Dark")


def test_model_mappings(widget, cli):
    mappings = widget('cs.widgets.ModelMappings("data/hosts/deep-review.json")')
    cell(mappings, "lens-draft", "both").click()
    expect(mappings.locator(".side")).to_contain_text("lens-draft · Claude and Codex")
    choose(mappings, "Model", "haiku")
    expect(cell(mappings, "lens-draft", "both")).to_contain_text("was opus-4.8 xhigh")
    explain = ("explain", "lens-draft", "both", "--overrides", "data/hosts/deep-review.json", "--format", "json")
    assert cli(*explain).json["model"] == "opus-4.8"
    press(mappings, "Save")
    expect(mappings.get_by_text("Saved")).to_be_in_viewport()
    assert cli(*explain).json["model"] == "haiku"


def test_another_process_rewrites_the_file_under_model_mappings(widget):
    path = Path("data/hosts/deep-review.json")

    def theirs(*fields):
        command = [sys.executable, "-m", "councilsim", "roles", "set", path, "lens-workers", "dual", *fields]
        subprocess.run(command, check=True, capture_output=True)

    def stored():
        return json.loads(path.read_text())["routing"]["task"]["lens-draft"]["dual"]

    mappings = widget(f'cs.widgets.ModelMappings("{path}")')
    cell(mappings, "lens-draft", "both").click()
    expect(mappings.locator(".side")).to_contain_text("lens-draft · Claude and Codex")
    choose(mappings, "Effort", "low")
    expect(mappings.locator(".top")).to_contain_text("1 cell edited")
    theirs("--model", "haiku")
    mappings.get_by_role("button", name="Save").dblclick()
    expect(mappings.get_by_text("Saved")).to_be_visible()
    assert stored() == {"model": "haiku", "effort": "low"}

    choose(mappings, "Effort", "high")
    expect(mappings.locator(".top")).to_contain_text("1 cell edited")
    theirs("--effort", "medium")
    mappings.get_by_role("button", name="Save").dblclick()
    expect(cell(mappings, "lens-draft", "both")).to_contain_text("changed in the file too")
    assert stored()["effort"] == "medium"
    press(mappings, "Keep my effort")
    press(mappings, "Save")
    expect(mappings.get_by_text("Saved")).to_be_visible()
    assert stored() == {"model": "haiku", "effort": "high"}


def test_edit_a_config_s_names_and_groups(widget, cli):
    explorer = widget('cs.widgets.Explorer(cs.load_project("data/router"))')
    explorer.get_by_label("Fallback", exact=True).fill("redact")
    explorer.get_by_role("button", name="Add", exact=True).click()
    press(explorer, "Move redact up")
    expect(explorer.locator(".bottom")).to_contain_text("chat falls back to redact, general")
    explorer.get_by_label("New job").fill("translate")
    explorer.get_by_label("Its model").fill("gemini/gemini-3.8-flash")
    press(explorer, "Add the job")
    expect(cell(explorer, "translate", "all-up")).to_contain_text("gemini-3.8-flash")
    press(explorer, "Keep")
    press(explorer, "Apply")
    expect(explorer).to_contain_text("Applied to")
    assert "- chat: [redact, general]" in Path("data/router/litellm.yaml").read_text()
    assert cli("explain", "data/router/litellm.yaml", "translate").code == 0


def test_budget_sliders(widget, cli):
    sliders = widget('cs.widgets.BudgetSliders(workload="data/review.yaml")')
    sliders.get_by_label("Ceiling", exact=True).press("ArrowLeft")
    refused = cli("budget", "--workload", "data/review.yaml", "--ceiling", 11, "--format", "json").json["rows"][0][
        "p_refused"
    ]
    expect(sliders.locator(".top")).to_contain_text(f"{refused:.1%} of runs are refused")
    press(sliders, "One run")
    expect(sliders.locator("img")).to_be_visible()


def test_typing_fast_into_a_debugger_loses_no_key(widget):
    debugger = widget('cs.widgets.MatrixDebugger(cs.load("data/matrix/rules.yaml"))')
    debugger.get_by_label("skill", exact=True).press_sequentially("docs | security-review")
    expect(debugger).to_contain_text("from rule security-work")
    expect(debugger.get_by_label("skill", exact=True)).to_have_value("docs | security-review")


def test_the_tour_runs_in_the_browser(page, address):
    run_all(page, address("notebooks/1-who-runs-what.ipynb"))
    expect(page.locator(".cs-Explorer")).to_be_visible()
    expect(page.locator("[data-mime-type='application/vnd.jupyter.stderr']")).to_have_count(0)


def test_the_committed_notebooks_read_well_untrusted_and_with_no_kernel(page, kit, address):
    for path in sorted((kit / "notebooks").glob("*.ipynb")):
        notebook = json.loads(path.read_text())
        page.route(
            "**/api/sessions*", lambda route: route.fulfill(json=[]) if route.request.method == "GET" else route.abort()
        )
        page.goto(address(f"notebooks/{path.name}"))
        html_outputs = sum(
            "text/html" in output.get("data", ()) for cell in notebook["cells"] for output in cell.get("outputs", ())
        )
        expect(page.locator(".jp-OutputArea .cs")).to_have_count(html_outputs)
        assert page.evaluate("jupyterapp.shell.currentWidget.sessionContext.session") is None
        assert not page.evaluate(
            "jupyterapp.shell.currentWidget.content.widgets.some(({model}) => model.outputs?.length && model.trusted)"
        )
        for styled in page.locator(".cs .callout, .cs .cell.plain").all()[:5]:
            expect(styled).to_have_css("border-left-width", "4px")
            expect(styled).not_to_have_css("background-color", "rgba(0, 0, 0, 0)")
        expect(page.get_by_text("Loading widget")).to_have_count(0)
