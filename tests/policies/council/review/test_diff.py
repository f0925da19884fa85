import re
import subprocess
import sys
from pathlib import Path
from random import Random

import pytest
import yaml

import councilsim as cs
from councilsim.policies.council.draft import Draft
from tests import reference
from tests.support import (
    DATA,
    ROOT,
    TABLES,
    codes,
    host,
    random_council,
    random_edits,
    random_overrides,
    refusal,
    rows_of,
    sets,
)

KEYS = ("override_set", "scenario", "job")
COMPARED = ("tier", "model", "effort", "harness", "cross_harness", "runnable")
SAFE = TABLES.replace('"lens-draft": pick("opus-4.8"', '"lens-draft": pick("sonnet-5"')
UNSAFE = TABLES.replace('"lens-draft-noise": pick("haiku"', '"lens-draft-noise": pick("gpt-5.5"')


def reference_sweep(council, overrides):
    rows = rows_of(overrides)
    kept = [row for row in rows if row["job"] in (None, *council.jobs) and row["model"] in (None, *council.models)]
    blanks = [row | {"job": None, "tier": None} for row in rows]
    return {tuple(row.pop(key) for key in KEYS): row for row in reference.sweep(council, kept + blanks)}


@pytest.mark.parametrize("seed", range(40))
def test_a_diff_is_exactly_the_difference_of_two_sweeps(council, seed):
    random = Random(seed)
    old = council if seed < 8 else random_council(random)
    new = random_edits(random, old)
    if seed % 2:
        new = new.with_job("extra", "light").without_job(random.choice(list(old.jobs)))
    if seed % 3 == 0 and len(old.models) > 1:
        new = new.retire(*random.sample(list(old.models), 2))
    overrides = random_overrides(random, old, 4)
    old_overrides = random_overrides(random, old, random.randint(3, 5)) if seed % 4 == 0 else overrides
    before, after = reference_sweep(old, old_overrides), reference_sweep(new, overrides)

    def changed(key, columns=COMPARED):
        return key in before and key in after and any(before[key][column] != after[key][column] for column in columns)

    expected = {}
    for key in before | after:
        kind = (
            "added"
            if key not in before
            else "removed"
            if key not in after
            else "changed"
            if changed(key, set(COMPARED) - {"cross_harness"})
            else "flag"
            if changed(key)
            else "masked"
            if changed(("defaults", *key[1:]))
            else None
        )
        if kind:
            sides = {
                f"{column}_{side}": rows.get(key, {}).get(column)
                for side, rows in (("old", before), ("new", after))
                for column in (before | after)[key]
            }
            expected[key] = {"change": kind} | sides
    diff = cs.diff(old, new, overrides, old_overrides=old_overrides)
    assert {tuple(row.pop(key) for key in KEYS): row for row in rows_of(diff.frame())} == expected
    assert str(diff).startswith(diff.verdict)
    assert cs.diff(new, new, random_overrides(random, new) if new.declared_seats else None).is_quiet
    assert cs.diff(old, old, overrides).frame().empty


def test_the_screen_has_the_verdict_then_live_jobs_then_the_rest(council):
    new = council.with_pick("chunk-titles", "both", effort="high").with_pick("round-report", "both", "haiku")
    new = (
        new.with_pick("decomposition-proposal", "codex-only", "haiku")
        .with_job("fresh", "deterministic")
        .without_job("adjudication")
    )
    text = str(cs.diff(council, new, sets(("pinned", None, "round-report", "both", "sonnet-5", None))))
    parts = [
        "Not safe to merge",
        "round-report",
        "chunk-titles",
        "Added the deterministic job fresh",
        "Removed 1 job: adjudication",
        "Masked",
        "Seats",
        "anchor moved",
        "not-installed",
    ]
    positions = [text.index(part) for part in parts]
    assert positions == sorted(positions)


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


def test_retiring_a_model_voids_hosts_and_orphans_what_ifs(council, write, tmp_path):
    write("h.json", host(lens_draft={"dual": {"model": "sonnet-5"}}, adjudication={"dual": {"model": "gpt-5.5"}}))
    write("w.yaml", "w: {task: {lens-draft: {both: {model: gpt-5.5, effort: low}}, round-report: {effort: high}}}")
    diff = cs.diff(council, council.retire("gpt-5.5", "gpt-5.6-sol"), cs.load_overrides(tmp_path))
    assert codes(diff.introduced) == ["orphaned-override", "settings-voided"]
    assert diff.frame()[["override_set", "job", "model_new", "effort_new"]].to_numpy().tolist() == [
        ["w", "lens-draft", "opus-4.8", "high"],
        ["h", "lens-draft", "opus-4.8", "high"],
    ]
    assert "unknown model" in refusal(cs.diff, council, council, sets(("a", "light", None, None, "gpt-9", None)))


def test_a_broken_expectation_fails_a_diff_only_where_it_gets_worse(council):
    broken, rules = council.with_pick("chunk-titles", "both", "opus-4.8"), DATA / "expectations.yaml"
    assert cs.diff(
        broken, broken.with_pick("chunk-titles", "both", effort="high").with_job("more", "deterministic"), expect=rules
    ).ok
    worse = cs.diff(broken, broken.with_pick("pr-body-draft", "both", "opus-4.8"), expect=rules)
    assert [finding.subject for finding in worse.introduced] == ["pr-body-draft"]


def test_markdown_fits_a_comment_and_says_what_it_left_out(council):
    edits = council.single_edits().frame()
    edits = edits.assign(override_set=edits["override_set"].astype(str) + "é|" * 100)
    text = cs.diff(council, council, edits, old_overrides=edits.assign(model=None, effort="low")).render("markdown")
    assert 10_000 < len(text.encode()) < 65_536
    assert re.search(r"\d+ more rows left out", text)


def documented_step(folder, summary):
    workflow = yaml.safe_load(re.search(r"```yaml\n(name:.*?)```", (ROOT / "docs/ci.md").read_text(), re.DOTALL)[1])
    step = next(step for step in workflow["jobs"]["routing"]["steps"] if "councilsim diff" in step.get("run", ""))
    variables = {
        "PATH": f"{Path(sys.executable).parent}:/usr/bin:/bin",
        "BASE": "origin/main",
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


def test_a_draft_exports_as_a_set_that_gives_the_same_picks(council, tmp_path):
    draft = Draft.of(council).with_pick("lens-draft", "both", "haiku", "low")
    draft = draft.with_override("heavy", "both", None, "xhigh").with_override("round-report", None, "opus-4.8", None)
    draft.export("override set", tmp_path / "set.yaml")
    columns = ["model", "effort"]
    assert rows_of(council.sweep(cs.load_overrides(tmp_path / "set.yaml"))[252:][columns]) == rows_of(
        draft.council.sweep(draft.overrides)[252:][columns]
    )
    assert "overwrites nothing" in refusal(draft.export, "council", tmp_path / "set.yaml")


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


def test_a_rule_that_was_broken_already_is_not_blamed_on_the_change(council):
    rule = {"where": {"job": "round-report", "scenario": "both"}, "expect": {"effort": {"at_least": "high"}}}
    assert cs.diff(council, council.with_pick("round-report", "both", effort="medium"), expect=rule).ok
    added = sets(("new", None, "adjudication", "both", None, "low"))
    assert cs.diff(council, council, added, old_overrides=sets(), expect=rule).ok


def test_a_new_file_fixes_nothing(council):
    assert not cs.diff(council.blank(), council, cs.load_overrides(DATA / "hosts")).fixed.items


@pytest.mark.parametrize(
    ("old", "new"), [("[local-server]", "[local-server, partner-cli]"), ("attempts: 2", "if_missing: skipped")]
)
def test_a_change_outside_the_cells_is_still_a_change(write, cli, old, new):
    path = DATA / "team-council.yaml"
    assert cli("diff", path, write("new.yaml", path.read_text().replace(old, new)), "--fail-on", "change").code == 1
