import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.support import (
    DATA,
    ROOT,
    TABLES,
    host,
)

SAFE = TABLES.replace('"lens-draft": pick("opus-4.8"', '"lens-draft": pick("sonnet-5"')
UNSAFE = TABLES.replace('"lens-draft-noise": pick("haiku"', '"lens-draft-noise": pick("gpt-5.5"')


def test_only_errors_that_the_change_introduces_fail(write, cli):
    clean, safe, unsafe = (write(f"{n}.ts", text) for n, text in enumerate((TABLES, SAFE, UNSAFE)))
    still_unsafe = write(
        "3.ts", "\n\n" + UNSAFE.replace('"lens-draft": pick("opus-4.8"', '"lens-draft": pick("sonnet-5"')
    )
    assert [cli("diff", *arguments).code for arguments in [(clean, safe), (clean, unsafe), (unsafe, still_unsafe)]] == [
        0,
        1,
        0,
    ]
    assert [cli("diff", clean, other, "--fail-on", "change").code for other in (safe, clean)] == [1, 0]
    assert cli("diff", clean, unsafe, "--fail-on", "never").code == 0
    assert "Findings fixed (1 error)" in cli("diff", unsafe, clean).out
    assert [
        cli("diff", *arguments).code
        for arguments in [(clean,), (clean, "missing.ts"), (clean, DATA / "matrix/rules.yaml")]
    ] == [2, 2, 2]


def documented_step(folder, summary):
    workflow = yaml.safe_load(re.search(r"```yaml\n(.*?)```", (ROOT / "docs/ci.md").read_text(), re.DOTALL)[1])
    step = next(step for step in workflow["jobs"]["routing"]["steps"] if "councilsim diff" in step.get("run", ""))
    variables = {
        "PATH": f"{Path(sys.executable).parent}:/usr/bin:/bin",
        "GITHUB_BASE_REF": "main",
        "GITHUB_STEP_SUMMARY": str(summary),
    }
    return subprocess.run(
        ["bash", "-eo", "pipefail", "-c", step["run"]], cwd=folder, env=variables, capture_output=True, text=True
    )


@pytest.mark.parametrize(
    ("on_main", "on_branch", "clone", "code", "said"),
    [
        (TABLES, SAFE, [], 0, "**Safe to merge. 1 job changed (1 live).**"),
        (TABLES, UNSAFE, [], 1, "Not safe to merge"),
        (None, TABLES, [], 0, "63 jobs added"),
        (TABLES, SAFE, ["--depth", "1"], 2, "This is a shallow clone"),
    ],
    ids=["safe", "unsafe", "new file", "shallow"],
)
def test_the_documented_github_job(git, write, tmp_path, tmp_path_factory, on_main, on_branch, clone, code, said):
    write("hosts/one.json", host(orchestrator_chat={"dual": {"effort": "low"}}))
    write("councilsim.toml", 'policy = "packages/core/src/model-council.ts"\noverrides = "hosts"')
    if on_main:
        write("packages/core/src/model-council.ts", on_main)
    git.commit()
    git("checkout", "-b", "change")
    write("packages/core/src/model-council.ts", on_branch)
    git.commit()
    checkout = tmp_path_factory.mktemp("runner")
    git("clone", *clone, tmp_path.as_uri(), checkout)
    ran = documented_step(checkout, summary := tmp_path / "summary.md")
    assert ran.returncode == code
    assert said in (ran.stderr if code == 2 else summary.read_text())


def test_a_run_from_a_subfolder(git, write, cli, monkeypatch):
    write("hosts/one.json", {"version": 1})
    path = write("core/-t.ts", TABLES)
    git.commit()
    path.write_text(UNSAFE)
    monkeypatch.chdir(path.parent)
    ran = cli("diff", "--base", "HEAD", "--overrides", "../hosts", "--", "-t.ts")
    assert ran.code == 1
    assert "../hosts at HEAD (" in ran.out


def test_mending_a_faulty_override_file_passes_the_gate(git, write, cli):
    write("sets/h.json", host(lens_draft={"dual": {"model": "opus"}}))
    write("sets/w.yaml", "w: {task: {lens-drft: {effort: low}}}")
    git.commit()
    write("sets/h.json", host(lens_draft={"dual": {"model": "haiku"}}))
    write("sets/w.yaml", "w: {task: {lens-draft: {effort: low}}}")
    ran = cli("diff", "--base", "main", "builtin", "--overrides", "sets", "--format", "json")
    assert ran.code == 0
    assert {(row["override_set"], row["change"]) for row in ran.json["changes"]} == {("h", "changed"), ("w", "changed")}
    assert {row["code"] for row in ran.json["fixed"]} == {"settings-voided", "orphaned-override"}


def test_a_report_shows_a_change_that_voids_a_host(git, write, cli, tmp_path):
    write("t.ts", TABLES)
    git.commit()
    write("t.ts", TABLES.replace('  "gpt-5.5": "codex",\n', ""))
    assert cli("report", "t.ts", "--base", "main", "--overrides", DATA / "hosts", "-o", "r.md").code == 0
    assert "settings-voided" in (tmp_path / "r.md").read_text()


@pytest.mark.parametrize(
    ("old", "new"), [("[local-server]", "[local-server, partner-cli]"), ("attempts: 2", "if_missing: skipped")]
)
def test_a_change_outside_the_cells_is_still_a_change(write, cli, old, new):
    path = DATA / "team-council.yaml"
    assert cli("diff", path, write("new.yaml", path.read_text().replace(old, new)), "--fail-on", "change").code == 1
