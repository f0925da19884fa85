"""Finding the config in its file, which may be a ConfigMap or Helm values, and merging in the files it includes."""

import os
import re
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from councilsim.core import limits
from councilsim.core.errors import InputError
from councilsim.core.file import File, FileSource, Origin
from councilsim.core.nodes import Node
from councilsim.io.documents import read_tree, tree_within

OWN_KEYS = ("model_list", "router_settings", "litellm_settings")
# Text that holds a config has one of these keys at the start of a line, or as JSON.
HOLDS_A_CONFIG = re.compile(
    rf'^(?:{"|".join(OWN_KEYS)}|include) *:|\A\s*\{{.*"model_list" *:', re.MULTILINE | re.DOTALL
)


@dataclass
class Config:
    """A config with its includes.

    Attributes:
        parts: For each top-level key, its value, or the several lists that make it up.
        tops: The top of each file.
        origins: The files.
        documents: The YAML documents of the outer file.
    """

    parts: dict[str, list[Node]] = field(default_factory=dict)
    tops: list[Node] = field(default_factory=list)
    origins: list[Origin] = field(default_factory=list)
    documents: list[Node] = field(default_factory=list)

    def __getitem__(self, key: str) -> Node:
        """A top-level value."""
        return self.parts[key][-1] if key in self.parts else self.tops[0][key]

    def items(self, key: str) -> list[Node]:
        """The items of a top-level list, from all the files."""
        return [*part.elements() for part in self.parts.get(key, ())]

    def merge(self, top: Node) -> None:
        """A list extends the one before it, and anything else replaces what was there."""
        self.tops.append(top)
        for key, setting in top.members().items():
            extends = setting.is_list and key in self.parts and self[key].is_list
            self.parts[key] = [*self.parts[key], setting] if extends else [setting]


def read_config(file: File, files: FileSource) -> Config:
    """The config in a file. Its includes come from `files`, or from beside it in a ConfigMap."""
    documents = read_tree(file, is_private=True).elements()
    found = configs_in(documents)
    included = {os.path.basename(item.string or "") for _, top in found for item in top["include"].elements()}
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


def configs_in(documents: Sequence[Node]) -> list[tuple[str, Node]]:
    """Each config in the documents of a file. One that is text comes with its key, which is its name as a file."""
    return [*_configs(document, "") for document in documents]


def _configs(setting: Node, name: str) -> Iterator[tuple[str, Node]]:
    if setting.among(OWN_KEYS) or (not name and setting.among(["include"])):
        yield "", setting
    elif isinstance(setting.value, str) and HOLDS_A_CONFIG.search(setting.value):
        yield name, _only_mapping(tree_within(setting))
    else:
        for key, child in setting.members().items():
            # kubectl keeps a copy of the whole ConfigMap there.
            if key != "annotations":
                yield from _configs(child, key)
        for child in setting.elements():
            yield from _configs(child, name)


def _only_mapping(tree: Node) -> Node:
    tops = tree.elements()
    if len(tops) != 1 or not tops[0].is_mapping:
        place = f"{tree.source}, line {tree.line or 1}"
        raise InputError(f"{place}: a LiteLLM config is one YAML document, of keys such as model_list. Mend it.")
    return tops[0]


def _include(config: Config, root: File, files: FileSource, neighbours: dict[str, Node]) -> None:
    """Merge in each included file once, those that the root names first."""
    seen = {os.path.abspath(root.path)}
    waiting = deque((entry, root.path) for entry in _includes_of(config.tops[0]))
    while waiting:
        entry, includer = waiting.popleft()
        written = entry.string or ""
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
            top = _only_mapping(read_tree(file, is_private=True))
        if top is None:
            raise entry.refuse("the included file is not there. Its path starts at this file's folder.")
        config.merge(top)
        waiting += ((inner, path) for inner in _includes_of(top))


def _includes_of(top: Node) -> list[Node]:
    include = top["include"]
    if include.given and not (include.is_list and all(item.string for item in include.elements())):
        raise include.refuse("LiteLLM will not start, since include must be a list of paths. Mend it.")
    return include.elements()
