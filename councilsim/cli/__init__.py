"""The command line. Commands import the library when they run, so that `--help` is quick."""

import gc
import os
import sys
import traceback
import warnings

import click

from councilsim.cli import budget, inspect, kit, ledgers, review
from councilsim.cli.roles import roles
from councilsim.errors import InputError, InputWarning, printable

BAD_INPUT, CRASHED, INTERRUPTED = 2, 70, 130

app = click.Group(
    commands=[*inspect.COMMANDS, *review.COMMANDS, *budget.COMMANDS, *ledgers.COMMANDS, *kit.COMMANDS, roles],
    help="See what a change to model-routing tables will do before it ships.\n\n"
    "POLICY is a council (.ts, .yaml, .json), a rule matrix or Lemon's config.toml. REV:PATH reads it from git. "
    "Default: the one that councilsim.toml names, else the built-in council, which is also called builtin.",
    params=[click.Option(["--no-project"], is_flag=True, help="Do not read councilsim.toml.")],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
click.version_option(package_name="councilsim")(app)


def run(arguments: list[str]) -> int:
    """One command's exit code."""
    with warnings.catch_warnings():
        warnings.simplefilter("always", InputWarning)
        warnings.showwarning = lambda message, *_, **__: print(f"warning: {printable(str(message))}", file=sys.stderr)
        try:
            return app.main(arguments, "councilsim", standalone_mode=False) or 0
        except click.ClickException as error:
            error.show()
        except InputError as error:
            print(f"error: {error}", file=sys.stderr)
        except MemoryError:
            print("error: out of memory. Give less input at a time.", file=sys.stderr)
        except (click.Abort, KeyboardInterrupt):
            return INTERRUPTED
    return BAD_INPUT


def main() -> None:
    # A short run is mostly imports, and collecting their objects, during or after, takes a sixth of its time.
    gc.set_threshold(200_000)
    # Arrow's allocator reserves a gigabyte at a time, which a job's memory cap would count as used.
    os.environ.setdefault("MIMALLOC_ARENA_RESERVE", "128MiB")
    try:
        code = run(sys.argv[1:])
    except Exception:
        # Python's own exit code would read as a failed gate.
        traceback.print_exc()
        code = CRASHED
    gc.freeze()
    sys.exit(code)
