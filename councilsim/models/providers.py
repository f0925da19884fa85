"""Who serves a model, as far as its name tells. `providers.json` holds LiteLLM's prefixes and its bare model names."""

import json
import re
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

# Each family's pattern, and the names that its maker goes by. Bedrock's ids come first, since they hold another's name.
FAMILIES = (
    (r"^([a-z-]+\.)?(anthropic|amazon|meta|mistral|cohere|ai21)\.[a-z]", ("bedrock",)),
    (r"^ft:gpt", ("openai",)),
    (r"^claude.*@", ("vertex_ai",)),
    # These are run by someone other than their maker: `gpt-5 (Azure)`, `gpt-5 on Azure`, or Ollama's `llama3:8b`.
    (r"^gpt-oss|.*([(@:]| on | via )", ()),
    (r"^(anthropic|claude|sonnet|opus|haiku)\b", ("anthropic",)),
    (r"^(openai|gpt|chatgpt|codex|o[1-9]\b|text-embedding-(3|ada)|whisper|dall-e|tts-1)", ("openai",)),
    (r"^(google|gemini|gemma)", ("google", "gemini", "vertex_ai")),
    (r"^(mistral|mixtral|ministral|magistral|codestral|devstral|pixtral)", ("mistral",)),
    (r"^deepseek", ("deepseek",)),
    (r"^grok", ("xai",)),
    (r"^(command|cohere)\b", ("cohere",)),
    (r"^(kimi|moonshot)", ("moonshot",)),
    (r"^sonar\b", ("perplexity",)),
    (r"^llama", ("meta",)),
    (r"^qwen", ("alibaba", "dashscope")),
    (r"^glm\b", ("zai",)),
    (r"^minimax", ("minimax",)),
)
# Other names for a provider, in lower case and with no spaces: LiteLLM's prefixes for its other APIs, and people's.
SAME_PROVIDER = {
    **dict.fromkeys(("azureopenai", "azure_openai", "azure-openai", "microsoftazure"), "azure"),
    **dict.fromkeys(("aws", "awsbedrock", "aws-bedrock", "aws_bedrock", "amazonbedrock"), "bedrock"),
    **dict.fromkeys(("vertex", "vertexai", "vertex-ai", "googlevertex", "googlevertexai"), "vertex_ai"),
    **dict.fromkeys(("google", "googleai", "googleaistudio", "googlegemini"), "gemini"),
    **dict.fromkeys(("together", "togetherai"), "together_ai"),
    **dict.fromkeys(("fireworks", "fireworksai"), "fireworks_ai"),
    "mistralai": "mistral",
    "x-ai": "xai",
    "ai21_chat": "ai21",
    "aiohttp_openai": "openai",
    "anthropic_text": "anthropic",
    "azure_text": "azure",
    "cohere_chat": "cohere",
    "ollama_chat": "ollama",
    "sagemaker_chat": "sagemaker",
    "text-completion-codestral": "codestral",
    "text-completion-openai": "openai",
    "vertex_ai_beta": "vertex_ai",
    "watsonx_text": "watsonx",
}
# A company's name stands for these other APIs of its own too.
ALSO_RUNS = {("google", "vertex_ai"), ("azure", "azure_ai"), ("aws", "sagemaker"), ("aws", "bedrock_mantle")}
VENDOR_OF_HOST = {
    "api.anthropic.com": "anthropic",
    "api.cerebras.ai": "cerebras",
    "api.cohere.ai": "cohere",
    "api.cohere.com": "cohere",
    "api.deepinfra.com": "deepinfra",
    "api.deepseek.com": "deepseek",
    "api.fireworks.ai": "fireworks_ai",
    "api.groq.com": "groq",
    "api.minimax.io": "minimax",
    "api.minimaxi.com": "minimax",
    "api.mistral.ai": "mistral",
    "api.moonshot.ai": "moonshot",
    "api.moonshot.cn": "moonshot",
    "api.openai.com": "openai",
    "api.perplexity.ai": "perplexity",
    "api.sambanova.ai": "sambanova",
    "api.together.ai": "together_ai",
    "api.together.xyz": "together_ai",
    "api.x.ai": "xai",
    "api.z.ai": "zai",
    "dashscope-intl.aliyuncs.com": "dashscope",
    "dashscope.aliyuncs.com": "dashscope",
    "generativelanguage.googleapis.com": "gemini",
    "integrate.api.nvidia.com": "nvidia_nim",
    "localhost:11434": "ollama",
    "openrouter.ai": "openrouter",
}


class LiteLLMTable(NamedTuple):
    """The `prefixes` that LiteLLM takes, the hosts on which it needs none, and the prefix of each bare model.

    That is None for a model, such as `deepseek-chat`, that it knows and yet does not take without a prefix. The
    `credential_keys` are the parameters that a named credential may hold.
    """

    prefixes: frozenset[str]
    known_hosts: frozenset[str]
    prefix_of_model: dict[str, str | None]
    credential_keys: tuple[str, ...]


@cache
def litellm_table() -> LiteLLMTable:
    """What LiteLLM knows of providers."""
    data = json.loads(Path(__file__).with_name("providers.json").read_bytes())
    prefix_of_model = {model: prefix or None for prefix, models in data["models"].items() for model in models}
    return LiteLLMTable(
        frozenset(data["prefixes"]), frozenset(data["known_hosts"]), prefix_of_model, tuple(data["credential_keys"])
    )


def provider_key(name: str) -> str:
    """What all the names of one provider have in common."""
    vendor, slash, region = name.casefold().replace(" ", "").partition("/")
    return (SAME_PROVIDER.get(vendor) or VENDOR_OF_HOST.get(vendor, vendor)) + slash + region


def covers_provider(written: str, name: str) -> bool:
    """Whether a provider that a team wrote in a rule takes in this one, in any of its regions unless it names one."""
    key = provider_key(name)
    vendor, _, _ = key.partition("/")
    return provider_key(written) in (key, vendor) or (written.casefold(), vendor) in ALSO_RUNS


def one_name_each(providers: Iterable[str]) -> dict[str, str]:
    """What to call each of a file's providers, so that two names for one are not taken for two.

    Such are `OpenAI`, `openai` and `api.openai.com`. A provider that the file names in one way keeps that name.
    """
    spellings: dict[str, dict[str, None]] = {}
    for name in providers:
        spellings.setdefault(provider_key(name), {})[name] = None
    return {name: min(names, key=len) for names in spellings.values() for name in names}


def vendor_of(model: str, preferred: Sequence[str] = ()) -> str | None:
    """The maker of a model with no prefix, or None. Where it has several names, one that is `preferred` is used."""
    for pattern, names in FAMILIES:
        if re.match(pattern, model.lower()):
            return next((name for name in (*preferred, *names) if name in names), None)
    return litellm_table().prefix_of_model.get(model)


@lru_cache(maxsize=4096)
def litellm_prefix(model: str) -> str | None:
    """The prefix that LiteLLM gives a model's name, or None if it has none for it.

    Its table drops old models and lags behind new ones, so a bare name that is not there is judged by its family.
    """
    table = litellm_table()
    prefix, slash, _ = model.partition("/")
    if slash:
        return prefix if prefix in table.prefixes else None
    if model in table.prefix_of_model:
        return table.prefix_of_model[model]
    vendor = vendor_of(model, preferred=["vertex_ai"])
    # The other vendors' models have always needed their prefix.
    return vendor if vendor in ("anthropic", "bedrock", "cohere", "openai", "vertex_ai") else None
