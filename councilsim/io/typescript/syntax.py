"""The tree that the rest of the reader works on: code without its types, comments and punctuation."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from tree_sitter import Node

from councilsim.core import limits
from councilsim.core.errors import InputError
from councilsim.core.words import clipped

# How deep code may nest, and how deep its calls may go when it is evaluated. Each `else if` is two levels.
DEEPEST = 2 * limits.NESTING
FUNCTIONS = {
    "arrow_function",
    "function_declaration",
    "function_expression",
    "generator_function",
    "generator_function_declaration",
    "method_definition",
}
VARIABLES = {"lexical_declaration", "variable_declaration"}

# `0\d` is an octal escape, which is matched so that it can be refused.
ESCAPE = re.compile(r"\\(u\{[0-9a-fA-F]+\}|u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|0\d|.)", re.DOTALL)
ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", "v": "\v", "0": "\0"}
# A backslash before one of these continues the string on the next line.
LINE_ENDS = ("\n", "\r", "\u2028", "\u2029")
BEYOND_16_BITS = re.compile("[\U00010000-\U0010ffff]")


@dataclass(eq=False, slots=True)
class Syntax:
    """A piece of code. `kind` is tree-sitter's name for it, and `node` is where it was written.

    `text` is a name, a literal's value, or the keywords and operators between the parts. The parts that the grammar
    names are `fields`, and the others are `items`.
    """

    kind: str
    node: Node
    text: str = ""
    fields: dict[str, Syntax] = field(default_factory=dict)
    items: list[Syntax] = field(default_factory=list)

    @property
    def parts(self) -> list[Syntax]:
        """The fields, then the items."""
        return [*self.fields.values(), *self.items]

    def says(self, keyword: str) -> bool:
        """Whether it is written with a keyword, such as `async`."""
        return keyword in self.text.split()

    def walk(self) -> Iterator[Syntax]:
        """This piece and everything inside it, in no set order."""
        stack = [self]
        while stack:
            syntax = stack.pop()
            yield syntax
            stack += syntax.parts


class Refusal(Exception):
    """Code that is not understood, or that would throw. Whoever knows the `node` adds it on the way out.

    With no `problem`, the message says that the code cannot be evaluated.
    """

    def __init__(self, problem: str = "", node: Node | None = None) -> None:
        super().__init__(problem)
        self.problem = problem
        self.node = node

    def in_file(self, name: str) -> InputError:
        """The error for the user, with the line and a remedy."""
        if self.node is None:
            return InputError(f"{name}: {self.problem}")
        code = clipped(" ".join(text_of(self.node).split()), 60)
        problem = self.problem or (
            f"cannot evaluate `{code}`, which runs when the file loads. "
            "Write the value out, or move the code into a function that is called later."
        )
        return InputError(f"{name}, line {line_of(self.node)}: {problem}")


def line_of(node: Node) -> int:
    """The line that a node starts on, from 1."""
    return node.start_point[0] + 1


def text_of(node: Node) -> str:
    """A node as it was written."""
    return (node.text or b"").decode()


def string_value(written: str, node: Node) -> str:
    """What the text between quotes means. As in JavaScript, a character beyond 16 bits is kept as two halves."""

    def character(escape: re.Match[str]) -> str:
        code = escape[1]
        if code in ESCAPED:
            return ESCAPED[code]
        if code in LINE_ENDS:
            return ""
        if code[0] not in "ux0123456789":
            return code
        if code[0] in "ux" and len(code) > 1 and (point := int(code[1:].strip("{}"), 16)) <= 0x10FFFF:
            return chr(point)
        raise Refusal(f"syntax error: a module cannot have the escape {clipped(escape[0])}. Mend it.", node)

    if written.isascii() and written.isprintable() and "\\" not in written:
        return written
    return BEYOND_16_BITS.sub(_halves, ESCAPE.sub(character, written.replace("\r\n", "\n")))


def readable(string: str) -> str:
    """A JavaScript string as Python text, with its halves joined."""
    if string.isascii():
        return string
    return string.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")


def _halves(character: re.Match[str]) -> str:
    high, low = divmod(ord(character[0]) - 0x10000, 0x400)
    return chr(0xD800 + high) + chr(0xDC00 + low)
