"""A council's scenarios and layers, as people say them."""

from councilsim.core.words import with_and
from councilsim.policies.council.rules.spec import DEGRADED, Spec


def provider_words(provider: str) -> str:
    """A provider's name, with a capital."""
    return provider[:1].upper() + provider[1:]


def scenario_words(spec: Spec, scenario: str) -> str:
    """What a host in some scenario has, such as `Claude and Codex` or `Claude only`."""
    if scenario not in spec.scenarios:
        return "no provider" if scenario == DEGRADED else scenario
    harnesses = spec.scenarios[scenario].harnesses
    providers = [provider_words(name) for name, harness in spec.providers.items() if harness in harnesses]
    if not providers:
        return scenario
    return f"{providers[0]} only" if len(providers) == 1 else with_and(providers)
