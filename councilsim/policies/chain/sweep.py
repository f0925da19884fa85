"""Requests, and the model and engine that each one gets."""

from collections.abc import Iterable
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from councilsim.core.cases import row_prefix
from councilsim.core.errors import MOST_PROBLEMS, InputError, unknown_name
from councilsim.core.frames import (
    categorical,
    code_type,
    from_rows,
    group_ids,
    in_threads,
    look_up,
    positions,
    text_type,
)
from councilsim.core.precedence import ABSENT, Codes, Flags, first_present, only_where
from councilsim.policies.cases.table import read_cases, with_outcomes
from councilsim.policies.chain.config import Config, prefix

MODEL_LAYERS = ("request", "meta", "session", "profile", "history", "default")
ENGINE_LAYERS = ("resume", "request", "model", "profile")
OFFERS = (*(f"{layer}_model" for layer in MODEL_LAYERS), "resume_engine", "request_engine", "profile_engine")
PROFILE, REQUIRES = "profile", "requires"
OUTCOMES = ("model", "model_source", "engine", "engine_source", "mismatch", "warning", "rejected")


def read_requests(given: Any, *configs: Config) -> pd.DataFrame:
    """The given requests, checked, or else made-up ones that try every layer."""
    requests = read_cases(_enumerated(configs) if given is None else given, (PROFILE, *OFFERS, REQUIRES), REQUIRES)
    profiles = {name for config in configs for name in config.profiles}
    if len(rows := lacking_profile(requests, profiles)[: MOST_PROBLEMS + 1]):
        bad = requests[PROFILE].iloc[rows].items()
        raise InputError(
            *(f"{row_prefix(requests)}{row}: {unknown_name('profile', name, sorted(profiles))}" for row, name in bad)
        )
    return requests


def lacking_profile(requests: pd.DataFrame, profiles: Iterable[str]) -> Codes:
    """The rows that name a profile which is not one of these."""
    allowed = {"", *profiles}
    names, codes = _trimmed(requests, PROFILE)
    lacking = np.array([name not in allowed for name in names], bool)
    return np.flatnonzero(look_up(lacking, codes, False) if lacking.any() else [])


def with_profile(requests: pd.DataFrame, config: Config, profile_id: str) -> Flags:
    """Whether each request has this profile, by name or for want of one."""
    names, codes = _trimmed(requests, PROFILE)
    has_it = np.array([config.profile_id(name) == profile_id for name in names], bool)
    return np.broadcast_to(look_up(has_it, codes, config.profile_id(None) == profile_id), len(requests))


def _enumerated(configs: Iterable[Config]) -> pd.DataFrame:
    """Each profile with each layer present or absent, and an engine that agrees or conflicts with the model's."""
    rows = []
    configs = list(configs)
    for profile in dict.fromkeys([None, *(name for config in configs for name in config.profiles)]):
        own = [(c, c.profile(profile).model) for c in configs]
        implied = [prefix(m) for c, model in own for m in (model, c.default_model) if m and c.implies_engine(m)]
        engines = dict.fromkeys([None, "claude", "codex", *implied])
        models = [(None, f"claude:{layer}-model") for layer in ("request", "meta", "session", "history")]
        rows += list(product([profile], *models, (None, "opencode"), engines))
    columns = ("request_model", "meta_model", "session_model", "history_model", "resume_engine", "request_engine")
    return from_rows(rows, (PROFILE, *columns))


def _trimmed(requests: pd.DataFrame, column: str) -> tuple[list[str], Codes]:
    if column not in requests:
        return [], np.array([ABSENT], np.int8)
    values: Any = requests[column].array
    return [name.strip() for name in values.categories.tolist()], values.codes


def offers(config: Config, requests: pd.DataFrame) -> tuple[list[str], dict[str, Codes]]:
    """What each layer offers each request, as codes into one list of names."""
    given = {column: _trimmed(requests, column) for column in OFFERS}
    configured = [config.default_model, *(value for profile in config.profiles.values() for value in profile)]
    written = [name for names, _ in given.values() for name in names]
    names = [name for name in dict.fromkeys([*written, *(value.strip() for value in configured if value)]) if name]

    def coded(values: Iterable[str | None], codes: Codes) -> Codes:
        recoded: Codes = look_up(positions((value and value.strip() for value in values), names), codes)
        return recoded

    offered = dict(zip(OFFERS, in_threads(lambda column: coded(*given[column]), OFFERS, len(requests))))
    ids, profile = _trimmed(requests, PROFILE)
    # The last profile is that of a request which names none.
    profiles = [config.profile(name) for name in (*ids, None)]

    def by_profile(values: list[str | None]) -> Codes:
        *named, unnamed = positions((value and value.strip() for value in values), names)
        offer: Codes = look_up(np.array(named, code_type(len(names))), profile, unnamed)
        return offer

    from_config = {
        "profile_model": by_profile([p.model for p in profiles]),
        "profile_engine": by_profile([p.engine for p in profiles]),
        "default_model": coded([config.default_model], np.zeros(1, np.int8)),
    }
    return names, offered | {c: first_present((offered[c], 0), (codes, 1))[0] for c, codes in from_config.items()}


def sweep(config: Config, requests: pd.DataFrame) -> pd.DataFrame:
    names, offered = offers(config, requests)
    ladder = ((offered[f"{layer}_model"], rank) for rank, layer in enumerate(MODEL_LAYERS))
    model, model_source = first_present(*ladder, (np.full(len(requests), ABSENT, np.int8), 0))
    implied = only_where(look_up(np.array([config.implies_engine(n) for n in names], bool), model, False), model)
    asked = np.broadcast_to(offered["request_engine"], model.shape)
    engines = (offered["resume_engine"], asked, implied, offered["profile_engine"])
    engine, engine_source = first_present(*((codes, rank) for rank, codes in enumerate(engines)))

    family = positions(map(prefix, names), list(dict.fromkeys(map(prefix, names))))
    rows = np.flatnonzero((asked >= 0) & (implied >= 0))
    rows = rows[family.take(asked.take(rows)) != family.take(implied.take(rows))]
    group, first = group_ids([(asked.take(rows), len(names)), (implied.take(rows), len(names))], len(rows))
    words = [
        f"The request asks for engine {names[asked[r]]!r}, but its model {names[implied[r]]!r} implies another."
        for r in rows[first]
    ]
    warning = np.full(len(requests), ABSENT, code_type(len(words)))
    warning[rows] = group
    mismatch = warning >= 0

    accepted, texts = ~mismatch if config.strict else np.ones_like(mismatch), text_type(names)
    values = (
        categorical(only_where(accepted, model), texts),
        categorical(only_where(accepted, model_source), MODEL_LAYERS),
        categorical(only_where(accepted, engine), texts),
        categorical(only_where(accepted, engine_source), ENGINE_LAYERS),
        mismatch,
        categorical(warning, text_type(words)),
        ~accepted,
    )
    return with_outcomes(requests, dict(zip(OUTCOMES, values)))
