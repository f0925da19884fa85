"""A write of several files changes all of them or none, and no output replaces an input."""

import itertools
import os
import pathlib
import shutil
import signal
import subprocess
import sys

import pytest

import councilsim as cs
from councilsim.io import writing
from councilsim.io.files import read_file
from tests.support import DATA, TABLES, refusal

# Every call by which a write reaches the system.
STEPS = [(writing, "open"), (os, "fsync"), (os, "chown"), (pathlib.Path, "chmod"), (os, "replace")]
LISTS = "job,model\nchat,a/x\n"
CONFIG = "model_list: [{model_name: a, litellm_params: {model: gpt-4o}}]\n"


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and ".git" not in path.parts}


@pytest.fixture
def three_edits(write):
    return [(read_file(str(write(f"{name}/f", name))), b"new") for name in "abc"]


def failing_call(monkeypatch, owner, name, numbers, error, is_late=False):
    """Have some of the calls of a function fail, before or after they do their work."""
    real, count = getattr(owner, name, open), itertools.count()

    def call(*arguments, **options):
        if next(count) not in numbers:
            return real(*arguments, **options)
        if is_late:
            real(*arguments, **options)
        raise error

    monkeypatch.setattr(owner, name, call, raising=False)


@pytest.mark.parametrize(("error", "is_late"), [(OSError(28, "No space"), False), (KeyboardInterrupt(), True)])
@pytest.mark.parametrize(("owner", "name"), STEPS)
def test_a_failure_at_any_step_leaves_every_file_as_it_was(owner, name, error, is_late, three_edits, tmp_path):
    before = contents(tmp_path)
    for number in itertools.count():
        with pytest.MonkeyPatch.context() as monkeypatch:
            failing_call(monkeypatch, owner, name, [number], error, is_late)
            try:
                writing.replace_files(three_edits)
                break
            except cs.InputError, KeyboardInterrupt:
                assert contents(tmp_path) == before
    assert number >= len(three_edits)
    assert contents(tmp_path) == dict.fromkeys(before, b"new")


def test_if_a_file_cannot_be_put_back_its_old_bytes_are_kept_and_named(three_edits, monkeypatch):
    failing_call(monkeypatch, os, "replace", range(1, 9), OSError(5, "Input/output error"))
    said = refusal(writing.replace_files, three_edits)
    assert "Nothing was changed" not in said
    assert pathlib.Path(said.rpartition(" ")[2].removesuffix(".")).read_text() == "a"


def test_one_file_under_two_names_takes_no_two_edits(three_edits, tmp_path):
    (tmp_path / "link").symlink_to(tmp_path / "a/f")
    assert "are one file" in refusal(writing.replace_files, [*three_edits, (read_file(str(tmp_path / "link")), b"x")])


@pytest.mark.parametrize(
    ("accident", "code"),
    [
        ("resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))", 2),
        ("os.fsync = lambda _: os.kill(os.getpid(), signal.SIGTERM)", -signal.SIGTERM),
        ("move = os.replace; os.replace = lambda *paths: (move(*paths), next(once, int)())", -signal.SIGTERM),
    ],
    ids=["no room", "stopped while writing", "stopped between two files"],
)
def test_a_command_that_is_cut_short_changes_nothing(accident, code, tmp_path):
    shutil.copytree(DATA, tmp_path, dirs_exist_ok=True)
    before = contents(tmp_path)
    script = "import os, resource, signal\nfrom councilsim.cli import main\n"
    script += f"once = iter([lambda: os.kill(os.getpid(), signal.SIGTERM)])\n{accident}\nmain()"
    arguments = ["edit", "model-council.ts", "--overrides", "hosts", "--retire", "opus-4.8", "opus-5", "--apply"]
    ran = subprocess.run([sys.executable, "-Bc", script, *arguments], cwd=tmp_path, capture_output=True, text=True)
    assert ran.returncode == code, ran.stderr
    assert contents(tmp_path) == before


def test_a_stop_while_it_tidies_up_leaves_no_temporary_file(three_edits, tmp_path):
    script = "import os, pathlib, signal\nfrom councilsim.io import files, writing\nunlink = pathlib.Path.unlink\n"
    script += "once = iter([lambda: os.kill(os.getpid(), signal.SIGTERM)])\n"
    script += "pathlib.Path.unlink = lambda path: (next(once, int)(), unlink(path))\n"
    script += "writing.replace_files([(files.read_file(f'{name}/f'), b'new') for name in 'abc'])"
    assert subprocess.run([sys.executable, "-c", script], cwd=tmp_path).returncode == -signal.SIGTERM
    assert list(contents(tmp_path).values()) == [b"new"] * 3


@pytest.mark.parametrize(
    "command",
    [
        "sweep config.yaml -o models.yaml",
        "edit config.yaml --list a openai/gpt-5 -o models.yaml",
        "sweep main:lists.csv -o lists.csv",
        "sweep main:config.yaml -o models.yaml",
        "diff lists.csv main:other.csv -o other.csv",
        "diff config.yaml --base main -o models.yaml",
        "replay calls.csv lists.csv -o calls.csv",
        "edit builtin --pick lens-draft both haiku low -o host.json",
        "check tables.ts --format json -o code/types.ts",
        "roles show host.json -o host.json",
        "roles set hsot.json lens-workers dual --model haiku",
    ],
)
def test_no_command_writes_where_it_was_not_meant_to(command, git, write, cli, tmp_path):
    files = {"lists.csv": LISTS, "other.csv": LISTS, "models.yaml": CONFIG, "host.json": {"version": 1}}
    for name, text in (files | {"config.yaml": "include: [models.yaml]", "calls.csv": LISTS}).items():
        write(name, text)
    write("tables.ts", TABLES)
    write("code/types.ts", "export {};")
    git.commit()
    before = contents(tmp_path)
    ran = cli(*command.split())
    assert ran.code == 2 and ("overwrite" in ran.err or "--create" in ran.err)
    assert contents(tmp_path) == before


def test_a_host_s_first_setting_creates_its_file(cli, tmp_path):
    for name, *more in (["client-settings.json"], ["new.json", "--create"]):
        assert cli("roles", "set", tmp_path / name, "lens-workers", "dual", "--model", "haiku", *more).code == 0
        assert "haiku" in (tmp_path / name).read_text()


def test_a_config_from_git_is_not_saved_over_its_file(git, write):
    write("config.yaml", CONFIG)
    git.commit()
    assert "would overwrite" in refusal(cs.save, cs.load("main:config.yaml"), "config.yaml")
