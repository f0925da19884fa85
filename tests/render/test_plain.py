import pandas as pd
import pytest

from councilsim.core.blocks import Code, Picture, Table, Text
from councilsim.render.plain import COMMENT_BYTES, as_comment, as_markdown
from councilsim.render.terminal import as_text
from tests.render.samples import BLOCKS, everywhere

TEXT = """\
Unsafe
Why
Compared

Title:
- one
    detail
1 more item left out. JSON output and .frame() have them all.

a
 b

model  source  p_done
-----  ------  ------
haiku  rule    50%
1 more row left out. JSON output and .frame() have them all.

job    both                              none      absent
-----  --------------------------------  --------  ------
draft  haiku low (cannot run, was opus)  no model
"""
MARKDOWN = """\
**Unsafe**\x20\x20
Why\x20\x20
Compared

## Title

- one
  - detail

1 more item left out. JSON output and .frame() have them all.

    a
     b

| model | source | p_done |
| --- | --- | --- |
| haiku | rule | 50% |

1 more row left out. JSON output and .frame() have them all.

| job | both | none | absent |
| --- | --- | --- | --- |
| draft | haiku low (cannot run, was opus) | no model |  |
"""


@pytest.mark.parametrize(("render", "expected"), [(as_text, TEXT), (as_markdown, MARKDOWN)])
def test_every_block_but_a_picture_is_written(render, expected):
    assert render([Picture(pytest.fail, "never drawn"), *BLOCKS]) == expected


@pytest.mark.parametrize("render", [as_text, as_markdown])
def test_no_control_character_gets_through(render):
    text = render([*everywhere("\x1b[31m"), Code("\x1b[31m")])
    assert "\x1b" not in text
    assert "x1b" in text


@pytest.mark.parametrize(
    ("text", "markdown"),
    [
        ("<b>&", "&lt;b&gt;&amp;"),
        ("a|b *c* `d` [e] $f ~g \\", r"a\|b \*c\* \`d\` \[e\] \$f \~g \\"),
        ("_a_ snake_case", r"\_a\_ snake_case"),
        ("# a # b", r"\# a # b"),
        ("- a-b", r"\- a-b"),
        ("1. a", r"1\. a"),
        ("https://example.com", r"https\://example.com"),
        ("@team a@b", "@&#8203;team a@b"),
        ("a #12 team/b#3 GH-4", "a #&#8203;12 team/b#&#8203;3 GH-&#8203;4"),
        (":tada: qwen3:8b www.a.b", ":&#8203;tada: qwen3:8b www&#8203;.a.b"),
    ],
)
def test_markdown_shows_text_as_it_is(text, markdown):
    assert as_markdown([Text(text)]) == f"{markdown}\n"


def test_markdown_escapes_every_block():
    assert "<b>" not in as_markdown(everywhere("<b>"))


def test_a_comment_is_shortened_only_as_far_as_it_must_be():
    table = Table(pd.DataFrame({"a": ["x" * 200] * 40}))
    assert as_comment([table]) == as_markdown([table])
    comment = as_comment([table] * 10)
    assert len(comment.encode()) <= COMMENT_BYTES
    assert comment.count("20 more rows left out") == 10
