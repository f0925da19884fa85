"""The statements that may run while the file loads, and calls of its functions. Any other statement is refused."""

from collections.abc import Callable
from typing import NamedTuple

from tree_sitter import Node

from councilsim.io.typescript.evaluate import Evaluator
from councilsim.io.typescript.library import Call
from councilsim.io.typescript.names import case_statements, declared_by, declared_by_all, loop_variables
from councilsim.io.typescript.syntax import FUNCTIONS, Refusal, Syntax
from councilsim.io.typescript.values import (
    Array,
    Closure,
    Opaque,
    Record,
    Scope,
    Slot,
    Value,
    as_text,
    expect,
    identity,
    is_truthy,
)


class Jump(NamedTuple):
    """A `return`, `break` or `continue` on its way out."""

    keyword: str
    value: Value = None


class Interpreter(Evaluator):
    """Runs statements and functions."""

    def __init__(self, file_size: int) -> None:
        super().__init__(file_size)
        self._parameter_names: dict[Syntax, set[str]] = {}

    def execute(self, statement: Syntax | None, scope: Scope) -> Jump | None:
        """Run one statement. It is None where only a `;` was written."""
        if statement is None:
            return None
        try:
            self.descend()
            if statement.kind not in STATEMENTS or "label" in statement.fields:
                raise Refusal
            jump = STATEMENTS[statement.kind](self, statement, scope)
        except Refusal as refusal:
            refusal.node = refusal.node or statement.node
            raise
        self.depth -= 1
        return jump

    def hoist(self, statements: list[Syntax], scope: Scope) -> None:
        """Reserve a block's names, and define its functions, before any of it runs."""
        names = declared_by_all(statements)
        self.spend(len(statements) + len(names))
        scope.declare(names)
        for statement in statements:
            if statement.kind in FUNCTIONS:
                scope.values[statement.fields["name"].text] = Closure(statement, scope)

    def call(self, function: Value, arguments: list[Value], at: Node) -> Value:
        """What a function of the file, or a built-in, returns."""
        if isinstance(function, Opaque) and function.run:
            return Call(self, at).run(function.run, arguments)
        closure = expect(function, Closure)
        names = self._parameters_of(closure.syntax)
        scope = Scope(closure.scope, declared=names, assignable=names)
        parameters = closure.syntax.fields["parameters"].items
        self._bind_in_order(parameters, arguments, scope)
        body = closure.syntax.fields["body"]
        if body.kind != "statement_block":
            return self.evaluate(body, scope)
        jump = self.execute(body, scope)
        if jump and jump.keyword != "return":
            raise Refusal(node=body.node)
        return jump.value if jump else None

    def _parameters_of(self, function: Syntax) -> set[str]:
        """The names of a function's parameters. The first call also checks that it is a plain function."""
        if function not in self._parameter_names:
            if function.says("async") or function.says("*"):
                raise Refusal
            refuse_var(function)
            scope = Scope()
            scope.declare(declared_by_all(function.fields["parameters"].items))
            self._parameter_names[function] = scope.declared
        return self._parameter_names[function]

    def _bind(self, pattern: Syntax, value: Value, scope: Scope) -> None:
        """Give a value to a name, or take it apart for a pattern such as `[key, { model }]`."""
        fields = pattern.fields
        match pattern.kind:
            case "identifier":
                scope.values[pattern.text] = value
            case "required_parameter":
                self._bind(fields["pattern"], self._or_default(value, fields.get("value"), scope), scope)
            case "assignment_pattern":
                self._bind(fields["left"], self._or_default(value, fields["right"], scope), scope)
            case "array_pattern":
                array = expect(value, Array)
                writes = array.writes
                self._bind_in_order(pattern.items, [slot.value for slot in self.elements(array)], scope)
                if array.writes != writes:
                    raise Refusal(node=pattern.node)
            case "object_pattern":
                self._bind_members(pattern, expect(value, Record), scope)
            case _:
                raise Refusal(node=pattern.node)

    def _or_default(self, value: Value, default: Syntax | None, scope: Scope) -> Value:
        if default is None:
            return value
        if isinstance(value, Opaque):
            raise value.refusal()
        return self.evaluate(default, scope) if value is None else value

    def _bind_in_order(self, patterns: list[Syntax], values: list[Value], scope: Scope) -> None:
        self.spend(len(patterns))
        # A pattern is no expression, but its defaults are, and the two may nest by turns.
        self.descend()
        for index, pattern in enumerate(patterns):
            inner = pattern.fields.get("pattern", pattern)
            if inner.kind == "rest_pattern" and pattern is patterns[-1]:
                self._bind(inner.items[0], Array([Slot(value, inner.node) for value in values[index:]]), scope)
            elif inner.kind != "hole":
                self._bind(pattern, values[index] if index < len(values) else None, scope)
        self.depth -= 1

    def _bind_members(self, pattern: Syntax, record: Record, scope: Scope) -> None:
        self.descend()
        taken = set()
        for item in pattern.items:
            if item.kind == "rest_pattern" and item is pattern.items[-1]:
                rest = {key: slot for key, slot in self.members(record).items() if key not in taken}
                self._bind(item.items[0], Record(rest), scope)
                continue
            member = item.fields["left"] if item.kind == "object_assignment_pattern" else item
            if member.kind != "pair_pattern":
                raise Refusal(node=item.node)
            key = self.key(member.fields["key"], scope)
            taken.add(key)
            value = self._or_default(self.read(record, key), item.fields.get("right"), scope)
            self._bind(member.fields["value"], value, scope)
        self.depth -= 1

    def _variables(self, statement: Syntax, scope: Scope) -> None:
        for declarator in statement.items:
            written = declarator.fields.get("value")
            if written is None and statement.says("const"):
                raise Refusal("syntax error: this constant has no value. Give it one.")
            self._bind(declarator.fields["name"], self.evaluate(written, scope) if written else None, scope)
        if not statement.says("const"):
            scope.assignable.update(name.text for name in declared_by(statement))

    def _expression(self, statement: Syntax, scope: Scope) -> None:
        self.evaluate(statement.items[0], scope)

    def _return(self, statement: Syntax, scope: Scope) -> Jump:
        return Jump("return", self.evaluate(statement.items[0], scope) if statement.items else None)

    def _throw(self, statement: Syntax, scope: Scope) -> None:
        raise Refusal("loading the file would throw here. Mend what this checks for.")

    def _block(self, block: Syntax, outer: Scope) -> Jump | None:
        scope = Scope(outer)
        self.hoist(block.items, scope)
        return self._in_turn(block.items, scope)

    def _in_turn(self, statements: list[Syntax], scope: Scope) -> Jump | None:
        for statement in statements:
            if jump := self.execute(statement, scope):
                return jump
        return None

    def _if(self, statement: Syntax, scope: Scope) -> Jump | None:
        holds = is_truthy(self.evaluate(statement.fields["condition"], scope))
        return self.execute(statement.fields.get("consequence" if holds else "alternative"), scope)

    def _switch(self, statement: Syntax, outer: Scope) -> Jump | None:
        wanted = identity(self.evaluate(statement.fields["value"], outer))
        cases = statement.fields["body"].items
        scope = Scope(outer)
        self.hoist(case_statements(statement.fields["body"]), scope)
        first = len(cases)
        for index, case in enumerate(cases):
            if case.kind == "switch_default":
                first = index
            elif identity(self.evaluate(case.fields["value"], scope)) == wanted:
                first = index
                break
        jump = self._in_turn([*case.items for case in cases[first:]], scope)
        return None if jump and jump.keyword == "break" else jump

    def _for_of(self, loop: Syntax, outer: Scope) -> Jump | None:
        names = loop_variables(loop)
        if not names or not loop.says("of") or loop.says("await"):
            raise Refusal
        # The loop's names already hide outer ones in its head.
        head = Scope(outer)
        head.declare(names)
        assignable = head.declared if loop.says("let") else set()
        for slot in self.elements(self.evaluate(loop.fields["right"], head)):
            scope = Scope(outer, declared=head.declared, assignable=assignable)
            self._bind(loop.fields["left"], slot.value, scope)
            jump = self.execute(loop.fields.get("body"), scope)
            if jump and jump.keyword != "continue":
                return jump if jump.keyword == "return" else None
        return None

    def _enum(self, statement: Syntax, outer: Scope) -> None:
        members = statement.fields["body"].items
        names = [member.fields.get("name", member) for member in members]
        scope = Scope(outer)
        scope.declare(names)
        record = Record()
        value: Value = -1.0
        for member, name in zip(members, names):
            written = member.fields.get("value")
            value = self.evaluate(written, scope) if written else expect(value, float) + 1
            scope.values[name.text] = value
            self.write(record, self.key(name, scope), Slot(value, member.node))
            # A number also leads back to its name.
            if not isinstance(value, str):
                self.write(record, as_text(expect(value, float)), Slot(name.text, member.node))
        outer.values[statement.fields["name"].text] = record

    def _class(self, statement: Syntax, scope: Scope) -> None:
        """Declaring a class runs its `extends`, decorators, computed names, and static fields and blocks."""
        for part in statement.walk():
            self.spend(1)
            if part.kind in ("decorator", "class_static_block"):
                raise Refusal(node=part.node)
        for heritage in statement.items:
            clause = heritage.items[0]
            if clause.items or not expect(self.evaluate(clause.fields["value"], scope), Opaque).may_be_class:
                raise Refusal(node=heritage.node)
        for member in statement.fields["body"].items:
            if member.fields["name"].kind == "computed_property_name":
                raise Refusal(node=member.node)
            if member.says("static") and "value" in member.fields:
                self.evaluate(member.fields["value"], scope)
        name = statement.fields["name"].text
        scope.values[name] = Opaque(f"the class {name}", may_be_class=True)


def refuse_var(syntax: Syntax) -> None:
    """Refuse a `var` inside some code. It would hide an outer name even from a branch that never runs."""
    for part in syntax.walk():
        is_var = part.kind == "variable_declaration" or (part.kind == "for_in_statement" and part.says("var"))
        if is_var and part is not syntax:
            raise Refusal("`var` reaches outside its block. Use `const` or `let`.", part.node)


STATEMENTS: dict[str, Callable[[Interpreter, Syntax, Scope], Jump | None]] = {
    "break_statement": lambda *_: Jump("break"),
    "class_declaration": Interpreter._class,
    "continue_statement": lambda *_: Jump("continue"),
    "else_clause": lambda interpreter, clause, scope: interpreter._in_turn(clause.items, scope),
    "enum_declaration": Interpreter._enum,
    "expression_statement": Interpreter._expression,
    "for_in_statement": Interpreter._for_of,
    "function_declaration": lambda *_: None,
    "generator_function_declaration": lambda *_: None,
    "if_statement": Interpreter._if,
    "lexical_declaration": Interpreter._variables,
    "return_statement": Interpreter._return,
    "statement_block": Interpreter._block,
    "switch_statement": Interpreter._switch,
    "throw_statement": Interpreter._throw,
    "variable_declaration": Interpreter._variables,
}
