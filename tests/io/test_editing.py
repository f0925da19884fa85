"""Any edits of a document give the data that the same edits of its parsed form do, and its comments stay in place."""

import json
import re
from copy import deepcopy
from random import Random

import pytest
import yaml

from councilsim.core.file import File
from councilsim.core.tree import MISSING, Unquoted, differences
from councilsim.io.documents import read_tree, tree_within
from councilsim.io.editing import changes as changes_module
from councilsim.io.editing.changes import Changes
from councilsim.io.editing.sheet import Sheet
from tests.support import refusal

TEXTS = ["a", "b c", "no", "007", "é✓😀", "x: y", "it's", '"', "#1", "gpt-5.5", "a/*", "false", "2", "a, b", "~"]
SCALARS = [*TEXTS, True, False, None, 0, 2, -1.5, 1e-5, "", "two\nlines"]


def random_value(random, depth=3, shared=()):
    roll = random.random()
    if shared and roll < 0.2:
        return random.choice(shared)
    if depth == 0 or roll < 0.45:
        return random.choice(SCALARS)
    members = [random_value(random, depth - 1, shared) for _ in range(random.randint(0, 4))]
    return members if roll < 0.72 else dict(zip(random.sample(TEXTS, len(members)), members))


def dumped(data, **style):
    return yaml.safe_dump(data, allow_unicode=True, sort_keys=False, **style)


def with_merges(data):
    """PyYAML writes an anchor for whatever is shared, but never a merge."""
    text = "base: &base\n  one: 1\n  two: [false, x]\n" + dumped(data)
    return text + "merged:\n  <<: *base\n  one: 2\nboth: {<<: [*base, &more {three: 3}], four: *more}\n"


def with_comments(data):
    lines = dumped(data, width=10_000).splitlines()
    if "lines'" in "".join(lines):
        return dumped(data)
    return "".join(f"{line}  # note {number}\n" + "\n" * (number % 3 == 0) for number, line in enumerate(lines))


STYLES = {
    "block.yaml": lambda data: "# é😀\n" + dumped(data),
    "mixed.yaml": lambda data: "\ufeff" + dumped(data, default_flow_style=None, indent=4).replace("\n", "\r\n"),
    "flow.yaml": lambda data: dumped(data, default_flow_style=True, width=20),
    "merges.yaml": with_merges,
    "comments.yaml": with_comments,
    "map.yaml": lambda data: "data:\n  a: |\n" + re.sub(r"(?m)^(?=.)", "    ", with_merges(data)) + "  b: 1\n",
    "quoted.yaml": lambda data: f"data: {{a: {json.dumps(dumped(data), ensure_ascii=False)}, b: 1}}",
    "tabs.json": lambda data: json.dumps(data, indent="\t", ensure_ascii=False),
    "line.json": json.dumps,
}


def top_of(name, text):
    (top,) = read_tree(File(name, name, text.encode())).elements()
    return tree_within(top["data"]["a"]).elements()[0] if "data" in top.value else top


def loaded(name, text):
    """By another parser, with nothing shared."""
    data = json.loads(text) if name.endswith("json") else yaml.safe_load(text)
    if "data" in data:
        assert data["data"]["b"] == 1
        data = yaml.safe_load(data["data"]["a"])
    return json.loads(json.dumps(data))


def edit_at_random(random, changes, node, value):
    """Make some edits to a node and below it, and return what they make of its value."""
    children = node.members() or dict(enumerate(node.elements()))
    action = random.choice(["descend"] * 6 + ["set", "add", "remove", "shuffle"])
    if node.path and (action == "set" or not isinstance(value, dict | list)):
        changes.set(node, new := random_value(random, 2))
        return deepcopy(new)
    if action == "shuffle" and isinstance(value, list):
        order = random.sample(range(len(value)), random.randint(0, len(value)))
        changes.set(node, [*(children[place] for place in order), "new"])
        return [*(value[place] for place in order), "new"]
    members = dict(zip(children, (value[key] for key in children)))
    for key in random.sample(list(children), min(len(children), random.randint(1, 2))):
        if action == "remove" and (node.path or len(members) > 1):
            changes.remove(children[key])
            del members[key]
        elif action != "add":
            members[key] = edit_at_random(random, changes, children[key], members[key])
    if action == "add":
        members["new"] = random_value(random, 2)
        changes.set(node["new"], members["new"]) if node.is_mapping else changes.append(node, members["new"])
    return members if isinstance(value, dict) else list(members.values())


@pytest.mark.parametrize("name", STYLES)
def test_random_edits_change_their_leaves_and_no_others(name):
    for seed in range(300):
        random = Random(seed)
        shared = [[1, "x", False], {"p": 2, "q": {"r": "no"}}]
        text = STYLES[name]({key: random_value(random, 3, shared) for key in random.sample(TEXTS, 4)})
        changes = Changes()
        expected = edit_at_random(random, changes, top_of(name, text), loaded(name, text))
        edited = next((rewrite.data.decode() for rewrite in changes.rewrites()), text)
        assert json.dumps(loaded(name, edited), sort_keys=True) == json.dumps(expected, sort_keys=True), seed
        assert ("\r" in text, text[0] == "\ufeff") == ("\r" in edited, edited[0] == "\ufeff")
        assert "\r" not in text or edited.count("\n") == edited.count("\r\n")


def edited(text, edit, name="f.yaml"):
    changes = Changes()
    edit(changes, top_of(name, text))
    (rewrite,) = changes.rewrites()
    return rewrite.data.decode()


BLOCK_LIST = "list:  # all\n  # first\n  - a  # A\n  - b\n    # below b\n\n  # - old\n  - c  # C\nnext: 1\n"
BRACKETS = "list: [  # all\n  # first\n  a,  # A\n  b,\n  c  # C\n]\n"


@pytest.mark.parametrize(
    ("text", "names", "expected"),
    [
        (
            BLOCK_LIST,
            "cab",
            "list:  # all\n  - c  # C\n  # first\n  - a  # A\n\n  # - old\n  - b\n    # below b\nnext: 1\n",
        ),
        (BLOCK_LIST, "cd", "list:  # all\n  # - old\n  - c  # C\n  - d\nnext: 1\n"),
        (BLOCK_LIST, "", "list: []  # all\nnext: 1\n"),
        (BRACKETS, "cba", "list: [  # all\n  c,  # C\n  b,\n  # first\n  a  # A\n]\n"),
        (BRACKETS, "bcd", "list: [  # all\n  b,\n  c,  # C\n  d\n]\n"),
        ("list: [a,  # A\n       b]\n", "ba", "list: [b,\n       a  # A\n       ]\n"),
        ("list: [ 'a', 'b' ]  # all\n", "bd", "list: [ 'b', 'd' ]  # all\n"),
        ("list:\n- a\nmore:\n- b", "d", "list:\n- d\nmore:\n- b"),
    ],
)
def test_a_comment_follows_its_item(text, names, expected):
    assert edited(text, lambda changes, top: changes.set(top["list"], list(names))) == expected


@pytest.mark.parametrize(
    ("text", "added"),
    [
        ("lists:\n    - a:\n          - x\n", "    - b:\n          - y\n"),
        ("lists:\n- a:\n  - x\n", "- b:\n  - y\n"),
        ('lists:\n  - a: ["x"]\n', '  - b: ["y"]\n'),
        ("lists:\n  - {a: [x]}\n", "  - {b: [y]}\n"),
        ("other: [x]\nlists:\n", "  - b: [y]\n"),
    ],
)
def test_a_new_entry_has_the_file_s_style(text, added):
    assert edited(text, lambda changes, top: changes.append(top["lists"], {"b": ["y"]})) == text + added


def test_an_edit_through_an_alias_keeps_the_types_and_the_sharing():
    text = "a: &s\n  flag: false\n  count: 2\nb: *s\n"
    assert edited(text, lambda changes, top: changes.set(top["b"]["count"], 3)) == (
        "a: &s\n  flag: false\n  count: 2\nb:\n  <<: *s\n  count: 3\n"
    )
    assert edited(text, lambda changes, top: changes.set(top["a"]["new"], 1)) == (
        "a: &s\n  flag: false\n  count: 2\n  new: 1\nb:\n  flag: false\n  count: 2\n"
    )


def test_a_difference_is_one_of_typed_values():
    old = {
        "flag": Unquoted("false"),
        "name": Unquoted("x"),
        "count": Unquoted("1"),
        "gone": None,
        "same": Unquoted("2"),
    }
    new = {"flag": "false", "name": "x", "count": True, "same": 2.0}
    assert [(path, now) for path, _, now in differences(old, new)] == [
        (("flag",), "false"),
        (("count",), True),
        (("gone",), MISSING),
    ]


@pytest.mark.parametrize("wrong", ['a: 2\nsecret: "false"\n', "a: 2\n", "a: [\n"])
def test_text_that_says_anything_else_is_refused(wrong, monkeypatch):
    monkeypatch.setattr(changes_module, "text_holding", lambda *_: wrong)
    said = refusal(edited, "a: 1\nsecret: false\n", lambda changes, top: changes.set(top["a"], 2))
    assert "more than was asked" in said and "false" not in said


def test_a_sheet_that_says_anything_else_is_refused(monkeypatch):
    sheet = Sheet(File("f.csv", "f.csv", b"a,b\n1,2\n"))
    sheet.set(2, {0: "3"})
    assert sheet.rewrite(None).data == b"a,b\n3,2\n"
    monkeypatch.setattr(sheet, "_text", lambda: "a,b\n3,\n")
    assert refusal(sheet.rewrite, None).startswith("f.csv, line 2: ")
