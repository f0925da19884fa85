"""Which sections a report has. Each opens with its conclusion, and one with nothing to say is left out."""

from collections.abc import Sequence

from councilsim.core.blocks import Block, Fold, Items, Picture, Table, Text
from councilsim.core.file import Origin
from councilsim.core.frames import from_rows
from councilsim.core.policy import Run
from councilsim.core.words import counted, first_few
from councilsim.review.acceptances import Acceptance
from councilsim.review.check import checked
from councilsim.review.comparison import Side
from councilsim.review.cost.change import CostChange
from councilsim.review.cost.cost import Cost
from councilsim.review.cost.gate import cost_of
from councilsim.review.diff import Diff
from councilsim.review.diff_view import folded, move_lines, who_notices
from councilsim.review.findings import Findings
from councilsim.review.listing import accepting, listing
from councilsim.review.report.first_screen import about_a_change, about_a_policy
from councilsim.review.report.lookup import Lookup
from councilsim.review.report.report import Report
lazy from councilsim.review.cost.figure import monthly_cost
lazy from councilsim.review.moves_figure import moves

PREDICTION = "This is a prediction from these files. No model was called, and no real run was observed."
WHO_RUNS_WHAT = "Who runs what"


def report_of(side: Side, diff: Diff | None, accept: tuple[Acceptance, ...]) -> Report:
    """The report on one side, and on the diff that ends in it if there is one."""
    run = side.policy.run(side.cases) if diff is None else diff.change.after
    before = None if diff is None else diff.change.before
    findings = checked(run, side.expectations, accept if diff is None else diff.accept, side.options, before)
    part = side.policy.report_part(run, side.options)
    cost_change = None if diff is None else diff.cost
    cost = cost_change.after if cost_change is not None else cost_of(run, side.options, before)
    board = run.board(before, side.options)

    sections: dict[str, list[Block]] = {}
    if diff is None:
        sections["Findings"] = _findings(findings)
    else:
        sections["The change"] = _the_change(diff)
        sections["Findings"] = _findings_of_a_change(diff, findings)
    if board is not None:
        sections[WHO_RUNS_WHAT] = [Text(part.summary[0])]
    sections |= part.sections
    if diff is not None and diff.concerns_hosts and diff.host_effects is not None:
        sections["Hosts"] = [*who_notices(diff.host_effects, names_all=True), *sections.get("Hosts", ())]
    for title, frame in run.figures().items():
        sections[next(reversed(sections))] += [Fold(title.capitalize(), [Table(frame)])]
    if cost is not None:
        sections["What a month costs"] = _cost(cost, cost_change)
    sections |= part.last

    inputs = [*run.origins(), *part.inputs, *(() if before is None else before.origins())]
    inputs += (*(side.expectations.origins if side.expectations else ()), *(cost.bill.traffic.origins if cost else ()))
    inputs = list(dict.fromkeys(inputs))
    sections["Inputs"] = _inputs(inputs, [*part.assumptions, *_about_the_date(run)])
    return Report(
        subject=_subject(diff, run),
        summary=tuple(about_a_policy(part, findings, cost) if diff is None else about_a_change(diff)),
        sections={title: blocks for title, blocks in sections.items() if blocks},
        inputs=tuple(inputs),
        lookup=None
        if board is None
        else Lookup(WHO_RUNS_WHAT, board, cost_change or cost, has_change=diff is not None),
    )


def _subject(diff: Diff | None, run: Run) -> str:
    if diff is None:
        return f"About {first_few((origin.name for origin in run.origins()), 4) or 'a policy made in Python'}."
    changed = [str(pair) for pair in diff.compared if pair.old != pair.new]
    same = [str(pair.new) for pair in diff.compared if pair.old == pair.new]
    if not changed:
        return f"Compared: {first_few(same, 6)}, on both sides."
    return f"Compared: {'; '.join(changed)}." + (f" On both sides: {first_few(same, 6)}." if same else "")


def _the_change(diff: Diff) -> list[Block]:
    if diff.is_quiet:
        return []
    summary = diff.change.summary() or "no pick moves"
    blocks: list[Block] = [Text(f"{summary[0].upper()}{summary[1:]}.")]
    if diff.moves:
        lines = move_lines(diff.moves)
        blocks += [
            Picture(lambda: moves(diff), f"Where the change moves work. The first move is {lines[0][0]}."),
            Fold("Every move", [Items(lines)]),
        ]
    others = [*answer.blocks() for name, answer in diff.sections.items() if name != "cost"]
    return [*blocks, *diff.edit_blocks(), *folded([*diff.detail_blocks(), *others])]


def _findings(findings: Findings) -> list[Block]:
    if not len(findings) and not findings.accepted:
        return []
    tally = Text(f"{findings.distinct().tally}.")
    return [tally, *listing(findings, is_whole=True), *folded(accepting(findings, findings.accepted))]


def _findings_of_a_change(diff: Diff, findings: Findings) -> list[Block]:
    """What was there before is folded away, and is never coloured as if it counted."""
    new = diff.introduced
    old = diff.existing
    if not (len(new) or len(old) or len(diff.fixed) or new.accepted or findings.accepted):
        return []
    conclusion = f"This change brings {new.distinct().tally.lower()}."
    blocks: list[Block] = [
        Text(conclusion),
        *listing(new, is_whole=True),
        *folded(accepting(new, [*new.accepted, *old.accepted])),
    ]
    for title, group in (("Fixed by this change", diff.fixed), ("Already there before this change", old)):
        if len(group):
            blocks.append(Fold(f"{title}: {group.distinct().tally}", listing(group, is_whole=True, counts=False)))
    return blocks


def _cost(cost: Cost, change: CostChange | None) -> list[Block]:
    _, others, *tables = cost.blocks()
    picture = Picture(lambda: monthly_cost(change or cost), "What a month costs in each scenario")
    if change is None:
        return [Text(cost.sentences[0]), others, picture, *folded(tables)]
    _, summary, *differences = change.blocks()
    return [
        summary,
        picture,
        Fold("What changes", differences),
        Fold("After the change", [Text(cost.sentences[0]), others]),
        *folded(tables[:-2]),
    ]


def _inputs(inputs: Sequence[Origin], assumptions: Sequence[str]) -> list[Block]:
    return [
        Text(PREDICTION),
        Fold(f"{counted(len(inputs), 'input')}, with their SHA-256", [Table(from_rows(inputs, ("input", "sha256")))]),
        Fold("What this report assumes", [Items([[line] for line in assumptions])]),
    ]


def _about_the_date(run: Run) -> list[str]:
    """Today's date is not written, so that the same inputs give the same report."""
    day = run.stated.as_of or "the day on which this report was made"
    return [
        f"Facts about models are from LiteLLM's model table and the project file, as of {day}.",
        "A retired model is a finding. Everywhere else, it is shown as if it still answered.",
    ]
