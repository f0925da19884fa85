import gc
import json
import subprocess
from datetime import date
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import settings

import councilsim as cs
from councilsim.cli import run as run_command
from councilsim.core import dates

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_collection_finish():
    """Otherwise each full collection goes through every module and every test."""
    gc.freeze()
    gc.set_threshold(50_000)


class Ran(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture(autouse=True)
def pinned_day(monkeypatch):
    """Retirements and list prices depend on the day."""
    monkeypatch.setattr(dates, "today", lambda: date(2027, 1, 2))


@pytest.fixture(scope="session")
def council():
    return cs.load()


@pytest.fixture
def cli(capfd):
    def run(*arguments):
        capfd.readouterr()
        return Ran(run_command([str(argument) for argument in arguments]), *capfd.readouterr())

    return run


@pytest.fixture
def write(tmp_path):
    """Write text, bytes, or data as JSON, and return the path."""

    def write_file(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if not isinstance(content, str | bytes):
            content = json.dumps(content, indent=2, ensure_ascii=False) + "\n"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write_file


@pytest.fixture
def git(tmp_path, monkeypatch):
    """An empty repository on main, as the working folder."""

    def run(*arguments, cwd: Path = tmp_path):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
        return subprocess.run(["git", *identity, *arguments], cwd=cwd, check=True, capture_output=True).stdout.decode()

    def commit():
        run("add", "-A")
        run("commit", "-m", "change")

    run("init", "-b", "main")
    run.commit = commit
    monkeypatch.chdir(tmp_path)
    return run
