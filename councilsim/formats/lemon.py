"""Lemon's `config.toml`. The file holds secrets, so no message quotes any of it but the keys that are read."""

import re
import tomllib
from collections.abc import Sequence
from typing import Any

from councilsim.chain.chain import Chain
from councilsim.chain.config import DEFAULT_ENGINE, DEFAULT_PROFILE, Profile
from councilsim.errors import InputError, Problems
from councilsim.formats.files import File

FALLBACK_MODEL = "claude-sonnet-4-20250514"
REFUSED_TABLES = ("agent", "agents", "tools")

Key = tuple[str, ...]


def _parse(file: File, may_be_empty: bool) -> dict[str, Any]:
    text = file.text(may_be_empty)
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        # The parser's own words can quote the file.
        position = re.search(r"\(at (line \d+, column \d+)\)$", str(error))
    place = position[1] if position else f"line {text.count(chr(10)) + 1}"
    raise InputError(f"{file.name}, {place}: this is not valid TOML. Mend the syntax.")


def read_chain(files: Sequence[File]) -> Chain:
    """The global file, then any project's, which is merged over it key by key."""
    problems = Problems()
    values: dict[Key, tuple[str, str]] = {}
    profile_ids = {DEFAULT_PROFILE: None}

    def table(file: File, parent: dict[str, Any], key: Key) -> dict[str, Any]:
        if isinstance(found := parent.get(key[-1], {}), dict):
            return found
        problems.append(f"{file.name} ({'.'.join(key)}): this must be a table.")
        return {}

    def take(file: File, parent: dict[str, Any], key: Key, *names: str) -> None:
        members = table(file, parent, key)
        for name in (name for name in names if name in members):
            where = f"{file.name} ({'.'.join(key)}.{name})"
            if isinstance(members[name], str):
                values[*key, name] = members[name].strip(), where
            else:
                problems.append(f"{where}: this must be text. Put it in quotes.")

    for file in files:
        document = _parse(file, may_be_empty=len(files) > 1)
        problems += [
            f"{file.name} ({name}): Lemon refuses a file with a top-level [{name}] table. "
            "Move its keys to [defaults], [runtime] or [profiles.ID]."
            for name in REFUSED_TABLES
            if isinstance(document.get(name), dict)
        ]
        take(file, document, ("defaults",), "model", "engine")
        take(file, document, ("runtime",), "default_model")
        for profile_id in (profiles := table(file, document, ("profiles",))):
            profile_ids[profile_id] = None
            take(file, profiles, ("profiles", profile_id), "model", "default_engine", "engine")
    problems.raise_any()

    places: dict[Key, str] = {}

    def first(place: Key, *keys: Key) -> str | None:
        for value, where in (values[key] for key in keys if key in values):
            if value:
                places[place] = where
                return value
        return None

    def profile(name: str) -> Profile:
        own, shared = ("profiles", name), ("defaults",) if name == DEFAULT_PROFILE else ()
        model = first(("profile_model", name), (*own, "model"), (*shared, "model"))
        engine = first(("profile_engine", name), (*own, "default_engine"), (*own, "engine"), (*shared, "engine"))
        return Profile(model, engine or DEFAULT_ENGINE)

    default_model = first(("default_model",), ("defaults", "model"), ("runtime", "default_model")) or FALLBACK_MODEL
    origins = tuple(file.origin for file in files)
    return Chain(default_model, {name.strip(): profile(name) for name in profile_ids}, places=places, origins=origins)
