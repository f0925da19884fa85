"""What a user meets through `help`, tab completion and a type checker."""

import doctest
import inspect
import re
import shutil
import subprocess
import sys
from importlib import import_module
from importlib.metadata import version

import pytest
from IPython.core.completer import provisionalcompleter
from IPython.core.interactiveshell import InteractiveShell

import councilsim as cs
from tests.support import DATA, ROOT

PUBLIC = {name: getattr(cs, name) for name in cs.__all__}
PUBLIC |= {f"figures.{name}": getattr(cs.figures, name) for name in cs.figures.__all__}
PUBLIC |= {f"widgets.{name}": getattr(cs.widgets, name) for name in cs.widgets.__all__}
POLICIES = (cs.Council, cs.Router, cs.Matrix, cs.Chain)
METHODS = {
    f"{kind.__name__}.{name}": getattr(kind, name)
    for kind in POLICIES
    for name in kind.manual
    if inspect.isfunction(getattr(kind, name, None))
}
VERBS = {name: value for name, value in PUBLIC.items() if inspect.isfunction(value)} | METHODS
MODULES_WITH_EXAMPLES = [
    ".".join(path.relative_to(ROOT).with_suffix("").parts)
    for path in sorted((ROOT / "councilsim").rglob("*.py"))
    if ">>> " in path.read_text()
]


@pytest.mark.parametrize("name", VERBS)
def test_a_verb_documents_each_parameter_and_has_an_example(name):
    text = VERBS[name].__doc__ or ""
    parameters = [parameter for parameter in inspect.signature(VERBS[name]).parameters if parameter != "self"]
    assert [parameter for parameter in parameters if not re.search(rf"\b{parameter}\b[:`]", text)] == []
    assert ">>> " in text


@pytest.mark.parametrize("name", [name for name, value in PUBLIC.items() if inspect.isclass(value)])
def test_a_class_and_its_own_methods_say_what_they_are(name):
    kind = PUBLIC[name]
    assert not (kind.__doc__ or f"{kind.__name__}(").startswith(f"{kind.__name__}(")
    members = {
        key: member for key, member in vars(kind).items() if inspect.isfunction(member) or isinstance(member, property)
    }
    assert [key for key in members if not key.startswith("_") and not inspect.getdoc(getattr(kind, key))] == []


@pytest.mark.parametrize("module", MODULES_WITH_EXAMPLES)
def test_examples_run(module, tmp_path, git):
    shutil.copytree(DATA, tmp_path / "data")
    git.commit()
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    result = doctest.testmod(import_module(module), globs={"cs": cs}, optionflags=flags)
    assert (result.failed, result.attempted > 0) == (0, True)


@pytest.mark.parametrize("path", ["model-council.ts", "router/litellm.yaml", "matrix/rules.yaml", "chain/config.toml"])
def test_tab_completion_shows_what_the_manual_names(path):
    policy = cs.load(DATA / path)
    shell = InteractiveShell.instance()
    shell.user_ns["policy"] = policy
    with provisionalcompleter():
        offered = {completion.text.lstrip(".") for completion in shell.Completer.completions("policy.", 7)}
    InteractiveShell.clear_instance()
    assert {name for name in offered if not name.startswith("_")} == set(policy.manual)
    manual = (ROOT / "docs/api.md").read_text()
    assert [name for name in policy.manual if not re.search(rf"`{name}[`(]", manual)] == []


def test_the_version_is_the_installed_one():
    assert cs.__version__ == version("councilsim")


def test_a_type_checker_sees_real_types(write):
    program = "import councilsim as cs\n"
    program += "".join(f"reveal_type({call})\n" for call in ("cs.load()", "cs.load('a.ts')", "cs.diff('a', 'b')"))
    program += "cs.diff(1, 'b')\ncs.dif\n"
    ran = subprocess.run(
        [sys.executable, "-m", "mypy", write("program.py", program)], cwd=ROOT, capture_output=True, text=True
    )
    said = [
        re.sub(r"councilsim\.[\w.]+\.", "", line.split(": ", 2)[2])
        for line in ran.stdout.splitlines()
        if "program.py" in line
    ]
    assert said[:3] == [
        f'Revealed type is "{name}"' for name in ("Council", "Council | Router | Matrix | Chain", "Diff")
    ]
    assert [text.rpartition(" ")[2] for text in said[3:]] == ["[arg-type]", "[attr-defined]"]
