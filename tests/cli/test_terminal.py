"""What a person sees at a terminal, and in a pull request."""

import os
import pty
import re
import subprocess
import sys
from contextlib import suppress

import pytest

import councilsim as cs
from tests.support import DATA


def on_a_terminal(*arguments, **variables):
    screen, command_side = pty.openpty()
    environment = (
        {name: value for name, value in os.environ.items() if name != "NO_COLOR"} | {"TERM": "xterm"} | variables
    )
    with subprocess.Popen(
        [sys.executable, "-m", "councilsim", *arguments], stdout=command_side, cwd=DATA, env=environment
    ):
        os.close(command_side)
        shown = b""
        with suppress(OSError):
            while part := os.read(screen, 65536):
                shown += part
    os.close(screen)
    return shown.decode()


@pytest.mark.parametrize("arguments", [("diff", "--details"), ("sweep", "--set", "stock", "--scenario", "both")])
def test_text_fits_the_width_and_has_colour(arguments):
    shown = on_a_terminal(*arguments, COLUMNS="60")
    assert max(map(len, re.sub("\x1b\\[[0-9;]*m", "", shown).splitlines())) <= 60
    assert shown.startswith("\x1b[31m") == (arguments[0] == "diff")


def test_no_color_is_heeded():
    assert on_a_terminal("diff", NO_COLOR="1").startswith("Not safe")


@pytest.mark.parametrize("format", ["text", "markdown", "csv", "json"])
def test_a_name_never_acts_on_the_terminal(format, write):
    path = write("lists.csv", "job,model\na\x1b[2J\x9b2Jb,gpt-5\n")
    shown = on_a_terminal("--no-project", "sweep", path, "--format", format, NO_COLOR="1")
    assert "2Jb" in shown and "\x1b" not in shown and "\x9b" not in shown


def test_like_changes_are_one_line_and_errors_come_first(council):
    new = council.with_model("sonnet-5.5", "claude").retire("sonnet-5", "sonnet-5.5")
    new = new.with_model("luna-2", "codex").retire("gpt-5.6-luna", "luna-2")
    new = new.with_pick("lens-draft", "claude-only", "gpt-5.5")
    diff = cs.diff(council, new, DATA / "hosts")
    text = diff.render()
    assert len(re.findall(r"^- \S+ → \S+ in \d+ jobs", text, re.MULTILINE)) == 2
    assert text.index("Findings introduced") < text.index("What moves") < text.index("Not shown: Changed")
    assert len(diff.render(details=True).splitlines()) > len(text.splitlines()) + 60
    assert "<details><summary>Changed</summary>" in diff.render("markdown")


def test_help_groups_every_command_by_task(cli):
    shown = cli("--help").out
    assert shown.index("Review a change:") < shown.index("  diff ") < shown.index("Make a change:")
    assert "More:" not in shown
