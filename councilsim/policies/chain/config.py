"""The part of Lemon's configuration that decides a model and an engine."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from councilsim.core.file import Origin
from councilsim.core.stated import NOTHING_STATED, Stated

ENGINES = ("lemon", "echo", "codex", "claude", "opencode", "pi", "kimi")
DEFAULT_PROFILE = "default"
DEFAULT_ENGINE = "lemon"

# A path through the config's tables, such as ("profiles", "coder", "model").
Key = tuple[str, ...]


class Profile(NamedTuple):
    """What a named profile offers to the requests that use it. None is no offer."""

    model: str | None = None
    engine: str | None = DEFAULT_ENGINE


NO_OFFER = Profile(model=None, engine=None)


@dataclass(frozen=True, repr=False)
class Config:
    """What a chain knows before it meets any request.

    Attributes:
        default_model: What the lowest layer offers.
        profiles: The profiles, by id.
        engines: The engines that a model's name can imply, as `codex:gpt-5.5` implies `codex`.
        strict: Whether a request is rejected when it asks for one engine and its model implies another.
        capabilities: What each model can do, if that is known.
        places: Where things are written. The keys are `("default_model",)`, `("profile", id)`,
            `("profile_model", id)`, `("profile_engine", id)`, and those of `thinking_levels`.
        origins: The files that it was read from.
        thinking_levels: Each thinking level, by its key in the file. They are not modelled, but a diff must see them.
        from_file: Whether it was read from a config, even one that sets nothing.
        stated: What the project file states about it.
    """

    default_model: str | None = None
    profiles: Mapping[str, Profile] = field(default_factory=lambda: {DEFAULT_PROFILE: Profile()})
    engines: tuple[str, ...] = ENGINES
    strict: bool = False
    capabilities: Mapping[str, frozenset[str]] | None = None
    places: Mapping[Key, str] = field(default_factory=dict, compare=False)
    origins: tuple[Origin, ...] = field(default=(), compare=False)
    thinking_levels: Mapping[Key, str] = field(default_factory=dict)
    from_file: bool = False
    stated: Stated = field(default=NOTHING_STATED, compare=False)

    @property
    def has_config(self) -> bool:
        """False for the bare chain, in which a request gets only what its own columns offer."""
        has_own_profiles = self.profiles != {DEFAULT_PROFILE: Profile()}
        return self.from_file or self.default_model is not None or has_own_profiles

    def profile_id(self, named: str | None) -> str | None:
        """The profile of a request that names this one. With a config, a request that names none has `default`."""
        if named:
            return named
        return DEFAULT_PROFILE if self.has_config else None

    def profile(self, named: str | None) -> Profile:
        """What a request's profile offers it, which is nothing if it has none."""
        profile_id = self.profile_id(named)
        if profile_id is None:
            return NO_OFFER
        return self.profiles.get(profile_id, NO_OFFER)

    def implies_engine(self, model: str) -> bool:
        """Whether a model's name starts with that of an engine."""
        return prefix(model).lower() in self.engines


def prefix(name: str) -> str:
    """What comes before the first colon in the name of a model or an engine, or the whole name."""
    return name.partition(":")[0].strip()
