from playwright.sync_api import expect

from tests.support import DATA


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
