"""Findings, with like ones together."""

from collections import Counter

from councilsim.acceptances import entries_to_paste
from councilsim.council.spec import DEFAULTS
from councilsim.errors import counted, some
from councilsim.findings import ERROR, SEVERITIES, WARNING, Finding, Findings
from councilsim.frames import from_rows
from councilsim.views.blocks import (
    BAD,
    GOOD,
    WARN,
    Block,
    Code,
    Heading,
    Items,
    Table,
    Text,
    blocks_of,
    left_out,
    section,
)

SUMMARY_ABOVE = 12
MOST_OF_A_KIND = 10
MOST_SETS = 25


def tally_of(findings: Findings) -> str:
    counts = [counted(count, severity) for severity in SEVERITIES if (count := findings.count(severity))]
    return ", ".join(counts) or "No findings"


def tone_of(findings: Findings) -> str:
    return BAD if findings.count(ERROR) else WARN if findings.count(WARNING) else GOOD


@blocks_of.register
def _(findings: Findings) -> list[Block]:
    tables = [block for title, frame in findings.tables.items() for block in section(title.capitalize(), Table(frame))]
    return [Text(f"{tally_of(findings)}.", tone_of(findings)), *listing(findings), *acceptance(findings), *tables]


def acceptance(findings: Findings) -> list[Block]:
    """What the team has accepted, with its reasons, and the lines that would accept each error that is left."""
    reasons = {(finding.code, finding.message): reason for finding, reason in findings.accepted}
    groups = Findings.of(finding for finding, _ in findings.accepted).groups()
    accepted = [
        [f"accepted {group[0].code}: {group[0].message}", f"Reason: {reasons[group[0].code, group[0].message]}"]
        for group in groups
    ]
    blocks = section("Accepted", Items(accepted))
    entries = entries_to_paste(finding for finding in findings if finding.severity == ERROR)
    if entries:
        blocks += [Heading("If that is intended, add to councilsim.toml"), Code("\n\n".join(entries[:MOST_OF_A_KIND]))]
    if len(entries) > MOST_OF_A_KIND:
        blocks.append(Text(left_out(len(entries), MOST_OF_A_KIND, "error")))
    return blocks


def listing(findings: Findings) -> list[Block]:
    """A short list in full. A long one leads with a summary, then gives the first few of each kind."""
    groups = findings.groups()
    if len(groups) <= SUMMARY_ABOVE:
        return [Items(list(map(_item, groups)))] if groups else []
    kinds: dict[tuple[str, str], list[list[Finding]]] = {}
    for group in groups:
        kinds.setdefault((group[0].severity, group[0].code), []).append(group)
    rows = []
    for kind, alike in kinds.items():
        shapes = Counter(finding.shape for group in alike for finding in group if finding.shape)
        commonest = some((f"{shape} ({count:,})" for shape, count in shapes.most_common()), 4)
        rows.append((*kind, sum(map(len, alike)), commonest or None))
    summary = from_rows(rows, ("severity", "code", "findings", "by selector shape"))
    blocks: list[Block] = [Table(summary.dropna(axis=1, how="all"))]
    for (_, code), alike in kinds.items():
        alike.sort(key=len, reverse=True)
        items = [_item(group) if n < MOST_OF_A_KIND else () for n, group in enumerate(alike)]
        blocks += [Heading(code, 4), Items(items, MOST_OF_A_KIND)]
    return blocks


def _item(group: list[Finding]) -> list[str]:
    first = group[0]
    sets = dict.fromkeys(finding.override_set or DEFAULTS for finding in group)
    if not any(finding.override_set for finding in group):
        sets = {}
    other_places = len({finding.where for finding in group}) - 1
    where = f"{first.where}, and {counted(other_places, 'more place')}" if other_places else first.where
    return [
        f"{first.severity} {first.code}: {first.message}",
        f"At {where}." + f" In {'sets' if len(sets) > 1 else 'set'} {some(sets, MOST_SETS)}." * bool(sets),
        f"Example: {first.example}",
        f"Remedy: {first.remedy}",
    ]
