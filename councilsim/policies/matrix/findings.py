"""What is wrong with a matrix's rules."""

from collections.abc import Collection, Iterator

from councilsim.core.errors import NEAR_MISS, nearest
from councilsim.core.findings import NOTE, WARNING, Finding
from councilsim.core.words import counted, in_words
from councilsim.policies.matrix.analysis import RuleSets, best_of
from councilsim.policies.matrix.rules import EXTRA, KNOWN_DIMENSIONS, Rule, Rules

DEAD_RULE = "dead-rule"


def rule_findings(matrix: Rules) -> list[Finding]:
    """What is wrong with the rules, whatever the contexts."""
    sets = RuleSets(matrix.ranked)
    return [*_needless_rules(sets), *_ties(sets), *_misspelt_dimensions(matrix)]


def never_hit(matrix: Rules, ids: Collection[str], context_count: int) -> Iterator[Finding]:
    """A note for each rule with one of these ids, which won none of the given contexts. DEFAULT need win none."""
    for rule in matrix.ranked:
        if rule.selector and rule.id in ids:
            yield _about(
                rule,
                code="never-hit",
                severity=NOTE,
                message=f"Rule {rule.id} wins none of the given contexts.",
                example=f"It wins {in_words(rule.selector)}, but none of {counted(context_count, 'context')}.",
                remedy="Check its selector's values, or remove it if that traffic has gone.",
            )


def _about(rule: Rule, *, code: str, severity: str, message: str, example: str, remedy: str) -> Finding:
    return Finding(
        code=code,
        severity=severity,
        message=message,
        where=rule.where,
        subject=rule.id,
        example=example,
        remedy=remedy,
        shape=rule.shape,
    )


def _needless_rules(sets: RuleSets) -> Iterator[Finding]:
    """Rules that can never win, and rules without which every context would get the same."""
    for rank, rule in enumerate(sets.rules):
        if not rule.selector:
            continue
        others = sets.all ^ (1 << rank)
        best_other = best_of(sets.matching(rule.selector, others))
        other = sets.rules[best_other]
        if best_other < rank:
            yield _about(
                rule,
                code=DEAD_RULE,
                severity=WARNING,
                message=f"Rule {rule.id} can never win: {other.id} has the same selector and outranks it.",
                example=f"{in_words(rule.selector)} gets {other.pick_text} from {other.id}.",
                remedy="Remove it, narrow its selector, or raise its priority.",
            )
        elif other.pick == rule.pick and not any(sets.handovers(rank, here=sets.all, there=others)):
            yield _about(
                rule,
                code="redundant-rule",
                severity=NOTE,
                message=f"Removing rule {rule.id} changes no model.",
                example=f"Without it, {in_words(rule.selector)} still gets {rule.pick_text}, from {other.id}.",
                remedy="Remove it, unless it guards against later changes. Check again after each removal.",
            )


def _ties(sets: RuleSets) -> Iterator[Finding]:
    for tie in sets.ties():
        rule = sets.rules[tie.winner]
        rival = sets.rules[tie.rival]
        yield _about(
            rule,
            code="tie-by-id",
            severity=WARNING,
            message=f"Rule {rule.id} ({rule.pick_text}) beats {rival.id} ({rival.pick_text}) by id alone.",
            example=f"{in_words(tie.context)} gets {rule.pick_text}.",
            remedy="Give one of them a higher priority, or add a rule for that context.",
        )


def _misspelt_dimensions(matrix: Rules) -> Iterator[Finding]:
    unknown = [dimension for dimension in matrix.values if dimension not in KNOWN_DIMENSIONS]
    guesses = {dimension: nearest(dimension, (*KNOWN_DIMENSIONS, EXTRA), NEAR_MISS) for dimension in unknown}
    for rule in matrix.rules:
        for dimension, value in rule.selector.items():
            guess = guesses.get(dimension)
            if guess and dimension not in rule.extras:
                yield _about(
                    rule,
                    code="unknown-dimension",
                    severity=WARNING,
                    message=f"Rule {rule.id} selects on {dimension!r}, which is nearly {guess!r}.",
                    example=f"A context with {guess}={value} does not match it.",
                    remedy=f"Write {guess!r}. If {dimension!r} is a dimension of your own, put it under extra.",
                )
