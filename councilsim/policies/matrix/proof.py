"""Every way in which a change to a matrix can give some context another pick."""

from collections.abc import Iterator
from typing import NamedTuple

from councilsim.core import limits
from councilsim.policies.matrix.analysis import RuleSets, set_of
from councilsim.policies.matrix.rules import Context, Rule, Rules, best_first

# The ranks of a context's old winner and its new one.
Winners = tuple[int, int]


class Move(NamedTuple):
    """In the `example` context one rule won before, and a rule with another pick wins now."""

    was: Rule
    now: Rule
    example: Context


class Proof:
    """The moves between two matrices, over every possible context.

    Both sides' rules are ranked in one list, where an edited rule stands twice. Unedited rules keep their order, so
    in every move one of the two winners is on one side alone. Only those rules need be tried.
    """

    def __init__(self, old: Rules, new: Rules) -> None:
        old_by_id = {rule.id: rule for rule in old.rules}
        new_only = {rule.id: rule for rule in new.rules if old_by_id.get(rule.id) != rule}
        unedited_ids = {rule.id for rule in new.rules if rule.id not in new_only}
        self._sets = RuleSets(best_first([*old.ranked, *new_only.values()]))

        # By id, the ranks of the rules that are on one side alone.
        self._old_ranks: dict[str, int] = {}
        self._new_ranks: dict[str, int] = {}
        for rank, rule in enumerate(self._sets.rules):
            if new_only.get(rule.id) is rule:
                self._new_ranks[rule.id] = rank
            elif rule.id not in unedited_ids:
                self._old_ranks[rule.id] = rank
        self._old_rules = self._sets.all & ~set_of(self._new_ranks.values())
        self._new_rules = self._sets.all & ~set_of(self._old_ranks.values())

    def moves(self) -> list[Move]:
        """One move for each pair of winners, best-ranked first."""
        old_only = set(self._old_ranks.values())
        moves: dict[Winners, Move] = {}
        for rank in sorted([*old_only, *self._new_ranks.values()]):
            moves.update(self._lost_by(rank) if rank in old_only else self._won_by(rank))
            limits.within(
                len(moves),
                limits.PROOF_ROWS,
                "pairs of rules that differ",
                "Compare on contexts, with --cases.",
            )
        return [moves[winners] for winners in sorted(moves)]

    def first_move(self, was: Rule | None, now: Rule | None) -> Move | None:
        """A move that an edited rule loses in its old form or wins in its new one, if there is any."""
        if was is not None:
            for _, move in self._lost_by(self._old_ranks[was.id]):
                return move
        if now is not None:
            for _, move in self._won_by(self._new_ranks[now.id]):
                return move
        return None

    def _lost_by(self, old_rank: int) -> Iterator[tuple[Winners, Move]]:
        for contest in self._sets.handovers(old_rank, here=self._old_rules, there=self._new_rules):
            yield self._move(old_rank, contest.rival, contest.context)

    def _won_by(self, new_rank: int) -> Iterator[tuple[Winners, Move]]:
        for contest in self._sets.handovers(new_rank, here=self._new_rules, there=self._old_rules):
            yield self._move(contest.rival, new_rank, contest.context)

    def _move(self, old_rank: int, new_rank: int, example: Context) -> tuple[Winners, Move]:
        rules = self._sets.rules
        return (old_rank, new_rank), Move(rules[old_rank], rules[new_rank], example)
