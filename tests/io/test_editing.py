"""Any edit of a document gives the data that the same edit of its parsed form does."""

import json

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from councilsim.core.file import File
from councilsim.io.editing.document import Document

TEXTS = st.sampled_from(["a", "b c", "no", "007", "é✓😀", "x: y", "it's", '"', "#1", "gpt-5.5", "a/*"])
VALUES = st.recursive(
    TEXTS, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXTS, inner, max_size=3), max_leaves=8
)
STYLES = {
    "block.yaml": lambda data: "# é😀\n" + yaml.safe_dump(data, allow_unicode=True, sort_keys=False),
    "mixed.yaml": lambda data: yaml.safe_dump(data, default_flow_style=None, sort_keys=False).replace("\n", "\r\n"),
    "flow.yaml": lambda data: yaml.safe_dump(data, default_flow_style=True, sort_keys=False, width=20),
    "tabs.json": lambda data: json.dumps(data, indent="\t", ensure_ascii=False),
    "line.json": json.dumps,
}


def places_in(value, path=()):
    for step, child in (
        value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    ):
        yield (*path, step), value
        yield from places_in(child, (*path, step))


@pytest.mark.parametrize("name", STYLES)
@given(st.dictionaries(TEXTS, VALUES, min_size=2, max_size=3), TEXTS | st.lists(TEXTS, max_size=3), st.data())
def test_set_add_and_remove(name, data, value, drawn):
    data = json.loads(json.dumps(data))
    document = Document(File(name, name, STYLES[name](data).encode()))
    (*path, step), parent = drawn.draw(st.sampled_from(list(places_in(data))))
    action = drawn.draw(st.sampled_from(["set", "add", "remove"]))
    if action == "remove":
        del parent[step]
        document.remove((*path, step))
    else:
        if action == "add":
            step = "new" if isinstance(parent, dict) else len(parent)
            parent.update(new=None) if isinstance(parent, dict) else parent.append(None)
        parent[step] = value
        document.set((*path, step), value)
    assert (json.loads if name.endswith("json") else yaml.safe_load)(document.data.decode()) == data
