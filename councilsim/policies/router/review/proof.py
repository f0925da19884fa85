"""Every way in which two lists can differ, in any outage, without trying the outages."""

from collections.abc import Iterator
from typing import NamedTuple

from councilsim.policies.router.rules.candidates import Candidates, Outage, Pick, turns_of


class Move(NamedTuple):
    """Calls that `old` served go to `new`, with the providers in `down` down. None is for not served."""

    old: Pick | None
    new: Pick | None
    down: Outage


def meetings(old: Candidates, new: Candidates) -> Iterator[tuple[Move, bool]]:
    """Each old and new pick that can serve in one outage, with the smallest such outage, and whether that is a change.

    They can exactly when neither's provider had an earlier turn on either side. It is no change where both picks
    serve on both sides, as when two of them share the calls before and after.
    """
    new_turns = [(_picks(turn.candidates), turn.after) for turn in turns_of(new)]
    for old_turn in turns_of(old):
        old_picks = _picks(old_turn.candidates)
        for new_picks, after in new_turns:
            down = old_turn.after | after
            for was in old_picks:
                if was is not None and was.provider in down:
                    continue
                for now in new_picks:
                    if now is None or now.provider not in down:
                        yield Move(was, now, down), was not in new_picks or now not in old_picks


def moves(old: Candidates, new: Candidates) -> list[Move]:
    """The pairs of different winners, those that need the smallest outage first."""
    found = [move for move, is_a_change in meetings(old, new) if is_a_change]
    return sorted(found, key=lambda move: len(move.down))


def _picks(candidates: Candidates) -> dict[Pick | None, None]:
    """A turn's distinct picks, in order. The turn in which nothing serves has the one pick None."""
    return dict.fromkeys(candidate.pick for candidate in candidates) or {None: None}
