"""Each floor imports only from those below it, and no import goes round in a circle."""

import ast
from graphlib import TopologicalSorter

from tests.support import ROOT

FLOORS = [
    {"council", "matrix", "chain"},
    {"budgeting"},
    {"review"},
    {"formats"},
    {"comparison"},
    {"views", "verbs", "kit", "inputs"},
    {"draft", "reporting", "ledger_verbs", "sides", "branch"},
    {"project"},
    {"cli", "widgets", "api"},
    {"__main__"},
]
# Results display themselves, and the package hands out its names.
UPWARD = {("councilsim.result", "councilsim.views.render"), ("councilsim", "councilsim.api")}

PATHS = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for path in (ROOT / "councilsim").rglob("*.py")
}


def imports_of(module):
    for node in ast.walk(ast.parse(PATHS[module].read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (
                name if (name := f"{node.module}.{alias.name}") in PATHS else node.module for alias in node.names
            )


IMPORTS = {
    module: {other for other in imports_of(module) if other in PATHS and (module, other) not in UPWARD}
    for module in PATHS
}


def place(module):
    part = module.removeprefix("councilsim.").split(".")[0]
    return next(((number, part) for number, floor in enumerate(FLOORS) if part in floor), (-1, "base"))


def test_imports_go_down_or_stay_within_a_package():
    wrong = [
        (module, other)
        for module, others in IMPORTS.items()
        for other in others
        if place(other) != place(module) and place(other)[0] >= place(module)[0]
    ]
    assert wrong == []


def test_there_is_no_import_cycle():
    assert len(list(TopologicalSorter(IMPORTS).static_order())) == len(PATHS)
