"""When two names are one model. A prefix, a date or a cloud's spelling makes no other model; anything else does."""

import re
from collections.abc import Collection, Iterable
from functools import lru_cache
from typing import NamedTuple

from councilsim.core.errors import InputError, nearest
from councilsim.models.facts import Facts, listed, listed_models
from councilsim.models.providers import provider_key
from councilsim.models.spelling import spelling_of, without_prefix

# What a remedy has for a successor that is not known.
PLACEHOLDER = "NEW"
# How alike, from 0 to 1, two names must be for one to be taken for a slip.
SLIP = 0.88
DASH_IN_A_VERSION = re.compile(r"(?<=\b\d)-(?=\d\b)")
NUMBERS = re.compile(r"\d+")


class Identity(NamedTuple):
    """A `model`, and its `snapshot` if it has several and the name says which."""

    model: str
    snapshot: str = ""

    def may_be(self, other: Identity) -> bool:
        """Whether these are one model. A name with no date stands for any of its snapshots."""
        snapshots_differ = bool(self.snapshot and other.snapshot) and self.snapshot != other.snapshot
        return self.model == other.model and not snapshots_differ


@lru_cache(maxsize=16_384)
def identity_of(name: str) -> Identity:
    """The model that a name stands for."""
    _, model, snapshot = spelling_of(name)
    if not snapshot:
        return Identity(model)
    snapshots = {each for each, _ in listed(model) if each}
    if snapshots and snapshot not in snapshots:
        # It may be a slip of the finger, so it is taken for no model that is known.
        return Identity(f"{model}-{snapshot}")
    return Identity(model, snapshot if len(snapshots) > 1 else "")


def same_model(one: str, other: str) -> bool:
    """Whether two names are one model."""
    return identity_of(one).may_be(identity_of(other))


def covers(written: str, name: str) -> bool:
    """Whether a model that a team wrote in a rule or a statement takes in this name.

    `gpt-5` covers `azure/gpt-5` and `gpt-5-2025-08-07`. With a prefix, it covers no name that has another.
    """
    prefixes = {provider_key(spelling_of(each).prefix) for each in (written, name)}
    if "" not in prefixes and len(prefixes) > 1:
        return False
    stated = identity_of(written)
    named = identity_of(name)
    return stated.model == named.model and stated.snapshot in ("", named.snapshot)


def best_match(name: str, choices: Iterable[str]) -> str | None:
    """The choice that is the same model as a name. One that is spelt alike comes first, then one with its snapshot."""
    matching = [choice for choice in choices if same_model(choice, name)]
    return max(matching, key=lambda choice: (choice == name, identity_of(choice) == identity_of(name)), default=None)


def refuse_a_slip(new: str, in_use: Iterable[str]) -> None:
    """Refuse a new model's name that is a placeholder, or a real model's in use with a letter or two wrong."""
    if new == PLACEHOLDER:
        raise InputError(f"put the successor's name in place of {PLACEHOLDER}.")
    if listed(identity_of(new).model):
        return
    own = without_prefix(new)
    tails = (without_prefix(name) for name in in_use if listed(identity_of(name).model))
    if meant := _nearest_of_one_version(own, tails):
        raise InputError(f"no model called {new} is known. Did you mean {meant}? If not, add it to the file yourself.")


def likely_model(name: str) -> str | None:
    """The known model that an unknown name is a letter or two away from, if there is one."""
    model = identity_of(name).model
    # A tag, as in `llama3.1:8b`, is Ollama's own way to name a model.
    if listed(model) or ":" in name:
        return None
    # `claude-` is often left out.
    forms = (model, f"claude-{model}")
    meant = next(filter(None, (_nearest_of_one_version(form, listed_models()) for form in forms)), None)
    # The facts have a dash for each point in a version, as only Claude's own names do.
    return meant if meant is None or meant.startswith("claude") else DASH_IN_A_VERSION.sub(".", meant, count=1)


def _nearest_of_one_version(name: str, choices: Iterable[str]) -> str | None:
    """Another version of a model is no slip: it is just what a successor is."""
    version = NUMBERS.findall(name)
    alike = [choice for choice in choices if NUMBERS.findall(choice) == version]
    # In a short name, two letters that change places are a large share of it.
    with_the_same_letters = (choice for choice in alike if sorted(choice) == sorted(name))
    return nearest(name, alike, SLIP) or next(with_the_same_letters, None)


def refuse_what_matches_nothing(written: str, in_use: Collection[str]) -> None:
    """Refuse a model in a rule that is none of those in use, if it seems to be meant for some: it could never fail."""
    if any(covers(written, name) for name in in_use):
        return
    if "*" in written or "," in written:
        raise InputError(f"{written!r} is not one model. Give each by its whole name, in a list such as [a, b].")
    model = identity_of(written).model
    if listed(model):
        return
    real_ones = {identity_of(name).model: name for name in sorted(in_use) if listed(identity_of(name).model)}
    of_that_family = (each for each in real_ones if model.isalpha() and model in each.split("-"))
    if meant := _nearest_of_one_version(model, real_ones) or next(of_that_family, None):
        raise InputError(f"no model is written {written!r} here. Did you mean {real_ones[meant]!r}?")


def listed_facts(name: str, seller: str | None) -> Facts:
    """What the shipped table says of a model at one seller. A name with no row of its own has its nearest one's."""
    model = identity_of(name).model
    by_snapshot = {snapshot: facts for (snapshot, each), facts in listed(model).items() if each == seller}
    own_snapshot = spelling_of(name).snapshot
    if own_snapshot in by_snapshot:
        return by_snapshot[own_snapshot]
    if identity_of(name).snapshot or not by_snapshot:
        # Another snapshot's facts are not this one's.
        return Facts()
    return by_snapshot[max(by_snapshot)]
