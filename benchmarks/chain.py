"""A million text requests against polars, on strings and on enums."""

import polars as pl

import councilsim as cs
from benchmarks import inputs
from benchmarks.timing import finish, race, target

MODEL_LAYERS = ("request", "meta", "session", "profile", "history", "default")
MODEL_OFFERS = {layer: pl.col(f"{layer}_model") for layer in MODEL_LAYERS}
ENGINE_OFFERS = {
    "resume": pl.col("resume_engine"),
    "request": pl.col("request_engine"),
    "model": pl.col("implied"),
    "profile": pl.col("profile_engine"),
}
OUTCOMES = ["model", "model_source", "engine", "engine_source", "mismatch"]

requests = inputs.requests(1_000_000)
chain = cs.Chain()


def prefix(name):
    return name.str.split_exact(":", 1).struct[0].str.strip_chars()


def winner(offers, field):
    """Expressions for the first offer that is present, and for its layer."""
    layers = pl.Enum(list(offers))
    source = pl.coalesce(pl.when(offer.is_not_null()).then(pl.lit(layer, layers)) for layer, offer in offers.items())
    return pl.coalesce(offers.values()).alias(field), source.alias(f"{field}_source")


def resolve(cleaned, implies_engine, prefix_of):
    """The requests with their outcomes. `cleaned` has them trimmed, with blanks as nulls."""
    mismatch = prefix_of(ENGINE_OFFERS["request"]) != prefix_of(ENGINE_OFFERS["model"])
    resolved = (
        cleaned.with_columns(*winner(MODEL_OFFERS, "model"))
        .with_columns(implied=pl.when(implies_engine(pl.col("model"))).then("model"))
        .select("model", "model_source", *winner(ENGINE_OFFERS, "engine"), mismatch=mismatch.fill_null(False))
    )
    return requests.assign(**resolved.collect(engine="streaming").to_pandas())


def on_strings():
    trimmed = pl.from_pandas(requests).lazy().select(pl.all().str.strip_chars())
    cleaned = trimmed.select(pl.when(pl.col(column) != "").then(column).alias(column) for column in requests)
    return resolve(
        cleaned,
        implies_engine=lambda model: prefix(model).str.to_lowercase().is_in(chain.engines),
        prefix_of=prefix,
    )


def on_enums():
    """Text is worked on once for each distinct value."""
    categories = pl.Categories.random()
    coded = pl.from_pandas(requests).select(pl.all().cast(pl.Categorical(categories)))
    trimmed = categories.to_series().str.strip_chars()
    names = trimmed.filter(trimmed != "").unique()
    name_by_category = pl.lit(trimmed.cast(pl.Enum(names), strict=False))
    cleaned = coded.lazy().select(
        name_by_category.gather(pl.col(column).to_physical()).alias(column) for column in requests
    )

    prefixes = pl.select(prefix(pl.lit(names))).to_series()
    implies_engine_by_name = pl.lit(prefixes.str.to_lowercase().is_in(chain.engines))
    prefix_by_name = pl.lit(prefixes.rank("dense"))
    return resolve(
        cleaned,
        implies_engine=lambda model: implies_engine_by_name.gather(model.to_physical()),
        prefix_of=lambda name: prefix_by_name.gather(name.to_physical()),
    )


for peer in (on_strings, on_enums):
    assert chain.sweep(requests)[OUTCOMES].astype(str).equals(peer()[OUTCOMES].astype(str))
print("Chain")
times = race(councilsim=lambda: chain.sweep(requests), strings=on_strings, enums=on_enums)
target("times as fast as polars", min(times["strings"], times["enums"]) / times["councilsim"], at_least=2)
finish()
