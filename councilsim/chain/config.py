"""The part of Lemon's configuration that decides a model and an engine."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from councilsim.policy import Origin

ENGINES = ("lemon", "echo", "codex", "claude", "opencode", "pi", "kimi")
DEFAULT_PROFILE = "default"
DEFAULT_ENGINE = "lemon"


class Profile(NamedTuple):
    model: str | None = None
    engine: str | None = DEFAULT_ENGINE


@dataclass(frozen=True, repr=False)
class Config:
    """`strict` rejects a mismatched request. `capabilities` says what each model can do."""

    default_model: str | None = None
    profiles: Mapping[str, Profile] = field(default_factory=lambda: {DEFAULT_PROFILE: Profile()})
    engines: tuple[str, ...] = ENGINES
    strict: bool = False
    capabilities: Mapping[str, frozenset[str]] | None = None
    # Keyed ("default_model",), ("profile_model", id) or ("profile_engine", id).
    places: Mapping[tuple[str, ...], str] = field(default_factory=dict, compare=False)
    origins: tuple[Origin, ...] = field(default=(), compare=False)

    def implies_engine(self, model: str) -> bool:
        return prefix(model).lower() in self.engines


def prefix(name: str) -> str:
    return name.partition(":")[0].strip()
