import pytest

from councilsim.core.errors import MOST_PROBLEMS, Problems
from councilsim.core.file import File
from councilsim.core.nodes import Node
from councilsim.core.tree import Unquoted
from councilsim.io.documents import read_document
from tests.support import refusal


def node_of(value):
    return Node(value, "f.yaml", Problems())


def document(text):
    return read_document(File("f.yaml", "f.yaml", text.encode()), Problems())


def test_a_fault_has_its_line_and_path():
    top = document("steps:\n  - chance: 1\n  - chance: 2\n")
    steps = top.fields(["steps"])["steps"].items()
    assert [step.entries()["chance"].number(0, 0, 1) for step in steps] == [1, 0]
    assert top.problems == ["f.yaml, line 3 (steps[1].chance): expected a finite number from 0 to 1, not '2'."]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("Model: a", []),
        ("modle: a", ["unknown key 'modle'. Did you mean 'model'?"]),
        ("money: a", ["unknown key 'money'. Use one of: model, effort.", "'model' is missing. Add it."]),
        ("model: ~", ["'model' is missing. Add it."]),
        ("model: a\nmodel: b", ["the key 'model' is repeated. Keep one."]),
        ("model: a\nMODEL: b", ["the key 'model' is repeated. Keep one."]),
        ("[a]", ["expected keys with values here.", "'model' is missing. Add it."]),
    ],
)
def test_fields(text, said):
    top = document(text)
    assert list(top.fields(["model"], ["effort"])) == ["model", "effort"]
    assert [problem.partition(": ")[2] for problem in top.problems] == said


@pytest.mark.parametrize(
    ("value", "read", "result"),
    [
        (Unquoted("007"), Node.text, "007"),
        (Unquoted("null"), Node.text, ""),
        ("null", Node.text, "null"),
        (Unquoted("TRUE"), lambda node: node.flag(None), True),
        (None, lambda node: node.flag("default"), "default"),
        (Unquoted("1e3"), lambda node: node.number(None, whole=True), 1000),
        (2, lambda node: node.number(None), 2.0),
        ("a", lambda node: [item.text() for item in node.items()], ["a"]),
    ],
)
def test_values_that_are_read(value, read, result):
    node = node_of(value)
    assert repr(read(node)) == repr(result)
    assert node.problems == []


@pytest.mark.parametrize(
    ("value", "read", "said"),
    [
        (1, Node.text, "expected text here. Put a name in quotes, and give only one."),
        ("\ud800", Node.text, "expected text here. Put a name in quotes, and give only one."),
        (" ", Node.name, "this is blank. Give a name."),
        (None, Node.name, "this is null. Give a name, or remove it."),
        ("b", lambda node: node.choice("tier", ["a"]), "unknown tier 'b'. Use one of: a."),
        ("true", lambda node: node.flag(None), "expected true or false, without quotes."),
        (Unquoted("no"), lambda node: node.flag(None), "expected true or false, without quotes."),
        ("1", lambda node: node.number(None), "expected a finite number, not '1'."),
        (True, lambda node: node.number(None), "expected a finite number, not True."),
        ([1], lambda node: node.number(None), "expected a finite number."),
        (Unquoted("1e999"), lambda node: node.number(None), "expected a finite number, not '1e999'."),
        (1.5, lambda node: node.number(None, 1, whole=True), "expected a whole number from 1, not 1.5."),
    ],
)
def test_values_that_are_refused(value, read, said):
    node = node_of(value)
    read(node)
    assert node.problems == [f"f.yaml: {said}"]


def test_data_does_not_depend_on_its_spelling():
    assert repr(document("a: [1.0, True, '2', 007, ~]").data()) == repr({"a": [1, True, "2", "007", None]})


def test_reading_stops_once_there_are_too_many_faults():
    top = node_of([1] * 2 * MOST_PROBLEMS)
    assert refusal(lambda: [item.text() for item in top.items()]).startswith("1,001 problems:")
