"""A progress bar for long work, on a terminal or in a notebook, and nowhere else."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

lazy from tqdm import tqdm

QUIET_SECONDS = 1.0


@contextmanager
def progress(total: int, unit: str) -> Iterator[Callable[[int], object]]:
    """A bar that runs to `total` units. The block gets a function to call with each amount of work done."""
    if "ipykernel" not in sys.modules and not sys.stderr.isatty():
        yield lambda amount: None
        return
    with tqdm(total=total, unit=f" {unit}", unit_scale=True, delay=QUIET_SECONDS, leave=False) as bar:
        yield bar.update
