"""Who serves each list in each outage. This is the router's one resolver: `explain` and a sweep both use it."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from councilsim.core.frames import code_type
from councilsim.core.precedence import Codes, Flags, coalesce, only_where
from councilsim.policies.router.rules.candidates import Candidate, Candidates, providers_of, turns_of

# The code of a provider that never goes down. It stands behind every list, for the turn in which nothing serves.
ALWAYS_UP = 0


class Served(NamedTuple):
    """The `entries` that serve, cell by cell.

    Where some cell may have several, `cells` gives each entry's cell and `shares` its part of the calls. Otherwise
    both are None, and there is one entry for each cell.
    """

    entries: Codes
    cells: Codes | None = None
    shares: NDArray[np.float64] | None = None


class Packed:
    """Lists as arrays of codes.

    Attributes:
        entries: Each candidate that can serve, list by list and turn by turn. Each list ends with None, for not served.
        shares_a_turn: Whether any turn has several candidates.
        largest_turn: For each list, the most candidates that ever share its calls.
    """

    def __init__(self, lists: Sequence[Candidates]) -> None:
        self.entries: list[Candidate | None] = []
        self._codes: dict[str, int] = {}
        first_turns = []
        turn_starts: list[int] = []
        # For each list, its providers in order, each with the number of the turn that it offers.
        offers = []
        for candidates in lists:
            turns = turns_of(candidates)
            first_turns.append(len(turn_starts))
            offered = []
            for number, turn in enumerate(turns):
                turn_starts.append(len(self.entries))
                self.entries += turn.candidates or [None]
                offered += [(self._code(provider), number) for provider in providers_of(turn.candidates)]
            offers.append([*offered, (ALWAYS_UP, len(turns) - 1)])

        longest = max(map(len, offers), default=1)
        padded = np.array([offered + offered[-1:] * (longest - len(offered)) for offered in offers], np.intp)
        padded = padded.reshape(len(lists), longest, 2)
        self._offered_by = padded[:, :, 0]  # [list, offer]
        self._offered_turn = padded[:, :, 1].astype(np.int8)  # [list, offer]
        self._first_turn = np.array(first_turns, code_type(len(self.entries)))
        self._turn_start = np.array(turn_starts, np.intp)
        self._turn_size = np.diff(self._turn_start, append=len(self.entries))
        self._entry_provider = np.array([self._codes[each.provider] if each else ALWAYS_UP for each in self.entries])
        self._entry_weight = np.array([each.weight or 1.0 if each else np.nan for each in self.entries])
        self.shares_a_turn = len(self.entries) > len(turn_starts)
        self.largest_turn = np.maximum.reduceat(self._turn_size, self._first_turn)

    def _code(self, provider: str) -> int:
        return self._codes.setdefault(provider, len(self._codes) + 1)

    def which_are_up(self, outages: Sequence[Collection[str]]) -> Flags:
        """Whether each provider is up in each outage, as `[provider, outage]`."""
        # A provider that no list uses gets the last row, which nothing reads.
        unused = len(self._codes) + 1
        providers = [self._codes.get(provider, unused) for down in outages for provider in down]
        positions = np.repeat(np.arange(len(outages)), [len(down) for down in outages])
        is_up = np.ones((unused + 1, len(outages)), bool)
        is_up[providers, positions] = False
        return is_up

    def serve(self, lists: Codes, is_up: Flags) -> Served:
        """Who serves the `lists`, given as `[set, job]`. The cells are in the order `[set, outage, job]`."""
        set_count, job_count = lists.shape
        outage_count = is_up.shape[1]
        flat = lists.ravel()
        offers = (
            only_where(is_up[providers], turns[:, None])
            for providers, turns in zip(self._offered_by[flat].T, self._offered_turn[flat].T)
        )
        winners = coalesce(*offers).reshape(set_count, job_count, outage_count)
        turns = (np.ascontiguousarray(winners.transpose(0, 2, 1)) + self._first_turn[lists][:, None, :]).ravel()
        if not self.shares_a_turn:
            # A turn's number is its one entry's.
            return Served(turns)

        sizes = self._turn_size[turns]
        cells = np.repeat(np.arange(len(turns)), sizes)
        first_rows = np.cumsum(sizes) - sizes
        entries = (self._turn_start[turns] - first_rows)[cells] + np.arange(len(cells))
        serves = is_up[self._entry_provider[entries], cells // job_count % outage_count]
        entries = entries[serves]
        cells = cells[serves]
        weights = self._entry_weight[entries]
        return Served(entries, cells, weights / np.bincount(cells, weights)[cells])


class Serving(NamedTuple):
    """One candidate with its share of the calls, or None for both where the job is not served."""

    candidate: Candidate | None
    share: float | None


def who_serves(candidates: Candidates, outages: Iterable[Collection[str]]) -> list[list[Serving]]:
    """For each outage, what serves one list."""
    packed = Packed([candidates])
    is_up = packed.which_are_up(list(outages))
    entries, cells, shares = packed.serve(np.zeros((1, 1), np.intp), is_up)
    by_outage: list[list[Serving]] = [[] for _ in range(is_up.shape[1])]
    for row, entry in enumerate(entries.tolist()):
        candidate = packed.entries[entry]
        share = 1.0 if shares is None else float(shares[row])
        by_outage[row if cells is None else cells[row]].append(Serving(candidate, share if candidate else None))
    return by_outage
