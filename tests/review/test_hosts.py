"""Which hosts will notice a change."""

import shutil
from dataclasses import replace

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
    assert "Work stops on 1 in some outage." in str(diff)


def test_a_job_that_moves_to_another_provider_has_not_stopped():
    old = cs.load(DATA / "router/fallbacks.csv")
    diff = cs.diff(old, old.with_list("Translate", ["gpt-5.6-luna"]))
    assert not diff.change.stopped_jobs() and not diff.moves[0].stops


def test_a_host_that_comes_or_goes_moves_no_work(council):
    hosts = cs.load_overrides(DATA / "hosts")
    for old, new in ((hosts, hosts.select("stock")), (hosts.select("stock"), hosts)):
        diff = cs.diff(council, council, new, old_overrides=old)
        assert not diff.moves and not diff.hosts["notices"].any()


def test_a_host_whose_stated_harnesses_change_notices(git, write):
    shutil.copy(DATA / "model-council.ts", "model-council.ts")
    write("hosts/box.json", {"version": 1})
    stated = 'policy = "model-council.ts"\noverrides = "hosts"\n[hosts.box]\ninstalled = '
    write("councilsim.toml", f'{stated}["codex"]')
    git.commit()
    write("councilsim.toml", f'{stated}["claude-code"]')
    moved = cs.load_project().diff("main")
    assert moved.ok and "lens-draft" in outcomes(moved)["box"][0] and "1 of 1 host will notice" in str(moved)
    write("councilsim.toml", f"{stated}[]")
    stopped = cs.load_project().diff("main")
    assert stopped.outcome == "unsafe" and "lens-draft" in outcomes(stopped)["box"][2]


def test_hosts_notice_a_name_that_stands_for_another_model(council):
    new = replace(council, vendor_ids={**council.vendor_ids, "opus-4.8": "claude-sonnet-5"})
    diff = cs.diff(council, new, DATA / "hosts")
    assert "lens-draft" in outcomes(diff)["stock"][0] and "round-report" not in outcomes(diff)["stock"][0]
    assert "4 of 4 hosts will notice" in str(diff)
