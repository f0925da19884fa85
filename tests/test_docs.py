"""The manual's examples are run, in a repository that holds the example data."""

import re
import shlex
import shutil

import pytest

from councilsim.core import limits
from tests.support import DATA, ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w+)(?: file=(\S+))?\n(.*?)^```", re.DOTALL | re.MULTILINE)


def examples(page):
    """Files to write, Python but for the Dask recipe, which has its own test, and councilsim commands."""
    for language, name, text in BLOCK.findall(page.read_text()):
        if name or (language == "python" and "dask" not in text):
            yield name or language, text
        elif language in ("sh", "console"):
            yield from (
                (language, run)
                for run in re.findall(r"^(?:\$ )?(councilsim .*(?:\n(?!\$ |councilsim ).*)*)", text, re.MULTILINE)
            )


@pytest.mark.parametrize("page", [page for page in PAGES if any(examples(page))], ids=lambda page: page.name)
def test_examples(git, write, cli, tmp_path, page):
    shutil.copytree(DATA, tmp_path / "data")
    git.commit()
    names = {}
    for kind, text in examples(page):
        if kind == "python":
            exec(text, names)
        elif kind in ("sh", "console"):
            command, *shown = text.splitlines()
            ran = cli(*shlex.split(command, comments=True)[1:])
            assert ran.code in (0, 1), ran.err
            assert kind == "sh" or all(line in ran.out for line in shown if line != "...")
        else:
            write(kind, text)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    assert [
        link for link in re.findall(r"\]\((?!http)([^)#]+)", page.read_text()) if not (page.parent / link).exists()
    ] == []


def test_every_limit_is_stated():
    page = (ROOT / "docs/scale.md").read_text()
    stated = {
        name: f"{value // limits.MEGABYTE} MiB" if name.endswith("BYTES") else f"{value:,}"
        for name, value in vars(limits).items()
        if name.isupper() and name != "MEGABYTE"
    }
    assert [name for name, text in stated.items() if text not in page] == []
