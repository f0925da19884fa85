"""Without chromium these tests fail."""

import shutil

import pytest
from playwright.sync_api import expect

from tests.browser.lab import LAPTOP, chromium, jupyter_lab, run_all, write_notebook
from tests.support import ROOT

expect.set_options(timeout=30_000)


@pytest.fixture(scope="session")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def page(browser):
    page = browser.new_page(viewport=LAPTOP, permissions=["clipboard-read", "clipboard-write"])
    yield page
    page.close()


@pytest.fixture(scope="session")
def served(tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    with jupyter_lab(folder) as address:
        yield folder, address


@pytest.fixture
def kit(served, tmp_path, monkeypatch):
    """A copy of the notebooks and examples that is this test's own, as the working folder."""
    folder = served[0] / tmp_path.name
    for name in ("notebooks", "data"):
        shutil.copytree(ROOT / name, folder / name)
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def address(served, kit):
    return lambda path: served[1](f"{kit.name}/{path}")


@pytest.fixture
def widget(page, kit, address):
    """Run a cell that ends in a widget, and give that widget."""

    def run(source):
        write_notebook(kit / "own.ipynb", f"import councilsim as cs\n{source}")
        run_all(page, address("own.ipynb"))
        expect(panel := page.locator(".cs-panel")).to_be_visible()
        return panel

    return run
