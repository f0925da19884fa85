"""Lemon's `config.toml`. The file holds secrets, so no message quotes any of it but the keys that are read."""

import re
import tomllib
from collections.abc import Sequence
from dataclasses import replace
from hashlib import sha256
from typing import Any

from councilsim.core.errors import InputError, Problems
from councilsim.core.file import File
from councilsim.io.documents import read_document
from councilsim.policies.chain.chain import Chain
from councilsim.policies.chain.config import DEFAULT_ENGINE, DEFAULT_PROFILE, Profile

FALLBACK_MODEL = "claude-sonnet-4-20250514"
REFUSED_TABLES = ("agent", "agents", "tools")
THINKING_KEYS = ("thinking_level", "default_thinking_level")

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
    profile_ids = {DEFAULT_PROFILE: DEFAULT_PROFILE}
    thinking_levels: dict[Key, str] = {}
    places: dict[Key, str] = {}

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
        take_thinking_level(file, members, key)

    def take_thinking_level(file: File, members: dict[str, Any], key: Key) -> None:
        for name in THINKING_KEYS:
            if name in members:
                thinking_levels[*key, name] = _shown(members[name])
                places[*key, name] = f"{file.name} ({'.'.join((*key, name))})"

    for file in files:
        if file.suffix != ".toml":
            raise InputError(f"{file.name}: only Lemon's .toml files can be merged. Check the path.")
        document = _parse(file, may_be_empty=len(files) > 1)
        problems += [
            f"{file.name} ({name}): Lemon refuses a file with a top-level [{name}] table. "
            "Move its keys to [defaults], [runtime] or [profiles.ID]."
            for name in REFUSED_TABLES
            if isinstance(document.get(name), dict)
        ]
        take_thinking_level(file, document, ())
        take(file, document, ("defaults",), "model", "engine")
        take(file, document, ("runtime",), "default_model")
        for profile_id in (profiles := table(file, document, ("profiles",))):
            where = f"{file.name} (profiles.{profile_id})"
            if profile_ids.setdefault(profile_id.strip(), profile_id) != profile_id:
                problems.append(f"{where}: only spaces tell this profile from another. Rename it.")
            places["profile", profile_id.strip()] = where
            take(file, profiles, ("profiles", profile_id), "model", "default_engine", "engine")
    problems.raise_any()

    def first(place: Key, keys: list[Key], fallback: str | None) -> str | None:
        """The first key that is written decides. If it is blank, its layer offers nothing."""
        for key in keys:
            if key in values:
                value, places[place] = values[key]
                return value or None
        return fallback

    def profile(name: str, written: str) -> Profile:
        model_keys: list[Key] = [("profiles", written, "model")]
        engine_keys: list[Key] = [("profiles", written, "default_engine"), ("profiles", written, "engine")]
        if name == DEFAULT_PROFILE:
            model_keys.append(("defaults", "model"))
            engine_keys.append(("defaults", "engine"))
        model = first(("profile_model", name), model_keys, None)
        engine = first(("profile_engine", name), engine_keys, DEFAULT_ENGINE)
        return Profile(model, engine)

    return Chain(
        first(("default_model",), [("defaults", "model"), ("runtime", "default_model")], FALLBACK_MODEL),
        {name: profile(name, written) for name, written in profile_ids.items()},
        places=places,
        origins=tuple(file.origin for file in files),
        thinking_levels=thinking_levels,
        from_file=True,
    )


def _shown(level: object) -> str:
    """A thinking level that is a plain word or number. Anything else might hold a secret, so it is a digest."""
    if isinstance(level, str | int | float) and re.fullmatch(r"[\w.-]{1,12}", str(level)):
        return str(level)
    return f"sha256:{sha256(repr(level).encode()).hexdigest()[:12]}"


def with_capabilities(chain: Chain, file: File) -> Chain:
    """The chain, with the table of what each model can do that a file holds."""
    root = read_document(file, Problems())
    table = {model: [item.name() for item in node.items()] for model, node in root.entries().items()}
    root.problems.raise_any()
    return replace(chain.with_capabilities(table), origins=(*chain.origins, file.origin))
