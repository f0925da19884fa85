"""A diff as a person is shown it: the verdict and its reason, the errors, what moves, and only then the detail."""

from collections.abc import Iterator, Sequence

from councilsim.core.blocks import ASSUMPTIONS, Block, Fold, Heading, Items, Text
from councilsim.core.hosts import HostEffects, LikeHosts
from councilsim.core.words import counted, first_few
from councilsim.review.moves import Move

MOST_MOVES = 12
MOST_GROUPS = 8
HOSTS_NAMED = 6
NAMES_IN_A_LINE = 12
WHO_NOTICES = "Which hosts will notice?"


def move_lines(moves: Sequence[Move]) -> list[list[str]]:
    """Such as `sonnet-5 → sonnet-5.5 in 14 jobs: a, b, c and 11 more`."""
    lines = []
    for move in moves:
        when = ", in an outage" if move.in_outage else ""
        names = "" if move.noun == "case" else f": {first_few(move.names)}"
        lines.append([f"{move.old} → {move.new} in {counted(len(move.names), move.noun)}{when}{names}"])
    return lines


def who_notices(effects: HostEffects, names_all: bool = False) -> list[Block]:
    """A conclusion, then a line for each group of hosts that fare alike. With `names_all`, no host goes unnamed."""
    total = counted(len(effects.hosts), effects.noun)
    sentences = [f"{int(effects.sees.any(axis=1).sum()):,} of {total} will notice."]
    if stopping := int(effects.stops.any(axis=1).sum()):
        sentences.append(f"Work stops on {stopping:,}{effects.stops_when}.")
    if missing := int(effects.misses.any(axis=1).sum()):
        sentences.append(f"On {missing:,}, an override hides some of the change.")
    items = [_about(group, effects.stops_when, names_all) for group in effects.groups()]
    return [Text(" ".join(sentences)), Items(items, MOST_GROUPS)]


def _about(group: LikeHosts, stops_when: str, names_all: bool) -> list[str]:
    parts = {
        f"{{}} will stop{stops_when}": group.stops,
        "{} will run differently": [job for job in group.sees if job not in group.stops],
        "an override hides the change to {}": group.misses,
    }
    outcome = "; ".join(words.format(first_few(jobs, 4)) for words, jobs in parts.items() if jobs) or "nothing changes"
    others = other_names(group.hosts, HOSTS_NAMED) if names_all else ()
    return [f"On {first_few(group.hosts, HOSTS_NAMED)}: {outcome}.", *others]


def other_names(names: Sequence[str], named: int = 3) -> Iterator[str]:
    """Lines that list the names after the first few."""
    for start in range(named, len(names), NAMES_IN_A_LINE):
        yield ", ".join(names[start : start + NAMES_IN_A_LINE])


def folded(blocks: Sequence[Block]) -> list[Block]:
    """The same blocks, with what stands under each main heading folded away under it."""
    folds: list[Block] = []
    for block in blocks:
        if isinstance(block, Heading) and block.level <= 3:
            folds.append(Fold(block.text, []))
        elif folds and isinstance(folds[-1], Fold):
            folds[-1] = folds[-1]._replace(blocks=[*folds[-1].blocks, block])
        else:
            folds.append(block)
    return folds


def with_assumptions_folded(blocks: Sequence[Block]) -> list[Block]:
    """An answer's blocks, of which the last two may be its assumptions."""
    has_them = len(blocks) > 2 and isinstance(blocks[-2], Heading) and blocks[-2].text == ASSUMPTIONS
    return [*blocks[:-2], *folded(blocks[-2:])] if has_them else list(blocks)
