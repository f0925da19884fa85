"""Code that runs on import and writes to a table, which would change it unseen."""

from collections.abc import Iterator

from tree_sitter import Node

from councilsim.formats.typescript.evaluate import FUNCTIONS, Module
from councilsim.formats.typescript.syntax import field, parts, text_of, unwrapped

ALIASES = {"variable_declarator": ("name", "value"), "for_in_statement": ("left", "right")}
MUTATORS = {"assign", "defineProperty", "defineProperties", "set", "deleteProperty"}
LIST_MUTATORS = {"push", "pop", "shift", "unshift", "splice", "sort", "reverse", "fill"}


def refuse_mutations(module: Module) -> None:
    nodes = sorted(_run_on_import(module), key=lambda node: node.start_byte)
    tables = set(module.values)
    for node in nodes:
        # A declaration or a loop can give a table another name.
        if node.type in ALIASES:
            name, value = (unwrapped(field(node, key)) for key in ALIASES[node.type])
            sources = parts(value) if node.type == "for_in_statement" and value.type == "array" else [value]
            if any(_root(source) in tables for source in sources):
                tables.add(text_of(name))
        if (target := _written_by(node)) is not None and _root(target) in tables:
            raise module.refuse(node, f"this changes {_root(target)} after it is declared.")


def _run_on_import(module: Module) -> Iterator[Node]:
    """Everything but the bodies of functions. A callback handed to a statement's call is taken to run."""
    stack = [(node, node.type == "expression_statement") for node in module.other_code()]
    while stack:
        node, in_statement = stack.pop()
        if in_statement or node.type not in FUNCTIONS:
            yield node
            stack += [(child, in_statement) for child in node.named_children]


def _root(node: Node) -> str | None:
    """The name that `a.b[c]` starts from."""
    while (node := unwrapped(node)).type in ("member_expression", "subscript_expression"):
        node = field(node, "object")
    return text_of(node) if node.type == "identifier" else None


def _written_by(node: Node) -> Node | None:
    """What an assignment, a `delete` or a mutating call writes to."""
    if node.type in ("assignment_expression", "augmented_assignment_expression"):
        return unwrapped(field(node, "left"))
    if node.type == "unary_expression" and text_of(field(node, "operator")) == "delete":
        return unwrapped(field(node, "argument"))
    if node.type == "call_expression" and (function := field(node, "function")).type == "member_expression":
        method, arguments = text_of(field(function, "property")), parts(field(node, "arguments"))
        if method in MUTATORS and arguments and text_of(field(function, "object")) in ("Object", "Reflect"):
            return unwrapped(arguments[0])
        if method in LIST_MUTATORS:
            return function
    return None
