"""Several overrides of one tier or job in one set, reduced to one offer for each scenario."""

from functools import cached_property

import numpy as np

from councilsim.core.frames import code_type, look_up
from councilsim.core.precedence import ABSENT, Codes, coalesce, only_where
from councilsim.policies.council.rules.spec import FIELDS
from councilsim.policies.council.rules.tables import flat_index


class Stack:
    """Entries laid out in *slots*, by field, scenario and pair. A *pair* is a set and a tier or job that it overrides.

    The scenario axis has one more slot at its end, for the entries that name no scenario and so hold in all of them.
    The pair axis has one more too, which stays empty: `ABSENT` is -1, so looking up no pair finds no offer.

    Args:
        entries: The numbers of the entries to lay out.
        values: By field and then by those entries, what each offers, or `ABSENT`.
        scenario: By those entries, its scenario, or `ABSENT` for all of them.
        pair: By those entries, its pair.
        scenario_count: How many scenarios there are.
        pair_count: How many pairs there are.
    """

    def __init__(
        self,
        entries: Codes,
        values: Codes,
        scenario: Codes,
        pair: Codes,
        scenario_count: int,
        pair_count: int,
    ) -> None:
        self._entries = entries
        self._values = values
        self._shape = (len(FIELDS), scenario_count + 1, pair_count + 1)
        scenarios = np.arange(scenario_count, dtype=code_type(scenario_count + 1))
        scenario_slot = look_up(scenarios, scenario, absent=scenario_count)
        # By entry, where it goes among one field's slots.
        self._slot = flat_index(scenario_slot, pair, pair_count + 1)
        self._value_slots = self._laid_out(values)

    def offer(self) -> Codes:
        """By field, scenario and pair, the value that is offered, or `ABSENT`."""
        return _named_over_general(self._value_slots)

    def winner(self) -> Codes:
        """By field, scenario and pair, the entry that makes the offer, or `ABSENT`."""
        return _named_over_general(self._entry_slots)

    def clashes(self, field: int, most: int) -> tuple[Codes, Codes]:
        """The first entries whose slot went to an entry with another value, and for each, that other entry."""
        values = self._values[field]
        kept_values = self._value_slots[field].take(self._slot)
        losers = np.flatnonzero((values != ABSENT) & (values != kept_values))[:most]
        if not len(losers):
            return losers, losers
        return self._entries[losers], self._entry_slots[field].take(self._slot[losers])

    @cached_property
    def _entry_slots(self) -> Codes:
        return self._laid_out(only_where(self._values != ABSENT, self._entries.astype(np.int32)))

    def _laid_out(self, given: Codes) -> Codes:
        """Codes that are by field and entry, put in their slots. Of several in one slot, the last stays."""
        slots = np.full(self._shape, ABSENT, given.dtype)
        for field in range(len(FIELDS)):
            present = np.flatnonzero(given[field] != ABSENT)
            slots[field].ravel()[self._slot.take(present)] = given[field].take(present)
        return slots


def _named_over_general(slots: Codes) -> Codes:
    """An entry that names a scenario beats one that holds in all of them."""
    named, general = np.split(slots, [-1], axis=1)
    return coalesce(named, general)
