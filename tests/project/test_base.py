"""`--base` as a reviewer means it, and `REV:PATH`."""

import shutil

import pytest

import councilsim as cs
from tests.support import DATA, TABLES, edited, host, refusal

GATE = ("diff", "--base", "main", "core/council.ts", "--overrides", "hosts")
SAFE = edited(TABLES, '"lens-draft": pick("opus-4.8"', '"lens-draft": pick("sonnet-5"')
BROKEN = edited(TABLES, '"lens-draft-noise": pick("haiku"', '"lens-draft-noise": pick("gpt-5.5"')
BROKEN_HOST = host(lens_draft={"claudeOnly": {"model": "gpt-5.5"}})


@pytest.fixture
def gate(git, write, cli, tmp_path):
    """A branch off a main that has the example council and hosts, one of which has an error already."""
    write("core/council.ts", TABLES)
    shutil.copytree(DATA / "hosts", tmp_path / "hosts")
    git.commit()
    git("checkout", "-b", "work")

    def run(*arguments):
        ran = cli(*(arguments or GATE), "--format", "json")
        assert ran.code == (0 if ran.json["outcome"] == "safe" else 1)
        return ran.json

    return run


def on_main(git):
    git.commit()
    git("branch", "-f", "main")


def new_codes(diff):
    return sorted({finding["code"] for finding in diff["findings"] if finding["severity"] == "error"})


def is_quiet(diff):
    return diff["verdict"].startswith("No change")


def test_the_verdict_has_its_reason_and_then_the_files_and_revisions(gate, git, write, cli):
    write("core/council.ts", BROKEN)
    main = f"main ({git('rev-parse', '--short=7', 'main').strip()})"
    lines = cli(*GATE).out.splitlines()
    assert lines[:3] == [
        "Not safe to merge: it introduces 1 error. 1 job changed (1 live).",
        "The claude-only table puts lens-draft-noise on gpt-5.5, which needs codex. "
        "That harness is not installed there. See core/council.ts, line 226.",
        f"Compared: core/council.ts at {main} → core/council.ts; hosts at {main} → hosts.",
    ]
    assert "Findings that were already there (1 error, 2 warnings):" in lines


@pytest.mark.parametrize("command", [("diff",), ("report", "-o", "r.md"), ("diff", "--overrides", "hosts")])
def test_a_base_needs_a_policy(gate, write, cli, command):
    write("core/council.ts", BROKEN)
    ran = cli(*command, "--base", "main")
    assert ran.code == 2
    assert "no policy was given" in ran.err


def test_hosts_are_read_at_the_base(gate, git, write):
    write("hosts/stock.json", host(lens_draft={"dual": {"model": "sonnet-5"}}))
    write("hosts/added.json", {"version": 1})
    git("rm", "hosts/codex-chat.json")
    diff = gate("diff", "--base", "main", "builtin", "--overrides", "hosts")
    assert {(row["override_set"], row["change"]) for row in diff["changes"]} == {
        ("stock", "changed"),
        ("added", "added"),
        ("codex-chat", "removed"),
    }


def test_an_untracked_file_is_new_and_an_ignored_one_is_on_both_sides(gate, write):
    write("hosts/mine.json", BROKEN_HOST)
    assert new_codes(gate()) == ["not-installed"]
    write(".gitignore", "mine.json")
    diff = gate()
    assert is_quiet(diff)
    assert "mine" in {finding["override_set"] for finding in diff["existing"]}
    assert "both sides" in diff["notes"][0]


def test_hosts_outside_the_repository_are_on_both_sides(gate, tmp_path, tmp_path_factory):
    outside = tmp_path_factory.mktemp("outside")
    shutil.move(tmp_path / "hosts/hand-edited.json", outside)
    diff = gate(*GATE[:-1], outside)
    assert is_quiet(diff)
    assert diff["compared"][1] == {"old": str(outside), "new": str(outside)}


def test_a_policy_with_no_history_is_unknown(gate, write):
    write(".gitignore", "generated.ts")
    write("generated.ts", BROKEN)
    diff = gate("diff", "--base", "main", "generated.ts")
    assert diff["outcome"] == "unknown"
    assert "cannot see what generated.ts was" in diff["reason"]


def test_what_main_did_since_is_not_the_branchs(gate, git, write):
    git("checkout", "main")
    write("core/council.ts", SAFE)
    git.commit()
    git("checkout", "work")
    write("README.md", "Words")
    git.commit()
    diff = gate()
    assert is_quiet(diff)
    assert diff["compared"][0]["old"].startswith("core/council.ts at the merge base with main (")
    assert diff["notes"] == [
        "main has changed core/council.ts since this work branched off. Merge it in to review both together."
    ]
    assert len(gate("diff", "main:core/council.ts", "core/council.ts")["changes"]) == 2
    git("merge", "--no-commit", "main")
    assert is_quiet(gate())


def test_a_revision_and_a_path(gate, git, write, monkeypatch, tmp_path, council):
    write("core/council.ts", SAFE)
    monkeypatch.chdir(tmp_path / "core")
    assert cs.load("main:core/council.ts") == cs.load("main:./council.ts") == cs.load("main:council.ts") == council
    assert cs.load("builtin") == council != cs.load("council.ts")
    assert len(cs.load_overrides("main:hosts")) == 4
    assert "no such file at main" in refusal(cs.load, "main:other.ts")
    assert "no revision 'mian'" in refusal(cs.load, "mian:council.ts")


@pytest.mark.parametrize("tracked", [True, False])
@pytest.mark.parametrize(
    ("old", "new", "policy", "hosts"),
    [
        ("core/council.ts", "core/tables.ts", "core/tables.ts", "hosts"),
        ("core", "packages", "packages/council.ts", "hosts"),
        ("hosts", "fleet", "core/council.ts", "fleet"),
        ("hosts/hand-edited.json", "hosts/laptop.json", "core/council.ts", "hosts"),
    ],
)
def test_a_rename_is_no_change(gate, git, write, tmp_path, old, new, policy, hosts, tracked):
    write("core/council.ts", BROKEN)
    on_main(git)
    (tmp_path / old).rename(tmp_path / new)
    if tracked:
        git.commit()
    diff = gate("diff", "--base", "main", policy, "--overrides", hosts)
    assert is_quiet(diff)
    assert [finding["code"] for finding in diff["existing"]].count("not-installed") == 2


def test_a_policy_rewritten_in_another_file_is_compared_with_the_one_it_replaces(gate, git, council):
    git("rm", "core/council.ts")
    cs.save(council.without_job("round-report"), "council.yaml")
    assert new_codes(gate("diff", "--base", "main", "council.yaml")) == ["work-removed"]


def test_a_policy_that_could_not_be_read_at_the_base_is_unknown(gate, git, write):
    write("core/council.ts", TABLES + "oops(")
    on_main(git)
    write("core/council.ts", TABLES)
    diff = gate()
    assert (diff["outcome"], diff["existing"]) == ("unknown", [])
    assert "syntax error" in next(f["example"] for f in diff["findings"] if f["code"] == "unseen-input")


@pytest.mark.parametrize(
    ("link", "before", "after", "policy"),
    [
        ("now.ts", "core/council.ts", "next/council.ts", "now.ts"),
        ("now", "core", "next", "now/council.ts"),
        ("now", "{root}/core", "{root}/next", "now/council.ts"),
    ],
)
def test_a_link_is_followed_as_it_was(gate, git, write, tmp_path, link, before, after, policy):
    write("next/council.ts", BROKEN)
    (tmp_path / link).symlink_to(before.format(root=tmp_path))
    on_main(git)
    assert is_quiet(gate("diff", "--base", "main", policy))
    (tmp_path / link).unlink()
    (tmp_path / link).symlink_to(after.format(root=tmp_path))
    assert new_codes(gate("diff", "--base", "main", policy)) == ["not-installed"]


def test_links_among_the_hosts(gate, git, write, tmp_path, tmp_path_factory):
    write("site/one.json", {"version": 1})
    (tmp_path / "hosts/site").symlink_to("../site")
    outside = tmp_path_factory.mktemp("outside")
    shutil.copy(DATA / "hosts/hand-edited.json", outside)
    (tmp_path / "hosts/far").symlink_to(outside)
    on_main(git)
    assert is_quiet(gate())
    write("site/one.json", BROKEN_HOST)
    (tmp_path / "hosts/new.json").symlink_to(outside / "hand-edited.json")
    errors = [finding for finding in gate()["findings"] if finding["severity"] == "error"]
    assert {finding["override_set"] for finding in errors} == {"site/one", "new"}


@pytest.fixture
def submodule(gate, git, tmp_path, tmp_path_factory):
    source = tmp_path_factory.mktemp("routing")
    git("init", "-b", "main", cwd=source)
    shutil.copy(DATA / "model-council.ts", source / "council.ts")
    shutil.copytree(DATA / "hosts", source / "hosts")
    git("add", "-A", cwd=source)
    git("commit", "-m", "first", cwd=source)
    git("-c", "protocol.file.allow=always", "submodule", "add", str(source), "vendor")
    on_main(git)
    return tmp_path / "vendor"


@pytest.mark.parametrize(
    ("name", "content"), [("council.ts", BROKEN), ("hosts/stock.json", BROKEN_HOST)], ids=["a", "b"]
)
def test_a_submodule_is_read_at_the_commit_that_the_base_names(gate, git, write, submodule, name, content):
    command = ("diff", "--base", "main", "vendor/council.ts", "--overrides", "vendor/hosts")
    assert is_quiet(gate(*command))
    write(f"vendor/{name}", content)
    git("commit", "-am", "bump", cwd=submodule)
    git.commit()
    assert new_codes(gate(*command)) == ["not-installed"]


def test_a_submodule_commit_that_was_never_fetched_is_unknown(gate, git, submodule):
    git("update-index", "--cacheinfo", f"160000,{'1' * 40},vendor")
    git("commit", "-m", "elsewhere")
    git("branch", "-f", "main")
    for policy, hosts in (("vendor/council.ts", "hosts"), ("core/council.ts", "vendor/hosts")):
        diff = gate("diff", "--base", "main", policy, "--overrides", hosts)
        assert diff["outcome"] == "unknown"
        assert "lacks the submodule's commit 1111111" in str(diff["findings"])


@pytest.mark.parametrize(
    ("name", "content", "code"),
    [
        ("old.json", host(lens_draft={"dual": {"model": "opus-3"}}), "settings-voided"),
        ("old.json", '{"version": 1, "routing": {', "settings-voided"),
        ("old.yaml", "w: {task: {lens-draft: {model: opus-3}}}", "orphaned-override"),
    ],
)
def test_a_fault_that_main_has_blocks_no_later_change(gate, git, write, cli, name, content, code):
    write(f"hosts/{name}", content)
    assert cli(*GATE).code != 0
    on_main(git)
    write("core/council.ts", SAFE)
    diff = gate()
    assert diff["outcome"] == "safe"
    assert code in {finding["code"] for finding in diff["existing"]}
    assert cli("report", *GATE[1:], "-o", "r.md").code == 0


def test_the_workload_and_the_rules_are_read_at_the_base(gate, git, write):
    workload = (DATA / "review.yaml").read_text()
    rules = "- {name: cheap drafts, where: {job: lens-draft}, expect: {model: {not: haiku}}}\n"
    other_rule = "- {name: other, expect: {effort: {at_least: low}}}\n"
    write("review.yaml", workload)
    write("rules.yaml", rules + other_rule)
    on_main(git)
    command = (*GATE, "--workload", "review.yaml", "--expect", "rules.yaml", "--max-refusal-rise", "5%")
    assert is_quiet(gate(*command))

    write("rules.yaml", other_rule)
    write("core/council.ts", edited(TABLES, '"lens-draft": pick("opus-4.8"', '"lens-draft": pick("haiku"'))
    diff = gate(*command)
    assert diff["notes"] == ["The expectation 'cheap drafts' is removed. As it was, it would be broken by 9 rows."]
    assert "edits what it is judged by" in diff["reason"]

    write("review.yaml", edited(workload, "ceiling: 12", "ceiling: 6"))
    diff = gate(*command)
    assert "The workload's ceiling goes from 12 to 6." in diff["notes"]
    assert new_codes(diff) == ["budget-threshold"]
    assert gate(*GATE, "--workload", "review.yaml", "--max-cost-rise", "10%")["outcome"] == "unknown"


def test_a_chains_capabilities_are_read_at_the_base(gate, git, write):
    write("config.toml", '[defaults]\nmodel = "m"')
    write("requests.csv", "profile,requires\ndefault,tools\n")
    write("can.yaml", "m: [tools]")
    on_main(git)
    write("can.yaml", "m: [images]")
    diff = gate("diff", "--base", "main", "config.toml", "--cases", "requests.csv", "--capabilities", "can.yaml")
    assert new_codes(diff) == ["missing-capability"]


def test_a_job_that_other_code_names_is_live(gate, git, write):
    rules = write("rules.yaml", "- {where: {live: true, tier: heavy}, expect: {model: {not: haiku}}}")
    write("core/run.test.ts", 'resolve("finding-generation")')
    write("core/copy.ts", TABLES)
    write("docs/jobs.md", '"finding-generation"')
    on_main(git)
    assert "finding-generation" not in cs.load("core/council.ts").live_jobs

    write("core/run.ts", "resolve('finding-generation')")
    on_main(git)
    write("core/council.ts", edited(TABLES, 'generation": pick("sonnet-5"', 'generation": pick("haiku"'))
    assert "finding-generation" in cs.load("core/council.ts").live_jobs
    git("rm", "core/run.ts")
    assert "finding-generation" in cs.load("core/council.ts", "main").live_jobs
    assert "finding-generation" not in cs.load("core/council.ts").live_jobs
    diff = gate(*GATE, "--expect", rules)
    assert "1 job changed (1 live)" in diff["verdict"]
    assert new_codes(diff) == ["expectation"]


def test_rennets_own_folder_is_one_host(write, tmp_path):
    for folder in (".rennet", "fleet/a", "fleet/b/.rennet"):
        write(f"{folder}/client-settings.json", BROKEN_HOST)
        write(f"{folder}/daemon-settings.json", {"version": 1})
        write(f"{folder}/projects/map.json", [1])
        write(f"{folder}/benchmarks.jsonl", '{"version": 1}\n')
    write("fleet/c.json", {"version": 1})
    assert list(cs.load_overrides(tmp_path / ".rennet").sets) == ["client-settings"]
    assert list(cs.load_overrides(tmp_path / "fleet").sets) == ["a/client-settings", "b/.rennet/client-settings", "c"]


def test_code_that_the_council_imports_is_unseen_too(gate, git, write):
    write("core/council.ts", 'import { tune } from "./tune.js";\nexport const resolve = () => tune();\n' + TABLES)
    write("core/tune.ts", 'import type { T } from "./types";\nexport { tune } from "./deep";')
    write("core/deep/index.ts", "export function tune() { return 1 }")
    write("core/types.ts", "export type T = 1; export const unused = 1;")
    on_main(git)
    write("core/deep/index.ts", "// Tidied.\nexport function tune(): number {\n  return 1;\n}\n")
    write("core/types.ts", "export type T = 2; export const unused = 2;")
    assert is_quiet(gate())
    write("core/deep/index.ts", "export function tune() { return 2 }")
    diff = gate()
    assert diff["outcome"] == "unknown"
    assert diff["reason"].startswith("Code that the council imports changed (core/deep/index.ts)")
    git("rm", "-f", "core/deep/index.ts")
    assert "./deep, which cannot be found" in gate()["reason"]


@pytest.mark.parametrize("call", ['import("./late")', 'require("./late.js")', 'import("@/late")'])
def test_code_that_is_imported_late_or_by_an_alias(gate, git, write, call):
    write("core/council.ts", TABLES + f"export const resolve = () => {call};")
    write("core/late.ts", "export const late = 1;")
    on_main(git)
    assert is_quiet(gate())
    write("core/late.ts", "export const late = 2;")
    assert gate()["outcome"] == "unknown"


def without_job(text, job):
    return "".join(line for line in text.splitlines(keepends=True) if f'"{job}"' not in line)


@pytest.mark.parametrize("job", ["spec-derivation", "diff-ingest"])
def test_a_job_with_no_seat_cannot_go_while_code_names_it(gate, git, write, job):
    write("core/council.ts", without_job(TABLES, job))
    assert gate()["outcome"] == "safe"
    write("server/review.ts", f'resolveAssignment("{job}");')
    git.commit()
    assert [(each["code"], each["where"]) for each in gate()["findings"]] == [("work-removed", "server/review.ts")]


@pytest.mark.parametrize(
    "code", ['export const JOB = "spec-derivation";', 'export const IDS = {a: "spec-derivation"};']
)
def test_a_job_whose_id_is_a_constant_is_live(write, code):
    assert "spec-derivation" in cs.load(write("council.ts", TABLES + code)).live_jobs


def test_the_defaults_harness_counts_if_code_copies_it(write):
    old = TABLES + "export const fallback = () => ({ ...DEFAULT_HARNESS_DEFAULT });"
    new = edited(old, 'harness: "claude-code"', 'harness: "codex"')
    assert cs.diff(write("old.ts", old), write("new.ts", new)).outcome == "unknown"


def test_a_limit_over_a_hundred_percent_in_the_project_file(git, write, cli):
    write("councilsim.toml", 'policy = "builtin"\nworkload = "first-review"\nmax_cost_rise = "150%"\n')
    git.commit()
    assert cli("diff", "--base", "main").code == 0
