"""Who sells a model. Facts and prices are a seller's: Bedrock may keep a model that its maker has retired."""

from functools import lru_cache

from councilsim.models.facts import listed
from councilsim.models.providers import SAME_PROVIDER, VENDOR_OF_HOST, litellm_table, vendor_of
from councilsim.models.spelling import spelling_of, without_prefix

# These give each customer a host of their own. Any other prefix may only name the API that some server speaks.
WITH_CUSTOMER_HOSTS = ("azure", "azure_ai", "bedrock", "databricks", "snowflake", "vertex_ai", "watsonx")
AZURE_HOSTS = (".openai.azure.com", ".cognitiveservices.azure.com")
OPENAI_REGIONS = ".api.openai.com"
# These sell no other maker's models.
WITH_OWN_MODELS_ALONE = ("anthropic", "deepseek", "gemini", "mistral", "openai", "xai")
# Names that stand for a maker where a harness or an engine is meant.
MAKER_OF_HARNESS = {"claude": "anthropic", "codex": "openai", "openai-codex": "openai", "kimi": "moonshot"}


def seller_named(provider: str) -> str | None:
    """The seller that a provider's name, region or host stands for, as LiteLLM calls it, or None."""
    name = provider.casefold().replace(" ", "").partition("/")[0]
    if name.endswith(AZURE_HOSTS):
        return "azure"
    if name.endswith(OPENAI_REGIONS):
        return "openai"
    name = SAME_PROVIDER.get(name) or VENDOR_OF_HOST.get(name) or MAKER_OF_HARNESS.get(name, name)
    return name if name in litellm_table().prefixes else None


@lru_cache(maxsize=4096)
def seller_on(provider: str, model: str) -> str | None:
    """The seller of a model that runs on a vendor or a server. Somebody's own server has none."""
    prefix = seller_named(spelling_of(model).prefix)
    return prefix if prefix in WITH_CUSTOMER_HOSTS and not seller_named(provider) else seller_named(provider)


@lru_cache(maxsize=4096)
def seller_of(model: str) -> str | None:
    """The seller of a model where only its name tells: its prefix, or else its maker."""
    spelling = spelling_of(model)
    if spelling.prefix:
        return seller_named(spelling.prefix)
    maker = vendor_of(model) or vendor_of(spelling.model)
    return None if maker is None else seller_named(maker)


def maker_of(model: str) -> str | None:
    """Who made a model, whoever sells it. None if its name does not tell."""
    return seller_of(without_prefix(model))


@lru_cache(maxsize=4096)
def foreign_maker(model: str, provider: str) -> str | None:
    """A known model's maker, if the provider is another maker that does not sell it."""
    seller = seller_named(provider)
    # People say `Google` for Vertex too, which sells many makers' models.
    if seller not in WITH_OWN_MODELS_ALONE or provider.casefold() == "google":
        return None
    sellers = {each for _, each in listed(spelling_of(model).model)}
    maker = vendor_of(without_prefix(model), preferred=[seller])
    if not sellers or seller in sellers or maker is None or seller_named(maker) == seller:
        return None
    return maker
