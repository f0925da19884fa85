"""Candidates on which a job's calls would fail, though their provider is up."""

import pytest

import councilsim as cs
from tests.policies.router.samples import config_from, deployment
from tests.support import codes, found, policy_from

HAIKU = "anthropic/claude-haiku-4-5"
TERRA = "openai/gpt-5.6-terra"
EMBEDDING = "openai/text-embedding-3-small"


def sheet(*models):
    return policy_from("job,model\n" + "".join(f"chat,{model}\n" for model in models), "lists.csv")


@pytest.mark.parametrize(
    "other",
    [
        EMBEDDING,
        "openai/gpt-image-2",
        "openai/whisper-1",
        "cohere/rerank-v3.5",
        "voyage/voyage-3-large",
        "deepgram/nova-3",
    ],
)
def test_a_job_keeps_its_purpose(other):
    for old, new in ((HAIKU, other), (other, HAIKU)):
        diff = cs.diff(sheet(old), sheet(new))
        assert diff.outcome == "unsafe" and found(diff.introduced, "changed-purpose") == ["chat"]
        assert diff.change.stopped_jobs() == {"chat": "everywhere"}
    assert cs.diff(sheet(other), sheet("house/model-7")).ok


def test_a_fallback_for_another_purpose_is_a_lost_one():
    assert codes(cs.diff(sheet(HAIKU, TERRA), sheet(HAIKU, EMBEDDING)).introduced) == [
        "lost-fallback",
        "useless-fallback",
    ]
    assert cs.diff(sheet(HAIKU, TERRA), sheet(HAIKU, TERRA, EMBEDDING)).ok


def test_a_group_has_one_purpose():
    mixed = config_from(deployment("fast", TERRA), deployment("fast", EMBEDDING))
    assert found(cs.check(mixed), "mixed-purposes") == ["fast"]
    assert cs.diff(mixed, config_from(deployment("fast", TERRA))).ok
    assert cs.diff(config_from(deployment("fast", EMBEDDING)), mixed).outcome == "unsafe"


@pytest.mark.parametrize(
    "model",
    ["openai/claude-haiku-4-5", "anthropic/gpt-5.4", "gemini/gpt-5.4", "openai/meta-llama/Llama-3.3-70B-Instruct"],
)
def test_a_maker_sells_no_other_makers_model(model):
    old = config_from(deployment("chat", HAIKU))
    diff = cs.diff(old, config_from(deployment("chat", model)))
    assert diff.outcome == "unknown" and found(diff.introduced, "wrong-provider") == [model]
    assert cs.diff(old, config_from(deployment("chat", model, api_base="https://gateway.example.com"))).ok


def test_google_may_mean_vertex():
    assert not len(cs.check(policy_from("job,model,provider\nchat,claude-haiku-4-5,Google\n", "lists.csv")))


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("anthropic/claude-sonnet-4-6", "anthropic/claude-sonnet-4.6"),
        ("anthropic/claude-sonnet-4-6", "anthropic/Sonnet 4.6"),
        ("openai/gpt-5.6-terra", "openai/gpt-5-6-terra"),
        ("gemini/gemini-3.8-flash", "gemini/Gemini-3.8-Flash"),
        ("bedrock/us.anthropic.claude-haiku-4-5-20251001-v1:0", "bedrock/us.anthropic.claude-haiku-4-5-20251001"),
    ],
)
def test_litellm_sends_an_id_as_it_is_written(right, wrong):
    diff = cs.diff(config_from(deployment("chat", right)), config_from(deployment("chat", wrong)))
    (finding,) = diff.introduced
    assert diff.outcome == "unknown" and finding.remedy == f"Write it as {right.partition('/')[2]}."
    assert cs.diff(sheet(right), sheet(wrong)).ok


@pytest.mark.parametrize(
    "model",
    [
        "anthropic/claude-haiku-4-5-20251001",
        "anthropic/claude-sonnet-9",
        "azure/gpt-5-6-terra",
        "bedrock/converse/sa.anthropic.claude-haiku-4-5-20251001-v1:0",
        "openrouter/anthropic/claude-sonnet-4.6",
        "vertex_ai/claude-haiku-4-5@20251001",
    ],
)
def test_an_id_that_may_be_right_is_not_called_misspelt(model):
    assert "misspelt-model" not in codes(cs.check(config_from(deployment("chat", model))))


def test_a_mode_tells_the_purpose_of_an_unknown_model():
    old, new = (
        config_from(deployment("job", f"ollama/house-{mode[0]}") | {"model_info": {"mode": mode}})
        for mode in ("embedding", "chat")
    )
    assert codes(cs.diff(old, new).introduced) == ["changed-purpose"]


def test_an_id_that_a_wildcard_passes_on_is_checked_too():
    fallbacks = {"fallbacks": [{"chat": ["anthropic/claude-sonnet-4.6"]}]}
    router = config_from(deployment("chat", TERRA), deployment("anthropic/*", "anthropic/*"), router_settings=fallbacks)
    assert found(cs.check(router), "misspelt-model") == ["anthropic/claude-sonnet-4.6"]
