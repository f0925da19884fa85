"""A report's outline, and the file that it becomes."""

from dataclasses import dataclass, replace

import pandas as pd

from councilsim.core.blocks import Block, Heading, Items, Picture, Table, Text
from councilsim.core.errors import InputError
from councilsim.core.file import Origin, PathLike, as_path, suffix_of
from councilsim.core.findings import ERROR, WARNING
from councilsim.core.frames import from_rows
from councilsim.core.policy import Run
from councilsim.io.files import refuse_overwrite, write_text
from councilsim.render.plain import as_markdown
from councilsim.render.result import Result
from councilsim.review.acceptances import Acceptance
from councilsim.review.check import checked
from councilsim.review.comparison import Side
from councilsim.review.cost.change import CostChange
from councilsim.review.cost.cost import Cost
from councilsim.review.cost.gate import cost_of
from councilsim.review.diff import Diff
from councilsim.review.findings import Findings
from councilsim.review.listing import listing

TITLE = "Model routing report"
HTML_SUFFIXES = (".html", ".htm")
MARKDOWN_SUFFIXES = (".md", ".markdown")
PREDICTION = "This is a prediction from the files listed below. No model was called, and no real run was observed."


@dataclass(frozen=True, repr=False, eq=False)
class Report(Result):
    """A report for a team. It displays its summary, and `save` writes the whole of it."""

    summary: tuple[Block, ...]
    sections: dict[str, list[Block]]
    inputs: tuple[Origin, ...]

    def frame(self) -> pd.DataFrame:
        """Each `input` that the report was made from, with its `sha256`."""
        return from_rows(self.inputs, ("input", "sha256"))

    def blocks(self) -> list[Block]:
        return list(self.summary)

    def html(self) -> str:
        """The whole report, as one page that needs no network."""
        from councilsim.render.html import as_page

        return as_page(TITLE, self._every_block())

    def markdown(self) -> str:
        """The whole report, without its figures."""
        return as_markdown(self._every_block())

    def save(self, path: PathLike) -> None:
        """Write the report as HTML or as Markdown, by the suffix of `path`. It never replaces one of its inputs."""
        check_suffix(path)
        refuse_overwrite(path, [origin.name for origin in self.inputs])
        write_text(path, self.html() if suffix_of(path) in HTML_SUFFIXES else self.markdown())

    def _every_block(self) -> list[Block]:
        sections: dict[str, list[Block]] = {"Summary": list(self.summary), **self.sections}
        sections["Inputs"] = [Table(self.frame())]
        blocks: list[Block] = [Heading(TITLE, 1)]
        for title, content in sections.items():
            blocks += [Heading(title, 2), *content]
        return blocks


def check_suffix(path: PathLike) -> None:
    """Refuse a name that a report cannot be saved under."""
    if suffix_of(as_path(path)) not in (*HTML_SUFFIXES, *MARKDOWN_SUFFIXES):
        raise InputError(f"{path}: a report is HTML or Markdown. End the name in .html or .md.")


def report_of(side: Side, diff: Diff | None, accept: tuple[Acceptance, ...]) -> Report:
    """The report on one side, and on the diff that ends in it if there is one."""
    run = side.policy.run(side.cases) if diff is None else diff.change.after
    other = None if diff is None else diff.change.before
    findings = checked(run, side.expectations, accept if diff is None else diff.accept, side.options, other)
    findings = replace(findings, tables=run.figures())
    part = side.policy.report_part(run, side.options)
    inputs = [*run.origins(), *part.inputs]
    if side.expectations is not None:
        inputs += side.expectations.origins

    opening: list[Block]
    if diff is None:
        opening = [Text(_verdict(findings), findings.tone)]
        sections = {**part.sections, "Findings": findings.blocks()}
    else:
        # A change is judged by what it introduces, whatever was there before.
        blocks = diff.blocks()
        opening = blocks[:1]
        detail = blocks[1:]
        if len(diff.existing):
            opening.append(Text(f"Already there before this change: {diff.existing.tally}."))
        count = Text(f"After the change, old and new together: {findings.tally.lower()}.")
        detail += diff.change.pictures()
        sections = {
            "The change": detail or [Text(diff.verdict)],
            **part.sections,
            "Findings": [count, *listing(findings)],
        }
        inputs += diff.change.before.origins()

    summary = list(part.summary)
    if (cost := cost_of(run, side.options, other)) is not None:
        change = None if diff is None else diff.cost
        summary += [change.summary] if isinstance(change, CostChange) else cost.sentences[:2]
        sections["What a month costs"] = _cost_section(cost, change)
        inputs += cost.bill.traffic.origins
    sections |= part.last
    sections["What this report assumes"] = [
        Items([[line] for line in (PREDICTION, *part.assumptions, *_about_the_date(run))])
    ]
    return Report((*opening, Items([[line] for line in summary])), sections, tuple(dict.fromkeys(inputs)))


def _cost_section(cost: Cost, change: object) -> list[Block]:
    # Only a report needs matplotlib, which is slow to import.
    from councilsim.review.cost.figure import monthly_cost

    sentence, others, *tables = cost.blocks()
    return [
        sentence,
        others,
        Picture(lambda: monthly_cost(change or cost), "What a month costs in each scenario"),
        *tables,
    ]


def _about_the_date(run: Run) -> list[str]:
    """Today's date is not written, so that the same inputs give the same report."""
    day = run.stated.as_of or "the day on which this report was made"
    return [
        f"Facts about models are from LiteLLM's model table and the project file, as of {day}.",
        "A retired model is a finding. Everywhere else, it is shown as if it still answered.",
    ]


def _verdict(findings: Findings) -> str:
    if not (findings.count(ERROR) or findings.count(WARNING)):
        return "The checks found nothing wrong."
    lead = "Something needs mending" if findings.count(ERROR) else "Nothing is broken, but some of it may surprise you"
    return f"{lead} ({findings.tally}). First: {findings.items[0].message}"
