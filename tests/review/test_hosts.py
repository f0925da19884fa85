"""Which hosts will notice a change."""

import shutil

import pandas as pd

import councilsim as cs
from tests.support import DATA


def outcomes(diff):
    return {row.host: (row.sees, row.misses, row.stops) for row in diff.hosts.itertuples()}


def test_each_host_sees_misses_or_loses_work():
    diff = cs.load_project(DATA).diff()
    assert outcomes(diff)["stock"] == (("lens-draft", "lens-draft-noise"), (), ("lens-draft-noise",))
    assert outcomes(diff)["deep-review"] == (("lens-draft-noise",), ("lens-draft",), ("lens-draft-noise",))
    assert "4 of 4 hosts will notice" in str(diff) and "defaults" not in diff.hosts["host"].tolist()


def test_a_host_with_stated_harnesses_is_judged_in_its_own_scenario_alone(tmp_path, cli, monkeypatch):
    shutil.copytree(DATA, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    with open("councilsim.toml", "a") as project_file:
        project_file.write(
            '[hosts.stock]\ninstalled = ["codex"]\n[hosts.codex-chat]\ninstalled = ["codex", "claude-code"]'
        )
    project = cs.load_project()
    assert outcomes(project.diff())["stock"] == ((), (), ())
    assert outcomes(project.diff())["codex-chat"] == (("lens-draft",), (), ())
    assert [row["notices"] for row in cli("diff", "--format", "json").json["hosts"]] == [True, True, True, False]

    # A host with both has a seat that follows the Codex table.
    leg = project.diff(new=project.policy.with_pick("lens-draft-flagged", "codex-only", effort="xhigh"))
    assert outcomes(leg)["codex-chat"][0] == ("lens-draft-flagged",)


def test_a_host_that_is_removed_stops_no_work(council):
    hosts = cs.load_overrides(DATA / "hosts")
    diff = cs.diff(council, council, hosts.select("stock"), old_overrides=hosts)
    assert not any(diff.hosts["stops"]) and not diff.change.stopped_jobs()


def test_a_routers_sets():
    old = cs.load(DATA / "router/litellm.yaml")
    overrides = pd.DataFrame({"override_set": ["own", "other"], "job": ["chat", "embed"], "model": "groq/x"})
    diff = cs.diff(old, old.with_list("chat", old.jobs["chat"][:1]), overrides)
    assert outcomes(diff) == {"own": ((), ("chat",), ()), "other": (("chat",), (), ("chat",))}
    assert diff.change.stopped_jobs() == {"chat": "with anthropic down"}
