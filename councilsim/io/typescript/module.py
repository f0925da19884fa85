"""A file as JavaScript would leave it after loading: its top-level pieces, imports, exports and values."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from tree_sitter import Node

from councilsim.core.errors import InputError
from councilsim.core.file import File
from councilsim.io.typescript.execute import Interpreter, refuse_var
from councilsim.io.typescript.library import global_scope
from councilsim.io.typescript.machine import CHARACTERS_A_STEP
from councilsim.io.typescript.names import declared_by, outer_names
from councilsim.io.typescript.parse import parse
from councilsim.io.typescript.syntax import FUNCTIONS, VARIABLES, Refusal, Syntax, line_of, readable
from councilsim.io.typescript.values import Array, Null, Opaque, Record, Scope, Slot, Value


@dataclass(eq=False)
class Piece:
    """A top-level statement, or one name's part of `const a = 1, b = 2`.

    It `writes` if running it changed something that was there before. `writers_before` counts earlier ones that did.
    """

    syntax: Syntax
    names: list[str]
    writes: bool = False
    writers_before: int = 0

    @cached_property
    def uses(self) -> set[str]:
        """The names of other pieces, imports and built-ins that it mentions."""
        return outer_names(self.syntax).difference(self.names)


class Link(NamedTuple):
    """A value from another module. `name` is what this file imports or exports it as, and `original` may be `*`."""

    keyword: str
    name: str
    original: str
    source: str
    statement: Syntax


class Module:
    """Runs everything that a file runs on loading, or raises an `InputError` for the first thing that it cannot."""

    def __init__(self, file: File) -> None:
        self.name = file.name
        self.pieces: list[Piece] = []
        self.links: list[Link] = []
        # Each exported name, and the identifier that it stands for.
        self.exports: dict[str, Syntax] = {}
        self.scope = Scope(global_scope())
        self._interpreter = Interpreter(len(file.data))
        try:
            for statement in parse(file).items:
                self._add(statement)
            self._run()
        except Refusal as refusal:
            raise refusal.in_file(self.name) from None

    def where(self, node: Node) -> str:
        """The file and line of a node."""
        return f"{self.name}, line {line_of(node)}"

    def constant(self, name: str, if_missing: str = "Declare it.") -> Slot:
        """A top-level value and its declaration. It must be plain data, and what importers get under that name.

        `if_missing` is the remedy to give when the file has no such value.
        """
        imposters = [link.statement for link in self.links if link.name == name]
        if name in self.exports and self.exports[name].text != name:
            imposters.append(self.exports[name])
        if imposters:
            problem = f"{name} stands for something else here. Declare it in this file, under its own name."
            raise InputError(f"{self.where(imposters[0].node)}: {problem}")
        piece = next((piece for piece in self.pieces if name in piece.names), None)
        if piece is None:
            raise InputError(f"{self.name}: there is no constant {name}. {if_missing}")
        slot = Slot(self.scope.values[name], piece.syntax.node)
        try:
            self._check_plain(slot.value, slot.row)
        except Refusal as refusal:
            refusal.node = refusal.node or slot.row
            raise refusal.in_file(self.name) from None
        return slot

    def _check_plain(self, value: Value, row: Node) -> None:
        if isinstance(value, Record | Array):
            self._interpreter.descend()
            slots = value.members.values() if isinstance(value, Record) else value.elements
            self._interpreter.spend(len(slots))
            for slot in slots:
                self._check_plain(slot.value, slot.row)
            self._interpreter.depth -= 1
        elif isinstance(value, str):
            self._interpreter.spend(len(value) // CHARACTERS_A_STEP)
        elif not isinstance(value, float | bool | Null | None):
            what = value.name if isinstance(value, Opaque) else "a function, a Map or a Set"
            raise Refusal(f"the tables can hold only plain data from this file, not {what}. Write the value out.", row)

    def _add(self, statement: Syntax) -> None:
        if statement.kind == "import_statement" or (
            statement.kind == "export_statement" and "source" in statement.fields
        ):
            self.links += _links(statement)
        elif statement.kind == "export_statement":
            self._add_export(statement)
        elif statement.kind in VARIABLES:
            for declarator in statement.items:
                self._add_piece(replace(statement, node=declarator.node, items=[declarator]))
        else:
            self._add_piece(statement)

    def _add_piece(self, syntax: Syntax) -> None:
        self.pieces.append(Piece(syntax, [name.text for name in declared_by(syntax)]))

    def _add_export(self, statement: Syntax) -> None:
        declaration = statement.fields.get("declaration")
        if declaration and not statement.items:
            self._add(declaration)
            for name in declared_by(declaration):
                self._export("default" if statement.says("default") else name.text, name)
        elif "value" in statement.fields and not statement.items:
            # `export default x` is a constant that the file itself cannot name.
            name = Syntax("identifier", statement.node, "export default")
            declarator = Syntax("variable_declarator", statement.node, "=", {"name": name, **statement.fields})
            self._add(Syntax("lexical_declaration", statement.node, "const", items=[declarator]))
            self._export("default", name)
        elif [item.kind for item in statement.items] == ["export_clause"]:
            for specifier in statement.items[0].items:
                self._export(_outward_name(specifier), specifier.fields["name"])
        else:
            raise Refusal(node=statement.node)

    def _export(self, exported: str, local: Syntax) -> None:
        if exported in self.exports:
            raise Refusal(f"{exported} is declared twice. Keep one.", local.node)
        self.exports[exported] = local

    def _run(self) -> None:
        for link in self.links:
            if link.keyword == "import":
                self.scope.declare([Syntax("identifier", link.statement.node, link.name)])
                self.scope.values[link.name] = Opaque(f"the import {link.name}", may_be_class=True)
        self._interpreter.hoist([piece.syntax for piece in self.pieces], self.scope)
        writers = 0
        for piece in self.pieces:
            if piece.syntax.kind not in FUNCTIONS | VARIABLES | {"class_declaration"}:
                refuse_var(piece.syntax)
            self._interpreter.start_statement()
            if self._interpreter.execute(piece.syntax, self.scope):
                raise Refusal(node=piece.syntax.node)
            piece.writes = self._interpreter.wrote_outside
            piece.writers_before = writers
            if piece.writes:
                writers += 1


def _links(statement: Syntax) -> Iterator[Link]:
    """The values that an `import`, or an `export ... from`, takes from another module."""
    if "source" not in statement.fields:
        raise Refusal(node=statement.node)
    keyword = "import" if statement.kind == "import_statement" else "export"
    source = readable(statement.fields["source"].text)
    clauses = [item for item in statement.items if item.kind != "import_attribute"]
    if statement.says("*"):
        yield Link(keyword, "*", "*", source, statement)
    elif not clauses:
        raise _side_effects(statement)
    for clause in clauses:
        for part in clause.items if clause.kind == "import_clause" else [clause]:
            if part.kind == "identifier":
                yield Link(keyword, part.text, "default", source, statement)
            elif part.kind in ("namespace_import", "namespace_export"):
                yield Link(keyword, part.items[0].text if part.items else "default", "*", source, statement)
            elif all(child.type == "comment" for child in part.node.named_children):
                raise _side_effects(statement)
            else:
                for specifier in part.items:
                    yield Link(keyword, _outward_name(specifier), specifier.fields["name"].text, source, statement)


def _side_effects(statement: Syntax) -> Refusal:
    problem = "this loads a module only to run it, and councilsim cannot see what that does. Import it elsewhere."
    return Refusal(problem, statement.node)


def _outward_name(specifier: Syntax) -> str:
    """The `b` of `a as b`, or else the `a`."""
    return specifier.fields.get("alias", specifier.fields["name"]).text
