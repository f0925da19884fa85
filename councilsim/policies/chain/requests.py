"""Tables of requests: those that a user gives, and those that are made up.

A *layer* is one place that may *offer* a request a model or an engine. A request holds each offer in a column of its
own, such as `session_model`.
"""

from collections.abc import Iterable, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd

from councilsim.core.cases import row_prefix
from councilsim.core.errors import MOST_PROBLEMS, Problems, unknown_name
from councilsim.core.frames import from_rows, look_up
from councilsim.core.precedence import ABSENT, Codes, Flags
from councilsim.policies.cases.table import coded_column, read_cases
from councilsim.policies.chain.config import Config, prefix

# From the highest down. The engine's `model` layer offers whatever engine the winning model implies.
MODEL_LAYERS = ("request", "meta", "session", "profile", "history", "default")
ENGINE_LAYERS = ("resume", "request", "model", "profile")

MODEL_OFFERS = tuple(f"{layer}_model" for layer in MODEL_LAYERS)
ENGINE_OFFERS = ("resume_engine", "request_engine", "profile_engine")
OFFERS = (*MODEL_OFFERS, *ENGINE_OFFERS)
PROFILE = "profile"
# What the request's model must be able to do.
REQUIRES = "requires"
INPUTS = (PROFILE, *OFFERS, REQUIRES)


class TrimmedColumn(NamedTuple):
    """A column's distinct `names` without their stray spaces, and each request's code among them."""

    names: list[str]
    codes: Codes


def read_requests(given: pd.DataFrame | None, *configs: Config) -> pd.DataFrame:
    """The given requests, checked and coded, or else made-up ones that try every layer."""
    table = _made_up_requests(configs) if given is None else given
    requests = read_cases(table, INPUTS, REQUIRES)
    profiles = sorted({*config.profiles for config in configs})
    problems = Problems()
    for row in rows_lacking_profile(requests, profiles)[: MOST_PROBLEMS + 1]:
        problem = unknown_name("profile", requests[PROFILE].iloc[row], profiles)
        problems.append(f"{row_prefix(requests)}{requests.index[row]}: {problem}")
    problems.raise_any()
    return requests


def trimmed(requests: pd.DataFrame, column: str) -> TrimmedColumn:
    """One input of the requests. If they lack it, it has a single absent code, which broadcasts to them all."""
    if column not in requests:
        return TrimmedColumn([], np.array([ABSENT], np.int8))
    values = coded_column(requests, column)
    return TrimmedColumn([name.strip() for name in values.categories.tolist()], values.codes)


def rows_lacking_profile(requests: pd.DataFrame, profiles: Iterable[str]) -> Codes:
    """The positions of the requests that name a profile which is not one of these."""
    allowed = {"", *profiles}
    column = trimmed(requests, PROFILE)
    is_lacking = np.array([name not in allowed for name in column.names], bool)
    return np.flatnonzero(look_up(is_lacking, column.codes, False))


def uses_profile(requests: pd.DataFrame, config: Config, profile_id: str) -> Flags:
    """Whether each request has this profile, by name or for want of one."""
    column = trimmed(requests, PROFILE)
    by_name = np.array([config.profile_id(name) == profile_id for name in column.names], bool)
    if_unnamed = config.profile_id(None) == profile_id
    return np.broadcast_to(look_up(by_name, column.codes, if_unnamed), len(requests))


def _made_up_requests(configs: Sequence[Config]) -> pd.DataFrame:
    """Each profile with each layer present or absent, and an engine that agrees or conflicts with the model's."""
    layers = ("request", "meta", "session", "history")
    model_choices = [(None, f"claude:{layer}-model") for layer in layers]
    resume_engines = (None, "opencode")
    profiles = dict.fromkeys([None, *(*config.profiles for config in configs)])
    rows: list[tuple[str | None, ...]] = []
    for profile in profiles:
        request_engines = dict.fromkeys([None, "claude", "codex", *_implied_engines(configs, profile)])
        rows += product([profile], *model_choices, resume_engines, request_engines)
    return from_rows(rows, (PROFILE, *(f"{layer}_model" for layer in layers), "resume_engine", "request_engine"))


def _implied_engines(configs: Sequence[Config], profile: str | None) -> list[str]:
    """The engines implied by the models that the configs offer to a request with this profile."""
    engines = []
    for config in configs:
        for model in (config.profile(profile).model, config.default_model):
            if model and config.implies_engine(model):
                engines.append(prefix(model))
    return engines
