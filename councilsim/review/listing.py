"""Findings as a person is shown them: like ones together, and a summary first when there are many."""

from collections import Counter
from collections.abc import Iterable, Sequence

from councilsim.core.blocks import BAD, WARN, Block, Code, Heading, Items, Table, Text, section
from councilsim.core.findings import DEFAULTS, ERROR, NOTE, WARNING, Finding
from councilsim.core.frames import from_rows
from councilsim.core.words import counted, first_few, left_out
from councilsim.review.acceptances import Accepted, entries_to_paste

TONES = {ERROR: BAD, WARNING: WARN, NOTE: ""}
SUMMARY_ABOVE = 12
MOST_OF_A_CODE = 10
MOST_SETS = 25

# Findings with one code and one message, such as one mistake that is made on many hosts.
Alike = list[Finding]


def alike(findings: Iterable[Finding]) -> list[Alike]:
    """The findings in groups, in the order of each group's first."""
    groups: dict[tuple[str, str], Alike] = {}
    for finding in findings:
        groups.setdefault((finding.code, finding.message), []).append(finding)
    return list(groups.values())


def listing(findings: Iterable[Finding], is_whole: bool = False, counts: bool = True) -> list[Block]:
    """A short list in full. A long one leads with a summary, then gives the commonest few of each code.

    A list that `is_whole` has words for every finding, for a report to fold away. Findings that do not count, as old
    ones do not against a change, get no colour.
    """

    def items(groups: list[Alike], most: int) -> Items:
        # The rest are only counted, so they need no words.
        lines = [_in_full(group) if is_whole or place < most else [] for place, group in enumerate(groups)]
        return Items(lines, most, [TONES[group[0].severity] for group in groups] if counts else ())

    groups = alike(findings)
    if len(groups) <= SUMMARY_ABOVE:
        return [items(groups, SUMMARY_ABOVE)] if groups else []
    by_code: dict[tuple[str, str], list[Alike]] = {}
    for group in groups:
        by_code.setdefault((group[0].severity, group[0].code), []).append(group)
    blocks: list[Block] = [_summary(by_code)]
    for (_, code), of_this_code in by_code.items():
        blocks += [Heading(code, 4), items(sorted(of_this_code, key=len, reverse=True), MOST_OF_A_CODE)]
    return blocks


def in_brief(findings: Iterable[Finding]) -> Items:
    """One line for each group of like findings."""
    return Items([[_headline(group[0])] for group in alike(findings)], MOST_OF_A_CODE)


def accepting(findings: Iterable[Finding], accepted: Sequence[Accepted]) -> list[Block]:
    """What the team has accepted, with its reasons, and the lines that would accept each error that is left."""
    reasons = {(finding.code, finding.message): reason for finding, reason in accepted}
    items = [[f"accepted {code}: {message}", f"Reason: {reason}"] for (code, message), reason in reasons.items()]
    blocks = section("Accepted", Items(items))
    entries = entries_to_paste(finding for finding in findings if finding.severity == ERROR)
    if entries:
        blocks += [Heading("If that is intended, add to councilsim.toml"), Code("\n\n".join(entries[:MOST_OF_A_CODE]))]
    if len(entries) > MOST_OF_A_CODE:
        blocks.append(Text(left_out(len(entries), MOST_OF_A_CODE, "error")))
    return blocks


def _summary(by_code: dict[tuple[str, str], list[Alike]]) -> Table:
    rows = []
    for (severity, code), groups in by_code.items():
        findings = [*group for group in groups]
        shapes = Counter(finding.shape for finding in findings if finding.shape)
        commonest = first_few((f"{shape} ({count:,})" for shape, count in shapes.most_common()), 4)
        rows.append((severity, code, len(findings), commonest or None))
    frame = from_rows(rows, ("severity", "code", "places", "by selector shape"))
    return Table(frame.dropna(axis=1, how="all"))


def _headline(finding: Finding) -> str:
    return f"{finding.severity} {finding.code}: {finding.message}"


def _in_full(group: Alike) -> list[str]:
    first = group[0]
    place = f"At {first.where}"
    other_places = len({finding.where for finding in group}) - 1
    if other_places:
        place += f", and {counted(other_places, 'more place')}"
    if any(finding.override_set for finding in group):
        sets = dict.fromkeys(finding.override_set or DEFAULTS for finding in group)
        noun = "sets" if len(sets) > 1 else "set"
        place += f". In {noun} {first_few(sets, MOST_SETS)}"
    return [_headline(first), f"{place}.", f"Example: {first.example}", f"Remedy: {first.remedy}"]
