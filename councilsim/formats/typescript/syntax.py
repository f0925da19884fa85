"""The syntax tree of a TypeScript file, and a digest of code that ignores its layout."""

import re
from collections.abc import Iterable
from hashlib import sha256
from itertools import pairwise

import tree_sitter_typescript
from tree_sitter import Language, Node, Parser

from councilsim.errors import InputError
from councilsim.formats.files import File

TYPESCRIPT = Language(tree_sitter_typescript.language_typescript())

WRAPPERS = {"parenthesized_expression", "as_expression", "satisfies_expression", "non_null_expression"}
ESCAPE = re.compile(r"\\(u\{[0-9a-fA-F]{1,6}\}|u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|\r\n|.)", re.DOTALL)
ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", "v": "\v", "0": "\0", "\n": "", "\r\n": "", "\r": ""}
# What a formatter may add or drop without changing the meaning.
PUNCTUATION = {",", ";", "(", ")", "comment", "empty_statement"}
IN_ORDER = {"expression_statement", "if_statement", "for_statement", "for_in_statement", "while_statement"}
GROUPING = {"parenthesized_expression", "parenthesized_type", "formal_parameters", "required_parameter", "union_type"}


def parse(file: File) -> Node:
    file.text()
    node = root = Parser(TYPESCRIPT).parse(file.data).root_node
    if not root.has_error:
        return root
    while faulty := next((child for child in node.children if child.has_error), None):
        node = faulty
    what = f"{node.type!r} is missing" if node.is_missing else "this cannot be parsed"
    raise InputError(
        f"{file.name}, line {line_of(node)}: syntax error: {what}. Mend it, or if tsc accepts it, write it another way."
    )


def line_of(node: Node) -> int:
    return node.start_point[0] + 1


def text_of(node: Node) -> str:
    return (node.text or b"").decode()


def parts(node: Node) -> list[Node]:
    return [child for child in node.named_children if child.type != "comment"]


def field(node: Node, name: str) -> Node:
    """A child that the grammar names, or the node itself where it has none, as in a shorthand property."""
    return node.child_by_field_name(name) or node


def unwrapped(node: Node) -> Node:
    """An expression without the parentheses and casts around it."""
    while node.type in WRAPPERS or node.type == "type_assertion":
        node = parts(node)[-1 if node.type == "type_assertion" else 0]
    return node


def holes(node: Node) -> list[int]:
    """The positions that a list leaves out, as in `[, second]`."""
    marks = [child.type for child in node.children if child.type != "comment"]
    return [n for n, pair in enumerate(pairwise(marks)) if pair in ((",", ","), ("[", ","), ("(", ","))]


def unescaped(literal: str) -> str:
    def character(match: re.Match[str]) -> str:
        code = match[1]
        if code[0] in "ux" and len(code) > 1:
            return chr(min(int(code[1:].strip("{}"), 16), 0x10FFFF))
        return ESCAPED.get(code, code)

    # JavaScript escapes a character beyond 16 bits as two halves.
    return ESCAPE.sub(character, literal).encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def digest(statements: Iterable[Node]) -> str:
    """The same for code that differs only in comments, layout, quotes and the order of its declarations."""
    tokens = [(statement.type in IN_ORDER, _tokens(statement)) for statement in statements]
    declared = sorted(own for in_order, own in tokens if own and not in_order)
    return sha256(repr([declared, [own for in_order, own in tokens if in_order]]).encode()).hexdigest()


def _tokens(statement: Node) -> list[str]:
    tokens: list[str] = []
    stack: list[Node | str] = [statement]
    while stack:
        node = stack.pop()
        if isinstance(node, str):
            tokens.append(node)
        elif node.type == "string":
            tokens.append(repr(unescaped(text_of(node)[1:-1])))
        elif node.type == "property_identifier":
            tokens.append(repr(text_of(node)))
        elif node.type in GROUPING:
            stack += [child for child in reversed(node.children) if child.type != "|"]
        elif node.type in PUNCTUATION:
            continue
        elif node.child_count:
            stack += [")", *reversed(node.children), f"{node.type}{holes(node)}("]
        else:
            tokens.append(text_of(node))
    return tokens
