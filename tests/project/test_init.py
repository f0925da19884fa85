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
    assert (f"The hosts are in {expected}," if expected else "eu/a.json, us/b.json") in ran.out
    assert cli("check").code != 2


def test_it_finds_hosts_that_have_no_overrides_yet(git, write):
    write("model-council.ts", TABLES)
    write("hosts/a.json", {"version": 1})
    write("cache/lock.json", {"version": 1})
    cs.init()
    assert 'overrides = "hosts"' in Path("councilsim.toml").read_text().splitlines()


def test_it_prefers_production_and_knows_a_sheet_by_any_of_its_headers(git, write):
    for stage in ("dev", "prod"):
        write(f"{stage}/routing.csv", "Use case,Primary,Backup\nchat,gpt-5.6-terra,claude-haiku-4-5\n")
    cs.init()
    assert 'policy = "prod/routing.csv"' in Path("councilsim.toml").read_text()


def test_a_host_that_is_not_read_is_named_until_a_folder_of_links_has_it(git, write, cli):
    write("model-council.ts", TABLES)
    write("councilsim.toml", 'policy = "model-council.ts"\noverrides = "all"\n')
    for folder in ("laptops", "servers"):
        write(f"{folder}/a.json", {"version": 1})
    Path("all").mkdir()
    Path("all/laptops").symlink_to("../laptops")
    git.commit()
    write("servers/a.json", host(lens_draft={"claudeOnly": {"model": "gpt-5.5"}}))
    ran = cli("diff", "--base", "main")
    assert ran.code == 1 and ran.out.startswith("Unknown") and "servers/a.json holds a host's settings" in ran.out
    ran = cli("diff", "--base", "main", "--overrides", "laptops")
    assert ran.code == 0 and "Changed, and not among the overrides: servers/a.json." in ran.out
    Path("all/servers").symlink_to("../servers")
    ran = cli("diff", "--base", "main")
    assert ran.out.startswith("Not safe") and "not among the overrides" not in ran.out
