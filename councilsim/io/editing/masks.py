"""A file's text with an ellipsis for whatever may be a secret."""

import re
from collections.abc import Callable
from typing import Any

from councilsim.core.nodes import Node
from councilsim.core.tree import BLOCK, FLOW, Path, Span
from councilsim.io.editing.text import Splice, spliced

MASK = "…"
COMMENT = re.compile(r"#[^\r\n]*")


def masked(top: Node, is_shown: Callable[[Path, Any], bool]) -> str:
    """The lines of one value, without their comments or any value within it that is not shown.

    Whatever surrounds the value, as the rest of a Helm chart's values do, is left out.
    """
    assert top.span is not None
    text = top.root.value.text
    hidden: list[Splice] = []
    # A `#` within one of these starts no comment.
    shown: list[tuple[int, int]] = []

    def visit(path: Path, span: Span) -> None:
        if span.key is not None:
            shown.append((span.key_start, span.key_end))
        if not span.alias and span.start < span.end and not is_shown(path, span.value):
            hidden.append((span.start, span.end, MASK))
        elif span.style in (BLOCK, FLOW):
            for position, member in enumerate(span.members):
                visit((*path, position if member.key is None else member.key), member)
        else:
            shown.append((span.start, span.end))

    visit((), top.span)
    first = text.rfind("\n", 0, top.span.start) + 1
    last = top.span.end + len(text[top.span.end :].partition("\n")[0].rstrip())
    taken = sorted([*shown, *((start, end) for start, end, _ in hidden)])
    for start, end in zip([first, *(end for _, end in taken)], [*(start for start, _ in taken), last]):
        hidden += [(*comment.span(), f"# {MASK}") for comment in COMMENT.finditer(text, max(start, first), end)]
    return spliced(text, hidden, first, last) + "\n"
