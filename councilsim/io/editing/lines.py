"""Which lines two texts share, and the hunks of a unified diff."""

from collections.abc import Iterator, Sequence
from difflib import Match, SequenceMatcher
from itertools import groupby


class LineDiff(SequenceMatcher[str]):
    """Two lists of lines, matched once for any number of uses."""

    def __init__(self, old: Sequence[str], new: Sequence[str]) -> None:
        super().__init__(None, old, new)
        self.old = old
        self.new = new

    def get_matching_blocks(self) -> list[Match]:
        """difflib takes the lines times the changes, and a retirement changes many lines where they stand."""
        pairs = list(zip(self.old, self.new))
        gone, come = ({pair[side] for pair in pairs if pair[0] != pair[1]} for side in (0, 1))
        if len(self.old) != len(self.new) or gone & come:
            return super().get_matching_blocks()
        runs = groupby(range(len(pairs)), key=lambda place: self.old[place] == self.new[place])
        shared = (list(places) for is_shared, places in runs if is_shared)
        return [*(Match(run[0], run[0], len(run)) for run in shared), Match(len(pairs), len(pairs), 0)]

    def hunks(self, context: int) -> Iterator[str]:
        """Each hunk's heading, and then its lines, each after a space, a `-` or a `+`."""
        # This trims the opcodes that it has stored, so they are made anew for each context.
        self.opcodes = None
        for group in self.get_grouped_opcodes(context):
            (_, old_start, _, new_start, _), (_, _, old_end, _, new_end) = group[0], group[-1]
            yield f"@@ -{_range(old_start, old_end)} +{_range(new_start, new_end)} @@\n"
            for change, start, end, other_start, other_end in group:
                yield from ((" " if change == "equal" else "-") + line for line in self.old[start:end])
                yield from ("+" + line for line in self.new[other_start:other_end] if change != "equal")


def _range(start: int, end: int) -> str:
    """An empty range is numbered by the line before it."""
    return str(end) if end - start == 1 else f"{start + (end > start)},{end - start}"
