"""The values of a file's constants, with JavaScript's meaning, for the expressions that tables are written in."""

import re
from typing import Any, NamedTuple

from tree_sitter import Node

from councilsim import limits
from councilsim.errors import InputError, clipped
from councilsim.formats.files import File
from councilsim.formats.typescript.syntax import field, holes, line_of, parse, parts, text_of, unescaped, unwrapped

HELPERS = {"pick": ("model", "effort"), "job": ("id", "tier", "batching", "rider", "label", "row")}
DECLARATIONS = ("lexical_declaration", "variable_declaration")
CONSTANTS = {"true": True, "false": False, "undefined": None, "null": None}
FUNCTIONS = ("function_declaration", "function_expression", "arrow_function", "class_declaration", "method_definition")


class Value(NamedTuple):
    """Data and where it was written. For an object's member, that is the whole `key: value`."""

    data: Any
    node: Node


class Members(dict[str, Value]):
    """An object. `literal` is the braces or the call that made it."""

    literal: Node


class Module:
    def __init__(self, file: File) -> None:
        self.name, self.root = file.name, parse(file)
        self.values: dict[str, Value | None] = {}
        self.declared: dict[str, list[Node]] = {}
        self.statements: list[Node] = []
        self.size = self.depth = 0
        for statement in parts(self.root):
            declaration = statement.child_by_field_name("declaration") or statement
            if declaration.type not in DECLARATIONS:
                self.statements.append(statement)
                continue
            for declarator in parts(declaration):
                self.declared.setdefault(text_of(field(declarator, "name")), []).append(declarator)

    def where(self, node: Node) -> str:
        return f"{self.name}, line {line_of(node)}"

    def refuse(self, node: Node, problem: str = "") -> InputError:
        problem = problem or f"cannot evaluate `{clipped(' '.join(text_of(node).split()), 60)}` without running code."
        return InputError(f"{self.where(node)}: {problem} Write the value out, or name a constant of this file.")

    def other_code(self) -> list[Node]:
        """The statements and declarations that no evaluated constant came from."""
        unused = [node for name, nodes in self.declared.items() if name not in self.values for node in nodes]
        return self.statements + unused

    def constant(self, name: str, use: Node | None = None) -> Value:
        if name not in self.declared:
            if use is None:
                raise InputError(f"{self.name}: there is no constant {name}. Is this Rennet's model-council.ts?")
            raise self.refuse(use, f"{name} is not a constant of this file.")
        declarator, *again = self.declared[name]
        if again:
            raise InputError(f"{self.where(again[0])}: {name} is declared twice. Keep one.")
        if name not in self.values:
            self.values[name] = None
            self.values[name] = self.evaluate(field(declarator, "value"))
        if (value := self.values[name]) is None:
            raise self.refuse(use or declarator, f"{name} is defined by itself.")
        return value

    def evaluate(self, node: Node) -> Value:
        self.depth += 1
        try:
            if self.depth > limits.NESTING:
                raise self.refuse(node, f"this is nested more than {limits.NESTING} deep.")
            node = unwrapped(node)
            if node.type in ("identifier", "shorthand_property_identifier"):
                return self.constant(text_of(node), node)
            if node.type in CONSTANTS:
                return Value(CONSTANTS[node.type], node)
            reader = getattr(self, f"_read_{node.type}", None)
            if reader is None:
                raise self.refuse(node)
            data = reader(node)
            self._count(node, len(data) if isinstance(data, str) else 1)
            return Value(data, node)
        finally:
            self.depth -= 1

    def _count(self, node: Node, size: int) -> None:
        self.size += size
        if self.size > limits.DOCUMENT_VALUES:
            raise self.refuse(node, f"the tables expand past the limit of {limits.DOCUMENT_VALUES:,} values.")

    def _of_type(self, kind: Any, node: Node) -> Any:
        data = self.evaluate(node).data
        if not isinstance(data, kind) or isinstance(data, bool):
            raise self.refuse(node)
        return data

    def _read_string(self, node: Node) -> str:
        return unescaped(text_of(node)[1:-1])

    def _read_template_string(self, node: Node) -> str:
        return "".join(
            str(self._of_type(str | int, parts(part)[0]))
            if part.type == "template_substitution"
            else unescaped(text_of(part))
            for part in parts(node)
        )

    def _read_number(self, node: Node) -> int | float:
        digits = text_of(node)[:100]
        try:
            number = float(int(digits, 0) if digits[:2].lower() in ("0x", "0o", "0b") else digits)
        except ValueError:
            raise self.refuse(node) from None
        return int(number) if number.is_integer() else number

    def _read_binary_expression(self, node: Node) -> Any:
        left, right = (self.evaluate(field(node, side)).data for side in ("left", "right"))
        if text_of(field(node, "operator")) != "+" or type(left) is not type(right) or type(left) not in (str, int):
            raise self.refuse(node)
        return left + right

    def _read_array(self, node: Node) -> list[Value]:
        if holes(node):
            raise self.refuse(node, "a value is left out between commas.")
        items: list[Value] = []
        for part in parts(node):
            if part.type == "spread_element":
                items += (spread := self._of_type(list, parts(part)[0]))
                self._count(part, len(spread))
            else:
                items.append(self.evaluate(part))
        return items

    def _read_object(self, node: Node) -> Members:
        members = Members()
        members.literal = node
        for part in parts(node):
            if part.type == "spread_element":
                members.update(spread := self._of_type(Members, parts(part)[0]))
                self._count(part, len(spread))
            elif part.type in ("pair", "shorthand_property_identifier"):
                members[self._key(field(part, "key"))] = Value(self.evaluate(field(part, "value")).data, part)
            else:
                raise self.refuse(part)
        return members

    def _key(self, node: Node) -> str:
        if node.type.endswith("identifier"):
            return text_of(node)
        return str(self._of_type(str | int, parts(node)[0] if node.type == "computed_property_name" else node))

    def _read_member_expression(self, node: Node) -> Any:
        index = node.child_by_field_name("index")
        key = self._key(field(node, "property")) if index is None else str(self._of_type(str | int, index))
        members = self._of_type(Members, field(node, "object"))
        if key not in members:
            raise self.refuse(node, f"that object has no {key!r}.")
        return members[key].data

    _read_subscript_expression = _read_member_expression

    def _read_call_expression(self, node: Node) -> Any:
        function, given = unwrapped(field(node, "function")), field(node, "arguments")
        name = "".join(text_of(function).split())
        if given.type != "arguments":
            raise self.refuse(node)
        if function.type == "member_expression" and text_of(field(function, "property")) == "map":
            return self._keyed_by_id(node, self._of_type(list, field(function, "object")))
        if name not in (*HELPERS, "Object.freeze", "Object.fromEntries"):
            raise self.refuse(node)
        arguments = self._read_array(given)
        members = Members()
        members.literal = node
        if name in HELPERS:
            if len(arguments) > len(HELPERS[name]):
                raise self.refuse(node, f"{name} takes {', '.join(HELPERS[name])}, and no more.")
            members.update(zip(HELPERS[name], arguments))
        elif len(arguments) != 1:
            raise self.refuse(node)
        elif name == "Object.freeze":
            return arguments[0].data
        else:
            for entry in arguments[0].data if isinstance(arguments[0].data, list) else arguments:
                if not isinstance(entry.data, list) or len(entry.data) != 2 or not isinstance(entry.data[0].data, str):
                    raise self.refuse(entry.node)
                members[entry.data[0].data] = entry.data[1]
        return members

    def _keyed_by_id(self, call: Node, jobs: list[Value]) -> list[Value]:
        """`.map((entry) => [entry.id, entry])`. Any other callback could change the jobs, so it is refused."""
        callbacks = [unwrapped(argument) for argument in parts(field(call, "arguments"))]
        if len(callbacks) != 1 or not _pairs_id_with_entry(callbacks[0]):
            raise self.refuse(callbacks[0] if callbacks else call)
        for job in jobs:
            if not isinstance(job.data, Members) or "id" not in job.data:
                raise self.refuse(job.node, "expected a call of job(...) here.")
        return [Value([job.data["id"], job], job.node) for job in jobs]


def _pairs_id_with_entry(callback: Node) -> bool:
    if callback.type not in FUNCTIONS:
        return False
    named = callback.child_by_field_name("parameter")
    parameters = [named] if named else [field(p, "pattern") for p in parts(field(callback, "parameters"))]
    body = field(callback, "body")
    if body.type == "statement_block" and [part.type for part in parts(body)] == ["return_statement"]:
        body = next(iter(parts(parts(body)[0])), body)
    body = unwrapped(body)
    if not parameters or body.type != "array" or len(parts(body)) != 2:
        return False
    key, value = ("".join(text_of(unwrapped(part)).split()) for part in parts(body))
    entry = text_of(parameters[0])
    by_id = re.fullmatch(rf"{re.escape(entry)}\.(\w*[iI][dD]|job|key|name|slug)", key) is not None
    return by_id and value in (entry, f"Object.freeze({entry})")
