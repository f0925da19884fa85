"""Print councilsim/models/providers.json. It runs in LiteLLM's own environment: see `make providers`."""

import json
from importlib.metadata import version
from urllib.parse import urlsplit

import litellm
from litellm.llms.openai_like.json_loader import JSONProviderRegistry

prefixes = {getattr(provider, "value", provider) for provider in litellm.provider_list}
prefixes |= set(JSONProviderRegistry.list_providers())

models = {}
for model, facts in sorted(litellm.model_cost.items()):
    # The table has finer names than the prefixes, such as `bedrock_converse` and `vertex_ai-language-models`.
    listed = facts.get("litellm_provider", "").removesuffix("_converse")
    provider = listed if listed in prefixes else listed.partition("-")[0]
    if "/" not in model and provider in prefixes:
        models.setdefault(provider, []).append(model)

hosts = {urlsplit(url if "://" in url else f"//{url}").hostname for url in litellm.openai_compatible_endpoints}
table = {
    "source": f"LiteLLM {version('litellm')} (Berri AI, MIT licence)",
    "prefixes": sorted(prefixes),
    "known_hosts": sorted(hosts),
    "models": dict(sorted(models.items())),
}
print(json.dumps(table, indent=1))
