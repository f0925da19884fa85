"""Commands that show and edit a host's settings file."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from click import Group, argument, option

from councilsim.cli import options as o

if TYPE_CHECKING:
    from councilsim.formats.settings_edits import Settings


EDITING = (o.flag("--dry-run", "Show the effect, and write nothing."), o.policy_option, *o.printing)


def _read(path: str, policy: str | None) -> "Settings":
    from councilsim.cli.inputs import council_of
    from councilsim.formats.load import load_settings

    return load_settings(path, council_of("roles", policy))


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
    if edited.faults:
        say(f"The host still drops every override in {edited.path}. Set or reset its other faulty cells.")


@o.command(
    argument("settings"),
    option("--provider", metavar="NAME", help="The enabled provider, for Dual and Single."),
    o.policy_option,
    *o.printing,
)
def show(settings: str, provider: str | None, policy: str | None, format: str | None, output: str | None) -> None:
    """Each role in each scenario, with its layer."""
    from councilsim.cli.output import Printer, say

    printer, loaded = Printer(format, output, settings, policy), _read(settings, policy)
    loaded.refuse_faults()
    if loaded.stored is None:
        say(f"{settings} does not exist, so these are the tables' values.")
    printer.print(loaded.roles(provider))


@o.command(
    argument("settings"),
    argument("job"),
    argument("scenario"),
    option("--model"),
    option("--effort"),
    *EDITING,
    name="set",
)
def set_cell(
    settings: str,
    job: str,
    scenario: str,
    model: str | None,
    effort: str | None,
    dry_run: bool,
    policy: str | None,
    format: str | None,
    output: str | None,
) -> None:
    """Set one cell. JOB may be a role's id. A field that is left out keeps the value that the cell shows."""
    _edit(settings, policy, lambda old: old.set(job, scenario, model, effort), dry_run, format, output)


@o.command(argument("settings"), argument("job"), argument("scenario", required=False), *EDITING)
def reset(
    settings: str,
    job: str,
    scenario: str | None,
    dry_run: bool,
    policy: str | None,
    format: str | None,
    output: str | None,
) -> None:
    """Clear a role's cells, or one of them. JOB may also be any job whose cell names an unknown model or effort."""
    _edit(
        settings, policy, lambda old: old.clear(job, scenario) if scenario else old.reset(job), dry_run, format, output
    )


@o.command(argument("settings"), argument("provider"), *EDITING)
def welcome(
    settings: str, provider: str, dry_run: bool, policy: str | None, format: str | None, output: str | None
) -> None:
    """Make the welcome's choice of which provider runs the orchestrator."""
    _edit(settings, policy, lambda old: old.choose_orchestrator(provider), dry_run, format, output)


roles = Group("roles", [show, set_cell, reset, welcome], help="Show or edit the roles in a host's settings file.")
