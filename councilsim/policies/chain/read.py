"""Lemon's `config.toml`. The file holds secrets, so no message quotes any of it but the keys that are read."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from councilsim.core.errors import InputError, Problems
from councilsim.core.file import File, short_digest
from councilsim.io.documents import read_document
from councilsim.policies.chain.chain import Chain
from councilsim.policies.chain.config import DEFAULT_ENGINE, DEFAULT_PROFILE, Key, Profile

FALLBACK_MODEL = "claude-sonnet-4-20250514"
REFUSED_TABLES = ("agent", "agents", "tools")
THINKING_KEYS = ("thinking_level", "default_thinking_level")

TomlTable = Mapping[str, object]


class _Written(NamedTuple):
    """A value in a config, and where it stands."""

    text: str
    where: str


def read_chain(files: Sequence[File]) -> Chain:
    """The chain of a global config and any project's, which is merged over it key by key."""
    merged = _MergedConfig()
    for file in files:
        if file.suffix != ".toml":
            raise InputError(f"{file.name}: only Lemon's .toml files can be merged. Check the path.")
        merged.add(file, _parse(file, may_be_empty=len(files) > 1))
    merged.problems.raise_any()
    return Chain(
        default_model=merged.default_model(),
        profiles={name: merged.profile(name) for name in merged.profile_keys},
        places=merged.places,
        origins=tuple(file.origin for file in files),
        thinking_levels=merged.thinking_levels,
        from_file=True,
    )


def read_capabilities(chain: Chain, file: File) -> Chain:
    """The chain, with the table of what each model can do that a file holds."""
    root = read_document(file, Problems())
    table = {model: [item.name() for item in node.items()] for model, node in root.entries().items()}
    root.problems.raise_any()
    return replace(chain.with_capabilities(table), origins=(*chain.origins, file.origin))


class _MergedConfig:
    """The keys that matter in some configs. A later file's value replaces an earlier one's."""

    def __init__(self) -> None:
        self.problems = Problems()
        self.values: dict[Key, _Written] = {}
        self.thinking_levels: dict[Key, str] = {}
        self.places: dict[Key, str] = {}
        # For each profile, its key in the file, which may have stray spaces.
        self.profile_keys = {DEFAULT_PROFILE: DEFAULT_PROFILE}

    def add(self, file: File, document: TomlTable) -> None:
        """Merge one file over those before it."""
        for name in REFUSED_TABLES:
            if isinstance(document.get(name), dict):
                self.problems.append(
                    f"{file.name} ({name}): Lemon refuses a file with a top-level [{name}] table. "
                    "Move its keys to [defaults], [runtime] or [profiles.ID]."
                )
        self._add_table(file, (), document, names=())
        self._add_table(file, ("defaults",), document.get("defaults", {}), names=("model", "engine"))
        self._add_table(file, ("runtime",), document.get("runtime", {}), names=("default_model",))
        profiles = self._as_table(file, ("profiles",), document.get("profiles", {}))
        for written_id, table in profiles.items():
            key = ("profiles", written_id)
            name = written_id.strip()
            if self.profile_keys.setdefault(name, written_id) != written_id:
                self.problems.append(f"{_where(file, key)}: only spaces tell this profile from another. Rename it.")
            self.places["profile", name] = _where(file, key)
            self._add_table(file, key, table, names=("model", "default_engine", "engine"))

    def default_model(self) -> str | None:
        """What the lowest layer offers."""
        keys: list[Key] = [("defaults", "model"), ("runtime", "default_model")]
        return self._offer(("default_model",), keys, fallback=FALLBACK_MODEL)

    def profile(self, name: str) -> Profile:
        """What a profile offers. Only the default profile inherits from `[defaults]`."""
        table = ("profiles", self.profile_keys[name])
        model_keys: list[Key] = [(*table, "model")]
        engine_keys: list[Key] = [(*table, "default_engine"), (*table, "engine")]
        if name == DEFAULT_PROFILE:
            model_keys.append(("defaults", "model"))
            engine_keys.append(("defaults", "engine"))
        return Profile(
            model=self._offer(("profile_model", name), model_keys, fallback=None),
            engine=self._offer(("profile_engine", name), engine_keys, fallback=DEFAULT_ENGINE),
        )

    def _offer(self, place: Key, keys: list[Key], fallback: str | None) -> str | None:
        """The value of the first of the keys that is written, noting its `place`. A blank value offers nothing."""
        for key in keys:
            if key in self.values:
                self.places[place] = self.values[key].where
                return self.values[key].text or None
        return fallback

    def _add_table(self, file: File, table_key: Key, given: object, names: Sequence[str]) -> None:
        """Keep the values that a table has for some names, and its thinking levels."""
        table = self._as_table(file, table_key, given)
        for name in names:
            key = (*table_key, name)
            value = table.get(name)
            if isinstance(value, str):
                self.values[key] = _Written(value.strip(), _where(file, key))
            elif name in table:
                self.problems.append(f"{_where(file, key)}: this must be text. Put it in quotes.")
        for name in THINKING_KEYS:
            if name in table:
                key = (*table_key, name)
                self.thinking_levels[key] = _safe_to_show(table[name])
                self.places[key] = _where(file, key)

    def _as_table(self, file: File, key: Key, given: object) -> TomlTable:
        if isinstance(given, dict):
            return given
        self.problems.append(f"{_where(file, key)}: this must be a table.")
        return {}


def _where(file: File, key: Key) -> str:
    return f"{file.name} ({'.'.join(key)})"


def _parse(file: File, may_be_empty: bool) -> TomlTable:
    text = file.text(may_be_empty)
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        position = re.search(r"\(at (line \d+, column \d+)\)$", str(error))
    # The parser's own words can quote the file, so this is raised where its error is no longer the context.
    last_line = text.count("\n") + 1
    place = position[1] if position else f"line {last_line}"
    raise InputError(f"{file.name}, {place}: this is not valid TOML. Mend the syntax.")


def _safe_to_show(level: object) -> str:
    """A thinking level that is a plain word or number. Anything else might hold a secret, so it is a digest."""
    if isinstance(level, str | int | float) and re.fullmatch(r"[\w.-]{1,12}", str(level)):
        return str(level)
    return f"sha256:{short_digest(repr(level))}"
