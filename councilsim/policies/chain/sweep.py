"""The model and the engine that each request gets.

Models and engines are codes into one list of names. An array is by request unless its name says otherwise, and one
that is the same for every request may have length 1.
"""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from councilsim.core.blocks import Format
from councilsim.core.frames import categorical, code_type, group_ids, in_threads, look_up, positions, text_type
from councilsim.core.precedence import ABSENT, Codes, coalesce, first_present, only_where
from councilsim.policies.cases.table import Column, with_outcomes
from councilsim.policies.chain.config import Config, prefix
from councilsim.policies.chain.requests import ENGINE_LAYERS, MODEL_LAYERS, MODEL_OFFERS, OFFERS, PROFILE, trimmed

OUTCOMES = ("model", "model_source", "engine", "engine_source", "mismatch", "warning", "rejected")
FORMATS: Mapping[str, Format] = {
    **dict.fromkeys(("model", *MODEL_OFFERS), "model"),
    "model_source": "layer",
    "engine_source": "layer",
}


class Offers(NamedTuple):
    """What the layers offer each request: for each column in `OFFERS`, `codes` into the `names`."""

    names: list[str]
    codes: dict[str, Codes]


def offers(config: Config, requests: pd.DataFrame) -> Offers:
    """What each layer offers each request: the request's own column, or where that is blank, the config."""
    columns = {column: trimmed(requests, column) for column in OFFERS}
    written: list[str | None] = [*column.names for column in columns.values()]
    written.append(config.default_model)
    for profile in config.profiles.values():
        written += [profile.model, profile.engine]
    names = [name for name in dict.fromkeys(_stripped(written)) if name]

    def coded(values: Iterable[str | None]) -> Codes:
        return positions(_stripped(values), names)

    def own_offer(column: str) -> Codes:
        return look_up(coded(columns[column].names), columns[column].codes)

    codes = dict(zip(OFFERS, in_threads(own_offer, OFFERS, len(requests))))

    profile_column = trimmed(requests, PROFILE)
    profiles = [config.profile(name) for name in profile_column.names]
    unnamed_model, unnamed_engine = coded(config.profile(None))
    from_config = {
        "profile_model": look_up(coded(profile.model for profile in profiles), profile_column.codes, unnamed_model),
        "profile_engine": look_up(coded(profile.engine for profile in profiles), profile_column.codes, unnamed_engine),
        "default_model": coded([config.default_model]),
    }
    for column, offer in from_config.items():
        codes[column] = coalesce(codes[column], offer)
    return Offers(names, codes)


def _stripped(values: Iterable[str | None]) -> list[str]:
    return [(value or "").strip() for value in values]


def sweep(config: Config, requests: pd.DataFrame) -> pd.DataFrame:
    """Requests from `read_requests`, then their `OUTCOMES`."""
    count = len(requests)
    names, offered = offers(config, requests)
    model, model_source = _highest_offer(offered, "model", MODEL_LAYERS)

    implies_engine_by_name = np.array([config.implies_engine(name) for name in names], bool)
    # Such a model's whole name is offered as the engine.
    implied_engine = only_where(look_up(implies_engine_by_name, model, False), model)
    engine, engine_source = _highest_offer({**offered, "model_engine": implied_engine}, "engine", ENGINE_LAYERS)

    warning = _mismatch_warnings(
        names,
        asked=np.broadcast_to(offered["request_engine"], count),
        implied=np.broadcast_to(implied_engine, count),
    )
    mismatch = warning.codes != ABSENT
    accepted = ~mismatch if config.strict else np.ones(count, bool)

    name_type = text_type(names)
    outcomes: dict[str, Column] = {
        "model": categorical(only_where(accepted, model), name_type),
        "model_source": categorical(only_where(accepted, model_source), MODEL_LAYERS),
        "engine": categorical(only_where(accepted, engine), name_type),
        "engine_source": categorical(only_where(accepted, engine_source), ENGINE_LAYERS),
        "mismatch": mismatch,
        "warning": warning,
        "rejected": ~accepted,
    }
    return with_outcomes(requests, outcomes)


def _highest_offer(offered: Mapping[str, Codes], field: str, layers: tuple[str, ...]) -> tuple[Codes, Codes]:
    """The model or the engine that wins, and the position of its layer."""
    ladder = [(offered[f"{layer}_{field}"], position) for position, layer in enumerate(layers)]
    return first_present(*ladder)


def _mismatch_warnings(names: list[str], asked: Codes, implied: Codes) -> pd.Categorical:
    """A warning for each request that asks for one engine while its model implies another. The rest have none."""
    prefixes = [prefix(name) for name in names]
    prefix_by_name = positions(prefixes, list(dict.fromkeys(prefixes)))
    with_both = np.flatnonzero((asked != ABSENT) & (implied != ABSENT))
    disagree = prefix_by_name.take(asked.take(with_both)) != prefix_by_name.take(implied.take(with_both))
    rows = with_both[disagree]

    # Requests with the same engine and model share one text.
    pairs = [(asked.take(rows), len(names)), (implied.take(rows), len(names))]
    pair_of_row, first_of_pair = group_ids(pairs, len(rows))
    texts = [
        f"The request asks for engine {names[asked[row]]!r}, but its model {names[implied[row]]!r} implies another."
        for row in rows[first_of_pair]
    ]
    codes = np.full(len(asked), ABSENT, code_type(len(texts)))
    codes[rows] = pair_of_row
    return categorical(codes, text_type(texts))
