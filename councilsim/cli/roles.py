"""Commands that show and edit a host's settings file."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from councilsim.cli import options as o

if TYPE_CHECKING:
    from councilsim.formats.settings_edits import Settings

app = Typer(help="Show or edit the roles in a host's settings file.", no_args_is_help=True)

File = Annotated[str, Argument(metavar="SETTINGS", help="A host's client-settings.json.")]
Job = Annotated[str, Argument(metavar="JOB", help="A role's id, or its job.")]
DryRun = Annotated[bool, Option("--dry-run", help="Show the effect, and write nothing.")]


def _read(path: str, policy: str | None) -> "Settings":
    from councilsim.cli.inputs import council_and_sets
    from councilsim.formats.load import load_settings

    return load_settings(path, council_and_sets("roles", policy)[0])


def _edit(
    path: str,
    policy: str | None,
    edit: "Callable[[Settings], Settings]",
    dry_run: bool,
    format: str | None,
    output: str | None,
) -> None:
    from councilsim.cli.output import Printer, say

    printer = Printer(format, output, path, policy)
    edited = edit(_read(path, policy))
    preview = edited.preview()
    printer.print(preview, "changes", lambda: {"text": preview.text})
    if edited.changed:
        say("Dry run: nothing was written." if dry_run else f"Wrote {edited.save().path}.")


@app.command()
def show(
    settings: File,
    provider: Annotated[str | None, Option(metavar="NAME", help="The enabled provider, for Dual and Single.")] = None,
    policy: o.PolicyOption = None,
    format: o.As = None,
    output: o.Output = None,
) -> None:
    """Each role in each scenario, with its layer."""
    from councilsim.cli.output import Printer, say

    printer, loaded = Printer(format, output, settings, policy), _read(settings, policy)
    if loaded.stored is None:
        say(f"{settings} does not exist, so these are the tables' values.")
    printer.print(loaded.roles(provider))


@app.command("set")
def set_cell(
    settings: File,
    job: Job,
    scenario: Annotated[str, Argument(metavar="SCENARIO")],
    model: Annotated[str | None, Option("--model", metavar="MODEL")] = None,
    effort: Annotated[str | None, Option("--effort", metavar="EFFORT")] = None,
    dry_run: DryRun = False,
    policy: o.PolicyOption = None,
    format: o.As = None,
    output: o.Output = None,
) -> None:
    """Set one cell. A field that is left out keeps the value that the cell shows."""
    _edit(settings, policy, lambda old: old.set(job, scenario, model, effort), dry_run, format, output)


@app.command()
def reset(
    settings: File,
    job: Job,
    scenario: Annotated[str | None, Argument(metavar="[SCENARIO]")] = None,
    dry_run: DryRun = False,
    policy: o.PolicyOption = None,
    format: o.As = None,
    output: o.Output = None,
) -> None:
    """Clear a role's cells, or one of them."""
    _edit(
        settings,
        policy,
        lambda old: old.clear(job, scenario) if scenario else old.reset(job),
        dry_run,
        format,
        output,
    )


@app.command()
def welcome(
    settings: File,
    provider: Annotated[str, Argument(metavar="PROVIDER")],
    dry_run: DryRun = False,
    policy: o.PolicyOption = None,
    format: o.As = None,
    output: o.Output = None,
) -> None:
    """Make the welcome's choice of which provider runs the orchestrator."""
    _edit(settings, policy, lambda old: old.choose_orchestrator(provider), dry_run, format, output)
