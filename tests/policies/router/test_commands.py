"""The commands, the project file, the report and the figure."""

import pytest

import councilsim as cs
from tests.policies.router.samples import EXAMPLE, PROPOSED
from tests.support import DATA, found, refusal

SHEET = "job,provider,model\nchat,east,gpt-5.6-terra\nchat,west,gpt-5.6-terra\ntag,east,gpt-5.6-terra\ntag,other,x\n"


def test_sweep_takes_one_outage_or_all_up_to_a_size(cli):
    rows = cli("sweep", EXAMPLE, "--down", "openai,anthropic", "--format", "json").json["rows"]
    assert {row["scenario"] for row in rows} == {"no-anthropic+openai"}
    assert [row["job"] for row in rows if row["runnable"]] == ["chat", "redact"]
    rows = cli("sweep", EXAMPLE, "--outages", "2", "--format", "json").json["rows"]
    assert len({row["scenario"] for row in rows}) == 1 + 4 + 6


@pytest.mark.parametrize("name", ["opnai", "bedrok/us-east-1", "vllm"])
def test_a_provider_that_may_be_a_slip_is_refused(cli, name):
    ran = cli("explain", EXAMPLE, "chat", "--down", name)
    assert (ran.code, "Did you mean" in ran.err) == (2, True)


def test_a_vendor_that_is_not_used_may_be_down():
    assert cs.load(EXAMPLE).explain("chat", "groq").provider == "anthropic"


def test_explain_says_why_and_where(cli):
    answer = cli("explain", EXAMPLE, "code-review", "--down", "anthropic", "--format", "json").json
    assert answer["summary"] == "With anthropic down, code-review is served by openai/gpt-5.6-terra low, at rank 2."
    assert [row["status"] for row in answer["rows"]] == ["down", "serves"]
    assert answer["rows"][1]["why"] == "general is among the fallbacks of code-review (line 61)"
    assert answer["rows"][1]["where"].endswith("line 16")


def test_resilience(cli):
    ran = cli("resilience", EXAMPLE, "--availability", "90%", "--availability", "openai=0.5", "--format", "json")
    row = ran.json["rows"][2]
    assert (row["providers"], row["outages_to_break"], row["p_served"]) == (["anthropic", "openai"], 2, 0.95)
    assert "unknown provider 'opnai'" in refusal(cs.load(EXAMPLE).resilience, {"opnai": 0.9})


def test_edit(cli, tmp_path):
    edits = ["--list", "embed", "openai/a, mistral/b", "--remove-job", "chat"]
    assert cli("edit", EXAMPLE, *edits, "-o", tmp_path / "new.yaml").code == 0
    wanted = cs.load(EXAMPLE).with_list("embed", ["openai/a", "mistral/b"]).without_job("chat")
    # In a config, a fallback is a group, and so a job too.
    assert cs.load(tmp_path / "new.yaml") == wanted.with_list("b", ["mistral/b"])
    assert found(cs.diff(EXAMPLE, wanted).introduced, "work-removed") == ["chat"]


def test_a_fallback_can_be_added_to_a_jobs_own_candidates():
    router = cs.load(EXAMPLE)
    edited = router.with_list("classify", [*router.jobs["classify"], "groq/x"]).jobs["classify"]
    assert (edited[:2], edited[2].rank) == (router.jobs["classify"], 2)


def test_the_project_file_merges_providers_on_both_sides(git, write, cli):
    write("lists.csv", SHEET)
    git.commit()
    write(
        "councilsim.toml", 'policy = "lists.csv"\n[providers.azure]\nincludes = ["east", "west"]\navailability = 0.9\n'
    )
    project = cs.load_project()
    assert found(project.check(), "single-provider") == ["chat"]
    assert project.policy.resilience()["p_served"].fillna(-1).tolist() == [0.9, -1]
    assert project.diff("main").is_quiet
    assert project.policy.with_list("tag", [{"provider": "west", "model": "x"}]).providers == ("azure",)
    write("councilsim.toml", 'policy = "lists.csv"\n[providers.azure]\nincludes = ["east", "wset"]\n')
    assert "(providers.azure): unknown provider 'wset'" in cli("check").err


def test_a_set_that_loses_its_fallback_fails_the_gate(git, write, cli):
    write("lists.csv", SHEET)
    write("sets/eu.csv", "override_set,job,model,fallback\neu,tag,a/x,b/x\n")
    write("councilsim.toml", 'policy = "lists.csv"\noverrides = "sets"\n')
    git.commit()
    write("sets/eu.csv", "override_set,job,model,fallback\neu,tag,a/x,\n")
    ran = cli("diff", "--base", "main", "--format", "json")
    assert [(each["code"], each["override_set"]) for each in ran.json["findings"]] == [("lost-fallback", "eu")]
    assert [(row["change"], row["down"]) for row in ran.json["changes"]] == [("lost", ["a"])]


@pytest.mark.parametrize(
    ("condition", "meant"),
    [({"provider": {"not": "opnai"}}, "openai"), ({"model": {"not": "opnai/gpt-5.6-terra"}}, "openai/gpt-5.6-terra")],
)
def test_a_rule_that_misspells_a_name_is_refused(condition, meant):
    assert refusal(cs.check, EXAMPLE, expect={"expect": condition}).endswith(f"Did you mean {meant!r}?")


def test_a_rule_may_ban_what_is_not_in_use():
    assert cs.check(EXAMPLE, expect={"expect": {"provider": {"not": "deepseek"}, "model": {"not": "x/y"}}}).ok


def test_the_example_change_leaks_one_job_and_weakens_another():
    diff = cs.load_project(DATA / "router").diff(new=PROPOSED)
    assert found(diff.introduced, "expectation") == ["redact"]
    assert found(diff.introduced, "lost-fallback") == ["code-review"]


def test_the_report_and_the_figure_name_what_stops():
    text = cs.report(EXAMPLE).markdown()
    assert "| anthropic | 2 | summarise, summarise-long | chat, code-review, classify |" in text
    (ax,) = cs.figures.outages(cs.load(EXAMPLE).sweep(scenarios=["all-up", "no-openai"])).axes
    assert [label.get_text() for label in ax.texts].count("not served") == 2
