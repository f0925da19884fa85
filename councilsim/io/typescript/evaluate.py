"""The expressions that may run while the file loads, with JavaScript's meaning. Any other is refused."""

from collections.abc import Callable

from tree_sitter import Node

from councilsim.io.typescript import operators
from councilsim.io.typescript.library import CONSTRUCTORS, Call, method_of
from councilsim.io.typescript.machine import Machine, own_key
from councilsim.io.typescript.syntax import Refusal, Syntax
from councilsim.io.typescript.values import (
    Array,
    Closure,
    Null,
    Opaque,
    Record,
    Scope,
    Slot,
    Value,
    as_text,
    expect,
    is_nullish,
    is_truthy,
)

type Holder = Value | Scope
# What the links of `a?.b.c` hand along when there is no `a`.
CUT_SHORT = Opaque("an optional chain")


class Evaluator(Machine):
    """Evaluates expressions. `Interpreter` adds statements, and so the calling of functions."""

    def evaluate(self, syntax: Syntax, scope: Scope, in_optional_chain: bool = False) -> Value:
        """The value of an expression."""
        if syntax.kind == "string":
            self.steps += 1
            return syntax.text
        try:
            self.descend()
            if syntax.kind not in EXPRESSIONS:
                raise Refusal
            value = EXPRESSIONS[syntax.kind](self, syntax, scope)
        except Refusal as refusal:
            refusal.node = refusal.node or syntax.node
            raise
        self.depth -= 1
        return None if value is CUT_SHORT and not in_optional_chain else value

    def key(self, syntax: Syntax, scope: Scope) -> str:
        """The name of a member, whether it is bare, quoted, a number or computed."""
        if syntax.kind == "computed_property_name":
            syntax = syntax.items[0]
        return as_text(self.evaluate(syntax, scope))

    def _target(self, syntax: Syntax, scope: Scope) -> tuple[Holder, str]:
        """What an assignment writes to: a scope and a name, or an object and a key."""
        if syntax.kind == "identifier":
            return scope.holder(syntax.text), syntax.text
        if syntax.kind != "subscript_expression" or syntax.text == "?.":
            raise Refusal
        return self.evaluate(syntax.fields["object"], scope), self.key(syntax.fields["index"], scope)

    def _load(self, holder: Holder, key: str) -> Value:
        return holder.values[key] if isinstance(holder, Scope) else self.read(holder, key)

    def _store(self, holder: Holder, key: str, value: Value, row: Node) -> None:
        if not isinstance(holder, Scope):
            self.write(holder, key, Slot(value, row))
        elif key in holder.assignable:
            self.will_write(holder)
            holder.values[key] = value
        else:
            raise Refusal(f"{key} cannot be assigned to. Declare it with `let`, or use another name.")

    def _name(self, syntax: Syntax, scope: Scope) -> Value:
        return scope.holder(syntax.text).values[syntax.text]

    def _number(self, syntax: Syntax, scope: Scope) -> Value:
        if syntax.text.endswith("n"):
            return Opaque("a BigInt")
        return operators.number_value(syntax.text)

    def _template(self, syntax: Syntax, scope: Scope) -> str:
        texts = [as_text(self.evaluate(item, scope)) for item in syntax.items]
        self.spend_on_text(*texts)
        return "".join(texts)

    def _array(self, syntax: Syntax, scope: Scope) -> Array:
        elements: list[Slot] = []
        for item in syntax.items:
            if item.kind == "spread_element":
                elements += self.elements(self.evaluate(item.items[0], scope))
            else:
                elements.append(Slot(self.evaluate(item, scope), item.node))
        return Array(elements)

    def _arguments(self, call: Syntax, scope: Scope) -> list[Value]:
        arguments = call.fields["arguments"]
        # A tagged template has the template here.
        if arguments.kind != "arguments":
            raise Refusal
        return [slot.value for slot in self._array(arguments, scope).elements]

    def _object(self, syntax: Syntax, scope: Scope) -> Record:
        members: dict[str, Slot] = {}
        for item in syntax.items:
            if item.kind == "pair":
                key = own_key(self.key(item.fields["key"], scope))
                members[key] = Slot(self.evaluate(item.fields["value"], scope), item.node)
            elif item.kind == "spread_element":
                spread = self.evaluate(item.items[0], scope)
                # As in `...(wanted && { key })`, which may spread `false`.
                if is_truthy(spread):
                    members |= self.members(spread)
            elif item.kind == "method_definition" and not item.says("get") and not item.says("set"):
                members[own_key(self.key(item.fields["name"], scope))] = Slot(Closure(item, scope), item.node)
            else:
                raise Refusal(node=item.node)
        return Record(members, syntax.node)

    def _function(self, syntax: Syntax, scope: Scope) -> Closure:
        if "name" not in syntax.fields:
            return Closure(syntax, scope)
        # The name in `const f = function g() {}` is seen only inside the function.
        closure = Closure(syntax, Scope(scope))
        closure.scope.values[syntax.fields["name"].text] = closure
        return closure

    def _member(self, syntax: Syntax, scope: Scope) -> Value:
        holder = self.evaluate(syntax.fields["object"], scope, in_optional_chain=True)
        if _is_cut_short(syntax, holder):
            return CUT_SHORT
        return self.read(holder, self.key(syntax.fields["index"], scope))

    def _call(self, syntax: Syntax, scope: Scope) -> Value:
        callee = syntax.fields["function"]
        if callee.kind == "subscript_expression":
            holder = self.evaluate(callee.fields["object"], scope, in_optional_chain=True)
            if _is_cut_short(callee, holder):
                return CUT_SHORT
            name = self.key(callee.fields["index"], scope)
            if method := method_of(holder, name):
                return Call(self, syntax.node).run(method, [holder, *self._arguments(syntax, scope)])
            function = self.read(holder, name)
        else:
            function = self.evaluate(callee, scope, in_optional_chain=True)
        if _is_cut_short(syntax, function):
            return CUT_SHORT
        return self.call(function, self._arguments(syntax, scope), syntax.node)

    def _new(self, syntax: Syntax, scope: Scope) -> Value:
        constructor = self.evaluate(syntax.fields["constructor"], scope)
        if constructor not in CONSTRUCTORS:
            raise Refusal
        return Call(self, syntax.node).run(CONSTRUCTORS[constructor], self._arguments(syntax, scope))

    def _conditional(self, syntax: Syntax, scope: Scope) -> Value:
        holds = is_truthy(self.evaluate(syntax.fields["condition"], scope))
        return self.evaluate(syntax.fields["consequence" if holds else "alternative"], scope)

    def _unary(self, syntax: Syntax, scope: Scope) -> Value:
        if syntax.text != "delete":
            return operators.unary(syntax.text, self.evaluate(syntax.fields["argument"], scope))
        holder, key = self._target(syntax.fields["argument"], scope)
        if not isinstance(holder, Record):
            raise Refusal
        self.will_write(holder)
        holder.members.pop(key, None)
        return True

    def _binary(self, syntax: Syntax, scope: Scope) -> Value:
        left = self.evaluate(syntax.fields["left"], scope)
        if syntax.text in operators.LOGICAL and operators.settles(syntax.text, left):
            return left
        return self._combined(syntax.text, left, self.evaluate(syntax.fields["right"], scope))

    def _combined(self, symbol: str, left: Value, right: Value) -> Value:
        if symbol in operators.LOGICAL:
            return right
        self.spend_on_text(left, right)
        return operators.binary(symbol, left, right)

    def _assignment(self, syntax: Syntax, scope: Scope) -> Value:
        # The grammar takes `using x = ...` for an assignment too.
        if syntax.text != "=":
            raise Refusal
        holder, key = self._target(syntax.fields["left"], scope)
        value = self.evaluate(syntax.fields["right"], scope)
        self._store(holder, key, value, syntax.node)
        return value

    def _compound_assignment(self, syntax: Syntax, scope: Scope) -> Value:
        symbol = syntax.text.removesuffix("=")
        holder, key = self._target(syntax.fields["left"], scope)
        old = self._load(holder, key)
        if symbol in operators.LOGICAL and operators.settles(symbol, old):
            return old
        new = self._combined(symbol, old, self.evaluate(syntax.fields["right"], scope))
        self._store(holder, key, new, syntax.node)
        return new

    def _increment(self, syntax: Syntax, scope: Scope) -> Value:
        holder, key = self._target(syntax.fields["argument"], scope)
        old = expect(self._load(holder, key), float)
        new = old + 1 if syntax.says("++") else old - 1
        self._store(holder, key, new, syntax.node)
        return old if syntax.says("after") else new


def _is_cut_short(link: Syntax, before: Value) -> bool:
    return before is CUT_SHORT or (link.text == "?." and is_nullish(before))


EXPRESSIONS: dict[str, Callable[[Evaluator, Syntax, Scope], Value]] = {
    "array": Evaluator._array,
    "arrow_function": Evaluator._function,
    "assignment_expression": Evaluator._assignment,
    "augmented_assignment_expression": Evaluator._compound_assignment,
    "binary_expression": Evaluator._binary,
    "call_expression": Evaluator._call,
    "optional_chain_end": lambda evaluator, syntax, scope: evaluator.evaluate(syntax.items[0], scope),
    "false": lambda *_: False,
    "function_expression": Evaluator._function,
    "generator_function": Evaluator._function,
    "identifier": Evaluator._name,
    "new_expression": Evaluator._new,
    "null": lambda *_: Null.NULL,
    "number": Evaluator._number,
    "object": Evaluator._object,
    "regex": lambda *_: Opaque("a regular expression"),
    "subscript_expression": Evaluator._member,
    "template_string": Evaluator._template,
    "ternary_expression": Evaluator._conditional,
    "true": lambda *_: True,
    "unary_expression": Evaluator._unary,
    "update_expression": Evaluator._increment,
}
