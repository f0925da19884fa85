"""Which hosts will notice a change."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from councilsim.core.frames import group_ids
from councilsim.core.precedence import Codes, Flags


class LikeHosts(NamedTuple):
    """Hosts that fare alike, with the jobs that they see change, that they miss a change to, and that stop on them."""

    hosts: list[str]
    sees: tuple[str, ...]
    misses: tuple[str, ...]
    stops: tuple[str, ...]


class HostEffects(NamedTuple):
    """What a change does to each host. A *host* is any override set, and `defaults` is none.

    Attributes:
        noun: What people call them.
        sees: By host and job, whether the job runs differently there. `misses` is the same for a change that the
            host's own override hides, and `stops` for work that ran and no longer does.
        stops_when: Words for when that work stops, if not always.
    """

    noun: str
    hosts: Sequence[str]
    jobs: Sequence[str]
    sees: Flags
    misses: Flags
    stops: Flags
    stops_when: str = ""

    def frame(self) -> pd.DataFrame:
        """A row for each `host`, with `notices`, and the jobs that it `sees` change, `misses` and `stops`."""
        group_of_host, groups = self._grouped()
        columns = {
            name: pd.Series([getattr(group, name) for group in groups], dtype=object).to_numpy()[group_of_host]
            for name in LikeHosts._fields[1:]
        }
        return pd.DataFrame({"host": list(self.hosts), "notices": self.sees.any(axis=1), **columns})

    def groups(self) -> list[LikeHosts]:
        """The hosts in groups that fare alike: those where work stops first, then those that miss something."""
        _, groups = self._grouped()
        return sorted(groups, key=lambda group: (not group.stops, not group.misses, not group.sees, -len(group.hosts)))

    def _grouped(self) -> tuple[Codes, list[LikeHosts]]:
        flags = np.hstack([self.sees, self.misses, self.stops])
        telling = flags[:, flags.any(axis=0) & ~flags.all(axis=0)]
        group_of_host, firsts = group_ids(
            [(np.zeros(len(flags), np.int8), 1), *((column.astype(np.int8), 2) for column in telling.T)], len(flags)
        )
        groups = [
            LikeHosts([], *(self._jobs_where(each[first]) for each in (self.sees, self.misses, self.stops)))
            for first in firsts
        ]
        for host, group in zip(self.hosts, group_of_host.tolist()):
            groups[group].hosts.append(host)
        return group_of_host, groups

    def _jobs_where(self, flags: Flags) -> tuple[str, ...]:
        return tuple(self.jobs[job] for job in np.flatnonzero(flags).tolist())
