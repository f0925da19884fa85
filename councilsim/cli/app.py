"""The shared commands and those of every kind, put together as one click application."""

from collections import Counter
from typing import Any

import click

from councilsim.cli import cost, edit, kit, ledgers, questions, review
from councilsim.core.command import Command, Group, Takes, switch
from councilsim.core.errors import InputError
from councilsim.core.options import Option
from councilsim.io.files import READ_PATHS
from councilsim.policies import KINDS
lazy from councilsim.cli.call import CommandCall
lazy from councilsim.cli.github import on_bad_input

# How `--help` groups the commands.
TASKS = {
    "Get started": ("init", "refresh"),
    "Review a change": ("diff", "check", "report"),
    "Make a change": ("edit", "roles"),
    "See who runs what": ("sweep", "explain", "catalogue", "seats", "crossings", "resilience", "history"),
    "Count calls and money": ("cost", "budget", "simulate"),
    "Compare with recorded calls": ("replay", "measure", "traces"),
}
FORMATS = ("text", "markdown", "json", "csv")


def _printing(*formats: str) -> list[click.Parameter]:
    return [
        click.Option(["--format"], type=click.Choice(formats), help="Default: by the suffix of -o, else text."),
        click.Option(["-o", "--output"], metavar="FILE", help="Write here, not to standard output."),
    ]


SHARED_PARAMETERS: dict[Takes, list[click.Parameter]] = {
    Takes.POLICY: [click.Argument(["policy"], required=False)],
    Takes.POLICY_OPTION: [
        click.Option(["--policy"], metavar="FILE", help="Default: the project's, else the built-in one.")
    ],
    Takes.OVERRIDES: [
        click.Option(["--overrides"], metavar="PATH", help="Override sets or settings: a file, or a folder.")
    ],
    Takes.CASES: [click.Option(["--cases"], metavar="FILE", help="A table of contexts or requests.")],
    Takes.EXPECT: [click.Option(["--expect"], metavar="FILE", help="The team's expectations.")],
    Takes.AS_OF: [
        click.Option(["--as-of"], metavar="DATE", help="The day for retirements and prices. Default: today.")
    ],
    Takes.REV: [click.Option(["--rev"], metavar="REV", help="Read the policy at this git revision.")],
    Takes.PRINTING: _printing(*FORMATS),
    Takes.GATE_PRINTING: _printing(*FORMATS, "github"),
}


class _GroupedByTask(click.Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        placed = {*names for names in TASKS.values()}
        for task, names in {**TASKS, "More": sorted(set(self.commands) - placed)}.items():
            rows = [(name, self.commands[name].get_short_help_str(100)) for name in names if name in self.commands]
            if rows:
                with formatter.section(task):
                    formatter.write_dl([(name.ljust(max(map(len, self.commands))), text) for name, text in rows])


class _EachOptionOnce(click.Command):
    """Left to itself, click keeps the last of a repeated option, so `--overrides A --overrides B` would drop A."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        _, _, given = self.make_parser(ctx).parse_args(list(args))
        for option, count in Counter(given).items():
            if count > 1 and isinstance(option, click.Option) and not (option.multiple or option.is_flag):
                raise InputError(f"{option.opts[-1]} is given {count} times, and takes one value. Give it once.")
        return super().parse_args(ctx, args)


def build_app() -> click.Group:
    """The whole command line."""
    own = [*questions.COMMANDS, *edit.COMMANDS, *review.COMMANDS, *cost.COMMANDS, *ledgers.COMMANDS, *kit.COMMANDS]
    described = [*own, *(*kind.commands for kind in KINDS)]
    kinds = ", ".join(f"a {kind.name}" for kind in KINDS)
    app = _GroupedByTask(
        commands=[_as_click_group(each) if isinstance(each, Group) else _as_click_command(each) for each in described],
        help="See what a change to model-routing tables will do before it ships.\n\n"
        f"POLICY is the file of one of these: {kinds}. REV:PATH reads it from git. "
        "Default: the one that councilsim.toml names, else the built-in one, which is also called builtin.",
        params=[switch("--no-project", "Do not read councilsim.toml.")],
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )
    return click.version_option(package_name="councilsim")(app)


def _as_click_group(group: Group) -> click.Group:
    return click.Group(group.name, [_as_click_command(command) for command in group.commands], help=group.help)


def _as_click_command(command: Command) -> click.Command:
    """A command's own parameters come first, then the shared ones that it takes, then the kinds' options."""
    shared = [*own for group, own in SHARED_PARAMETERS.items() if group in command.takes]
    options = {option.name: option for kind in KINDS for option in kind.options if command.name in option.commands}

    def callback(**values: Any) -> None:
        own = {parameter.name: values.pop(parameter.name) for parameter in command.parameters if parameter.name}
        call = CommandCall(command, values, own)
        try:
            with READ_PATHS.recorded():
                command.run(call, **own)
        except InputError as error:
            call.say_if_the_project_lacks_a_policy()
            if values.get("format") == "github":
                click.echo(on_bad_input(error), nl=False)
            raise

    parameters = [*command.parameters, *shared, *map(_as_click_option, options.values())]
    return _EachOptionOnce(command.name, params=parameters, callback=callback, help=command.run.__doc__)


def _as_click_option(option: Option) -> click.Option:
    return click.Option(
        [option.flag, option.name],
        metavar=option.metavar,
        is_flag=option.metavar is None,
        nargs=len(option.metavar.split()) if option.metavar else 1,
        multiple=option.repeats,
        help=option.help,
    )
