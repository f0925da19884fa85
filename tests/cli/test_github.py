"""The workflow that `init` offers, run as GitHub runs it, and the annotations that its gate prints."""

import os
import re
import subprocess
import sys
from importlib.metadata import Distribution
from pathlib import Path

import pytest
import yaml

import councilsim as cs
from councilsim.project import workflow
from tests.support import ROOT, TABLES, host

LISTS = "job,model,fallback\nchat,claude-sonnet-4-6,gpt-5.6-terra\ntag,gpt-5.6-luna,claude-haiku-4-5\n"
WORKFLOW = Path(".github/workflows/councilsim.yml")
ANNOTATION = re.compile(r"::(error|warning|notice) (?:file=([^,:]+),(?:line=(\d+),)?)?title=[^,:]+::.*")


def annotations(log):
    return [ANNOTATION.fullmatch(line).groups() for line in log.splitlines() if line.lstrip().startswith("::")]


def pull_request(git, branch, target):
    """As actions/checkout leaves it: a merge commit that is on no branch, and no local main."""
    merge = git(
        "commit-tree",
        git("merge-tree", "--write-tree", "main", branch).strip(),
        "-p",
        "main",
        "-p",
        branch,
        "-m",
        "Merge",
    )
    git("update-ref", "refs/pull/1/merge", merge.strip())
    git("init", target)
    git("remote", "add", "origin", os.getcwd(), cwd=target)
    git(
        "fetch",
        "origin",
        "+refs/heads/*:refs/remotes/origin/*",
        "+refs/pull/1/merge:refs/remotes/pull/1/merge",
        cwd=target,
    )
    git("checkout", "--detach", "refs/remotes/pull/1/merge", cwd=target)
    return target


def run_step(checkout, opening, check=False, **more):
    job = yaml.safe_load((checkout / WORKFLOW).read_text())["jobs"]["routing"]
    (command,) = (step["run"] for step in job["steps"] if step.get("run", "").startswith(opening))
    variables = {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "GITHUB_BASE_REF": "main",
        "GITHUB_STEP_SUMMARY": str(checkout / "summary.md"),
    }
    folder = checkout / job["defaults"]["run"]["working-directory"]
    return subprocess.run(
        ["bash", "-e", "-c", command],
        cwd=folder,
        env=os.environ | variables | more,
        capture_output=True,
        text=True,
        check=check,
    )


@pytest.mark.parametrize("folder", [".", "services/a b"])
def test_the_gate_in_a_pull_request_s_checkout(folder, git, write, cli, tmp_path_factory):
    name = os.path.normpath(f"{folder}/lists.csv")
    write(name, LISTS)
    assert "--workflow" in cli("init", folder).out
    cli("init", folder, "--workflow")
    git.commit()
    for branch, text in (("safe", LISTS.replace("terra", "sol")), ("unsafe", LISTS.replace("gpt-5.6-terra", ""))):
        git("switch", "-c", branch, "main")
        write(name, text)
        git.commit()
    git("switch", "main")
    checkouts = [[pull_request(git, branch, tmp_path_factory.mktemp("pr")) for branch in ("safe", "unsafe")]]

    # What main does meanwhile is none of a pull request's doing, whether or not its merge commit is made again.
    write(name, LISTS + "translate,gpt-5.6-luna,\n")
    git.commit()
    for checkout in checkouts[0]:
        git("fetch", "origin", cwd=checkout)
    checkouts.append([pull_request(git, branch, tmp_path_factory.mktemp("pr")) for branch in ("safe", "unsafe")])
    for safe, unsafe in checkouts:
        passed, failed = run_step(safe, "councilsim diff"), run_step(unsafe, "councilsim diff")
        assert (passed.returncode, annotations(passed.stdout)) == (0, [])
        assert (failed.returncode, annotations(failed.stdout)) == (1, [("error", name, "2")])
        assert failed.stdout.startswith("Not safe to merge")
        summary = (safe / "summary.md").read_text()
        assert "Safe to merge" in summary and "translate" not in summary


def test_the_notebooks_step_asks_only_that_they_run(git, write, cli):
    write("lists.csv", LISTS)
    write("conftest.py", "import the_application")
    write("pytest.ini", "[pytest]\naddopts = --a-plugin-s-option")
    cli("init", "--workflow")
    for notebook in Path("notebooks").glob("*.ipynb"):
        if not notebook.name.startswith("1-"):
            notebook.unlink()
    write("notebooks/training.ipynb", "not theirs to run")
    assert " passed" in run_step(Path.cwd(), "grep", check=True).stdout
    write("lists.csv", "job\n")
    assert run_step(Path.cwd(), "grep").returncode != 0


def test_the_strict_notebooks_step_fails_until_they_are_refreshed(git, write, cli, tmp_path_factory):
    write("lists.csv", LISTS)
    cli("init", "--workflow")
    WORKFLOW.write_text(WORKFLOW.read_text().replace("--nbval-lax", "--nbval"))
    for notebook in Path("notebooks").glob("*.ipynb"):
        if not notebook.name.startswith("12-"):
            notebook.unlink()
    cli("refresh")
    git.commit()
    git("switch", "-c", "topic")
    write("lists.csv", LISTS.replace("gpt-5.6-terra", "claude-haiku-4-5"))
    git.commit()
    assert run_step(pull_request(git, "topic", tmp_path_factory.mktemp("pr")), "grep").returncode != 0
    cli("refresh")
    git.commit()
    assert run_step(pull_request(git, "topic", tmp_path_factory.mktemp("pr")), "grep").returncode == 0


def test_the_manual_shows_the_same_workflow(git, write, cli):
    write("lists.csv", LISTS)
    cli("init", "--workflow", "--install-from", "git+https://github.com/your-org/councilsim.git@COMMIT")
    assert WORKFLOW.read_text() in (ROOT / "docs/ci.md").read_text()


def requirement():
    steps = yaml.safe_load(WORKFLOW.read_text())["jobs"]["routing"]["steps"]
    return next(step["env"]["REQUIREMENT"] for step in steps if step.get("name") == "Install councilsim")


@pytest.fixture
def installed_from(git, write, monkeypatch):
    """Stand in for the record that pip leaves of where a package came from."""
    write("lists.csv", LISTS)

    def record(**fields):
        folder = write("councilsim.dist-info/direct_url.json", fields).parent
        monkeypatch.setattr(workflow, "distribution", lambda name: Distribution.at(folder))

    return record


@pytest.mark.parametrize(
    ("record", "url"),
    [
        ({"url": "https://h.example/c.git", "vcs_info": {"commit_id": "ab1"}}, "git+https://h.example/c.git@ab1"),
        ({"url": "ssh://git@h.example:22/c.git", "vcs_info": {"commit_id": "ab1"}}, "git+https://h.example/c.git@ab1"),
        ({"url": "https://me:pw@h.example:8443/c.whl?signature=pw"}, "https://h.example:8443/c.whl"),
        ({"url": "https://h.example/c.zip", "subdirectory": "tools/c"}, "https://h.example/c.zip#subdirectory=tools/c"),
    ],
)
def test_the_workflow_installs_what_is_installed(record, url, installed_from, cli):
    installed_from(**record)
    assert cli("init", "--workflow").err == ""
    assert requirement() == f"councilsim[lab] @ {url}"


@pytest.mark.parametrize("origin", ["git@h.example:team/c.git", "https://token@h.example/team/c.git"])
def test_a_clone_stands_for_its_origin(origin, installed_from, git, tmp_path):
    git("remote", "add", "origin", origin)
    git.commit()
    installed_from(url=tmp_path.as_uri(), dir_info={})
    written, _ = cs.init(workflow=True, notebooks=False)
    assert requirement() == f"councilsim @ git+https://h.example/team/c.git@{git('rev-parse', 'HEAD').strip()}"
    assert written == [WORKFLOW, Path("councilsim.toml")]
    assert "pytest" not in WORKFLOW.read_text()


def test_a_source_that_only_this_machine_has_is_pointed_out(installed_from, cli):
    installed_from(url="file:///downloads/c.whl")
    assert "only this machine has" in cli("init", "--workflow").err
    assert requirement() == "councilsim[lab] @ file:///downloads/c.whl"


@pytest.mark.parametrize(
    "given", [(), ("--install-from", "https://h/repository"), ("--install-from", "https://me:pw@h/c.whl")]
)
def test_a_source_that_is_unknown_or_secret_is_refused(given, installed_from, cli):
    installed_from()
    ran = cli("init", "--workflow", *given)
    assert (ran.code, "--install-from" in ran.err, "pw" in ran.err) == (2, True, False)
    assert not Path("councilsim.toml").exists()


def test_each_project_of_a_repository_gets_one_workflow(git, write, cli):
    for folder in ("a", "b/c", "a", "b/c"):
        write(f"{folder}/lists.csv", LISTS)
        cli("init", folder, "--workflow", "--no-notebooks")
    assert sorted(os.listdir(WORKFLOW.parent)) == ["councilsim-b-c.yml", "councilsim.yml"]


def test_a_folder_s_name_is_no_expression(git, write, cli):
    write("${{ secrets.KEY }}/lists.csv", LISTS)
    cli("init", "${{ secrets.KEY }}", "--workflow")
    job = yaml.safe_load(WORKFLOW.read_text())["jobs"]["routing"]
    assert job["defaults"]["run"]["working-directory"] == "${{ '${{' }} secrets.KEY }}"


def test_the_examples_without_their_notebooks(tmp_path):
    cs.init(tmp_path, notebooks=False)
    assert [path.name for path in tmp_path.iterdir()] == ["data"]


def test_a_host_s_finding_is_on_its_line(git, write, cli):
    write("tables.ts", TABLES)
    path = write("hosts/a,b.json", host(lens_draft={"dual": {"effort": "low"}, "claudeOnly": {"model": "gpt-5.5"}}))
    ran = cli("check", "tables.ts", "--overrides", "hosts", "--format", "github")
    ((severity, file, line),) = annotations(ran.out)
    assert (ran.code, severity, file) == (1, "error", "hosts/a%2Cb.json")
    assert "claudeOnly" in path.read_text().splitlines()[int(line) - 1]


@pytest.mark.parametrize("ending", ["", ",,,too many\n"])
def test_users_text_starts_no_command(ending, git, write, cli):
    trick = "::add-mask::x %0A::error::y ##[error]z"
    name = "::stop-commands::##[group].csv"
    write("old.csv", f'job,model,fallback\n"{trick}",gpt-5,claude-sonnet-4-6\n')
    write(name, f'job,model,fallback\n"{trick}",gpt-5,\n{ending}')
    ran = cli("diff", "old.csv", name, "--format", "github")
    assert ran.code == (2 if ending else 1)
    assert [severity for severity, _, _ in annotations(ran.out + ran.err)][:1] == ["error"]
    assert "##[" not in ran.out + ran.err and "%0A::" not in "".join(re.findall("(?m)^::.*", ran.out))
