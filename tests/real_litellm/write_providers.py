"""Print councilsim/models/providers.json. It runs in LiteLLM's own environment: see `make providers`."""

import json
from importlib.metadata import version
from urllib.parse import urlsplit

import litellm
from litellm.litellm_core_utils.get_llm_provider_logic import inferred_provider
from litellm.llms.openai_like.json_loader import JSONProviderRegistry
from litellm.types.router import CredentialLiteLLMParams

prefixes = {getattr(provider, "value", provider) for provider in litellm.provider_list}
prefixes |= set(JSONProviderRegistry.list_providers())

litellm.suppress_debug_info = True
models = {}
for model in sorted(litellm.model_cost):
    if "/" not in model:
        # A model may be in the table, and still need its prefix. Those go under "".
        models.setdefault(inferred_provider(model) or "", []).append(model)

hosts = {urlsplit(url if "://" in url else f"//{url}").hostname for url in litellm.openai_compatible_endpoints}
table = {
    "source": f"LiteLLM {version('litellm')} (Berri AI, MIT licence)",
    "prefixes": sorted(prefixes),
    "known_hosts": sorted(hosts),
    "credential_keys": sorted(CredentialLiteLLMParams.model_fields),
    "models": dict(sorted(models.items())),
}
print(json.dumps(table, indent=1))
