"""The manual's examples are run, in a repository that holds the example data."""

import re
import shlex
import shutil

import pytest

from councilsim.core import limits
from tests.support import DATA, ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w+)(?: file=(\S+))?\n(.*?)^```", re.DOTALL | re.MULTILINE)
FAILING = re.compile(r"(?m)^\W*(Not safe to merge|Unknown|\d+ errors?\b|Drift|[\d,]+ of [\d,]+ .*drift)|\"ok\": false")


def examples(page):
    """Files to write, Python but for the Dask recipe, which has its own test, and commands."""
    for language, name, text in BLOCK.findall(page.read_text()):
        if name or (language == "python" and "dask" not in text):
            yield name or language, text
        elif language in ("sh", "console"):
            runs = re.findall(r"^(?:\$ )?((?:councilsim|git) .*(?:\n(?!\$ |councilsim |git ).*)*)", text, re.MULTILINE)
            yield from ((language, run) for run in runs)


def exit_code_of(words, said):
    """A gate exits 1 exactly when it says that something is wrong."""
    is_a_gate = words[1] in ("diff", "check", "replay") or "--apply" in words
    return int(is_a_gate and FAILING.search(said) is not None)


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
            words = shlex.split(command, comments=True)
            if words[0] == "git":
                git(*words[1:])
                continue
            ran = cli(*words[1:])
            assert ran.code == exit_code_of(words, ran.out + ran.err), (command, ran.out[:200], ran.err)
            assert kind == "sh" or all(line in ran.out for line in shown if line != "...")
        else:
            write(kind, text)


def anchors_of(page):
    headings = re.findall(r"(?m)^#+ (.*)", BLOCK.sub("", page.read_text()))
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors_of(target), (path, anchor)


def test_every_limit_is_stated():
    page = (ROOT / "docs/scale.md").read_text()
    stated = {
        name: f"{value // limits.MEGABYTE} MiB" if name.endswith("BYTES") else f"{value:,}"
        for name, value in vars(limits).items()
        if name.isupper() and name != "MEGABYTE"
    }
    assert [name for name, text in stated.items() if text not in page] == []
