"""That the notebooks run on other projects, and that nbval can fail."""

import ast
import json
import re
import shutil
import subprocess
import sys

import pytest

import councilsim as cs
from tests.support import DATA, ROOT

NOTEBOOKS = sorted((ROOT / "notebooks").glob("*.ipynb"))
WHY = "2-why-did-this-model-win.ipynb"


@pytest.fixture
def kit(tmp_path):
    for folder in ("notebooks", "data"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    return tmp_path


def nbval(kit):
    return subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "--nbval", f"notebooks/{WHY}"], cwd=kit, capture_output=True, text=True
    )


def test_nbval_fails_when_a_pick_changes_until_the_outputs_are_refreshed(kit, cli):
    shutil.copy(DATA / "model-council-proposed.ts", kit / "data/model-council.ts")
    assert "Cell outputs differ" in nbval(kit).stdout
    assert "Updated" in cli("refresh", kit / "notebooks" / WHY).out
    assert nbval(kit).returncode == 0


def test_nbval_fails_when_a_notebook_is_stripped(kit):
    notebook = json.loads((path := kit / "notebooks" / WHY).read_text())
    for cell in (cell for cell in notebook["cells"] if cell["cell_type"] == "code"):
        cell.update(outputs=[], execution_count=None)
    path.write_text(json.dumps(notebook))
    ran = nbval(kit)
    assert ran.returncode == 1
    assert "no stored output" in ran.stdout


def test_refreshing_twice_changes_nothing(kit, cli):
    cli("refresh", kit / "notebooks" / WHY)
    assert cli("refresh", kit / "notebooks" / WHY).out == "No output changed.\n"


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_asks_a_question_and_names_a_file_only_to_open_its_project(path):
    title, *_ = json.loads(path.read_text())["cells"]
    first, *later = code_of(path)
    assert title["source"][0].strip().endswith("?")
    assert re.fullmatch(r'import councilsim as cs\n\nproject = cs.load_project\(default="[\w./]+"\)', first)
    assert not any(word in source for source in later for word in ("../data", "def ", "for ", "lambda", "if "))


def code_of(path):
    return ["".join(cell["source"]) for cell in json.loads(path.read_text())["cells"] if cell["cell_type"] == "code"]


def shown_by(path):
    """Run a notebook's cells in this process, and give what each would show."""
    names = {}
    for source in code_of(path):
        *statements, last = ast.parse(source).body
        is_shown = isinstance(last, ast.Expr)
        exec(compile(ast.Module(statements if is_shown else [*statements, last], []), path.name, "exec"), names)
        if is_shown:
            value = eval(compile(ast.Expression(last.value), path.name, "eval"), names)
            assert not getattr(value, "message", "")
            if hasattr(value, "_repr_mimebundle_"):
                yield value.html
            else:
                yield value._repr_html_() if hasattr(value, "_repr_html_") else f"{value!r} {len(value.png())}"


HEAVY_ONLY = {
    "council": 1,
    "efforts": ["low"],
    "providers": {"acme": {"harness": "cli", "models": ["one"]}},
    "scenarios": {"usual": {"harnesses": ["cli"]}},
    "default": {"model": "one", "effort": "low"},
    "jobs": {"think <hard>": {"tier": "heavy"}},
}
PROJECTS = {
    "typescript alone": ("council", 'policy = "data/model-council.ts"'),
    "typescript with what-ifs": (
        "council",
        'policy = "data/model-council.ts"\noverrides = "data/overrides"\nworkload = "pull-request"',
    ),
    "native": ("council", 'policy = "data/team-council.yaml"'),
    "one job": ("council", 'policy = "one-job.json"\nproposed = "one-job.json"'),
    "litellm": ("router", 'policy = "data/router/litellm.yaml"\nledger = "data/router/spend-logs.jsonl"'),
    "spreadsheet": ("router", 'policy = "data/router/fallbacks.csv"'),
    "matrix": ("matrix", 'policy = "data/matrix/rules.yaml"'),
    "chain": ("chain", 'policy = "data/chain/config.toml"'),
}


@pytest.mark.parametrize("name", PROJECTS)
def test_every_notebook_runs_to_its_end_on_another_project(name, kit, monkeypatch):
    kind, text = PROJECTS[name]
    (kit / "one-job.json").write_text(json.dumps(HEAVY_ONLY))
    (kit / "own.toml").write_text(text)
    monkeypatch.setenv("COUNCILSIM_PROJECT", str(kit / "own.toml"))
    monkeypatch.chdir(kit / "notebooks")
    for path in NOTEBOOKS:
        first, *_ = shown_by(path)
        if kind in json.loads(path.read_text())["metadata"]["councilsim"]["kinds"]:
            assert f"own.toml is about a {kind}" in first or "own.toml names no" in first
        else:
            assert f"and your project is a {kind}" in first


def test_on_a_branch_the_work_is_reviewed_and_held_to_the_teams_rules(git, tmp_path):
    shutil.copy(DATA / "model-council.ts", tmp_path)
    shutil.copy(DATA / "expectations.yaml", tmp_path)
    (tmp_path / "councilsim.toml").write_text('policy = "model-council.ts"\nexpect = "expectations.yaml"')
    cs.init()
    git.commit()
    (notebook,) = (tmp_path / "notebooks").glob("5-*")
    assert "names no change to review" in next(shown_by(notebook))

    cs.draft("model-council.ts").with_pick("pr-body-draft", "claude-only", "opus-4.8").apply()
    _, verdict, *_, explorer = shown_by(notebook)
    for html in (verdict, explorer):
        assert "Not safe to merge" in html
        assert "no light job on opus-4.8" in html
