"""Exact reasoning about every possible context.

Values exist that no rule names. So if one rule can win a context that another also matches, it wins the smallest
context that matches both, and only that one need be tried.

A set of rules is an integer whose bit `n` is the rule of rank `n`. So `&` intersects sets, `|` joins them, and the
lowest bit of a set is its best rule.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import reduce
from itertools import groupby
from operator import or_
from typing import NamedTuple

from councilsim.policies.matrix.rules import SKILL, Context, Rule, RulePick

RuleSet = int


class Contest(NamedTuple):
    """A context in which the rule of rank `winner` wins, and the rule of rank `rival` would give another pick."""

    winner: int
    rival: int
    context: Context


def set_of(ranks: Iterable[int]) -> RuleSet:
    """The set of the rules with these ranks."""
    rules = 0
    for rank in ranks:
        rules |= 1 << rank
    return rules


def better_than(rank: int) -> RuleSet:
    """The set of every rule that outranks this one."""
    return (1 << rank) - 1


def best_of(rules: RuleSet) -> int:
    """The rank of a set's best rule, or -1 if it is empty."""
    # Taking 1 away flips the lowest set bit and all below it.
    return (rules ^ (rules - 1)).bit_length() - 1 if rules else -1


def ranks_in(rules: RuleSet) -> Iterator[int]:
    """The ranks of a set's rules, best first."""
    while rules:
        rank = best_of(rules)
        yield rank
        rules ^= 1 << rank


def joint_context(one: Mapping[str, str], other: Mapping[str, str]) -> Context:
    """The smallest context that matches two selectors, which may disagree in their skill alone."""
    context: Context = {**one, **other}
    if SKILL in one and SKILL in other and one[SKILL] != other[SKILL]:
        context[SKILL] = [one[SKILL], other[SKILL]]
    return context


class RuleSets:
    """Ranked rules, indexed by the sets of them that ask for each value and that give each pick.

    Attributes:
        rules: The rules, best first.
        all: The set of them all.
    """

    def __init__(self, ranked: list[Rule]) -> None:
        self.rules = ranked
        self.all = better_than(len(ranked))
        self._asking_for: dict[str, dict[str, RuleSet]] = defaultdict(lambda: defaultdict(int))
        self._giving: dict[RulePick, RuleSet] = defaultdict(int)
        for rank, rule in enumerate(ranked):
            alone = 1 << rank
            self._giving[rule.pick] |= alone
            for dimension, value in rule.selector.items():
                self._asking_for[dimension][value] |= alone
        # A rule asks for one value at most, so these sets do not overlap, and their sum is their union.
        self._leaving_open = {
            dimension: self.all - sum(by_value.values()) for dimension, by_value in self._asking_for.items()
        }
        self._allowing = {
            dimension: {value: asking | self._leaving_open[dimension] for value, asking in by_value.items()}
            for dimension, by_value in self._asking_for.items()
        }

    def matching(self, context: Mapping[str, str | list[str]], among: RuleSet) -> RuleSet:
        """The rules of a set that match a context."""
        for dimension, leaving_open in self._leaving_open.items():
            allowing = self._allowing[dimension]
            given = context.get(dimension, [])
            if isinstance(given, str):
                among &= allowing.get(given, leaving_open)
            else:
                among &= reduce(or_, (allowing.get(value, 0) for value in given), leaving_open)
        return among

    def rivals(self, rule: Rule, among: RuleSet) -> RuleSet:
        """The rules of a set that give another pick than this one, and can match a context together with it."""
        rivals = among ^ (among & self._giving[rule.pick])
        for dimension, value in rule.selector.items():
            if dimension != SKILL:
                rivals &= self._allowing[dimension][value]
        return rivals

    def handovers(self, rank: int, here: RuleSet, there: RuleSet) -> Iterator[Contest]:
        """Each rival that wins among the rules `there`, in a context that this rule wins among the rules `here`."""
        rule = self.rules[rank]
        always_matching = self.matching(rule.selector, self.all)
        if best_of(always_matching & here) != rank:
            return
        # A rule that matches wherever this one does leaves no room for any rule below it.
        worst_possible = best_of(always_matching & there)
        candidates = there & better_than(worst_possible + 1)
        # A better rule that is also here would have won here.
        candidates &= ~(here & better_than(rank))
        for rival in ranks_in(self.rivals(rule, candidates)):
            context = joint_context(rule.selector, self.rules[rival].selector)
            matching = self.matching(context, self.all)
            if best_of(matching & here) == rank and best_of(matching & there) == rival:
                yield Contest(rank, rival, context)

    def ties(self) -> Iterator[Contest]:
        """Each rule that somewhere beats a rival by its id alone, with the first such rival."""
        all_but_id = [(len(rule.selector), rule.priority) for rule in self.rules]
        for _, level in groupby(range(len(self.rules)), key=lambda rank: all_but_id[rank]):
            ranks = list(level)
            later_ids = set_of(ranks)
            for rank in ranks:
                later_ids ^= 1 << rank
                tie = self._first_win(rank, later_ids)
                if tie is not None:
                    yield tie

    def _first_win(self, rank: int, over: RuleSet) -> Contest | None:
        """The first rival in a set that this rule beats in a context where no better rule matches."""
        rule = self.rules[rank]
        better = better_than(rank)
        if self.matching(rule.selector, better):
            return None
        rivals = self.rivals(rule, over)
        while rivals:
            rival = best_of(rivals)
            context = joint_context(rule.selector, self.rules[rival].selector)
            blockers = self.matching(context, better)
            if not blockers:
                return Contest(rank, rival, context)
            # The same better rule wins wherever a rival brings the values that it asks for beyond this rule's.
            blocked = rivals
            for dimension, value in self.rules[best_of(blockers)].selector.items():
                if rule.selector.get(dimension) != value:
                    blocked &= self._asking_for[dimension][value]
            rivals ^= blocked
        return None
