import json
import shutil
import tomllib
from pathlib import Path

import pytest

import councilsim as cs
from tests.support import DATA, TABLES, host, refusal


@pytest.mark.parametrize(
    ("source", "kind"),
    [
        ("model-council.ts", "council"),
        ("team-council.yaml", "council"),
        ("router/litellm.yaml", "router"),
        ("router/fallbacks.csv", "router"),
        ("matrix/rules.yaml", "matrix"),
        ("chain/config.toml", "chain"),
    ],
)
def test_it_finds_the_routing_file_among_others(source, kind, git, write, cli, tmp_path):
    path = write(f"deploy/our files/{source.rpartition('/')[2]}", (DATA / source).read_bytes())
    write(f"tests/{path.name}", path.read_bytes())
    write(f"node_modules/{path.name}", path.read_bytes())
    write("calls.csv", "time,job,model,input_tokens\n1,chat,gpt-5.5,3\n")
    write("package.json", {"name": "router"})
    ran = cli("init")
    assert f"a {kind}." in ran.out and "It might also be tests/" in ran.out and "node_modules" not in ran.out
    assert cs.load_project().policy == cs.load(path)
    for notebook in (tmp_path / "notebooks").glob("*.ipynb"):
        assert kind in json.loads(notebook.read_text())["metadata"]["councilsim"]["kinds"]
        assert "../data" not in notebook.read_text()
    assert not (tmp_path / "data").exists()


def test_every_line_that_it_suggests_can_be_switched_on(git, tmp_path):
    shutil.copy(DATA / "model-council.ts", tmp_path)
    cs.init()
    path = tmp_path / "councilsim.toml"
    path.write_text("\n".join(line.removeprefix("# ") for line in path.read_text().splitlines() if " = " in line))
    assert cs.load_project().ledger == "calls.jsonl"


def test_it_overwrites_nothing(git, write, tmp_path):
    shutil.copy(DATA / "router/fallbacks.csv", tmp_path)
    mine = [write("councilsim.toml", 'policy = "fallbacks.csv"'), write("notebooks/conftest.py", "mine")]
    written, kept = cs.init()
    assert sorted(path.name for path in kept) == sorted(path.name for path in mine)
    assert mine[1].read_text() == "mine"
    assert written and not cs.init().written


def test_with_no_routing_file_or_a_faulty_one_it_says_so(git, write, cli, tmp_path):
    ran = cli("init")
    assert ran.code == 2 and "--policy" in ran.err
    write("config.yaml", "model_list:\n  - model_name: chat\n")
    assert "config.yaml, line 2" in refusal(cs.init)
    assert sorted(path.name for path in tmp_path.iterdir()) == [".git", "config.yaml"]


def test_a_sheet_with_a_bad_cell_is_named(git, write, cli):
    write("models.csv", "job,model,fallback\nchat,gpt-5,TBD\n")
    assert "models.csv, line 2: 'TBD' is not a model" in cli("init").err


def test_a_project_file_that_was_deleted_is_written_again(git, write, cli):
    write("models.csv", "job,model\nchat,gpt-5\n")
    project = write("councilsim.toml", "")
    git.commit()
    project.unlink()
    assert cli("init").code == 0 and 'policy = "models.csv"' in project.read_text()


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (["ops/hosts/a.json"], "ops/hosts"),
        (["hosts/a/client-settings.json"], "hosts"),
        (["hosts/eu/a/.rennet/client-settings.json", "hosts/us/b/client-settings.json"], "hosts"),
        (["config/client-settings.json"], "config/client-settings.json"),
        (["client-settings.json", "tests/fixtures/a/client-settings.json"], "client-settings.json"),
        (["eu/a.json", "us/b.json"], None),
    ],
)
def test_it_finds_the_hosts(files, expected, git, write, cli):
    write("model-council.ts", TABLES)
    write("tsconfig.base.json", {"compilerOptions": {}})
    for name in files:
        write(name, host(lens_draft={"dual": {"model": "haiku"}}))
    ran = cli("init")
    assert tomllib.loads(Path("councilsim.toml").read_text()).get("overrides") == expected
    assert (f"The hosts are in {expected}." in ran.out) != ("Only that file is read" in ran.out)
    assert cli("check").code != 2
