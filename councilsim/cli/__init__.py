"""The command line. Commands import the library when they run, so that `--help` is quick."""

import gc
import os
import sys
import traceback
import warnings

import click

from councilsim.cli.app import build_app
from councilsim.core.errors import InputError, InputWarning
from councilsim.core.words import for_a_log, printable

BAD_INPUT = 2
CRASHED = 70
INTERRUPTED = 130


def run(arguments: list[str]) -> int:
    """Run one command, and give its exit code."""
    with warnings.catch_warnings():
        warnings.simplefilter("always", InputWarning)
        warnings.showwarning = _show_warning
        try:
            return build_app().main(arguments, "councilsim", standalone_mode=False) or 0
        except click.ClickException as error:
            error.show()
        except InputError as error:
            print(for_a_log(f"error: {error}"), file=sys.stderr)
        except MemoryError:
            print("error: out of memory. Give less input at a time.", file=sys.stderr)
        except click.Abort, KeyboardInterrupt:
            return INTERRUPTED
    return BAD_INPUT


def _show_warning(message: Warning | str, *place: object, **more: object) -> None:
    print(for_a_log(f"warning: {printable(str(message))}"), file=sys.stderr)


def main() -> None:
    """Run the command that the process was started with, and exit."""
    # A short run is mostly imports, and collecting their objects, during or after, takes a sixth of its time.
    gc.set_threshold(200_000)
    # Arrow's allocator reserves a gigabyte at a time, which a job's memory cap would count as used.
    os.environ.setdefault("MIMALLOC_ARENA_RESERVE", "128MiB")
    # NumPy's linear algebra starts a thread for each core, which spins for a tenth of a second and is never used.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        code = run(sys.argv[1:])
    except Exception:
        # Python's own exit code would read as a failed gate.
        traceback.print_exc()
        code = CRASHED
    gc.freeze()
    sys.exit(code)
