"""Parsing with tree-sitter, and working around the places where it differs from tsc."""

import re
from collections.abc import Iterator

import tree_sitter_typescript
from tree_sitter import Language, Node, Parser

from councilsim.core import limits
from councilsim.core.file import File
from councilsim.io.typescript.erase import Eraser
from councilsim.io.typescript.syntax import Refusal, Syntax, text_of

TYPESCRIPT = Language(tree_sitter_typescript.language_typescript())
# JavaScript ends a line at each of these, and tree-sitter does not always.
RARE_LINE_BREAK = re.compile("\r(?!\n)|\u2028|\u2029")
MOST_PARSES = 8
TOO_MUCH_CODE = "Move what is not a routing table into another file."


def parse(file: File) -> Syntax:
    """The file's code, without its types.

    Type syntax that tree-sitter rejects or misreads is overwritten with spaces and the file is parsed again, so every
    offset and line stays as it was.
    """
    text = file.text()
    if rare := RARE_LINE_BREAK.search(text):
        line = text.count("\n", 0, rare.start()) + 1
        raise Refusal(f"line {line} has the rare line break {rare[0]!r}. Write a newline or an escape instead.")
    source = file.data
    for _ in range(MOST_PARSES):
        root = Parser(TYPESCRIPT).parse(source).root_node
        limits.within(root.descendant_count, limits.TYPESCRIPT_NODES, f"{file.name}: pieces of syntax", TOO_MUCH_CODE)
        if root.has_error:
            unwanted = list(_rejected_types(root))
            if not unwanted:
                break
        else:
            eraser = Eraser()
            program = eraser.required(root, 0)
            unwanted = eraser.misleading
            if not unwanted:
                return program
        source = _blanked(source, unwanted)
    raise _syntax_error(root)


def _rejected_types(root: Node) -> Iterator[Node]:
    """`export type * from "..."`, and the `in` and `out` of type parameters, which the grammar does not know."""
    stack = [root]
    while stack:
        node = stack.pop()
        children = [child for child in node.children if child.type != "comment"]
        if node.type == "export_statement" and len(children) > 2 and children[1].text == b"type":
            if children[2].type in ("*", "namespace_export") and not any(part.has_error for part in children[2:]):
                yield node
        elif node.type == "type_parameters":
            yield from _variance_marks(children)
        stack += [child for child in children if child.has_error]


def _variance_marks(parameters: list[Node]) -> Iterator[Node]:
    for parameter in parameters:
        if parameter.type in ("type_parameter", "ERROR") and parameter.children:
            first = parameter.children[0]
            if text_of(first) in ("in", "out"):
                yield first


def _blanked(source: bytes, nodes: list[Node]) -> bytes:
    blanked = bytearray(source)
    for node in nodes:
        span = slice(node.start_byte, node.end_byte)
        blanked[span] = re.sub(rb"[^\n]", b" ", source[span])
        if node.type == "export_statement":
            # The statements on either side must not run together.
            blanked[node.start_byte] = ord(";")
    return bytes(blanked)


def _syntax_error(node: Node) -> Refusal:
    while faulty := next((child for child in node.children if child.has_error), None):
        node = faulty
    what = f"{node.type!r} is missing" if node.is_missing else "this cannot be parsed"
    return Refusal(f"syntax error: {what}. Mend it, or if tsc accepts it, write it another way.", node)
