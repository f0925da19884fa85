"""What the notebooks' prose concludes about the examples, and that nbval can fail."""

import json
import shutil
import subprocess
import sys

import pytest

import councilsim as cs
from tests.support import DATA, ROOT, codes, rows_of

NOTEBOOKS = sorted((ROOT / "notebooks").glob("*.ipynb"))
WHY = "2-why-did-this-model-win.ipynb"


@pytest.fixture(scope="module")
def what_ifs():
    return cs.load_overrides(DATA / "overrides")


@pytest.fixture(scope="module")
def hosts():
    return cs.load_overrides(DATA / "hosts")


@pytest.fixture
def kit(tmp_path):
    for folder in ("notebooks", "data"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    return tmp_path


def nbval(kit):
    return subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "--nbval", f"notebooks/{WHY}"], cwd=kit, capture_output=True, text=True
    )


def test_nbval_fails_when_a_pick_changes_until_the_outputs_are_refreshed(kit, cli):
    shutil.copy(DATA / "model-council-proposed.ts", kit / "data/model-council.ts")
    assert "Cell outputs differ" in nbval(kit).stdout
    assert "Updated" in cli("refresh", kit / "notebooks" / WHY).out
    assert nbval(kit).returncode == 0


def test_nbval_fails_when_a_notebook_is_stripped(kit):
    notebook = json.loads((path := kit / "notebooks" / WHY).read_text())
    for cell in (cell for cell in notebook["cells"] if cell["cell_type"] == "code"):
        cell.update(outputs=[], execution_count=None)
    path.write_text(json.dumps(notebook))
    ran = nbval(kit)
    assert ran.returncode == 1
    assert "no stored output" in ran.stdout


def test_refreshing_twice_changes_nothing(kit, cli):
    cli("refresh", kit / "notebooks" / WHY)
    assert cli("refresh", kit / "notebooks" / WHY).out == "No output changed.\n"


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_asks_a_question_and_has_its_paths_in_its_first_code_cell(path):
    title, *cells = json.loads(path.read_text())["cells"]
    first, *later = ("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code")
    assert title["source"][0].strip().endswith("?")
    assert "../data" in first
    assert not any(word in source for source in later for word in ("../data", "def ", "for ", "lambda"))


def test_who_runs_what(council, what_ifs):
    live = council.sweep().query("scenario == 'both' and job in @council.live_jobs")
    assert set(zip(live["tier"], live["harness"])) == {("light", "codex"), ("heavy", "claude-code")}
    moved = council.sweep(what_ifs.select(what_ifs.sets[-1])).query("source == 'task-override'")
    assert (set(moved["override_set"]), len(moved), moved.query("job == 'lens-draft'")["scenario"].tolist()) == (
        {"sol-drafts"},
        5,
        ["both"],
    )
    grid = council.sweep(council.grid(tiers="light", efforts=[])).query(
        "scenario != 'degraded' and override_set != 'defaults'"
    )
    assert not grid.groupby("override_set", observed=True)["runnable"].all().any()


def test_why_did_this_model_win(council, what_ifs):
    why, edited = (
        c.explain("lens-draft", "both", what_ifs, what_ifs.sets[0])
        for c in (council, council.with_pick("lens-draft", "both", effort="low"))
    )
    assert (why.override_set, why.model_source, why.effort_source) == (
        "review-on-codex",
        "tier-override",
        "task-override",
    )
    assert why.summary == edited.summary


def test_which_light_jobs_cross(council, what_ifs):
    assert council.crossings().groupby("scenario", observed=True)["really_crosses"].sum().to_dict() == {
        "both": 20,
        "claude-only": 0,
        "codex-only": 0,
    }
    wrong = council.crossings(what_ifs).query("disagrees")
    assert set(zip(wrong["override_set"], wrong["cross_harness"], wrong["heavy_harness"])) == {
        ("review-on-codex", True, "codex")
    }


def test_what_will_my_hosts_run(council, hosts):
    failing = council.seats(hosts).query("status == 'fails' and scenario != 'degraded'")
    assert failing[["override_set", "scenario", "seat"]].to_numpy().tolist() == [
        ["hand-edited", "claude-only", "flagged-compile"]
    ]
    assert codes(cs.check(council, hosts)) == ["hidden-override", "ignored-override", "not-installed"]
    assert set(council.provider_loss(hosts).query("effect == 'fails'")["override_set"]) == {"hand-edited"}


def test_is_this_change_safe(council, hosts):
    new = cs.load(DATA / "model-council-proposed.ts")
    diff = cs.diff(council, new, hosts)
    assert [finding.subject for finding in diff.introduced if finding.severity == "error"] == ["lens-draft-noise"]
    assert diff.frame().query("change == 'masked'")[["override_set", "job"]].to_numpy().tolist() == [
        ["deep-review", "lens-draft"]
    ]
    assert cs.diff(council, new.with_pick("lens-draft-noise", "claude-only", "haiku"), hosts).ok


def test_will_the_budget_hold(council):
    budget = cs.budget(council, DATA / "review.yaml")
    total, chat = rows_of(budget.frame())[0], rows_of(budget.steps().query("step == 'chat'"))[0]
    assert round(1 / total["p_refused"]) == 6
    assert chat["p_first_refused"] > 0.99 * total["p_refused"]
    assert budget.smallest_ceiling(0.99)["ceiling"][0] == 14
    assert (
        rows_of(budget.calls_by("model").query("model == 'opus-4.8'"))[0]["expected_cost"] > total["expected_cost"] / 2
    )
    run = cs.simulate(council, DATA / "review.yaml", seed=7).frame()
    assert (run["result"] == "failed").sum() > 1
    assert run[["step", "result"]].iloc[-1].tolist() == ["chat", "refused"]


def test_which_rule_wins():
    matrix, proposed = cs.load(DATA / "matrix/rules.yaml"), cs.load(DATA / "matrix/rules-proposed.yaml")
    assert matrix.explain(skill="security-review", phase="triage").rule == "security-triage"
    assert not cs.check(matrix, cs.load_cases(DATA / "matrix/contexts.csv")).items
    assert proposed.explain(skill="security-review", phase="triage").frame()["outcome"][1] == "lost: later id"
    assert ("security-triage", "gpt-5.6-luna") in set(
        cs.diff(matrix, proposed).frame()[["rule_old", "model_new"]].itertuples(False)
    )


def test_which_model_and_engine():
    chain = cs.load(DATA / "chain/config.toml", capabilities=DATA / "chain/capabilities.yaml")
    why = chain.explain(request_model="codex:gpt-5.5", request_engine="claude")
    assert (why.engine, why.mismatch) == ("claude", True)
    requests = cs.load_cases(DATA / "chain/requests.csv")
    assert chain.with_strict().sweep(requests)["rejected"].sum() == 1
    assert [finding.code for finding in cs.check(chain, requests) if finding.severity == "error"] == [
        "missing-capability"
    ]


def test_did_production_follow_the_tables(council, hosts):
    rows = cs.replay(DATA / "simulated-ledger.jsonl", council, hosts).frame()
    planted = (rows["override_set"] == "codex-chat") & (rows["seat"] == "chat")
    assert planted.any() and planted.equals(rows["verdict"] == "drift")
    assert "table default" in rows["cause"][planted].iloc[0]
    traffic = cs.diff(
        council, cs.load(DATA / "model-council-proposed.ts"), hosts, ledger=DATA / "simulated-ledger.jsonl"
    ).traffic
    assert round(1 / traffic.share) == 5
    assert (traffic.frame()["cost_new"] < traffic.frame()["cost_old"]).all()
