"""Finding the config in its file, which may be a ConfigMap or Helm values, and merging in the files it includes."""

import os
import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field

from councilsim.core import limits
from councilsim.core.errors import InputError
from councilsim.core.file import File, FileSource, Origin
from councilsim.io.documents import yaml_documents
from councilsim.policies.router.read.litellm.setting import Setting

OWN_KEYS = ("model_list", "router_settings", "litellm_settings")
# Text that holds a config has one of these keys at the start of a line, or as JSON.
HOLDS_A_CONFIG = re.compile(
    rf'^(?:{"|".join(OWN_KEYS)}|include) *:|\A\s*\{{.*"model_list" *:', re.MULTILINE | re.DOTALL
)
# A line that ends so opens a block of text whose lines are kept as they are.
OPENS_A_BLOCK = re.compile(r"\|[-+0-9]*\s*(#.*)?$")


@dataclass
class Config:
    """A config with its includes.

    Attributes:
        parts: For each top-level key, its value, or the several lists that make it up.
        tops: The top of each file.
        origins: The files.
        documents: The YAML documents of the outer file.
    """

    parts: dict[str, list[Setting]] = field(default_factory=dict)
    tops: list[Setting] = field(default_factory=list)
    origins: list[Origin] = field(default_factory=list)
    documents: list[Setting] = field(default_factory=list)

    def __getitem__(self, key: str) -> Setting:
        """A top-level value."""
        return self.parts[key][-1] if key in self.parts else self.tops[0][key]

    def items(self, key: str) -> list[Setting]:
        """The items of a top-level list, from all the files."""
        return [*part.items() for part in self.parts.get(key, ())]

    def merge(self, top: Setting) -> None:
        """A list extends the one before it, and anything else replaces what was there."""
        self.tops.append(top)
        for key, setting in top.entries().items():
            extends = setting.is_list and key in self.parts and self[key].is_list
            self.parts[key] = [*self.parts[key], setting] if extends else [setting]


def read_config(file: File, files: FileSource) -> Config:
    """The config in a file. Its includes come from `files`, or from beside it in a ConfigMap."""
    text = file.text()
    lines = re.split("\r\n?|\n", text)
    documents = [Setting(value, file.name, _first_line(value)) for value in yaml_documents(text, file.name)]
    found = [*_configs(document, "", lines) for document in documents]
    included = {os.path.basename(item.text() or "") for _, top in found for item in top["include"].items()}
    roots = [top for name, top in found if not name or name not in included]
    if not roots:
        raise InputError(f"{file.name}: there is no LiteLLM config here, with a model_list. Check the indentation.")
    if len(roots) > 1:
        raise InputError(
            f"{file.name}: there are several LiteLLM configs here, at lines {roots[0].line} and {roots[1].line}. "
            "Give each a file of its own."
        )
    if len(documents) > 1 and any(roots[0] is document for document in documents):
        raise documents[1].refuse("LiteLLM will not start, since a second YAML document begins here. Remove the ---.")
    config = Config(origins=[file.origin], documents=documents)
    config.merge(roots[0])
    _include(config, file, files, {name: top for name, top in found if name})
    return config


def _first_line(document: object) -> int:
    lines: dict[object, int] = getattr(document, "lines", {})
    return min(lines.values(), default=1)


def _configs(setting: Setting, name: str, lines: list[str]) -> Iterator[tuple[str, Setting]]:
    """Each config at or below a value. One that is text comes with its key, which is its name as a file."""
    if setting.is_mapping and (
        any(key in setting.value for key in OWN_KEYS) or (not name and "include" in setting.value)
    ):
        yield "", setting
    elif isinstance(setting.value, str) and HOLDS_A_CONFIG.search(setting.value):
        yield name, _config_in_text(setting, lines)
    else:
        for key, child in setting.entries().items():
            # kubectl keeps a copy of the whole ConfigMap there.
            if key != "annotations":
                yield from _configs(child, key, lines)
        for child in setting.items():
            yield from _configs(child, name, lines)


def _config_in_text(setting: Setting, lines: list[str]) -> Setting:
    is_block = setting.line <= len(lines) and OPENS_A_BLOCK.search(lines[setting.line - 1]) is not None
    if is_block:
        # With blank lines in front, every line has the number that it has in the outer file.
        documents = yaml_documents("\n" * setting.line + setting.value, setting.file)
    else:
        documents = yaml_documents(setting.value, f"{setting.where}, in the text that starts there")
    return _only_mapping(documents, Setting(None, setting.file, setting.line, is_block))


def _only_mapping(documents: list[object], place: Setting) -> Setting:
    if len(documents) != 1 or not isinstance(documents[0], dict):
        raise place.refuse("a LiteLLM config is one YAML document, of keys such as model_list. Mend it.")
    return Setting(documents[0], place.file, place.line, place.has_own_lines)


def _include(config: Config, root: File, files: FileSource, neighbours: dict[str, Setting]) -> None:
    """Merge in each included file once, those that the root names first."""
    seen = {os.path.abspath(root.path)}
    waiting = deque((entry, root.path) for entry in _includes_of(config.tops[0]))
    while waiting:
        entry, includer = waiting.popleft()
        written = entry.text() or ""
        # As in LiteLLM, a path starts at the file that names it, or failing that at the root.
        paths = [os.path.normpath(os.path.join(os.path.dirname(start), written)) for start in (includer, root.path)]
        top = neighbours.get(os.path.basename(written))
        file = None if top else files.find(paths[0]) or files.find(paths[1])
        path = file.path if file else paths[0]
        if os.path.abspath(path) in seen:
            continue
        seen.add(os.path.abspath(path))
        limits.within(len(seen), limits.IMPORTED_FILES, f"{root.name}: included files", "Merge some.")
        if file is not None:
            config.origins.append(file.origin)
            top = _only_mapping(yaml_documents(file.text(), file.name), Setting(None, file.name, 1))
        if top is None:
            raise entry.refuse("the included file is not there. Its path starts at this file's folder.")
        config.merge(top)
        waiting += ((inner, path) for inner in _includes_of(top))


def _includes_of(top: Setting) -> list[Setting]:
    include = top["include"]
    if include.given and not (include.is_list and all(item.text() for item in include.items())):
        raise include.refuse("LiteLLM will not start, since include must be a list of paths. Mend it.")
    return include.items()
