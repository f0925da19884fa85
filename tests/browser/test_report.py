"""The report in a browser: on a desk, on a phone, in the dark, in print, and with scripts off."""

import json
from random import Random
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

import councilsim as cs
from benchmarks.inputs import write_fleet
from tests.support import DATA, ROOT, sets

AXE = ROOT / "tests/node/node_modules/axe-core/axe.min.js"
PHONE = {"width": 390, "height": 844}
LONG_NAME = "build-agent.eu-west-1.ci.platform-engineering.internal.example.com"
CELLS = """() => [...document.querySelectorAll("#lookup [data-cell]")].map(cell =>
  [...JSON.parse(cell.dataset.cell),
   ...[".model", ".effort"].map(part => cell.querySelector(part)?.textContent ?? null)])"""
SCROLLING_SIDEWAYS = """() => [...document.querySelectorAll("html, body *")]
  .filter(each => each.matches("html") || getComputedStyle(each).overflowX !== "visible")
  .filter(each => each.scrollWidth > each.clientWidth + 1 && !each.matches(".grid-scroll, input"))
  .map(each => each.outerHTML.slice(0, 200))"""


def cell(page, job, scenario):
    return page.locator(f"[data-cell='{json.dumps([job, scenario], separators=(',', ':'))}']")


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reports")
    for kind, project in (("council", ""), ("router", "router"), ("matrix", "matrix"), ("chain", "chain")):
        cs.load_project(DATA / project).report(proposal=True).save(folder / f"{kind}.html")
    cs.load_project(DATA).report().save(folder / "no change.html")
    return {path.stem: path.as_uri() for path in sorted(folder.iterdir())}


def test_any_of_2000_hosts_is_found_and_shows_what_the_sweep_says(page, cli, tmp_path):
    hosts = write_fleet(tmp_path / "hosts", 2000, prefix=LONG_NAME)
    new = DATA / "model-council-proposed.ts"
    report = tmp_path / "report.html"
    cli(
        "report",
        DATA / "model-council.ts",
        "--new",
        new,
        "--overrides",
        hosts,
        "--traffic",
        DATA / "traffic.csv",
        "-o",
        report,
    )
    assert report.stat().st_size < 2_000_000
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(report.as_uri())

    for number in (1999, *Random(0).sample(range(2000), 6)):
        host = f"{LONG_NAME}-{number:05}"
        page.get_by_label("Host", exact=True).fill(host)
        expect(page.locator("#showing")).to_contain_text(f"as {host} runs them")
        rows = cli("sweep", new, "--overrides", hosts, "--set", host, "--format", "json").json["rows"]
        swept = [
            [row["job"], row["scenario"], row["model"], row["effort"]] for row in rows if row["scenario"] != "degraded"
        ]
        assert sorted(page.evaluate(CELLS), key=str) == sorted(swept, key=str)
    page.get_by_label("Host", exact=True).fill("nobody")
    expect(page.locator("#showing")).to_contain_text("No host is called nobody")
    assert [url for url in requests if not url.startswith(("file:", "data:"))] == []


def test_a_click_explains_a_cell_and_its_address_leads_back_to_it(page, browser, reports):
    page.goto(reports["council"])
    page.get_by_label("Host", exact=True).fill("deep-review")
    cell(page, "lens-draft", "claude-only").click()
    page.keyboard.press("ArrowLeft")
    again = browser.new_page()
    again.goto(page.url)
    for each in (page, again):
        expect(each.locator("#why")).to_contain_text("will not see the table's move to sonnet-5")
        expect(each.locator("#why")).to_contain_text("deep-review.json")
        expect(each.locator("#lookup tfoot td").first).to_have_text("$2,974")
    expect(cell(again, "lens-draft", "both")).to_be_in_viewport()
    again.close()


def test_on_a_phone_only_a_grid_scrolls_sideways_and_its_job_names_stay(page, reports):
    page.set_viewport_size(PHONE)
    for address in reports.values():
        page.goto(address)
        assert page.evaluate("document.documentElement.scrollHeight") < 8000
        page.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")
        assert page.evaluate(SCROLLING_SIDEWAYS) == []
    page.goto(reports["router"])
    assert page.locator("#lookup .grid-scroll").evaluate("grid => (grid.scrollLeft = 9999, grid.scrollLeft)") > 0
    assert 0 <= page.locator("#lookup tbody th").first.bounding_box()["x"] < 40


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_axe_finds_no_serious_fault(page, reports, theme):
    page.emulate_media(color_scheme=theme)
    for name, address in reports.items():
        page.goto(
            f"{address}#{urlencode({'host': 'hand-edited', 'job': 'lens-draft-flagged', 'scenario': 'claude-only'})}"
        )
        page.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")
        page.add_script_tag(path=AXE)
        result = page.evaluate("axe.run()")
        assert result["passes"]
        serious = [each for each in result["violations"] if each["impact"] in ("serious", "critical")]
        assert [
            (name, each["id"], each["nodes"][0]["html"], each["nodes"][0]["failureSummary"]) for each in serious
        ] == []
    assert page.evaluate("getComputedStyle(document.body).color.match(/\\d+/)[0] > 128") == (theme == "dark")


def test_print_has_what_the_page_says_that_it_shows(page, reports):
    page.goto(reports["council"])
    page.get_by_label("Find", exact=True).fill("noise lens")
    page.emulate_media(media="print")
    expect(page.locator("#showing")).to_contain_text("Showing 1 of 63 jobs")
    expect(page.locator("#lookup tbody tr:not(.group):visible")).to_have_count(1)
    assert page.get_by_text("This is a prediction").is_visible()
    assert page.evaluate("[...document.querySelectorAll('details table')].every(table => table.checkVisibility())")


def test_with_scripts_off_every_job_and_host_is_there(browser, reports):
    page = browser.new_page(java_script_enabled=False)
    page.goto(reports["council"])
    expect(page.locator("#lookup tbody tr:not(.group):visible")).to_have_count(63)
    expect(page.locator("input:visible")).to_have_count(0)
    expect(page.locator("#hosts")).to_contain_text("stock: no override takes effect")
    page.close()


def test_names_that_hold_script_stay_text(page, council, tmp_path):
    names = [
        "</script><script>window.ran=1</script>",
        "<img src=x onerror=window.ran=1>",
        "'\"><!--",
        "</template>&amp;#=%",
    ]
    edited = council
    for name in names:
        edited = edited.with_model(name, "claude").with_job(name, "light", {"both": (name, "low")}, label=name)
    overrides = sets(*((name, None, name, None, name, "high") for name in names))
    cs.report(edited, overrides, change=cs.diff(council, edited, overrides)).save(tmp_path / "report.html")
    for name in names:
        page.goto(f"{(tmp_path / 'report.html').as_uri()}#{urlencode({'host': name, 'job': name, 'scenario': 'both'})}")
        expect(page.locator("#why")).to_contain_text(f"{name} at high effort")
        expect(page.locator("#showing")).to_contain_text(f"as {name} runs them")
    assert page.evaluate("[window.ran, document.scripts.length, document.querySelectorAll('img[src=x]').length]") == [
        None,
        2,
        0,
    ]
