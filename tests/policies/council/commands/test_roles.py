"""`roles`: what it shows of a host's settings file, and what it writes there."""

import json

import pytest

from tests.policies.council.commands.support import printed, values
from tests.support import host

DEEP = {"model": "opus-4.8", "effort": "xhigh"}
CHEAP = {"model": "haiku", "effort": "low"}


@pytest.fixture
def settings(write):
    return write("settings.json", host(lens_draft={"dual": DEEP, "claudeOnly": CHEAP}) | {"theme": "dark"})


def overrides_in(path):
    return json.loads(path.read_text()).get("routing", {}).get("task", {})


def test_show(cli, settings):
    rows = printed(cli, "roles", "show", settings)
    assert values(rows, "scenario", "model", "effort", "source", job="lens-draft") == [
        ("both", "opus-4.8", "xhigh", "task-override"),
        ("claude-only", "haiku", "low", "task-override"),
        ("codex-only", "gpt-5.6-sol", "high", "council-table"),
    ]


def test_show_says_when_there_is_no_file(cli, tmp_path):
    assert "does not exist, so these are the tables' values" in cli("roles", "show", tmp_path / "none.json").err


def test_set_changes_one_field_and_keeps_the_rest(cli, settings):
    ran = cli("roles", "set", settings, "lens-draft", "both", "--effort", "low")
    assert (ran.code, ran.err) == (0, f"Wrote {settings}.\n")
    assert overrides_in(settings) == {"lens-draft": {"dual": DEEP | {"effort": "low"}, "claudeOnly": CHEAP}}
    assert json.loads(settings.read_text())["theme"] == "dark"


def test_a_dry_run_shows_the_effect_and_writes_nothing(cli, settings):
    before = settings.read_bytes()
    ran = cli("roles", "set", settings, "lens-draft", "both", "--model", "sonnet-5", "--dry-run")
    assert "sonnet-5 xhigh" in ran.out
    assert (ran.err, settings.read_bytes()) == ("Dry run: nothing was written.\n", before)


@pytest.mark.parametrize(("scenario", "left"), [(["both"], {"lens-draft": {"claudeOnly": CHEAP}}), ([], {})])
def test_reset_clears_one_cell_or_all(cli, settings, scenario, left):
    assert cli("roles", "reset", settings, "lens-draft", *scenario).code == 0
    assert overrides_in(settings) == left


def test_welcome_moves_the_orchestrator(cli, settings):
    assert cli("roles", "welcome", settings, "codex").code == 0
    assert overrides_in(settings)["orchestrator-chat"] == {"dual": {"model": "gpt-5.6-terra", "effort": "medium"}}
