"""The project file, and the errors that a team accepts in it."""

import re
import shutil
import tomllib

import pytest

import councilsim as cs
from tests.support import DATA, TABLES, codes, edited, found, host, refusal

PROJECT = 'policy = "core/council.ts"\noverrides = "hosts"\nexpect = "rules.yaml"\nworkload = "review.yaml"\n'
RENAMED = TABLES.replace('"lens-draft"', '"lens-drafting"')
ACCEPT = '[[accept]]\ncode = "work-removed"\nsubject = "lens-draft"\nreason = "The lenses moved."\n'
GATE = ("diff", "--base", "main")


@pytest.fixture
def project(git, write, tmp_path):
    write("core/council.ts", TABLES)
    shutil.copytree(DATA / "hosts", tmp_path / "hosts")
    shutil.copy(DATA / "expectations.yaml", "rules.yaml")
    shutil.copy(DATA / "review.yaml", "review.yaml")
    write("councilsim.toml", PROJECT)
    git.commit()


def pasted(output):
    return "\n".join(re.findall(r"^\[\[accept]]\n.*\n.*\n.*", output, re.MULTILINE)) + "\n"


def test_the_whole_gate_is_one_short_command_from_any_folder(project, write, cli, monkeypatch, tmp_path):
    write(
        "core/council.ts",
        edited(TABLES, '"project-scout": pick("sonnet-5", "medium"', '"project-scout": pick("sonnet-5", "low"'),
    )
    monkeypatch.chdir(tmp_path / "core")
    ran = cli(*GATE, "--format", "json")
    assert (ran.code, [finding["code"] for finding in ran.json["findings"]]) == (1, ["expectation"])
    assert [pair["new"] for pair in ran.json["compared"]] == [
        "council.ts",
        "../hosts",
        "../rules.yaml",
        "../review.yaml",
        "../councilsim.toml",
    ]
    assert cs.load_project().diff("main").render() == cli(*GATE).out


def test_every_command_takes_the_projects_inputs_and_an_argument_beats_them(project, write, cli):
    write("core/council.ts", edited(TABLES, '"lens-draft": pick("opus-4.8"', '"lens-draft": pick("haiku"'))
    assert cli("explain", "lens-draft", "both", "--format", "json").json["model"] == "haiku"
    assert cli("explain", "lens-draft", "both", "--set", "deep-review", "--format", "json").json["model"] == "opus-4.8"
    assert cli("explain", "builtin", "lens-draft", "both", "--format", "json").json["model"] == "opus-4.8"
    assert cli("--no-project", "explain", "lens-draft", "both", "--format", "json").json["model"] == "opus-4.8"
    assert len({row["override_set"] for row in cli("seats", "--format", "json").json["rows"]}) == 5
    assert len(cli("sweep", "--overrides", "hosts/stock.json", "--format", "json").json["rows"]) == 2 * 252
    for command in (("budget", "--table", "steps"), ("simulate",)):
        assert "ci-failure-classification" in cli(*command).out
    assert cli("check", DATA / "matrix/rules.yaml")[:2] == (0, "No findings.\n")
    assert "overwrite the input" in cli("sweep", "-o", "hosts/sweep.csv").err
    assert "a project file, not a policy" in cli("check", "councilsim.toml").err


def test_the_search_stops_at_the_repositorys_root(project, git, tmp_path, monkeypatch):
    git("init", "inner")
    assert cs.load_project("core").policy == cs.load()
    assert "no councilsim.toml" in refusal(cs.load_project, "inner")
    monkeypatch.chdir("inner")
    monkeypatch.setenv("COUNCILSIM_PROJECT", str(tmp_path / "councilsim.toml"))
    assert len(cs.load_project().overrides) == 4


def test_an_accepted_break_passes_and_the_diff_lists_the_entry(project, git, write, cli):
    write("core/council.ts", RENAMED)
    write("councilsim.toml", PROJECT + ACCEPT.replace('"lens-draft"', '"lens-drfat"'))
    ran = cli(*GATE)
    assert ran.code == 1
    assert "It matches no finding." in ran.out
    assert 'code = "work-removed"\nsubject = "lens-draft"' in pasted(ran.out)

    write("councilsim.toml", PROJECT + ACCEPT)
    ran = cli(*GATE, "--format", "json")
    assert (ran.code, ran.json["outcome"]) == (0, "safe")
    assert {(row["code"], row["reason"]) for row in ran.json["accepted"]} == {("work-removed", "The lenses moved.")}
    assert [entry["subject"] for entry in ran.json["added_acceptances"]] == ["lens-draft"]
    assert "- work-removed for lens-draft: The lenses moved." in cli(*GATE).out


def test_an_acceptance_of_unseen_code_holds_for_that_code_alone(project, git, write, cli):
    resolver = "export function resolve(id: string) {\n  return ASSIGNMENT_TABLES.both[id];\n}\n"
    write("core/council.ts", TABLES + resolver)
    ran = cli(*GATE)
    assert (ran.code, ran.out.split(":")[0]) == (1, "Unknown")
    write("councilsim.toml", PROJECT + pasted(ran.out))
    assert cli(*GATE).code == 0
    write("core/council.ts", TABLES + "// Reviewed.\n" + resolver)
    assert cli(*GATE).code == 0
    git.commit()
    write("core/council.ts", TABLES + resolver.replace(".both", '["codex-only"]'))
    assert cli(*GATE, "--format", "json").json["outcome"] == "unknown"


def test_check_takes_acceptances_too(project, write, cli):
    ran = cli("check")
    assert ran.code == 1
    write("councilsim.toml", PROJECT + pasted(ran.out))
    assert cli("check").code == 0
    assert [entry.finding.code for entry in cs.load_project().check().accepted] == ["not-installed"]


def test_an_accepted_expectation_covers_its_own_jobs_alone(council):
    rule = {"where": {"tier": "light"}, "expect": {"model": {"not": "opus-4.8"}}}
    accept = [{"code": "expectation", "subject": "chunk-titles", "reason": "A trial."}]
    one = council.with_pick("chunk-titles", "both", "opus-4.8")
    assert cs.diff(council, one, expect=rule, accept=accept).ok
    assert not cs.diff(council, one.with_pick("pr-body-draft", "both", "opus-4.8"), expect=rule, accept=accept).ok


def test_the_printed_lines_accept_one_rule_alone(council):
    rules = [
        {"name": f"no {model}", "where": {"job": "chunk-titles"}, "expect": {"model": {"not": model}}}
        for model in ("opus-4.8", "gpt-5.5")
    ]
    one, other = (council.with_pick("chunk-titles", "both", model) for model in ("opus-4.8", "gpt-5.5"))
    printed = re.search(r"\[\[accept]].*?reason = .*?\n", str(cs.diff(council, one, expect=rules)), re.DOTALL)[0]
    accept = tomllib.loads(printed)["accept"]
    assert cs.diff(council, one, expect=rules, accept=accept).ok
    assert not cs.diff(council, other, expect=rules, accept=accept).ok


def test_an_old_acceptance_does_not_let_its_fault_get_worse(git, write, cli):
    entry = '[[accept]]\ncode = "expectation"\nsubject = "pii"\nreason = "As a last resort."\n'
    project = f'policy = "lists.csv"\nexpect = "rules.yaml"\n{entry}'
    write("councilsim.toml", project)
    write("rules.yaml", "- expect: {provider: [a, b]}\n")
    write("lists.csv", "job,model,fallback,fallback 2\npii,a/x,b/x,c/x\n")
    git.commit()
    write("lists.csv", "job,model,fallback,fallback 2\npii,b/x,a/x,c/x\n")
    assert cli(*GATE).code == 0
    write("lists.csv", "job,model,fallback,fallback 2\npii,c/x,a/x,b/x\n")
    ran = cli(*GATE)
    assert ran.code == 1 and "give it a new reason" in ran.out
    write("councilsim.toml", project.replace("As a last resort", "As the first choice too"))
    assert cli(*GATE).code == 0


def test_the_project_has_the_last_word_on_what_is_live(project, git, write, cli):
    write("councilsim.toml", PROJECT + "[jobs.adjudication]\nlive = true\n[jobs.project-scout]\nlive = false\n")
    live = cs.load_project().policy.live_jobs
    assert "adjudication" in live and "project-scout" not in live
    assert cli(*GATE).code == 0
    git.commit()
    write("core/council.ts", TABLES.replace("adjudication", "judging").replace("project-scout", "scouting"))
    assert found(cs.load_project().diff("main").introduced, "work-removed") == ["adjudication"]


def test_a_change_cannot_excuse_itself_by_saying_that_a_job_is_not_live(project, write):
    write("core/council.ts", RENAMED)
    write("councilsim.toml", PROJECT + "[jobs.lens-draft]\nlive = false\n")
    diff = cs.load_project().diff("main")
    assert found(diff.introduced, "work-removed") == ["lens-draft"]
    assert diff.gate_edits == ("In councilsim.toml, jobs.lens-draft.live goes from nothing to false.",)


def test_a_host_that_states_its_harnesses_is_judged_in_its_own_scenario(project, git, write):
    write("hosts/stock.json", host(lens_draft={"claudeOnly": {"model": "gpt-5.5"}}))
    write("councilsim.toml", PROJECT + '[hosts.stock]\ninstalled = ["claude-code", "codex"]\n')
    assert cs.load_project().diff("main").ok
    git.commit()
    write("councilsim.toml", PROJECT + '[hosts.stock]\ninstalled = ["claude-code"]\n')
    assert codes(cs.load_project().diff("main").introduced) == ["not-installed"]


def test_the_old_side_is_what_the_old_project_file_named(project, write):
    write("core/next.ts", RENAMED)
    write("councilsim.toml", 'policy = "core/next.ts"\n')
    diff = cs.load_project().diff("main")
    assert found(diff.introduced, "work-removed") == ["lens-draft"]
    assert "4 sets removed" in diff.verdict
    assert "The expectation 'no light job on opus-4.8' is removed." in diff.gate_edits


def test_a_proposal_and_a_threshold(project, write):
    write("councilsim.toml", PROJECT + 'max_cost_rise = "10%"\n')
    loaded = cs.load_project()
    dearer = loaded.policy.with_pick("lens-draft", "both", effort="xhigh")
    assert found(loaded.diff(new=dearer).introduced, "budget-threshold") == ["expected_cost"]
    assert loaded.diff(new=dearer, thresholds=cs.Thresholds(cost="50%")).ok
    assert "with what-if edits" in str(loaded.diff(new=dearer))


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('polcy = "a.ts"', "councilsim.toml (polcy): unknown key 'polcy'. Did you mean 'policy'?"),
        ("policy = ", "councilsim.toml: this is not valid TOML"),
        ("policy = 3", "councilsim.toml (policy): expected text"),
        ('[[accept]]\ncode = "work-removed"\nsubject = "a"', "(accept[0]): 'reason' is missing"),
        (ACCEPT.replace("The lenses moved.", " "), "(accept[0].reason): this is blank"),
        ('[jobs.adjudication]\nlive = "yes"', "(jobs.adjudication.live): expected true or false"),
        (PROJECT + "[jobs.adjudicaton]\nlive = true", "Did you mean 'adjudication'?"),
        (PROJECT + '[hosts.stok]\ninstalled = ["codex"]', "Did you mean 'stock'?"),
        (PROJECT + '[hosts.stock]\ninstalled = ["claude"]', "Did you mean 'claude-code'?"),
        ("max_cost_rise = 10", "Did you mean 10% or 1000%?"),
        ("[models.m]\nretire = 2027-06-01", "Did you mean 'retires'?"),
    ],
)
def test_a_faulty_project_file(project, write, cli, text, said):
    write("councilsim.toml", text)
    for command in (("check",), GATE):
        ran = cli(*command)
        assert ran.code == 2
        assert said in ran.err


@pytest.mark.parametrize("moved", [False, True])
def test_a_project_file_that_is_removed_or_moved_is_still_read_at_the_base(
    project, git, write, cli, monkeypatch, moved
):
    git("rm", "councilsim.toml")
    if moved:
        write("core/councilsim.toml", 'policy = "council.ts"')
    monkeypatch.chdir("core")
    assert "The expectation 'no light job on opus-4.8' is removed." in cli(*GATE, "council.ts").out
    assert cli("--no-project", *GATE, "council.ts").out.startswith("No change")


def test_a_chains_options(git, write, cli, tmp_path):
    shutil.copytree(DATA / "chain", tmp_path, dirs_exist_ok=True)
    paths = (
        'policy = "config.toml"\ncases = "requests.csv"\nproject = "project.toml"\ncapabilities = "capabilities.yaml"\n'
    )
    write("councilsim.toml", paths + "strict = true\n")
    git.commit()
    assert cli(*GATE).out.startswith("No change")
    assert {(f.code, f.severity) for f in cs.load_project().check()} >= {("engine-mismatch", "error")}


def test_an_error_says_when_the_project_names_no_policy(write, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("councilsim.toml", 'expect = "rules.yaml"\n')
    write("rules.yaml", "- {where: {job: pii}, expect: {model: haiku}}\n")
    ran = cli("check")
    assert ran.code == 2 and "councilsim.toml names no policy" in ran.err


def test_a_project_answers_for_its_files_as_they_are_now(git, write, monkeypatch):
    write("lists.csv", "job,model,fallback\nchat,claude-sonnet-4-6,gpt-5.6-terra\ntag,gpt-5.6-luna,claude-haiku-4-5\n")
    write("councilsim.toml", 'policy = "lists.csv"')
    project = cs.load_project()
    assert project.check().ok
    project.draft().with_list("chat", ["gpt-4o-2024-05-13"]).apply()
    assert not project.check().ok and "gpt-4o" in str(project.grid())
    project.draft().without_job("tag").save("copy.yaml")
    assert cs.load("copy.yaml") == project.policy.without_job("tag")

    write("councilsim.toml", 'policy = "copy.yaml"')
    monkeypatch.chdir(write("notebooks/x", "").parent)
    assert list(cs.widgets.Explorer(project).policy.jobs) == ["chat"]


def test_an_installed_example_is_never_written_to_and_its_code_runs_anywhere(git):
    explorer = cs.widgets.Explorer(cs.load_project(DATA / "router").or_example("council").draft(proposal=True))
    explorer.choose("lens-draft", "both")
    explorer.use("Model", "haiku")
    explorer.use("Keep")
    assert "installed example" in explorer.html and 'aria-label="Apply"' not in explorer.html
    assert "installed example" in refusal(explorer.draft.apply) + refusal(explorer.draft.save, "a.patch")
    names = {"cs": cs}
    exec(explorer.draft.code, names)
    assert names["draft"].policy == explorer.policy
