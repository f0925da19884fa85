"""A report's outline, and the file that it becomes."""

from dataclasses import dataclass
from html import escape
from pathlib import Path
from string import Template
from typing import Any

import pandas as pd

from councilsim.council.council import Council
from councilsim.council.run import CouncilRun
from councilsim.errors import InputError
from councilsim.findings import ERROR, WARNING, Findings
from councilsim.formats.files import PathLike, named, refuse_overwrite, suffix_of, write_text
from councilsim.formats.load import load_expectations
from councilsim.frames import from_rows
from councilsim.policy import Origin, Policy
from councilsim.reporting.cases import cases_part
from councilsim.reporting.council import council_part
from councilsim.result import Result
from councilsim.review.diff import Diff
from councilsim.verbs import as_policy, either, findings_of
from councilsim.views.blocks import Block, Heading, Items, Picture, Table, Text
from councilsim.views.findings import listing, tally_of, tone_of
from councilsim.views.html import body_of, stylesheet
from councilsim.views.plain import as_markdown
from councilsim.views.render import blocks_of

TITLE = "Model routing report"
SUFFIXES = (".html", ".htm", ".md", ".markdown")


@dataclass(frozen=True, repr=False, eq=False)
class Report(Result):
    """Displays its summary. `save` writes the whole of it."""

    summary: tuple[Block, ...]
    sections: dict[str, list[Block]]
    inputs: tuple[Origin, ...]

    def frame(self) -> pd.DataFrame:
        """The inputs, with their hashes."""
        return from_rows(self.inputs, ("input", "sha256"))

    def _blocks(self) -> list[Block]:
        sections = {"Summary": self.summary, **self.sections, "Inputs": [Table(self.frame())]}
        return [Heading(TITLE, 1), *(b for title, blocks in sections.items() for b in (Heading(title, 2), *blocks))]

    def html(self) -> str:
        page = Template(Path(__file__).with_name("page.html").read_text(encoding="utf-8"))
        return page.substitute(title=escape(TITLE), style=stylesheet(), body=body_of(self._blocks()))

    def markdown(self) -> str:
        return as_markdown(self._blocks())

    def save(self, path: PathLike) -> None:
        """As one HTML file or as Markdown, by suffix."""
        check_suffix(path)
        refuse_overwrite(path, [origin.name for origin in self.inputs])
        write_text(path, self.html() if suffix_of(path) in SUFFIXES[:2] else self.markdown())


def check_suffix(path: PathLike) -> None:
    if suffix_of(named(path)) not in SUFFIXES:
        raise InputError(f"{path}: a report is HTML or Markdown. End the name in .html or .md.")


@blocks_of.register
def _(report: Report) -> list[Block]:
    return list(report.summary)


def report(
    policy: Policy,
    overrides: Any = None,
    *,
    cases: Any = None,
    change: Diff | None = None,
    workload: Any = None,
    expect: Any = None,
    accept: Any = (),
) -> Report:
    """A report for people who do not read code. `change` is a `cs.diff` that ends in this policy and overrides."""
    expect = None if expect is None else load_expectations(expect)
    cases = either(overrides, cases)
    run = as_policy(policy).run(cases) if change is None else change.change.after
    findings = findings_of(run, expect, accept if change is None else change.accept)
    if isinstance(policy, Council) and isinstance(run, CouncilRun):
        part = council_part(policy, run.layers.without_orphans(), workload)
    elif workload is not None:
        raise InputError("a workload needs a council. Leave it out.")
    else:
        part = cases_part(policy, cases)

    summary: list[Block] = [_opening(findings, change), Items([[line] for line in part.summary])]
    sections = dict(part.sections)
    inputs = [*policy.origins, *part.inputs, *(expect.origins if expect else ())]
    if change is not None:
        if len(change.existing):
            summary.insert(1, Text(f"Already there before this change: {tally_of(change.existing)}."))
        detail = blocks_of(change)[1:] + _change_figure(policy, change)
        sections = {"The change": detail or [Text(change.verdict)]} | sections
        inputs += change.change.before.origins()
    sections["Findings"] = blocks_of(findings) if change is None else _all_findings(findings)
    sections |= part.last | {"What this report assumes": [Items([[line] for line in part.assumptions])]}
    return Report(tuple(summary), sections, tuple(dict.fromkeys(inputs)))


def _change_figure(policy: Policy, change: Diff) -> list[Block]:
    if not isinstance(policy, Council) or not len(frame := change.frame()):
        return []
    from councilsim.views import figures

    return [Picture(lambda: figures.changes(frame), "The old and new pick of each changed job")]


def _opening(findings: Findings, change: Diff | None) -> Block:
    """A change is judged by what it introduces, whatever was there before."""
    return Text(_verdict(findings), tone_of(findings)) if change is None else blocks_of(change)[0]


def _all_findings(findings: Findings) -> list[Block]:
    count = Text(f"After the change, old and new together: {tally_of(findings).lower()}.")
    return [count, *listing(findings)]


def _verdict(findings: Findings) -> str:
    if not (findings.count(ERROR) or findings.count(WARNING)):
        return "The checks found nothing wrong."
    worst = findings.items[0]
    lead = "Something needs mending" if findings.count(ERROR) else "Nothing is broken, but some of it may surprise you"
    return f"{lead} ({tally_of(findings)}). First: {worst.message}"
