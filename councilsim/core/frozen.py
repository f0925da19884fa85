"""A dict that cannot be changed, for the data that a policy shows to users."""

from typing import NoReturn, Self, TypeVar

Key = TypeVar("Key")
Value = TypeVar("Value")


class FrozenDict(dict[Key, Value]):
    """A policy keeps answers that it has worked out, so a write to its data would be silently ignored.

    `MappingProxyType` would do, but it cannot be pickled, and Dask sends policies to its workers.
    """

    def _refuse(self, *arguments: object, **keywords: object) -> NoReturn:
        raise TypeError("a policy never changes. Its what-if edits, such as with_pick, give a new one.")

    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse

    def __reduce__(self) -> tuple[type[Self], tuple[dict[Key, Value]]]:
        return type(self), (dict(self),)
