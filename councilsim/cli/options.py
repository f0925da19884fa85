"""The arguments that commands share."""

from collections.abc import Callable
from typing import Any

import click
from click import Choice, argument, option

Parameter = Callable[[Any], Any]


def command(*parameters: Parameter, name: str | None = None) -> Callable[[Callable[..., None]], click.Command]:
    def decorate(function: Callable[..., None]) -> click.Command:
        for parameter in reversed(parameters):
            function = parameter(function)
        return click.command(name)(function)

    return decorate


def flag(name: str, help: str) -> Parameter:
    return option(name, is_flag=True, help=help)


def output_file(help: str) -> Parameter:
    return option("-o", "--output", metavar="FILE", required=True, help=help)


policy = argument("policy", required=False)
policy_option = option("--policy", metavar="FILE", help="Default: the project's, else the built-in council.")
rev = option("--rev", metavar="REV", help="Read the policy at this git revision.")
base = option("--base", metavar="REV", help="Review the checked-out work since it branched off this git revision.")
overrides = option("--overrides", metavar="PATH", help="Override sets or settings: a file, or a folder.")
cases = option("--cases", metavar="FILE", help="A matrix's contexts, or a chain's requests.")
override_set = option("--set", "override_set", metavar="NAME", help="One override set.")
scenario = option("--scenario", metavar="NAME", help="One scenario.")
ledger_scenario = option("--scenario", metavar="NAME", help="For records that name no scenario.")
installed = option("--installed", metavar="A,B", help="The scenario of a host with these harnesses.")
expect = option("--expect", metavar="FILE", help="The team's expectations.")
workload = option("--workload", metavar="FILE", help="A workload file, or first-review, later-round or pull-request.")
project = option("--project", metavar="FILE", help="Chain: a project's config, merged over the policy.")
strict = flag("--strict", "Chain: reject a request whose engine and model disagree.")
capabilities = option("--capabilities", metavar="FILE", help="Chain: what each model can do.")
chain = (project, strict, capabilities)
printing = (
    option(
        "--format", type=Choice(["text", "markdown", "json", "csv"]), help="Default: by the suffix of -o, else text."
    ),
    option("-o", "--output", metavar="FILE", help="Write here, not to standard output."),
)
