import csv
from datetime import date

import pytest

from councilsim.models import facts
from councilsim.models.identity import covers, listed_facts, same_model
from councilsim.models.sellers import seller_of, seller_on
from councilsim.models.spelling import spelling_of

HAIKU = "claude-haiku-4-5"


@pytest.mark.parametrize(
    ("model", "spelling"),
    [
        (HAIKU, "claude-haiku-4-5-20251001"),
        (HAIKU, "anthropic/claude-haiku-4-5"),
        (HAIKU, "anthropic:claude-haiku-4-5"),
        (HAIKU, "bedrock/us-gov-east-1/anthropic.claude-haiku-4-5-20251001-v1:0"),
        (HAIKU, "us.anthropic.claude-haiku-4-5-20251001-v1:0"),
        (HAIKU, "vertex_ai/claude-haiku-4-5@20251001"),
        (HAIKU, "openrouter/anthropic/claude-haiku-4.5"),
        (HAIKU, "anthropic/claude-4.5-haiku"),
        (HAIKU, " Claude Haiku 4.5 "),
        ("claude-opus-5", "opus-5"),
        ("claude-opus-4", "claude-opus-4-0"),
        ("claude-3-5-sonnet-20241022", "claude-3-5-sonnet-v2@20241022"),
        ("claude-3-5-sonnet", "claude-3-5-sonnet-latest"),
        ("gpt-5.5", "gpt-5.5-2026-04-23"),
        ("gpt-5.6-luna", "gpt-5.6-luna-2026-07-09"),
        ("gpt-4", "gpt-4-0613"),
        ("gpt-3.5-turbo", "azure/gpt-35-turbo"),
        ("gemini-2.0-flash", "models/gemini-2.0-flash-001"),
    ],
)
def test_spellings_of_one_model(model, spelling):
    assert same_model(model, spelling) and same_model(spelling, model)


@pytest.mark.parametrize(
    ("model", "other"),
    [
        (HAIKU, "claude-haiku-4-6"),
        (HAIKU, "claude-haiku-4"),
        (HAIKU, "claude-haiku-45"),
        (HAIKU, "claude-hiaku-4-5"),
        (HAIKU, "claude-haiku-4-5x"),
        (HAIKU, "claude-haiku-4-5-20251002"),
        (HAIKU, "claude-haiku-4-5-2025100"),
        (HAIKU, "haiku"),
        ("claude-sonnet-5", "claude-sonnet-5-5"),
        ("gpt-5", "gpt-5-mini"),
        ("gpt-5", "gpt-5.5"),
        ("gpt-5.5", "gpt-5.5-pro-2026-04-23"),
        ("gpt-4", "gpt-4o"),
        ("gpt-4o", "ft:gpt-4o:team::1"),
        ("gpt-4o-2024-05-13", "gpt-4o-2024-08-06"),
        ("gemini-pro", "gemini-pro-latest"),
        ("llama3:8b", "llama3:70b"),
        ("qwen/qwen3-32b", "qwen/qwen3-32b:free"),
        ("amazon.titan-embed-text-v1", "amazon.titan-embed-text-v2:0"),
    ],
)
def test_a_sibling_or_a_typo_is_another_model(model, other):
    assert not same_model(model, other)


def test_what_a_written_name_covers():
    assert covers("gpt-4o", "azure/gpt-4o-2024-05-13") and covers("azure/gpt-4o", "gpt-4o")
    assert not covers("gpt-4o-2024-05-13", "gpt-4o") and not covers("azure/gpt-4o", "openai/gpt-4o")


def test_facts_are_a_sellers_and_a_snapshots():
    assert listed_facts("claude-3-haiku-20240307", "anthropic").retires == date(2026, 4, 20)
    assert listed_facts("claude-3-haiku", "bedrock").retires == date(2026, 9, 10)
    assert listed_facts("gpt-4o-2024-05-13", "openai").retires < listed_facts("gpt-4o", "openai").retires
    assert (
        listed_facts("claude-3-haiku-20240307", None) == listed_facts("claude-3-haikuu", "anthropic") == facts.Facts()
    )


def test_a_date_that_a_later_release_withdrew_is_gone():
    assert listed_facts(HAIKU, "anthropic") == facts.Facts(context=200_000, tools=True, images=True)


@pytest.mark.parametrize(
    ("provider", "model", "seller"),
    [
        ("OpenAI", "gpt-4", "openai"),
        ("bedrock/us-east-1", "us.anthropic.claude-sonnet-4-6", "bedrock"),
        ("east.example.com", "azure/gpt-4", "azure"),
        ("east.openai.azure.com", "gpt-4", "azure"),
        ("openrouter.ai", "openai/gpt-4", "openrouter"),
        ("localhost:8000", "openai/gpt-4", None),
        ("GATEWAY_URL", "anthropic/claude-3-haiku", None),
    ],
)
def test_who_sells(provider, model, seller):
    assert seller_on(provider, model) == seller


def test_a_name_alone_tells_its_prefix_or_its_maker():
    names = ["opus-5", "codex:gpt-5.5", "glm-5.3-flash", "groq/llama", "house/gpt-4", "tiny"]
    assert [seller_of(name) for name in names] == ["anthropic", "openai", "zai", "groq", None, None]


def test_the_file_is_sorted_and_spelt_as_it_is_looked_up():
    lines = facts._lines()
    assert lines == sorted(lines)
    models = {model for model, *_ in csv.reader(lines)}
    assert sum(len(facts.listed(model)) for model in models) == len(lines)
    # Otherwise the spelling rules have changed, and `make facts` is due.
    assert [
        model for model in models if model.startswith(("claude", "gpt")) and spelling_of(model).model != model
    ] == []
