"""The arguments that commands share."""

from enum import StrEnum
from typing import Annotated

from typer import Argument, Option


class Format(StrEnum):
    text = "text"
    markdown = "markdown"
    json = "json"
    csv = "csv"


Policy = Annotated[
    str | None,
    Argument(metavar="[POLICY]", help="A council, matrix or chain. Default: the built-in council."),
]
PolicyOption = Annotated[str | None, Option("--policy", metavar="FILE", help="Default: the built-in council.")]
Rev = Annotated[str | None, Option("--rev", metavar="REV", help="Read the policy at this git revision.")]
Base = Annotated[str | None, Option(metavar="REV", help="Compare with this git revision, tracked overrides included.")]
Overrides = Annotated[str | None, Option(metavar="PATH", help="Override sets or settings: a file, or a folder.")]
Cases = Annotated[str | None, Option(metavar="FILE", help="A matrix's contexts, or a chain's requests.")]
Set = Annotated[str | None, Option("--set", metavar="NAME", help="One override set.")]
Scenario = Annotated[str | None, Option(metavar="NAME", help="One scenario.")]
Installed = Annotated[str | None, Option(metavar="A,B", help="The scenario of a host with these harnesses.")]
Expect = Annotated[str | None, Option(metavar="FILE", help="The team's expectations.")]
Workload = Annotated[
    str | None, Option(metavar="FILE", help="A workload file, or first-review, later-round or pull-request.")
]
Project = Annotated[str | None, Option(metavar="FILE", help="Chain: a project's config, merged over the policy.")]
Strict = Annotated[bool, Option("--strict", help="Chain: reject a request whose engine and model disagree.")]
Capabilities = Annotated[str | None, Option(metavar="FILE", help="Chain: what each model can do.")]
Ledger = Annotated[str, Argument(metavar="LEDGER", help="Recorded calls: JSON Lines, CSV or Parquet.")]
As = Annotated[Format | None, Option("--format", help="Default: by the suffix of -o, else text.")]
Output = Annotated[str | None, Option("-o", "--output", metavar="FILE", help="Write here, not to standard output.")]
