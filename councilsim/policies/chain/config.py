"""The part of Lemon's configuration that decides a model and an engine."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from councilsim.core.file import Origin

ENGINES = ("lemon", "echo", "codex", "claude", "opencode", "pi", "kimi")
DEFAULT_PROFILE = "default"
DEFAULT_ENGINE = "lemon"


class Profile(NamedTuple):
    model: str | None = None
    engine: str | None = DEFAULT_ENGINE


NO_OFFER = Profile(None, None)


@dataclass(frozen=True, repr=False)
class Config:
    """`strict` rejects a mismatched request. `capabilities` says what each model can do.

    `thinking_levels` are not modelled. They are kept, by their keys in the file, so that a diff sees them change.
    """

    default_model: str | None = None
    profiles: Mapping[str, Profile] = field(default_factory=lambda: {DEFAULT_PROFILE: Profile()})
    engines: tuple[str, ...] = ENGINES
    strict: bool = False
    capabilities: Mapping[str, frozenset[str]] | None = None
    # Keyed ("default_model",), ("profile", id), ("profile_model", id), ("profile_engine", id), or as a thinking level.
    places: Mapping[tuple[str, ...], str] = field(default_factory=dict, compare=False)
    origins: tuple[Origin, ...] = field(default=(), compare=False)
    thinking_levels: Mapping[tuple[str, ...], str] = field(default_factory=dict)
    from_file: bool = False

    @property
    def has_config(self) -> bool:
        """False for the bare chain, in which a request gets only what its own columns offer."""
        return self.from_file or self.default_model is not None or self.profiles != {DEFAULT_PROFILE: Profile()}

    def profile_id(self, named: str | None) -> str | None:
        """The profile of a request. With a config, one that names none has `default`."""
        if named:
            return named
        return DEFAULT_PROFILE if self.has_config else None

    def profile(self, named: str | None) -> Profile:
        """What a request's profile offers it, which is nothing if it has none."""
        profile_id = self.profile_id(named)
        return NO_OFFER if profile_id is None else self.profiles.get(profile_id, NO_OFFER)

    def implies_engine(self, model: str) -> bool:
        return prefix(model).lower() in self.engines


def prefix(name: str) -> str:
    return name.partition(":")[0].strip()
