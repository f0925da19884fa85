"""What all evaluation goes through: the limit on work, and reading, writing and iterating over objects."""

from abc import ABC, abstractmethod
from collections.abc import Iterator

from tree_sitter import Node

from councilsim.core import limits
from councilsim.io.typescript.syntax import DEEPEST, Refusal
from councilsim.io.typescript.values import (
    Array,
    Collection,
    Mutable,
    Opaque,
    Record,
    Slot,
    Value,
    expect,
    is_index,
    is_nullish,
    tick,
)

# A step costs about as much as reading ten values of a document, so endless code is refused within a second.
BASE_STEPS = limits.DOCUMENT_VALUES // 10
CHARACTERS_A_STEP = 16


class Machine(ABC):
    """The state of one file's evaluation. A larger file is allowed more steps."""

    def __init__(self, file_size: int) -> None:
        self.most_steps = BASE_STEPS + file_size
        self.steps = 0
        self.depth = 0
        self.started = tick()
        self.wrote_outside = False

    @abstractmethod
    def call(self, function: Value, arguments: list[Value], at: Node) -> Value:
        """What a function of the file, or a built-in, returns."""

    def start_statement(self) -> None:
        """From here on, a write to anything that already exists sets `wrote_outside`."""
        self.started = tick()
        self.wrote_outside = False

    def spend(self, steps: int) -> None:
        """Count work towards the limit."""
        self.steps += steps
        if self.steps > self.most_steps:
            raise Refusal(f"the tables expand past the limit of {self.most_steps:,} steps. Write them out.")

    def spend_on_text(self, *values: Value) -> None:
        """Count the work of reading or making the strings among some values."""
        self.spend(sum(len(value) for value in values if isinstance(value, str)) // CHARACTERS_A_STEP)

    def descend(self) -> None:
        """Take one step, a level deeper. The caller lowers `depth` again."""
        self.depth += 1
        if self.depth > DEEPEST:
            raise Refusal(f"this is nested more than {DEEPEST} deep, or calls itself too often. Write the value out.")
        self.spend(1)

    def will_write(self, target: Mutable) -> None:
        """Note a write, which must be announced here first."""
        if target.frozen:
            raise Refusal("this writes to something frozen, so loading the file would throw. Remove the write.")
        target.writes += 1
        if target.born < self.started:
            self.wrote_outside = True

    def read(self, holder: Value, key: str) -> Value:
        """`holder[key]`."""
        if isinstance(holder, Record):
            return holder.members[key].value if holder.has(key) else None
        if isinstance(holder, Array) and is_index(key):
            return holder.elements[int(key)].value if int(key) < len(holder.elements) else None
        if isinstance(holder, Array | str) and key == "length":
            return float(len(holder if isinstance(holder, str) else holder.elements))
        if isinstance(holder, Collection) and key == "size":
            return float(len(holder.entries))
        if isinstance(holder, Opaque):
            if key in holder.members:
                return holder.members[key]
            raise Refusal() if holder.members else holder.refusal()
        if is_nullish(holder):
            raise Refusal(f"this reads {key!r} of nothing, so loading the file would throw. Check the name before it.")
        raise Refusal

    def write(self, holder: Value, key: str, slot: Slot) -> None:
        """`holder[key] = value`, for a member of an object or an element that an array already has."""
        if isinstance(holder, Array) and is_index(key) and int(key) < len(holder.elements):
            self.will_write(holder)
            holder.elements[int(key)] = slot
            return
        record = expect(holder, Record)
        self.will_write(record)
        record.members[own_key(key)] = slot

    def members(self, value: Value) -> dict[str, Slot]:
        """A copy of a plain object's members, in order."""
        record = expect(value, Record)
        self.spend(len(record.members))
        return record.ordered()

    def elements(self, value: Value) -> Iterator[Slot]:
        """What `for...of` gives. It is refused if the loop changes what it runs over."""
        source = value if isinstance(value, Collection) else expect(value, Array)
        writes = source.writes
        if isinstance(source, Array):
            slots = source.elements
        elif source.is_map:
            slots = [pair(key, slot) for key, slot in source.entries.values()]
        else:
            slots = [slot for _, slot in source.entries.values()]
        self.spend(len(slots))
        for slot in slots:
            yield slot
            if source.writes != writes:
                raise Refusal("this changes a list while running over it. Make a new list instead.")


def pair(key: Value, slot: Slot) -> Slot:
    """The entry `[key, value]`, on the value's row."""
    return Slot(Array([Slot(key, slot.row), slot]), slot.row)


def own_key(key: str) -> str:
    """A key that can be written. `__proto__` would give an object members that it does not list."""
    if key == "__proto__":
        raise Refusal("the key __proto__ changes what an object inherits. Use a spread, or another key.")
    return key
