import pytest

from councilsim.models.providers import litellm_prefix, one_name_each, vendor_of


@pytest.mark.parametrize(
    ("model", "vendor"),
    [("GPT-5", "openai"), ("o3-mini", "openai"), ("us.anthropic.claude-x", "bedrock"), ("olmo", None), ("o365", None)],
)
def test_a_vendor_is_told_by_family(model, vendor):
    assert vendor_of(model) == vendor


@pytest.mark.parametrize(
    ("model", "prefix"),
    [
        ("groq/openai/x", "groq"),
        ("google/x", None),
        ("gemini-2.5-pro", "vertex_ai"),
        ("llama3", None),
        ("deepseek-chat", None),
    ],
)
def test_litellms_prefix(model, prefix):
    assert litellm_prefix(model) == prefix


def test_only_names_for_one_provider_are_merged():
    names = one_name_each(["api.openai.com", "openai", "cohere_chat", "bedrock/a", "bedrock/b"])
    assert list(names.values()) == ["openai", "openai", "cohere_chat", "bedrock/a", "bedrock/b"]
