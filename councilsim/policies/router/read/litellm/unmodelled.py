"""The settings that can change who serves a call, and that councilsim does not work out."""

import re
from collections.abc import Iterator, Mapping, Sequence

from councilsim.core.nodes import Node
from councilsim.policies.router.read.digest import digest_of
from councilsim.policies.router.read.litellm.config import Config
from councilsim.policies.router.read.litellm.deployments import Deployment
from councilsim.policies.router.read.litellm.fallbacks import ANY, Fallbacks
from councilsim.policies.router.read.litellm.faults import OTHER_LISTS
from councilsim.policies.router.read.litellm.servers import unmodelled_servers
from councilsim.policies.router.read.litellm.values import is_in_use
from councilsim.policies.router.read.litellm.walk import Names, Walk
from councilsim.policies.router.rules.lists import Unmodelled

BUDGETS = ("max_budget", "budget_duration")
IN_SECTIONS = {
    "router_settings": (
        *OTHER_LISTS,
        *("enable_tag_filtering", "tag_filtering_match_any", "tag_routing_prefix", "routing_groups", "plugins"),
        *("provider_budget_config", "default_max_parallel_requests", "default_litellm_params", "disable_cooldowns"),
        *("enable_pre_call_checks", "optional_pre_call_checks", "model_group_affinity_config", "disable_fallbacks"),
    ),
    "litellm_settings": (
        *OTHER_LISTS,
        *BUDGETS,
        *("model_alias_map", "model_group_settings", "tag_budget_config", "default_team_params"),
        *("default_team_settings", "max_internal_user_budget", "max_end_user_budget", "max_user_budget"),
        *("default_key_generate_params", "upperbound_key_generate_params", "priority_reservation"),
        *("vertex_location", "api_base", "use_litellm_proxy"),
    ),
    "general_settings": (
        *BUDGETS,
        *("store_model_in_db", "max_parallel_requests", "global_max_parallel_requests", "completion_model"),
    ),
}
LIMITS = (*BUDGETS, "rpm", "tpm", "itpm", "otpm", "rpd", "tpd", "max_parallel_requests")
IN_PARAMS = (
    *("fallbacks", "context_window_fallback_dict", *OTHER_LISTS, "disable_fallbacks", "tags", "tag_regex"),
    *("mock_response", "use_litellm_proxy", "aws_bedrock_runtime_endpoint", "azure_endpoint", "model_id"),
    *("deployment_id", "mock_timeout", "mock_testing_fallbacks", "mock_testing_rate_limit_error"),
    *("mock_testing_context_fallbacks", "mock_testing_content_policy_fallbacks"),
)
# A gateway such as OpenRouter routes by these.
IN_EXTRA_BODY = ("model", "models", "provider", "route")
IN_MODEL_INFO = ("tags", "access_groups", "team_id", "supported_environments", "blocked")
MODELLED_ROUTER_KEYS = ("fallbacks", "default_fallbacks", "max_fallbacks", "model_group_alias", "routing_strategy")
# These keys of `router_settings` decide how soon a failure is noticed, or nothing, and never who serves after it.
HARMLESS_ROUTER_KEY = re.compile(r"redis|cach|timeout|retr(y|ies)|allowed_fails|cooldown_time|verbose|debug|alert|ttl")

# A setting's name, its value, and its place.
Use = tuple[str, object, Node]


def unmodelled_settings(
    config: Config,
    deployments: Sequence[Deployment],
    fallbacks: Fallbacks,
    names: Names,
    walks: Mapping[str, Walk],
) -> dict[str, Unmodelled]:
    """Those that the config uses, by name."""
    uses: dict[str, list[Use]] = {}
    for use in (*_in_sections(config), *_in_deployments(deployments, names), *_in_lists(fallbacks, names, walks)):
        uses.setdefault(use[0], []).append(use)
    unmodelled = {
        name: Unmodelled(digest_of(sorted(digest_of(value) for _, value, _ in own)), own[0][2].where)
        for name, own in uses.items()
    }
    unmodelled |= _limits(deployments) | unmodelled_servers(config, deployments)

    known = (*MODELLED_ROUTER_KEYS, *IN_SECTIONS["router_settings"])
    others = {
        key: setting
        for key, setting in config["router_settings"].members().items()
        if key not in known and not HARMLESS_ROUTER_KEY.search(key)
    }
    if others:
        # They are not named, since a key that councilsim does not know may be a stray secret.
        lines = ", ".join(str(setting.line) for setting in others.values())
        where = f"{config['router_settings'].source}, line {lines}"
        digest = digest_of({key: setting.value for key, setting in others.items()})
        unmodelled["router_settings (another key)"] = Unmodelled(digest, where, in_report=False)
    return unmodelled


def _limits(deployments: Sequence[Deployment]) -> dict[str, Unmodelled]:
    """Each group's rate limits and budgets, in the order of its deployments, wherever those may move to."""
    settings: dict[tuple[str, str], list[Node]] = {}
    for deployment in deployments:
        for mapping in (deployment.entry["litellm_params"], deployment.entry):
            for key in LIMITS:
                if key in mapping.value and is_in_use(mapping[key]):
                    settings.setdefault((key, deployment.group), []).append(mapping[key])
    return {
        f"{key} of {group}": Unmodelled(digest_of([each.value for each in own]), own[0].where, job=group)
        for (key, group), own in settings.items()
    }


def _in_sections(config: Config) -> Iterator[Use]:
    for section, keys in IN_SECTIONS.items():
        for key in keys:
            setting = config[section][key]
            if is_in_use(setting):
                yield f"{section}.{key}", setting.value, setting


def _in_deployments(deployments: Sequence[Deployment], names: Names) -> Iterator[Use]:
    for deployment in deployments:
        entry = deployment.entry
        params = entry["litellm_params"]
        # In a group of several it matters which one has the setting. A lone one's new model is no change to it.
        owner = (deployment.provider, deployment.model) if len(names.groups.get(deployment.group, ())) > 1 else None
        places = ((params, IN_PARAMS), (entry["model_info"], IN_MODEL_INFO), (params["extra_body"], IN_EXTRA_BODY))
        for mapping, keys in places:
            for key, setting in mapping.among(keys).items():
                if is_in_use(setting):
                    name = f"extra_body.{key}" if keys is IN_EXTRA_BODY else key
                    yield f"{name} of {deployment.group}", (owner, setting.value), setting
        if deployment.model.startswith("auto_router/"):
            yield f"auto_router of {deployment.group}", params.value, params


def _in_lists(fallbacks: Fallbacks, names: Names, walks: Mapping[str, Walk]) -> Iterator[Use]:
    for each in fallbacks.lists:
        for target in each.targets:
            if len(target.setting.members()) > 1:
                yield f"parameters in a target of {each.key}", target.setting.value, target.setting
            # Callers can ask for a name that only a wildcard, an id or a model matches. It is no job, and has a list.
            if each.key != ANY and each.key not in walks and names.find(each.key).deployments:
                yield f"fallbacks of {each.key}", [other.name for other in each.targets], target.setting
