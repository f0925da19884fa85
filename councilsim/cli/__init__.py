"""The command line. Commands import the library when they run, so that `--help` is quick."""

import sys
import warnings

import typer

from councilsim.cli import budget, inspect, kit, review, roles
from councilsim.errors import InputError, InputWarning, printable

BAD_INPUT, INTERRUPTED = 2, 130

app = typer.Typer(
    help="See what a change to model-routing tables will do before it ships.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for commands in (inspect, review, budget, kit):
    app.add_typer(commands.app)
app.add_typer(roles.app, name="roles")


def main(arguments: list[str] | None = None) -> None:
    with warnings.catch_warnings():
        warnings.simplefilter("always", InputWarning)
        warnings.showwarning = lambda message, *_, **__: print(f"warning: {printable(str(message))}", file=sys.stderr)
        try:
            app(arguments, prog_name="councilsim")
        except InputError as error:
            print(f"error: {error}", file=sys.stderr)
            sys.exit(BAD_INPUT)
        except MemoryError:
            print("error: out of memory. Give fewer sets or cases at a time.", file=sys.stderr)
            sys.exit(BAD_INPUT)
        except KeyboardInterrupt:
            sys.exit(INTERRUPTED)
