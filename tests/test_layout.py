"""Imports run downwards only, and shared code names no kind."""

import ast
import re
from graphlib import TopologicalSorter

import pytest

from councilsim.policies import KINDS
from tests.support import ROOT

PACKAGE = ROOT / "councilsim"
# From the lowest up. Each may import those before it.
LAYERS = ["core", "models", "io", "render", "review", "policies", "loading", "verbs", "project", "cli", "__main__"]
# These only list the public names, so they may name any kind.
PUBLIC_NAMES = {"councilsim", "councilsim.figures", "councilsim.widgets"}
LISTS_OF_KINDS = {"councilsim.policies", "councilsim.policies.types"}
KIND_NAMES = [kind.name for kind in KINDS]
SHARED_BY_KINDS = "cases"

PATHS = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for path in PACKAGE.rglob("*.py")
}
TREES = {module: ast.parse(path.read_text()) for module, path in PATHS.items()}


def imports_of(module):
    for node in ast.walk(TREES[module]):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{module} has a relative import"
            for alias in node.names:
                submodule = f"{node.module}.{alias.name}"
                yield submodule if submodule in PATHS else node.module


IMPORTS = {module: {other for other in imports_of(module) if other in PATHS} for module in PATHS}


def kind_of(module):
    parts = module.split(".")
    return parts[2] if parts[1:2] == ["policies"] and parts[2:3] and parts[2] in KIND_NAMES else None


SHARED = [module for module in PATHS if kind_of(module) is None and module not in PUBLIC_NAMES | LISTS_OF_KINDS]


def entries_of(folder):
    return {path.stem for path in folder.iterdir() if path.suffix == ".py" or any(path.glob("*.py"))}


def test_every_folder_and_loose_module_is_known():
    assert entries_of(PACKAGE) == {*LAYERS, "__init__", "figures", "widgets"}
    assert entries_of(PACKAGE / "policies") == {*KIND_NAMES, SHARED_BY_KINDS, "__init__", "types"}


def test_there_is_no_import_cycle():
    assert len(list(TopologicalSorter(IMPORTS).static_order())) == len(PATHS)


def test_imports_run_downwards():
    def height(module):
        return len(LAYERS) if module in PUBLIC_NAMES else LAYERS.index(module.split(".")[1])

    assert [(module, other) for module in PATHS for other in IMPORTS[module] if height(other) > height(module)] == []


def test_a_kind_is_imported_by_itself_and_by_the_lists_alone():
    importers = set(PATHS) - PUBLIC_NAMES - LISTS_OF_KINDS
    wrong = [
        (module, other)
        for module in importers
        for other in IMPORTS[module]
        if kind_of(other) not in (None, kind_of(module))
    ]
    assert wrong == []


def test_no_kind_imports_the_list_of_kinds():
    assert [module for module in PATHS if kind_of(module) and IMPORTS[module] & LISTS_OF_KINDS] == []


@pytest.mark.parametrize("name", KIND_NAMES)
def test_shared_code_names_no_kind(name):
    """Not in a name, and not in a string. A docstring may use one as an example."""
    # JavaScript's `a?.b` is an optional chain, and its grammar calls it so.
    word = re.compile(rf"(?<![a-z])(?<!optional[ _]){name}(?!sim)", re.IGNORECASE)

    def words_in(tree):
        docstrings = {id(node.value) for node in ast.walk(tree) if isinstance(node, ast.Expr)}
        from_itertools = {
            alias.name for node in ast.walk(tree) if getattr(node, "module", "") == "itertools" for alias in node.names
        }
        for node in ast.walk(tree):
            if isinstance(node, ast.Constant) and isinstance(node.value, str) and id(node) not in docstrings:
                yield node.value
            for attribute in ("id", "attr", "name", "arg"):
                text = getattr(node, attribute, None)
                if isinstance(text, str) and text not in from_itertools:
                    yield text

    named = {(module, text) for module in SHARED for text in words_in(TREES[module]) if word.search(text)}
    # `replay` and `measure` take any policy, under the keyword that they were released with.
    assert named - {("councilsim.verbs.ledgers", "council")} == set()


@pytest.mark.parametrize("kind", ["council", "router"])
def test_rules_import_no_reader_or_view(kind):
    rules = f"councilsim.policies.{kind}.rules"
    allowed = (rules, "councilsim.core", "councilsim.models", "councilsim.render.result", "councilsim.io.progress")
    assert [
        (module, other)
        for module in PATHS
        if module.startswith(rules)
        for other in IMPORTS[module]
        if not other.startswith(allowed)
    ] == []


def test_the_tests_mirror_the_package():
    folders = {path.relative_to(PACKAGE).parts[:2] for path in PACKAGE.glob("policies/*/__init__.py")}
    folders |= {(layer,) for layer in LAYERS if (PACKAGE / layer).is_dir()}
    assert [folder for folder in folders if not any(ROOT.joinpath("tests", *folder).rglob("test_*.py"))] == []
