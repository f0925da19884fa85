"""Digests of the code that a council does not account for, so that a diff can tell when it changed."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from hashlib import sha256

from councilsim.core.words import clipped
from councilsim.io.typescript.module import Module, Piece
from councilsim.io.typescript.operators import number_value
from councilsim.io.typescript.syntax import FUNCTIONS, VARIABLES, Refusal, Syntax, line_of, text_of
from councilsim.io.typescript.values import Array, Closure, Record, Value
from councilsim.policies.council.rules.spec import Declaration

OPTIONAL_BRACES = {"if_statement", "else_clause", "for_statement", "for_in_statement", "while_statement"}


class OtherCode:
    """The pieces of a module that matter apart from the tables.

    `tables` names the constants that the council was read from, each with the scenarios that it is the table of.
    Their values are understood, so neither they nor what only they use is other code.
    """

    def __init__(self, module: Module, tables: Mapping[str, list[str]]) -> None:
        self._module = module
        self._tables = tables
        self._piece_named = {name: piece for piece in module.pieces for name in piece.names}
        self._exported_as: dict[str, list[str]] = defaultdict(list)
        for exported, local in sorted(module.exports.items()):
            self._exported_as[local.text].append(exported)

        table_pieces = {piece for piece in module.pieces if self._is_table(piece)}
        used_by_tables = self._reached(table_pieces, but_not=())
        roots = [piece for piece in module.pieces if piece not in table_pieces and self._is_root(piece, used_by_tables)]
        self._pieces = self._reached(roots, but_not=table_pieces)
        # `eval` can reach any name.
        if any("eval" in piece.uses for piece in self._pieces):
            self._pieces = set(module.pieces) - table_pieces

    def reads(self, key: str) -> bool:
        """Whether it takes a member of this name from any object, as in `x.key` or `const { key } = x`."""
        roles = {"subscript_expression": "index", "pair_pattern": "key"}
        parts = (part for piece in self._pieces for part in piece.syntax.walk() if part.kind in roles)
        keys = (part.fields[roles[part.kind]] for part in parts)
        return any(written.kind == "string" and written.text == key for written in keys)

    def call_arguments(self) -> set[str]:
        """The strings that it passes to any function, such as the id in `resolve("adjudication")`."""
        lists = (part for piece in self._pieces for part in piece.syntax.walk() if part.kind == "arguments")
        return {item.text for arguments in lists for item in arguments.items if item.kind == "string"}

    def constant_strings(self) -> set[str]:
        """The strings that it gives names to, as in `const JOB = "x"` or `const JOBS = { first: "x" }`."""
        strings: set[str] = set()
        for name in (*piece.names for piece in self._pieces):
            value = self._module.scope.values.get(name)
            values = [slot.value for slot in value.members.values()] if isinstance(value, Record) else [value]
            if all(isinstance(each, str) for each in values):
                strings.update(map(str, values))
        return strings

    def spreads(self, name: str) -> bool:
        """Whether it copies every member of a constant, as in `{ ...DEFAULT }`."""
        spreads = (part for piece in self._pieces for part in piece.syntax.walk() if part.kind == "spread_element")
        return any(item.kind == "identifier" and item.text == name for spread in spreads for item in spread.items)

    def sees_order(self) -> bool:
        """Whether it uses a table and goes through some object's members, so that the order of rows may matter."""
        uses_a_table = any(piece.uses & self._tables.keys() for piece in self._pieces)
        loops = (part for piece in self._pieces for part in piece.syntax.walk() if part.kind == "for_in_statement")
        return uses_a_table and (
            any(map(self.reads, ("keys", "values", "entries"))) or any(loop.says("in") for loop in loops)
        )

    def declarations(self, unmodelled: Mapping[str, Mapping[str, Value]]) -> tuple[Declaration, ...]:
        """Each piece, in the file's order. `unmodelled` has each table constant's data that the council leaves out."""
        found = []
        used = {*piece.uses for piece in self._pieces}
        for piece in self._module.pieces:
            exports = [self._exported_as[name] for name in piece.names]
            line = line_of(piece.syntax.node)
            if piece in self._pieces:
                found.append(Declaration(_title(piece), line, _digest(exports, _turn(piece), shape(piece.syntax))))
            for name in self._tables.keys() & piece.names:
                data = sorted((path, _contents(value)) for path, value in unmodelled.get(name, {}).items())
                if data or any(exports) or (name in used and self._tables[name]):
                    title = name if piece not in self._pieces else f"the data in {name}"
                    found.append(Declaration(title, line, _digest(name, exports, self._tables[name], data)))
        for link in self._module.links:
            exports = [self._exported_as[link.name]] if link.keyword == "import" else []
            attributes = [shape(item) for item in link.statement.items if item.kind == "import_attribute"]
            digest = _digest(link.keyword, link.name, link.original, link.source, attributes, exports)
            title = f"export * from {link.source}" if link.name == "*" else f"{link.keyword} {link.name}"
            found.append(Declaration(title, line_of(link.statement.node), digest))
        return tuple(sorted(found, key=lambda declaration: (declaration.line, declaration.name)))

    def _is_table(self, piece: Piece) -> bool:
        return len(piece.names) == 1 and piece.names[0] in self._tables and not piece.writes

    def _is_root(self, piece: Piece, used_by_tables: set[Piece]) -> bool:
        """Whether a piece is other code even if no other code uses it."""
        if piece.writes or not piece.names or any(self._exported_as[name] for name in piece.names):
            return True
        # Data that nothing uses has no effect, and an edit of the tables may well leave some behind.
        values = [self._module.scope.values[name] for name in piece.names]
        is_data = piece.syntax.kind in VARIABLES and not any(isinstance(value, Closure) for value in values)
        return not is_data and piece not in used_by_tables

    def _reached(self, starts: Iterable[Piece], but_not: Collection[Piece]) -> set[Piece]:
        reached = set(starts)
        waiting = list(reached)
        while waiting:
            for name in waiting.pop().uses:
                piece = self._piece_named.get(name)
                if piece and piece not in reached and piece not in but_not:
                    reached.add(piece)
                    waiting.append(piece)
        return reached


def combined(declarations: Iterable[Declaration]) -> str:
    """One digest of all the declarations, whatever their order."""
    return _digest(sorted(declaration.digest for declaration in declarations))


def _digest(*parts: object) -> str:
    return sha256(ascii(parts).encode()).hexdigest()


def _title(piece: Piece) -> str:
    return ", ".join(piece.names) or clipped(" ".join(text_of(piece.syntax.node).split()), 40)


def _turn(piece: Piece) -> int:
    """Order matters only across a piece that writes, and only to code that can see the write."""
    written = piece.syntax.items[0].fields.get("value") if piece.syntax.kind in VARIABLES else piece.syntax
    if written is None or written.kind in FUNCTIONS or not piece.uses:
        return 0
    return piece.writers_before


def shape(syntax: Syntax) -> str:
    """Text that is the same for two pieces of code just when their trees are."""
    text = syntax.text
    if syntax.kind == "number":
        with suppress(Refusal):
            text = repr(number_value(text))
    child_shape = _shape_without_braces if syntax.kind in OPTIONAL_BRACES else shape
    parts = [f"{role}={child_shape(syntax.fields[role])}" for role in sorted(syntax.fields)]
    parts += [child_shape(item) for item in syntax.items]
    return f"{syntax.kind}({text!a} {' '.join(parts)})"


def _shape_without_braces(body: Syntax) -> str:
    is_one_statement = body.kind == "statement_block" and len(body.items) == 1
    return shape(body.items[0] if is_one_statement and body.items[0].kind.endswith("_statement") else body)


def _contents(value: Value) -> str:
    if isinstance(value, Record):
        return "{" + ", ".join(f"{key!a}: {_contents(slot.value)}" for key, slot in value.ordered().items()) + "}"
    if isinstance(value, Array):
        return "[" + ", ".join(_contents(slot.value) for slot in value.elements) + "]"
    return ascii(value)
