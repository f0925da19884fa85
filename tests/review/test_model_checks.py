"""Findings about models, for every kind of policy."""

import pandas as pd
import pytest

import councilsim as cs
from tests.policies.router.samples import config_from, deployment
from tests.support import DATA, TABLES, codes, found, policy_from, refusal, rows_of, sets

RETIRED = "claude-3-haiku-20240307"


def router(**jobs):
    return policy_from({"router": 1, "jobs": jobs})


@pytest.fixture
def with_glm(council):
    document = council.as_document()
    document["providers"]["claude"]["models"] += ["glm-5.3-flash", RETIRED, "claude-opus-4-5"]
    return policy_from(document)


def test_the_built_in_council_has_no_finding(council):
    assert len(cs.check(council)) == len(cs.check(DATA / "model-council.ts")) == 0


def test_a_table_that_names_a_retired_model(with_glm):
    assert len(cs.check(with_glm)) == 0
    (finding,) = cs.check(with_glm.with_pick("round-report", "both", RETIRED))
    assert (finding.code, finding.severity, finding.subject, finding.scenario) == (
        "model-retired",
        "error",
        RETIRED,
        "both",
    )
    assert "2026-04-20" in finding.message and "round-report" in finding.example


@pytest.mark.parametrize(
    ("day", "expected"),
    [
        ("2026-01-19", []),
        ("2026-01-20", ["model-retiring"]),
        ("2026-04-19", ["model-retiring"]),
        ("2026-04-20", ["model-retired"]),
    ],
)
def test_the_day_decides(write, cli, day, expected):
    path = write("lists.csv", f"job,model\ntag,{RETIRED}\n")
    assert codes(cs.check(path, as_of=day)) == expected
    assert [
        each["code"] for each in cli("check", path, "--as-of", day, "--format", "json").json["findings"]
    ] == expected


def test_a_bad_day_is_refused(council):
    assert "--as-of must be a date" in refusal(cs.check, council, as_of="2 Jan")


def test_an_override_that_keeps_an_effort_which_its_model_rejects(with_glm):
    overrides = sets(
        ("keeps", None, "orchestrator-chat", "both", "glm-5.3-flash", None),
        ("sets-both", None, "orchestrator-chat", "both", "glm-5.3-flash", "high"),
    )
    (finding,) = cs.check(with_glm, overrides)
    assert (finding.code, finding.override_set, finding.remedy) == (
        "effort-unsupported",
        "keeps",
        "Use one of: low, high, max.",
    )
    assert finding.message == "glm-5.3-flash on zai does not take the effort medium."


def test_a_set_is_blamed_only_for_what_it_decides(with_glm):
    council = with_glm.with_pick("round-report", "both", "glm-5.3-flash").with_pick(
        "lens-draft", "both", "claude-opus-4-5"
    )
    overrides = sets(
        ("s", None, "round-report", "both", None, "medium"), ("s", None, "lens-draft", "both", None, "low")
    )
    about_models = [each for each in cs.check(council, overrides) if each.code != "rider-split"]
    assert [(each.code, each.override_set) for each in about_models] == [
        ("effort-unsupported", "s"),
        ("model-retiring", None),
    ]


def test_a_leg_runs_a_pick_that_its_job_does_not(with_glm):
    council = with_glm.with_pick("lens-draft-flagged", "claude-only", "glm-5.3-flash", "high")
    overrides = sets(("s", None, "lens-draft-flagged", "both", None, "xhigh"))
    assert found(cs.check(council, overrides), "effort-unsupported") == ["glm-5.3-flash"]


def test_a_new_model_and_the_effort_max_in_typescript():
    text = TABLES.replace('  haiku: "claude",', '  haiku: "claude",\n  "opus-5": "claude",')
    council = policy_from(text.replace('pick("opus-4.8", "high")', 'pick("opus-5", "max")'), "t.ts")
    assert council.efforts == ("low", "medium", "high", "xhigh", "max")
    assert str(council.picks["both", "lens-draft"]) == "opus-5 max"
    traffic = pd.DataFrame({"job": ["lens-draft"], "calls": [1000], "input": [2000], "output": [400]})
    # $5 and $25 for a million.
    assert cs.cost(council, traffic).frame()["cost"][0] == pytest.approx(20)
    assert cs.budget(council).frame()["unpriced_calls"][0] == 0
    assert "unknown effort 'hgih'" in refusal(policy_from, TABLES.replace('"high")', '"hgih")', 1), "t.ts")


def test_an_effort_that_the_typescript_only_declares():
    council = policy_from(
        TABLES.replace("CouncilEffort, ", "") + '\nexport type CouncilEffort =\n | "low" | "max" | "ultra";\n', "t.ts"
    )
    assert council.efforts[-2:] == ("max", "ultra")


def test_a_fallback_counts_and_a_server_of_ones_own_is_unknown():
    config = config_from(
        deployment("a", "anthropic/claude-sonnet-5"),
        deployment("b", "openai/gpt-4"),
        deployment("c", "openai/gpt-4", api_base="http://vllm:8000/v1"),
        router_settings={"fallbacks": [{"a": ["b"]}]},
    )
    (finding,) = (each for each in cs.check(config) if each.code == "model-retired")
    assert finding.example == "Nothing else can serve b. One outage would leave nothing else for a."
    assert "gpt-5.6-sol" in finding.remedy


def test_what_is_unknown_is_no_finding():
    unknown = [
        {"model": "house/llama", "effort": "max"},
        {"model": "claude-sonnet-4-6", "effort": "xhigh"},
        "openai/gpt-4x",
    ]
    assert codes(cs.check(router(a=[*unknown, {"model": "zai/glm-5.3", "effort": "careful"}]))) == []


def test_a_weaker_fallback_is_a_note():
    (note,) = cs.check(router(a=["claude-sonnet-5", "gpt-5.6-luna", "bedrock/claude-haiku-4-5"]))
    assert (note.code, note.severity, note.subject) == ("weaker-fallback", "note", "a")
    assert note.message.endswith(
        "bedrock/claude-haiku-4-5, which has a context window of 200,000 tokens, not 1,000,000."
    )


def test_a_matrix_and_a_chain():
    rules = [
        {"id": "default", "selector": {}, "target": "gpt-4"},
        {"id": "a", "selector": {"phase": "x"}, "target": "claude-sonnet-5", "priority": 1},
        {"id": "dead", "selector": {"phase": "x"}, "target": RETIRED},
    ]
    contexts = pd.DataFrame({"phase": ["x"], "model_override": ["gpt-3.5-turbo"]})
    assert found(cs.check(policy_from(rules), contexts), "model-retired") == ["gpt-3.5-turbo", "gpt-4"]
    chain = policy_from(f'[defaults]\nmodel = "anthropic:{RETIRED}"', "config.toml")
    requests = pd.DataFrame({"request_model": ["codex:gpt-4", None]})
    assert found(cs.check(chain, requests), "model-retired") == [f"anthropic:{RETIRED}", "codex:gpt-4"]


@pytest.mark.parametrize(
    ("old", "new", "outcome"),
    [
        ([RETIRED], [f"anthropic/{RETIRED}"], "safe"),
        ([RETIRED], ["claude-sonnet-5", RETIRED], "safe"),
        (["claude-sonnet-5"], ["claude-sonnet-5", RETIRED], "unsafe"),
        (["claude-sonnet-5", RETIRED], [RETIRED, "claude-sonnet-5"], "unsafe"),
        ([RETIRED, "claude-sonnet-5"], [RETIRED], "unsafe"),
    ],
)
def test_a_change_answers_for_leaning_more_on_a_retired_model(old, new, outcome):
    assert cs.diff(router(a=old), router(a=new)).outcome == outcome


def test_one_more_job_on_a_retired_model_is_new_and_leaving_it_is_a_fix():
    old = router(a=[RETIRED], b=["claude-sonnet-5"])
    worse = cs.diff(old, router(a=[RETIRED], b=[RETIRED]))
    assert (worse.outcome, len(worse.introduced), len(worse.existing)) == ("unsafe", 1, 1)
    assert codes(cs.diff(old, old.with_list("a", ["claude-sonnet-5"])).fixed) == ["model-retired"]


def test_another_spelling_moves_nothing():
    change = cs.diff(router(a=["gpt-5.5", "groq/x"]), router(a=["openai/gpt-5.5", "groq/y"]))
    assert [(row["model_old"], row["model_new"]) for row in rows_of(change.frame())] == [("groq/x", "groq/y")]
    assert change.edits == ["a spells gpt-5.5 as openai/gpt-5.5, which is the same model."]


def test_a_rule_about_a_model_holds_for_its_every_spelling():
    lists = router(a=["bedrock/us.anthropic.claude-haiku-4-5-20251001-v1:0"], b=["claude-sonnet-5"])
    assert found(cs.check(lists, expect={"expect": {"model": {"not": "claude-haiku-4-5"}}}), "expectation") == ["a"]


PROJECT = """
policy = "lists.csv"
as_of = 2027-04-01
[models.house-llama]
efforts = ["low", "high"]
retires = 2027-06-01
[models."openai/gpt-4"]
retires = false
[models.fast]
same_as = "anthropic/claude-3-haiku"
"""
LISTS = "job,model,provider,effort\na,house-llama,gpu,medium\nb,gpt-4,openai,\nc,gpt-4,azure,\nd,fast,gateway,\n"


def test_the_project_file_adds_to_the_facts_and_overrules_them(write):
    write("lists.csv", LISTS)
    project = cs.load_project(write("councilsim.toml", PROJECT))
    for findings in (project.check(), cs.check(project.policy)):
        assert [(each.code, each.subject) for each in findings] == [
            ("effort-unsupported", "house-llama"),
            ("model-retired", "gpt-4"),
            ("model-retired", "fast"),
            ("model-retiring", "house-llama"),
        ]
    assert "on azure" in project.check().items[1].message
    assert "model-retiring" not in codes(cs.check(project.policy, as_of="2027-01-02"))


def test_a_misspelt_model_in_the_project_file_is_said(write):
    write("lists.csv", LISTS)
    project = cs.load_project(
        write("councilsim.toml", PROJECT.replace("house-llama", "house-lama") + "[models.next]\ntools = true")
    )
    assert found(project.check(), "unused-model") == ["house-lama"]


def test_a_change_to_the_facts_is_listed(git, write, cli):
    write("lists.csv", LISTS)
    write("councilsim.toml", PROJECT)
    git.commit()
    write("councilsim.toml", PROJECT.replace("2027-04-01", "2027-07-01"))
    ran = cli("diff", "--base", "main", "--format", "json")
    assert [(each["code"], each["subject"]) for each in ran.json["findings"]] == [("model-retired", "house-llama")]
    assert "as_of goes from 2027-04-01 to 2027-07-01" in ran.json["notes"][0]


def test_an_azure_deployment_is_its_base_model(tmp_path):
    def config(name, base):
        return config_from(
            deployment("a", name, api_base="https://east.example.com") | {"model_info": {"base_model": base}}
        )

    sound = config("azure/gpt-4", "azure/gpt-5.6-terra")
    assert codes(cs.check(sound)) == []
    assert codes(cs.diff(sound, config("azure/gpt-4", "gpt-4")).introduced) == ["model-retired"]
    cs.save(sound, tmp_path / "saved.yaml")
    assert cs.load(tmp_path / "saved.yaml") == sound


def test_traffic_shows_which_models_a_wildcard_serves():
    traffic = pd.DataFrame({"job": ["openai/gpt-4"], "calls": 1, "input": 1, "output": 1})
    config = config_from(deployment("openai/*", "openai/*"))
    assert codes(cs.check(config, traffic=traffic)) == ["model-retired"]
    assert "are retired" in str(cs.cost(config, traffic))


def test_a_name_with_a_point_needs_quotes(write):
    assert '[models."gpt-4.1"]' in refusal(
        cs.load_project, write("councilsim.toml", "[models.gpt-4.1]\nretires = false")
    )


def test_a_retired_fallback_counts_once_it_is_the_last():
    old = router(chat=["gpt-6-luna", "gemini-3.8-flash", RETIRED])
    assert found(cs.diff(old, router(chat=["gpt-6-luna", RETIRED])).introduced, "model-retired") == [RETIRED]
    assert cs.diff(old, router(chat=["gpt-5.6-sol", "gemini-3.8-flash", RETIRED])).ok


@pytest.mark.parametrize(
    ("name", "meant"),
    [
        ("anthropic/claude-sonet-4-6", "claude-sonnet-4-6"),
        ("GPT-6 Lunna", "gpt-6-luna"),
        ("a/sonet-5", "claude-sonnet-5"),
    ],
)
def test_a_diff_points_out_a_new_name_that_looks_misspelt(name, meant):
    new = router(chat=[name])
    diff = cs.diff(router(chat=["gpt-6-luna"]), new)
    assert diff.ok and not len(diff.introduced)
    assert diff.notes == (f"Check the name {name}: no such model is known, and it is very like {meant}.",)
    assert cs.diff(new, router(chat=[name, "claude-sonnet-9"], other=["local/house-llama"])).notes == (
        "Nothing is known of claude-sonnet-9, so a wrong name or a retirement would not show.",
    )


def test_a_model_under_another_makers_provider():
    council = policy_from(TABLES.replace('"gpt-5.5": "codex"', '"gpt-5.5": "claude"'), "council.ts")
    assert found(cs.check(council), "wrong-provider") == ["gpt-5.5"]


def test_a_job_that_moves_to_a_model_under_the_wrong_provider_is_not_safe(council):
    listed = council.with_model("gpt-5.4", "claude")
    assert cs.diff(council, listed).ok
    assert cs.diff(listed, listed.with_pick("lens-draft", "both", "gpt-5.4")).outcome == "unknown"
