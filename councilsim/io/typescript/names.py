"""Which names a piece of code declares, and which it takes from outside."""

from collections.abc import Iterable

from councilsim.io.typescript.syntax import FUNCTIONS, VARIABLES, Syntax

NAMED_DECLARATIONS = {"function_declaration", "generator_function_declaration", "class_declaration", "enum_declaration"}
# Where a pattern keeps the pattern inside it.
INNER_PATTERN = {
    "assignment_pattern": "left",
    "object_assignment_pattern": "left",
    "pair_pattern": "value",
    "required_parameter": "pattern",
    "variable_declarator": "name",
}


def declared_by(syntax: Syntax) -> list[Syntax]:
    """The identifiers that a statement, a parameter or a pattern such as `[a, { b }]` declares."""
    if syntax.kind == "identifier":
        return [syntax]
    if syntax.kind in NAMED_DECLARATIONS:
        return [syntax.fields["name"]]
    if syntax.kind in INNER_PATTERN:
        inner = syntax.fields.get(INNER_PATTERN[syntax.kind])
        return declared_by(inner) if inner else []
    if syntax.kind in VARIABLES or syntax.kind in ("array_pattern", "object_pattern", "rest_pattern"):
        return declared_by_all(syntax.items)
    return []


def declared_by_all(pieces: Iterable[Syntax]) -> list[Syntax]:
    """The identifiers that several statements or parameters declare."""
    return [*declared_by(piece) for piece in pieces]


def loop_variables(loop: Syntax) -> list[Syntax]:
    """The identifiers that the head of a `for` declares."""
    if "initializer" in loop.fields and loop.fields["initializer"].kind in VARIABLES:
        return declared_by(loop.fields["initializer"])
    if loop.says("const") or loop.says("let"):
        return declared_by(loop.fields["left"])
    return []


def case_statements(switch_body: Syntax) -> list[Syntax]:
    """The statements of every case, which share one scope."""
    return [*case.items for case in switch_body.items]


def outer_names(syntax: Syntax) -> set[str]:
    """The names that code takes from the scope around it. It may give too many, as with `var`, but never too few."""
    if syntax.kind == "identifier":
        return {syntax.text}
    names: set[str] = set()
    for part in syntax.parts:
        if part.kind != "string":
            names |= outer_names(part)
    return names.difference(name.text for name in _local_names(syntax))


def _local_names(syntax: Syntax) -> list[Syntax]:
    if syntax.kind in FUNCTIONS and syntax.kind != "method_definition":
        return declared_by_all(syntax.fields["parameters"].items)
    match syntax.kind:
        # A computed name or a decorator is evaluated outside the method, where its parameters hide nothing.
        case "method_definition" if syntax.fields["name"].kind == "string" and not syntax.items:
            return declared_by_all(syntax.fields["parameters"].items)
        case "statement_block":
            return declared_by_all(syntax.items)
        case "switch_body":
            return declared_by_all(case_statements(syntax))
        case "for_statement" | "for_in_statement":
            return loop_variables(syntax)
        case "catch_clause" if "parameter" in syntax.fields:
            return declared_by(syntax.fields["parameter"])
    return []
