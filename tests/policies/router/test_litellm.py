import json
import textwrap

import pandas as pd
import pytest
import yaml

import councilsim as cs
from tests.policies.router.samples import EXAMPLE, config_from, deployment
from tests.support import codes, edited, found, policy_from, refusal

A = deployment("a", "anthropic/claude-haiku-4-5")
B = deployment("b", "openai/gpt-5.6-terra")
C = deployment("c", "groq/llama")
TEXT = EXAMPLE.read_text()


def providers(router, job):
    return [candidate.provider for candidate in router.jobs[job]]


@pytest.mark.parametrize(
    ("model", "params", "provider"),
    [
        ("openai/x", {"api_base": "https://user:pw@Proxy.example.com:8443/v1?key=1"}, "proxy.example.com:8443"),
        ("openai/x", {"api_base": "https://proxy.example.com:443/v1"}, "proxy.example.com"),
        ("openai/x", {"api_base": "http://127.0.0.1:8000"}, "localhost:8000"),
        ("openai/x", {"api_base": "os.environ/BASE"}, "BASE"),
        ("openai/x", {"api_base": "${BASE:-http://a:1}/v1"}, "BASE"),
        ("openai/x", {"api_base": "http://${HOST}:8080/v1"}, "HOST:8080"),
        ("openai/x", {"api_base": "https://api.openai.com/v1"}, "openai"),
        ("openai/x", {"api_base": "https://api.groq.com/openai/v1"}, "api.groq.com"),
        ("bedrock/x", {"aws_region_name": "eu-west-1"}, "bedrock/eu-west-1"),
        ("vertex_ai/x", {"vertex_location": "os.environ/REGION"}, "vertex_ai/REGION"),
        ("gpt-4o", {}, "openai"),
        ("claude-3-opus-20240229", {}, "anthropic"),
        ("x", {"custom_llm_provider": "groq"}, "groq"),
        ("os.environ/MODEL", {}, "MODEL"),
    ],
)
def test_a_deployments_provider(model, params, provider):
    assert config_from(deployment("a", model, **params)).providers == (provider,)


def test_two_names_for_one_provider_are_one():
    through_openai = deployment("c", "openai/x", api_base="https://api.groq.com/openai/v1", order=2)
    assert found(cs.check(config_from(deployment("c", "groq/x", order=1), through_openai)), "single-provider") == ["c"]
    assert config_from(deployment("a", "ollama/x"), deployment("a", "ollama_chat/y")).providers == ("ollama",)


def test_a_named_credential_gives_the_server():
    credential = {"credential_name": "ours", "credential_values": {"api_base": "http://gpu:1", "api_key": "k"}}
    router = config_from(deployment("a", "openai/x", litellm_credential_name="ours"), credential_list=[credential])
    assert router.providers == ("gpu:1",)


def test_shares_go_by_weight_then_rpm_and_only_under_the_default_strategy():
    group = [deployment("a", "openai/x", weight=3), deployment("a", "groq/x", weight=1)]
    group += [deployment("a", "mistral/x", rpm=10), deployment("a", "xai/x")]

    def shares(router, down):
        frame = router.sweep(scenarios={"s": down})
        return dict(zip(frame["provider"], frame["share"]))

    router = config_from(*group)
    assert shares(router, []) == {"openai": 0.75, "groq": 0.25}
    assert shares(router, ["openai", "groq"]) == {"mistral": 1}
    assert shares(router, ["openai", "groq", "mistral"]) == {"xai": 1}
    busy = config_from(*group, router_settings={"routing_strategy": "least-busy"})
    assert set(shares(busy, []).values()) == {0.25}
    assert "shares within a rank are not known" in cs.report(busy).markdown()


@pytest.mark.parametrize(
    ("sections", "code", "subject"),
    [
        ({"router_settings": {"fallbacks": {"a": ["b"]}}}, "broken-fallback", "router_settings.fallbacks"),
        ({"fallbacks": [{"a": ["b"]}]}, "broken-fallback", "fallbacks"),
        ({"general_settings": {"fallbacks": [{"a": ["b"]}]}}, "broken-fallback", "general_settings.fallbacks"),
        ({"litellm_settings": {"fallback_models": ["b"]}}, "broken-fallback", "litellm_settings.fallback_models"),
        ({"router_settings": {"fallbacks": [{"a": ["b", "bb"]}]}}, "broken-fallback", "bb"),
        ({"router_settings": {"context_window_fallbacks": [{"a": ["big"]}]}}, "broken-fallback", "big"),
        ({"router_settings": {"content_policy_fallbacks": ["b"]}}, "broken-fallback", "content_policy_fallbacks"),
        ({"router_settings": {"model_group_alias": {"x": ["a", "b"]}}}, "no-candidate", "x"),
        ({"router_settings": {"model_group_alias": {"x": "gone"}}}, "no-candidate", "x"),
        ({"router_settings": {"fallbacks": [{"a": ["b"]}, {"a": ["c"]}]}}, "unreachable", "a"),
        ({"router_settings": {"fallbacks": [{"gone": ["b"]}]}}, "unreachable", "gone"),
        ({"router_settings": {"fallbacks": [{"a": ["b"]}, {"b": ["c"]}], "max_fallbacks": 1}}, "unreachable", "c"),
        (
            {"router_settings": {"fallbacks": [{"a": ["b"]}]}, "litellm_settings": {"fallbacks": [{"b": ["c"]}]}},
            "unreachable",
            "litellm_settings.fallbacks",
        ),
    ],
)
def test_findings(sections, code, subject):
    (finding,) = cs.check(config_from(A, B, C, **sections))
    assert (finding.code, finding.subject) == (code, subject)
    assert int(finding.where.removeprefix("config.yaml, line ")) > 10


def test_lists_that_lead_to_each_other_are_sound():
    settings = {"fallbacks": [{"a": ["b"]}, {"b": ["a"]}], "default_fallbacks": ["a", "c"]}
    assert codes(cs.check(config_from(A, B, C, router_settings=settings))) == ["weaker-fallback"]


def test_a_deployment_with_an_unknown_prefix_is_dropped():
    router = config_from(A, deployment("a", "google/gemini-3.1-pro-preview"))
    (finding,) = cs.check(router)
    assert (finding.code, finding.remedy, router.providers) == (
        "unknown-provider",
        "Write gemini/ for google/.",
        ("anthropic",),
    )


@pytest.mark.parametrize("fallbacks", [["b"], [{"a": ["b"], "b": ["a"]}], [{"a": "b"}], [{"a": None}]])
def test_a_file_that_litellm_would_not_start_with_is_refused(fallbacks):
    said = refusal(config_from, A, B, router_settings={"fallbacks": fallbacks})
    assert said.startswith("config.yaml, line 10: LiteLLM will not start")


def test_of_a_repeated_key_the_last_counts():
    text = edited(TEXT, "\ngeneral_settings:", "  fallbacks: [{chat: [embed]}]\n\ngeneral_settings:")
    with pytest.warns(cs.InputWarning, match="line 63: The key fallbacks is repeated"):
        router = policy_from(text, "config.yaml")
    assert providers(router, "code-review") == ["anthropic"]
    assert found(cs.check(router), "repeated-key") == ["fallbacks"]


CONFIG_MAP = "apiVersion: v1\nkind: ConfigMap\ndata:\n  config.yaml: |\n" + textwrap.indent(TEXT, "    ")
WRAPPED = {
    "a ConfigMap": (CONFIG_MAP, 4),
    "among other objects": (f"kind: Service\n---\n{CONFIG_MAP}---\nkind: Deployment\n", 6),
    "Windows line ends": (CONFIG_MAP.replace("\n", "\r\n"), 4),
    "Helm values": ("replicaCount: 2\nproxy_config:\n" + textwrap.indent(TEXT, "  "), 2),
}


@pytest.mark.parametrize("name", WRAPPED)
def test_a_config_inside_another_file_keeps_that_files_lines(name):
    text, lines_before = WRAPPED[name]
    router = policy_from(text, "outer.yaml")
    assert router == cs.load(EXAMPLE)
    assert router.jobs["chat"][0].where == f"outer.yaml, line {5 + lines_before}"


def test_a_config_in_a_quoted_string_or_in_json():
    router = policy_from(f"kind: ConfigMap\ndata:\n  config.yaml: {json.dumps(TEXT)}\n", "outer.yaml")
    assert (router, set(router.catalogue()["where"])) == (cs.load(EXAMPLE), {"outer.yaml, line 3"})
    assert policy_from(json.dumps(yaml.safe_load(TEXT), indent=2), "config.json") == router


def test_includes_extend_lists_and_replace_the_rest_at_a_revision_too(git, write, cli):
    root = {"include": ["parts/more.yaml"], "model_list": [A], "router_settings": {"fallbacks": [{"a": ["gone"]}]}}
    more = {"include": ["last.yaml", "../config.yaml"], "model_list": [B]}
    write("config.yaml", yaml.safe_dump(root))
    write("parts/more.yaml", yaml.safe_dump(more))
    write("parts/last.yaml", "router_settings: {fallbacks: [{a: [b]}]}")
    git.commit()
    write("parts/last.yaml", "router_settings: {}")
    assert providers(cs.load("config.yaml", "main"), "a") == ["anthropic", "openai"]
    assert providers(cs.load("config.yaml"), "a") == ["anthropic"]
    ran = cli("diff", "--base", "main", "config.yaml", "--format", "json")
    assert (ran.code, [finding["code"] for finding in ran.json["findings"]]) == (1, ["lost-fallback"])
    assert "line 2: the included file is not there" in refusal(cs.load, write("lost.yaml", "include:\n- gone.yaml\n"))


def test_a_config_map_includes_its_other_keys():
    data = {"config.yaml": "include: [/etc/litellm/models.yaml]\n", "models.yaml": yaml.safe_dump({"model_list": [A]})}
    assert list(policy_from(yaml.safe_dump({"data": data}, default_style="|"), "map.yaml").jobs) == ["a"]


@pytest.mark.parametrize(
    ("old", "new", "outcome"),
    [
        ("  num_retries: 2", "  context_window_fallbacks: [{chat: [general]}]", "unknown"),
        ("  num_retries: 2", "  enable_tag_filtering: true", "unknown"),
        ("  num_retries: 2", "  a_setting_from_the_future: 1", "unknown"),
        ("      order: 2", "      order: 2\n      tags: [paid]", "unknown"),
        ("      order: 2", "      order: 2\n      rpm: 5", "unknown"),
        ("      order: 2", "      order: 2\n      fallbacks: [embed]", "unknown"),
        ("general_settings:", "general_settings:\n  store_model_in_db: true", "unknown"),
        ("general_settings:", "litellm_settings: {max_budget: 5}\ngeneral_settings:", "unknown"),
        ("  num_retries: 2", "  num_retries: 5\n  timeout: 9\n  redis_password: x", "quiet"),
        ("general_settings:", "litellm_settings: {success_callback: [langfuse]}\ngeneral_settings:", "quiet"),
        ("8000/v1", "8000/team-b/v1", "unknown"),
        ("      order: 2", "      order: 2\n      extra_body: {model: other}", "unknown"),
        ("general_settings:", "environment_variables: {OPENAI_API_BASE: x}\ngeneral_settings:", "unknown"),
        ("general_settings:", "environment_variables: {OPENAI_API_KEY: x}\ngeneral_settings:", "quiet"),
        ("//vllm:8000/v1", "//user:password@vllm:8000/v1/?key=1", "quiet"),
        ("vllm:8000", "gpu:8000", "safe"),
        ("model_list:", "model_list:\n  - {model_name: new, litellm_params: {model: groq/x, rpm: 5}}", "safe"),
        ("VLLM_API_KEY", "OTHER_KEY", "quiet"),
        ("weight: 3", "weight: 9", "safe"),
        ("  num_retries: 2", "  routing_strategy: least-busy", "safe"),
        ("summarise: [summarise-long]", "summarise: []", "safe"),
        ("model_name: embed", "model_name: embeddings", "unsafe"),
    ],
)
def test_what_an_edit_does_to_the_outcome(old, new, outcome):
    before = cs.load(EXAMPLE)
    after = policy_from(edited(TEXT, old, new), "config.yaml")
    diff = cs.diff(before, after)
    assert ("quiet" if diff.is_quiet else diff.outcome) == outcome
    assert outcome != "unknown" or cs.diff(after, before).outcome == "unknown"


def test_what_the_real_router_does_with_wildcards_and_two_default_lists():
    wildcard = deployment("groq/*", "groq/*", api_base="http://gateway:1")
    router = config_from(A, C, wildcard, router_settings={"fallbacks": [{"a": ["groq/llama"]}]})
    assert providers(router, "a") == ["anthropic", "gateway:1"]
    settings = {"model_group_alias": {"x": "gone"}, "fallbacks": [{"*": ["b"]}], "default_fallbacks": ["c"]}
    assert providers(config_from(B, C, router_settings=settings), "x") == ["openai", "groq"]
    settings = {"model_group_alias": {"x": "gone"}, "fallbacks": [{"x": []}, {"*": [{"model": "b"}]}]}
    assert providers(config_from(B, router_settings=settings), "x") == []


@pytest.mark.parametrize(("most", "last"), [(2, "openai"), (3, "groq")])
def test_the_real_router_counts_a_second_order_as_a_fallback(most, last):
    orders = [deployment("a", "mistral/x", order=1), deployment("a", "xai/x", order=2)]
    settings = {"fallbacks": [{"a": ["b"]}, {"b": ["c"]}], "max_fallbacks": most}
    assert providers(config_from(*orders, B, C, router_settings=settings), "a")[-1] == last


@pytest.mark.parametrize(
    ("target", "last"),
    [
        *((name, "openai") for name in ("a", "to-a", "xai/y")),
        *((name, "groq") for name in ("mistral/x", "to-a-model", "to-a-wildcard")),
    ],
)
def test_the_real_router_counts_orders_only_for_a_name_that_it_lists(target, last):
    groups = {"a": "mistral/x", "xai/*": "xai/*"}
    orders = [deployment(name, model, order=order) for name, model in groups.items() for order in (1, 2)]
    settings = {
        "fallbacks": [{"job": [target]}, {target: ["b"]}, {"b": ["c"]}],
        "max_fallbacks": 3,
        "model_group_alias": {"to-a": "a", "to-a-model": "mistral/x", "to-a-wildcard": "xai/y"},
    }
    config = config_from(deployment("job", "gemini/x"), *orders, B, C, router_settings=settings)
    assert providers(config, "job")[-1] == last


def test_a_provider_that_is_new_in_litellm_is_known():
    assert providers(config_from(deployment("a", "bivia/x")), "a") == ["bivia"]


def test_the_list_of_a_name_that_only_a_wildcard_serves_is_not_passed_over():
    def with_targets(*targets):
        return config_from(
            deployment("groq/*", "groq/*"), A, router_settings={"fallbacks": [{"groq/x": list(targets)}]}
        )

    assert cs.diff(with_targets("a"), with_targets()).outcome == "unknown"


def test_a_long_chain_is_walked_and_one_past_the_limit_is_refused(monkeypatch):
    count = 1_100
    settings = {"fallbacks": [{f"g{n}": [f"g{n + 1}"]} for n in range(count)], "max_fallbacks": count}
    groups = [deployment("g0", "openai/x"), deployment(f"g{count}", "groq/x")]
    assert providers(config_from(*groups, router_settings=settings), "g0") == ["openai", "groq"]
    monkeypatch.setattr("councilsim.core.limits.CANDIDATES", 1_000)
    assert "steps in following the fallbacks" in refusal(config_from, *groups, router_settings=settings)


@pytest.mark.parametrize(
    "setting", ["proxy_config:\n  environment_variables: {GPU: URL}", "envVars: {GPU: URL}\nproxy_config:"]
)
def test_a_variable_that_the_file_itself_sets_is_compared(setting):
    text = setting + "\n  model_list: [{model_name: a, litellm_params: {model: openai/x, api_base: os.environ/GPU}}]\n"
    old, new = (policy_from(text.replace("URL", url), "values.yaml") for url in ("http://a", "http://b"))
    assert cs.diff(old, new).reason.startswith("The setting GPU is changed")


def test_a_region_that_is_left_to_the_environment_may_be_one_in_use():
    east = deployment("a", "bedrock/x", aws_region_name="us-east-1")
    old = config_from(east, deployment("a", "bedrock/x", aws_region_name="us-west-2"))
    assert cs.diff(old, config_from(east, deployment("a", "bedrock/x"))).outcome == "unknown"


def test_a_name_that_a_wildcard_serves_is_neither_new_nor_gone():
    wildcard = deployment("openai/*", "openai/*")
    alone = config_from(wildcard)
    assert cs.diff(config_from(wildcard, deployment("openai/gpt-5.6-terra", "openai/gpt-5.6-terra")), alone).ok
    first = cs.diff(alone, config_from(wildcard, deployment("openai/gpt-5.6-terra", "groq/x"))).frame().iloc[0]
    assert (first["change"], first["model_old"], first["model_new"]) == ("changed", "openai/gpt-5.6-terra", "groq/x")


def test_a_set_reaches_a_removed_job_through_the_wildcard_that_it_replaces():
    wildcard = deployment("openai/*", "openai/*")
    sets = pd.DataFrame({"override_set": ["s"], "job": ["openai/*"], "model": ["groq/y"]})
    change = cs.diff(config_from(wildcard, deployment("openai/x", "openai/x")), config_from(wildcard), sets)
    first = change.frame().iloc[0]
    assert (first["override_set"], first["model_old"], first["model_new"]) == ("s", "openai/x", "groq/y")


OWN_SERVER = "http://vllm:8000/v1"


@pytest.mark.parametrize(
    "entry",
    [
        deployment("a", "openai/llama") | {"api_base": OWN_SERVER},
        deployment("a", "openai/llama") | {"model_info": {"api_base": OWN_SERVER}},
        *(
            deployment("a", "openai/llama", **{key: OWN_SERVER})
            for key in ("api-base", "apiBase", "api_bse", "api_url")
        ),
    ],
)
def test_a_server_that_litellm_does_not_read_is_an_error(entry):
    diff = cs.diff(config_from(deployment("a", "openai/llama", api_base=OWN_SERVER)), config_from(entry))
    assert (diff.outcome, found(diff.introduced, "misplaced-setting")) == ("unsafe", ["api_base of a"])


def test_a_key_that_runs_on_from_a_model_is_never_shown():
    text = "model_list:\n- model_name: a\n  litellm_params:\n    model: openai/x\n      sk-abcdefgh123\n"
    problem = refusal(policy_from, text, "config.yaml")
    assert "line 4: this name runs on" in problem and "abcdefgh" not in problem


def test_what_litellm_would_not_start_with():
    assert "Did you mean simple-shuffle?" in refusal(
        config_from, A, router_settings={"routing_strategy": "simple-shufle"}
    )
    text = yaml.safe_dump({"model_list": [A]}) + "---\nmore: 1\n"
    assert "line 6: LiteLLM will not start" in refusal(policy_from, text, "config.yaml")


def test_an_embedding_model_is_no_fallback_for_a_chat_model():
    embed = deployment("e", "openai/text-embedding-3-small")
    router = config_from(A, embed, router_settings={"fallbacks": [{"a": ["e"]}, {"e": ["a"]}]})
    assert found(cs.check(router), "useless-fallback") == ["a", "e"]


def test_a_rule_is_held_against_the_fallbacks_for_a_long_prompt():
    own = deployment("private", "hosted_vllm/llama", api_base=OWN_SERVER)
    rule = {"where": {"job": "private"}, "expect": {"provider": "vllm:8000"}}
    router = config_from(own, B, router_settings={"context_window_fallbacks": [{"private": ["b"]}]})
    (finding,) = cs.check(router, expect=[rule])
    assert (finding.code, finding.severity, finding.subject) == ("unproven-rule", "error", "private")
    with pytest.raises(cs.ExpectationError, match="when a prompt is too long"):
        cs.expect(router, [rule])
    assert cs.check(router, expect=[rule | {"where": {"job": "private", "scenario": "all-up"}}]).ok
    assert cs.diff(router, router.without_job("b"), expect=[rule]).existing.count("error") == 1


def test_a_list_of_group_names_is_told_the_models():
    assert "a is a job, and a list is made of models" in refusal(config_from(A, B).with_list, "b", ["a"])


ON_AZURE = deployment("a", "azure/prod", api_base="os.environ/EAST", base_model="azure/gpt-5.4")
ON_BEDROCK = deployment("a", "bedrock/us.anthropic.claude-sonnet-4-6", aws_region_name="us-east-1")
BARE = deployment("a", "gpt-5.4")


@pytest.mark.parametrize(
    ("entry", "column", "banned", "is_broken"),
    [
        (ON_AZURE, "provider", "azure", True),
        (ON_AZURE, "provider", "openai", False),
        (ON_AZURE, "model", "gpt-5.4", True),
        (ON_AZURE, "model", "openai/gpt-5.4", False),
        (ON_BEDROCK, "provider", "AWS", True),
        (ON_BEDROCK, "provider", "bedrock", True),
        (ON_BEDROCK, "provider", "anthropic", False),
        (BARE, "model", "openai/gpt-5.4", True),
        (BARE, "model", "azure/gpt-5.4", False),
        (deployment("a", "gemini/gemini-3.8-flash"), "model", "google/gemini-3.8-flash", True),
        (deployment("a", "openai/gpt-5.4", api_base=OWN_SERVER), "provider", "openai", False),
    ],
)
def test_a_rule_goes_by_what_a_deployment_really_is(entry, column, banned, is_broken):
    findings = cs.check(config_from(entry), expect={"expect": {column: {"not": banned}}})
    assert ("expectation" in codes(findings)) == is_broken


def test_a_vendor_goes_down_with_all_its_servers_and_regions():
    router = config_from(
        deployment("chat", "azure/east", api_base="os.environ/EAST", order=1),
        deployment("chat", "azure/west", api_base="https://west.openai.azure.com", order=2),
        deployment("chat", "bedrock/x", aws_region_name="us-east-1", order=3),
        deployment("chat", "openai/y", api_base="http://vllm:8000", order=4),
    )
    assert router.explain("chat", "azure").down == ("EAST", "west.openai.azure.com")
    assert router.explain("chat", "no-azure+bedrock").provider == "vllm:8000"
    assert router.sweep(scenarios="no-azure")["provider"].tolist() == ["bedrock/us-east-1"]
    # A server of one's own only speaks OpenAI's API.
    assert "openai" in refusal(router.explain, "chat", "openai")


def test_replacing_one_of_a_group_shows_no_move_for_the_others():
    old, new = (
        config_from(deployment("chat", model), deployment("chat", "groq/stays")) for model in ("xai/a", "xai/b")
    )
    assert [(move.old, move.new) for move in cs.diff(old, new).moves if not move.in_outage] == [("a", "b")]


def test_a_provider_with_its_vendors_name_is_one_provider_and_says_so():
    router = config_from(deployment("chat", "bedrock/x"), deployment("chat", "bedrock/y", aws_region_name="eu-west-1"))
    with pytest.warns(cs.InputWarning, match=r"bedrock/eu-west-1 stayed up. For all of them, say bedrock/\*"):
        assert router.explain("chat", "bedrock").runnable
    assert not router.explain("chat", "bedrock/*").runnable


@pytest.mark.parametrize(
    ("vendor", "model", "server"),
    [("azure", "azure_ai/x", "https://a.services.ai.azure.com"), ("openai", "openai/x", "https://eu.api.openai.com")],
)
def test_a_vendor_has_other_apis_and_regions(vendor, model, server):
    assert not config_from(deployment("chat", model, api_base=server)).explain("chat", vendor).runnable


def test_explain_and_resilience_name_the_models_that_would_fail():
    embed = deployment("e", "openai/text-embedding-3-small")
    router = config_from(deployment("old", "openai/gpt-4"), B, embed, router_settings={"fallbacks": [{"e": ["b"]}]})
    assert "Counted here, though its calls would fail: openai/gpt-4 (retired)." in str(router.explain("old"))
    assert "would fail" not in str(router.explain("b"))
    assert router.resilience().set_index("job")["failing"].to_dict() == {
        "old": ("openai/gpt-4 (retired)",),
        "b": (),
        "e": ("openai/gpt-5.6-terra (for chat)",),
    }
    assert "failing" not in config_from(B).resilience()
