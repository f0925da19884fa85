"""The entries of `model_list`. Each is a *deployment*, and those with one `model_name` are a *group*."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from councilsim.core import limits
from councilsim.core.errors import InputError, Problems, likely_meant
from councilsim.core.findings import WARNING, Finding
from councilsim.core.nodes import Node
from councilsim.core.tokens import HIGHEST_RATE, MILLION, Rates
from councilsim.io.editing.rewrite import LOOKS_SECRET
from councilsim.models.providers import litellm_prefix, litellm_table, one_name_each
from councilsim.models.purposes import PURPOSE_OF_MODE
from councilsim.policies.router.read.litellm.config import Config
from councilsim.policies.router.read.litellm.providers import provider_of, server_of, variable_in
from councilsim.policies.router.read.litellm.values import number_in

# Within a rank, LiteLLM shares by the first of these that any deployment which is up has.
WEIGHT_KEYS = ("weight", "rpm", "tpm")
PRICE_KEYS = (
    "input_cost_per_token",
    "output_cost_per_token",
    "cache_read_input_token_cost",
    "cache_creation_input_token_cost",
)
# The model `*` passes each call on to whichever provider the caller names.
ANY_PROVIDER = "any provider"
PREFIX_MEANT = {"google": "gemini", "together": "together_ai", "vertex": "vertex_ai", "aws": "bedrock"}


@dataclass(frozen=True)
class Deployment:
    """What decides a deployment's part in routing.

    Attributes:
        provider: None if LiteLLM has no provider for it, and drops it.
        weight_key: The position in `WEIGHT_KEYS` of the key that gave its `weight`.
        rates: Its own price.
        base_model: The model that it really is, where its name is one that its owner chose, as on Azure.
        purpose: What its `mode` says that it is for.
        entry: All of it, as it is written.
    """

    group: str
    model: str
    provider: str | None
    effort: str | None
    order: float | None
    weight: float | None
    weight_key: int | None
    id: str | None
    rates: Rates | None
    base_model: str | None
    purpose: str | None
    entry: Node


def read_deployments(config: Config) -> list[Deployment]:
    """Every deployment, in order."""
    if config["model_list"].given and not config["model_list"].is_list:
        raise config["model_list"].refuse("model_list must be a list. Start each deployment with a dash.")
    custom = {item["provider"].string for item in config["litellm_settings"]["custom_provider_map"].elements()}
    credentials = {
        item["credential_name"].string: item["credential_values"] for item in config.items("credential_list")
    }
    problems = Problems()
    deployments = []
    for entry in config.items("model_list"):
        with problems.collect():
            deployments.append(_deployment(entry, custom, credentials))
    problems.raise_any()

    names = one_name_each(filter(None, (deployment.provider for deployment in deployments)))
    return [replace(each, provider=names.get(each.provider or "")) for each in deployments]


def _deployment(entry: Node, custom: Collection[str | None], credentials: dict[str | None, Node]) -> Deployment:
    params = entry["litellm_params"]
    group = name_in(entry["model_name"])
    model = name_in(params["model"])
    if group is None or model is None:
        raise entry.refuse("a deployment needs a model_name, and a model under litellm_params. Check the indentation.")
    numbers = [_number(params[key] if params[key].given else entry[key], key) for key in WEIGHT_KEYS]
    weight_key = next((position for position, number in enumerate(numbers) if number and number > 0), None)
    effort = params["reasoning_effort"]
    credential = credentials.get(params["litellm_credential_name"].string or "")
    return Deployment(
        group,
        model,
        provider=_provider(model, params, credential, custom),
        effort=effort.string or effort["effort"].string,
        order=_number(params["order"], "order"),
        weight=None if weight_key is None else numbers[weight_key],
        weight_key=weight_key,
        id=entry["model_info"]["id"].string,
        rates=_rates(params, model) or _rates(entry["model_info"], model),
        base_model=name_in(entry["model_info"]["base_model"]) or name_in(params["base_model"]),
        purpose=PURPOSE_OF_MODE.get(entry["model_info"]["mode"].string or ""),
        entry=entry,
    )


def name_in(setting: Node) -> str | None:
    """The name of a group or a model, if that is what a setting holds."""
    name = setting.string
    if name is None:
        return None
    limits.within(len(name), limits.MODEL_NAME, f"{setting.where}: characters in a name", "Check the indentation.")
    limits.within(name.count("*"), limits.WILDCARDS, f"{setting.where}: wildcards in a name", "Use fewer.")
    # A lost colon or line break joins the next line, which may be a key, to this one.
    _, _, later_words = name.strip().partition(" ")
    if "\n" in name.strip() or "api_key" in name or "://" in name or LOOKS_SECRET.search(later_words):
        raise setting.refuse("this name runs on into other text. Check the colons and the indentation.")
    return name


def _number(setting: Node, key: str) -> float | None:
    number = number_in(setting)
    # One that comes from the environment is not known. The limits among them are noted as not modelled.
    is_a_limit_in_a_variable = key in ("rpm", "tpm") and variable_in(setting.string or "")
    if setting.given and number is None and not is_a_limit_in_a_variable:
        raise InputError(f"{setting.where}: {key} must be a number. Write it out.")
    return number


def _rates(mapping: Node, model: str) -> Rates | None:
    """Dollars for a token in the file, and for a million here. Cached tokens cost what input does, unless it says."""
    if not mapping.is_mapping or PRICE_KEYS[0] not in mapping.value:
        return None
    input_rate, output_rate, *cache_rates = (number_in(mapping[key]) for key in PRICE_KEYS)
    if output_rate is None and "embed" in model:
        output_rate = 0.0
    if input_rate is None or output_rate is None:
        return None
    rates = [input_rate, output_rate, *(input_rate if rate is None else rate for rate in cache_rates)]
    is_sound = all(0 <= rate <= HIGHEST_RATE for rate in rates)
    return tuple(round(rate * MILLION, 9) for rate in rates) if is_sound else None


def _provider(model: str, params: Node, credential: Node | None, custom: Collection[str | None]) -> str | None:
    bases = [params["api_base"], params["base_url"], *([credential["api_base"]] if credential else [])]
    api_base = next(filter(None, (base.string for base in bases)), None)
    server = None if api_base is None else server_of(api_base)
    if variable := variable_in(model):
        return server or variable

    stated = params["custom_llm_provider"].string
    written_prefix = stated or model.partition("/")[0]
    if written_prefix in custom:
        prefix: str | None = written_prefix
    elif stated:
        prefix = stated if stated in litellm_table().prefixes else None
    elif model == "*":
        return server or ANY_PROVIDER
    else:
        prefix = litellm_prefix(model)
    if prefix is None:
        return server if server in litellm_table().known_hosts else None
    return provider_of(prefix, server, params)


def unknown_provider(deployment: Deployment) -> Finding:
    """The finding for a deployment that LiteLLM drops."""
    prefix, slash, _ = deployment.model.partition("/")
    meant = (PREFIX_MEANT.get(prefix) or likely_meant(prefix, sorted(litellm_table().prefixes))) if slash else None
    remedy = "Start the model with its provider's prefix. For a server with OpenAI's API, that is openai/."
    return Finding(
        "unknown-provider",
        WARNING,
        message=f"LiteLLM has no provider for {deployment.model}, so it drops that deployment of {deployment.group}.",
        where=deployment.entry["litellm_params"]["model"].where,
        subject=deployment.model,
        example="It never serves a call.",
        remedy=f"Write {meant}/ for {prefix}/." if meant else remedy,
    )
