"""Exact reasoning about every possible context, with sets of rules held as the bits of an integer.

Values exist that no rule names. So two rules can win one context only if they do in the smallest context that
matches both, and only that context need be tried.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby

from councilsim.policies.matrix.rules import SKILL, Context, Rule


def lowest(bits: int) -> int:
    return (bits & -bits).bit_length() - 1


def members(bits: int) -> Iterator[int]:
    while bits:
        yield lowest(bits)
        bits &= bits - 1


def above(rank: int) -> int:
    return (1 << rank) - 1


def joint_context(one: Rule, other: Rule) -> Context:
    context: Context = {**one.selector, **other.selector}
    if SKILL in one.selector and one.selector[SKILL] != context[SKILL]:
        context[SKILL] = [one.selector[SKILL], other.selector[SKILL]]
    return context


class RuleSets:
    """Bit `n` is the rule of rank `n`, so the lowest bit of a set is its winner."""

    def __init__(self, ranked: list[Rule]) -> None:
        self.rules = ranked
        self.all = above(len(ranked))
        self.with_value: dict[str, dict[str, int]] = defaultdict(lambda: defaultdict(int))
        self.with_pick: dict[object, int] = defaultdict(int)
        for rank, rule in enumerate(ranked):
            bit = 1 << rank
            self.with_pick[rule.pick] |= bit
            for dimension, value in rule.selector.items():
                self.with_value[dimension][value] |= bit
        self.silent_on = {d: self.all ^ sum(values.values()) for d, values in self.with_value.items()}

    def of(self, ranks: Iterable[int]) -> int:
        return sum(1 << rank for rank in ranks)

    def matching(self, context: Mapping[str, str | list[str]]) -> int:
        bits = self.all
        for dimension, allowed in self.silent_on.items():
            given = context.get(dimension, ())
            for value in (given,) if isinstance(given, str) else given:
                allowed |= self.with_value[dimension].get(value, 0)
            bits &= allowed
        return bits

    def compatible(self, rule: Rule) -> int:
        """The rules that can match together with this one and have another pick."""
        bits = self.all ^ self.with_pick[rule.pick]
        for dimension, value in rule.selector.items():
            if dimension != SKILL:
                bits &= self.silent_on[dimension] | self.with_value[dimension][value]
        return bits

    def wins(self, rank: int, context: Mapping[str, str | list[str]], among: int) -> bool:
        return lowest(self.matching(context) & among) == rank

    def handovers(self, rank: int, here: int, there: int) -> Iterator[tuple[int, Context]]:
        """Each rule with another pick that wins among `there` in a context that `rank` wins among `here`."""
        rule = self.rules[rank]
        always = self.matching(rule.selector)
        if lowest(always & here) != rank:
            return
        # A rule that matches wherever this one does leaves no room for any rule below it.
        candidates = self.compatible(rule) & there & above(lowest(always & there) + 1) & ~(here & above(rank))
        for other in members(candidates):
            context = joint_context(rule, self.rules[other])
            matching = self.matching(context)
            if lowest(matching & here) == rank and lowest(matching & there) == other:
                yield other, context

    def ties(self) -> Iterator[tuple[int, int, Context]]:
        """Each rule that somewhere beats a rule with another pick by id alone, with the first such rival."""
        for _, level in groupby(range(len(self.rules)), key=lambda rank: self.rules[rank].rank[:2]):
            ranks = list(level)
            for rank in ranks:
                rule = self.rules[rank]
                if not self.wins(rank, rule.selector, self.all):
                    continue
                for rival in members(self.compatible(rule) & above(ranks[-1] + 1) & ~above(rank)):
                    if self.wins(rank, context := joint_context(rule, self.rules[rival]), self.all):
                        yield rank, rival, context
                        break
