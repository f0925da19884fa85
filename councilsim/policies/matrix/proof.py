"""Every way in which a change to a matrix can give some context another pick."""

from collections.abc import Iterator
from typing import NamedTuple

from councilsim.core import limits
from councilsim.policies.matrix.analysis import RuleSets, members
from councilsim.policies.matrix.rules import Context, Rule, Rules


class Move(NamedTuple):
    """In the `example` context one rule won before, and a rule with another pick wins now."""

    was: Rule
    now: Rule
    example: Context


class Proof:
    """Unedited rules keep their order, so one winner of every pair that can swap is an edited rule."""

    def __init__(self, old: Rules, new: Rules) -> None:
        kept = {rule.id: rule for rule in old.rules}
        added = {rule.id: rule for rule in new.rules if kept.get(rule.id) != rule}
        gone = kept.keys() - {rule.id for rule in new.rules if rule.id not in added}
        self.sets = RuleSets(sorted([*old.ranked, *added.values()], key=lambda rule: rule.rank))
        ranked = list(enumerate(self.sets.rules))
        self.old_ranks = {rule.id: rank for rank, rule in ranked if rule.id in gone and kept[rule.id] is rule}
        self.new_ranks = {rule.id: rank for rank, rule in ranked if added.get(rule.id) is rule}
        self.before = self.sets.all ^ self.sets.of(self.new_ranks.values())
        self.after = self.sets.all ^ self.sets.of(self.old_ranks.values())

    def moves(self) -> list[Move]:
        """One move for each pair of winners, best-ranked first."""
        pairs: dict[tuple[int, int], Context] = {}
        for rank in members(self.before ^ self.after):
            pairs.update(self._pairs(rank))
            remedy = "Compare on contexts, with --cases."
            limits.within(len(pairs), limits.PROOF_ROWS, "pairs of rules that differ", remedy)
        return [self._move(pair, pairs[pair]) for pair in sorted(pairs)]

    def first_move(self, was: Rule | None, now: Rule | None) -> Move | None:
        """A move that an edited rule loses in its old form or wins in its new one, if there is any."""
        for rule, ranks in ((was, self.old_ranks), (now, self.new_ranks)):
            if rule is not None:
                for pair, example in self._pairs(ranks[rule.id]):
                    return self._move(pair, example)
        return None

    def _pairs(self, rank: int) -> Iterator[tuple[tuple[int, int], Context]]:
        """The ranks of the old and new winner, wherever one of them is this edited rule."""
        if self.before >> rank & 1:
            return (((rank, other), context) for other, context in self.sets.handovers(rank, self.before, self.after))
        return (((other, rank), context) for other, context in self.sets.handovers(rank, self.after, self.before))

    def _move(self, pair: tuple[int, int], example: Context) -> Move:
        was, now = pair
        return Move(self.sets.rules[was], self.sets.rules[now], example)
