"""The built-in functions that code may call while the file loads. Any other is refused.

Each takes the `Call`, then the value that it is a method of, if any, then its arguments.
"""

import math
from collections.abc import Callable, Iterator
from functools import cache
from inspect import signature
from typing import NamedTuple

from tree_sitter import Node

from councilsim.io.typescript.machine import Machine, own_key, pair
from councilsim.io.typescript.syntax import Refusal
from councilsim.io.typescript.values import (
    Array,
    Closure,
    Collection,
    Opaque,
    Record,
    Scope,
    Slot,
    Value,
    as_text,
    expect,
    identity,
    is_nullish,
    is_truthy,
    visible,
)

Builtin = Callable[..., Value]
ERRORS = ("Error", "RangeError", "TypeError")


class Call(NamedTuple):
    """One call of a built-in, and where it was written."""

    machine: Machine
    at: Node

    def run(self, builtin: Builtin, arguments: list[Value]) -> Value:
        """The built-in's result. An argument that it does not know, such as a `fromIndex`, is refused."""
        if not _takes(builtin, len(arguments)):
            raise Refusal
        self.machine.spend_on_text(*arguments)
        return builtin(self, *arguments)

    def results(self, array: Array, callback: Value) -> Iterator[tuple[Slot, Value]]:
        """Each element, and what a callback returns for it."""
        _check_callable(callback)
        for index, slot in enumerate(self.machine.elements(array)):
            yield slot, self.machine.call(callback, [slot.value, float(index), array], self.at)


@cache
def _takes(builtin: Builtin, count: int) -> bool:
    try:
        signature(builtin).bind(Call, *range(count))
    except TypeError:
        return False
    return True


def _check_callable(callback: Value) -> None:
    if not isinstance(callback, Opaque) or callback.run is None:
        expect(callback, Closure)


def _freeze(call: Call, value: Value, *ignored: Value) -> Value:
    """Freezing a Map or a Set does not stop `.set` or `.add`."""
    if isinstance(value, Record | Array):
        value.frozen = True
    return visible(value)


def _keys(call: Call, record: Value) -> Array:
    return Array([Slot(key, slot.row) for key, slot in call.machine.members(record).items()])


def _entries(call: Call, record: Value) -> Array:
    return Array([pair(key, slot) for key, slot in call.machine.members(record).items()])


def _pairs(call: Call, entries: Value) -> Iterator[tuple[Value, Slot]]:
    for entry, row in call.machine.elements(entries):
        array = expect(entry, Array)
        yield call.machine.read(array, "0"), Slot(call.machine.read(array, "1"), row)


def _from_entries(call: Call, entries: Value) -> Record:
    return Record({own_key(as_text(key)): slot for key, slot in _pairs(call, entries)})


def _assign(call: Call, target: Value, *sources: Value) -> Value:
    for source in sources:
        if not is_nullish(source):
            for key, slot in call.machine.members(source).items():
                call.machine.write(target, key, slot)
    return expect(target, Record)


def _map(call: Call, array: Array, callback: Value) -> Array:
    return Array([Slot(result, slot.row) for slot, result in call.results(array, callback)])


def _matches(call: Call, array: Array, callback: Value) -> Iterator[Slot]:
    return (slot for slot, result in call.results(array, callback) if is_truthy(result))


def _flat_map(call: Call, array: Array, callback: Value) -> Array:
    elements: list[Slot] = []
    for slot, result in call.results(array, callback):
        elements += call.machine.elements(result) if isinstance(visible(result), Array) else [Slot(result, slot.row)]
    return Array(elements)


def _for_each(call: Call, array: Array, callback: Value) -> None:
    _map(call, array, callback)


def _reduce(call: Call, array: Array, callback: Value, total: Value) -> Value:
    _check_callable(callback)
    for index, slot in enumerate(call.machine.elements(array)):
        total = call.machine.call(callback, [total, slot.value, float(index), array], call.at)
    return total


def _concat(call: Call, *arrays: Value) -> Array:
    return Array([*call.machine.elements(expect(array, Array)) for array in arrays])


def _includes(call: Call, array: Array, wanted: Value) -> bool:
    return any(identity(slot.value) == identity(wanted) for slot in call.machine.elements(array))


def _index_of(call: Call, array: Array, wanted: Value) -> float:
    values = [identity(slot.value) for slot in call.machine.elements(array)]
    return float(values.index(identity(wanted))) if identity(wanted) in values else -1.0


def _at(call: Call, array: Array, index: Value) -> Value:
    slots = list(call.machine.elements(array))
    position = int(as_text(expect(index, float)))
    return slots[position].value if -len(slots) <= position < len(slots) else None


def _replace_all(call: Call, text: str, old: Value, new: Value) -> str:
    """Plain text only. In JavaScript, a `$` in the new text has meanings of its own."""
    if old == "" or "$" in expect(new, str):
        raise Refusal
    return _join(call, _split(call, text, old), new)


def _join(call: Call, array: Array, separator: Value = None) -> str:
    between = "," if separator is None else as_text(separator)
    texts = ["" if is_nullish(slot.value) else as_text(slot.value) for slot in call.machine.elements(array)]
    for text in texts:
        call.machine.spend_on_text(text, between)
    return between.join(texts)


def _push(call: Call, array: Array, *values: Value) -> float:
    call.machine.will_write(array)
    array.elements += [Slot(value, call.at) for value in values]
    return float(len(array.elements))


def _sort(call: Call, array: Array) -> Array:
    """Strings only, and no comparison function: each engine calls one in an order of its own."""
    ordered = sorted(call.machine.elements(array), key=lambda slot: expect(slot.value, str))
    call.machine.will_write(array)
    array.elements = ordered
    return array


def _slice(call: Call, whole: Array | str, start: Value = None, end: Value = None) -> Value:
    span = slice(_position(start), _position(end))
    return whole[span] if isinstance(whole, str) else Array(list(call.machine.elements(whole))[span])


def _position(value: Value) -> int | None:
    return None if value is None else int(as_text(expect(value, float)))


def _split(call: Call, text: str, separator: Value) -> Array:
    parts = text.split(expect(separator, str)) if separator != "" else list(text)
    call.machine.spend(len(parts))
    return Array([Slot(part, call.at) for part in parts])


def _ascii(text: str) -> str:
    """Python and JavaScript may know different versions of Unicode."""
    if not text.isascii():
        raise Refusal
    return text


def _put(call: Call, collection: Collection, key: Value, value: Value) -> Collection:
    call.machine.will_write(collection)
    collection.entries[identity(key)] = (key, Slot(value, call.at))
    return collection


def _get(call: Call, collection: Collection, key: Value) -> Value:
    entry = collection.entries.get(identity(key))
    return entry[1].value if entry else None


def _has(call: Call, collection: Collection, key: Value) -> bool:
    return identity(key) in collection.entries


def _new_set(call: Call, values: Value = None) -> Collection:
    slots = [] if is_nullish(values) else call.machine.elements(values)
    return Collection(is_map=False, entries={identity(slot.value): (slot.value, slot) for slot in slots})


def _new_map(call: Call, entries: Value = None) -> Collection:
    pairs = [] if is_nullish(entries) else _pairs(call, entries)
    return Collection(is_map=True, entries={identity(key): (key, slot) for key, slot in pairs})


ARRAY_METHODS: dict[str, Builtin] = {
    "at": _at,
    "concat": _concat,
    "every": lambda call, array, callback: all(is_truthy(result) for _, result in call.results(array, callback)),
    "filter": lambda call, array, callback: Array(list(_matches(call, array, callback))),
    "find": lambda call, array, callback: next((slot.value for slot in _matches(call, array, callback)), None),
    "flatMap": _flat_map,
    "forEach": _for_each,
    "includes": _includes,
    "indexOf": _index_of,
    "join": _join,
    "map": _map,
    "push": _push,
    "reduce": _reduce,
    "slice": _slice,
    "some": lambda call, array, callback: any(is_truthy(result) for _, result in call.results(array, callback)),
    "sort": _sort,
}
STRING_METHODS: dict[str, Builtin] = {
    "endsWith": lambda call, text, part: text.endswith(expect(part, str)),
    "includes": lambda call, text, part: expect(part, str) in text,
    "replaceAll": _replace_all,
    "slice": _slice,
    "split": _split,
    "startsWith": lambda call, text, part: text.startswith(expect(part, str)),
    "toLowerCase": lambda call, text: _ascii(text).lower(),
    "toUpperCase": lambda call, text: _ascii(text).upper(),
}
MAP_METHODS: dict[str, Builtin] = {"get": _get, "has": _has, "set": _put}
SET_METHODS: dict[str, Builtin] = {"add": lambda call, values, value: _put(call, values, value, value), "has": _has}
FUNCTIONS_OF: dict[str, dict[str, Builtin]] = {
    "Array": {
        "from": lambda call, values: Array(list(call.machine.elements(values))),
        "isArray": lambda call, value: isinstance(visible(value), Array),
    },
    "Math": {
        "max": lambda call, first, *others: max(expect(number, float) for number in (first, *others)),
        "min": lambda call, first, *others: min(expect(number, float) for number in (first, *others)),
    },
    "Object": {
        "assign": _assign,
        "entries": _entries,
        "freeze": _freeze,
        "fromEntries": _from_entries,
        "hasOwn": lambda call, record, key: as_text(key) in expect(record, Record).members,
        "keys": _keys,
        "values": lambda call, record: Array(list(call.machine.members(record).values())),
    },
}
NUMBER_CONSTANTS = {"POSITIVE_INFINITY": math.inf, "NEGATIVE_INFINITY": -math.inf, "MAX_SAFE_INTEGER": 2.0**53 - 1}
PLAIN_FUNCTIONS: dict[str, Builtin] = {
    "Boolean": lambda call, value, *ignored: is_truthy(value),
    "String": lambda call, value, *ignored: as_text(value),
    "Symbol": lambda call, name="": Opaque(f"the symbol {expect(name, str)}"),
}
CONSTRUCTORS: dict[Value, Builtin] = {
    Opaque("Map", may_be_class=True): _new_map,
    Opaque("Set", may_be_class=True): _new_set,
    Opaque("WeakMap"): lambda call: Opaque("a WeakMap"),
}


def method_of(holder: Value, name: str) -> Builtin | None:
    """The built-in method that `holder.name(...)` calls, if it is an allowed one."""
    if isinstance(holder, Array):
        return ARRAY_METHODS.get(name)
    if isinstance(holder, str):
        return STRING_METHODS.get(name)
    if isinstance(holder, Collection):
        return (MAP_METHODS if holder.is_map else SET_METHODS).get(name)
    return None


def global_scope() -> Scope:
    """The names that a file can use without declaring them."""
    values: dict[str, Value] = {"undefined": None, "Infinity": math.inf}
    for owner, functions in FUNCTIONS_OF.items():
        values[owner] = Opaque(owner, members={name: Opaque(f"{owner}.{name}", run) for name, run in functions.items()})
    values["Number"] = Opaque("Number", members=NUMBER_CONSTANTS)
    values |= {name: Opaque(name, run) for name, run in PLAIN_FUNCTIONS.items()}
    values |= {name: Opaque(name, may_be_class=True) for name in ERRORS}
    values |= {expect(constructor, Opaque).name: constructor for constructor in CONSTRUCTORS}
    return Scope(values=values)
