"""A million text requests against polars, on strings and on enums."""

import polars as pl

import councilsim as cs
from benchmarks import inputs
from benchmarks.timing import finish, race, target

requests, chain = inputs.requests(1_000_000), cs.Chain()
MODELS = {layer: pl.col(f"{layer}_model") for layer in ("request", "meta", "session", "profile", "history", "default")}
ENGINES = {
    "resume": pl.col("resume_engine"),
    "request": pl.col("request_engine"),
    "model": pl.col("implied"),
    "profile": pl.col("profile_engine"),
}
OUTCOMES = ["model", "model_source", "engine", "engine_source", "mismatch"]


def prefix(name):
    return name.str.split_exact(":", 1).struct[0].str.strip_chars()


def winner(layers, name):
    kinds = pl.Enum(list(layers))
    source = pl.coalesce(pl.when(offer.is_not_null()).then(pl.lit(layer, kinds)) for layer, offer in layers.items())
    return pl.coalesce(layers.values()).alias(name), source.alias(f"{name}_source")


def resolve(cleaned, implies, family):
    resolved = (
        cleaned.with_columns(*winner(MODELS, "model"))
        .with_columns(implied=pl.when(implies(pl.col("model"))).then("model"))
        .select(
            "model",
            "model_source",
            *winner(ENGINES, "engine"),
            mismatch=(family(ENGINES["request"]) != family(ENGINES["model"])).fill_null(False),
        )
    )
    return requests.assign(**resolved.collect(engine="streaming").to_pandas())


def on_strings():
    trimmed = pl.from_pandas(requests).lazy().select(pl.all().str.strip_chars())
    cleaned = trimmed.select(pl.when(pl.col(c) != "").then(c).alias(c) for c in requests)
    return resolve(cleaned, lambda model: prefix(model).str.to_lowercase().is_in(chain.engines), prefix)


def on_enums():
    """Text is worked on once for each distinct value."""
    coded = pl.from_pandas(requests).select(pl.all().cast(pl.Categorical(categories := pl.Categories.random())))
    written = categories.to_series().str.strip_chars()
    names = written.filter(written != "").unique()
    cleaned = coded.lazy().select(
        pl.lit(written.cast(pl.Enum(names), strict=False)).gather(pl.col(c).to_physical()).alias(c) for c in requests
    )
    families = pl.select(prefix(pl.lit(names))).to_series()
    return resolve(
        cleaned,
        lambda model: pl.lit(families.str.to_lowercase().is_in(chain.engines)).gather(model.to_physical()),
        lambda name: pl.lit(families.rank("dense")).gather(name.to_physical()),
    )


for peer in (on_strings, on_enums):
    assert chain.sweep(requests)[OUTCOMES].astype(str).equals(peer()[OUTCOMES].astype(str))
print("Chain")
times = race(councilsim=lambda: chain.sweep(requests), strings=on_strings, enums=on_enums)
target("times as fast as polars", min(times["strings"], times["enums"]) / times["councilsim"], at_least=2)
finish()
