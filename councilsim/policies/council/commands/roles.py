"""Commands that show and edit a host's settings file."""

import os

import click

from councilsim.core.command import Call, Group, Takes, command, switch
from councilsim.core.errors import InputError
from councilsim.policies.council.commands.inputs import council_of
lazy from councilsim.policies.council.settings.settings import Settings
lazy from councilsim.policies.council.verbs import load_settings

TAKES = Takes.POLICY_OPTION | Takes.PRINTING
SETTINGS = click.Argument(["settings"])
JOB = click.Argument(["job"])
HOSTS_OWN_NAME = "client-settings.json"
CREATE = switch("--create", f"Create the file if it is missing, though it is not called {HOSTS_OWN_NAME}.")
DRY_RUN = switch("--dry-run", "Show the effect, and write nothing.")


@command(
    TAKES,
    SETTINGS,
    click.Option(["--provider"], metavar="NAME", help="The enabled provider, for Dual and Single."),
)
def show(call: Call, settings: str, provider: str | None) -> None:
    """Each role in each scenario, with its layer."""
    loaded = _read(call, settings)
    loaded.refuse_faults()
    if loaded.stored is None:
        call.say(f"{settings} does not exist, so these are the tables' values.")
    call.print(loaded.roles(provider))


@command(
    TAKES,
    SETTINGS,
    JOB,
    click.Argument(["scenario"]),
    click.Option(["--model"]),
    click.Option(["--effort"]),
    DRY_RUN,
    CREATE,
    name="set",
)
def set_cell(
    call: Call,
    settings: str,
    job: str,
    scenario: str,
    model: str | None,
    effort: str | None,
    dry_run: bool,
    create: bool,
) -> None:
    """Set one cell. JOB may be a role's id. A field that is left out keeps the value that the cell shows."""
    edited = _to_edit(call, settings, create).set(job, scenario, model, effort)
    _show_and_save(call, edited, dry_run)


@command(TAKES, SETTINGS, JOB, click.Argument(["scenario"], required=False), DRY_RUN)
def reset(call: Call, settings: str, job: str, scenario: str | None, dry_run: bool) -> None:
    """Clear a role's cells, or one of them. JOB may also be any job whose cell names an unknown model or effort."""
    loaded = _read(call, settings)
    edited = loaded.clear(job, scenario) if scenario else loaded.reset(job)
    _show_and_save(call, edited, dry_run)


@command(TAKES, SETTINGS, click.Argument(["provider"]), DRY_RUN, CREATE)
def welcome(call: Call, settings: str, provider: str, dry_run: bool, create: bool) -> None:
    """Make the welcome's choice of which provider runs the orchestrator."""
    edited = _to_edit(call, settings, create).choose_orchestrator(provider)
    _show_and_save(call, edited, dry_run)


def _read(call: Call, path: str) -> Settings:
    return load_settings(path, council_of(call, "roles"))


def _to_edit(call: Call, path: str, create: bool) -> Settings:
    """A host has no file until its first setting. A missing one of any other name is more likely a slip."""
    settings = _read(call, path)
    if settings.stored is None and not create and os.path.basename(path) != HOSTS_OWN_NAME:
        raise InputError(f"{path}: there is no such file. Check the path, or give --create.")
    return settings


def _show_and_save(call: Call, edited: Settings, dry_run: bool) -> None:
    """Show an edit's effect, and save it unless this is a dry run."""
    call.print(edited.preview())
    if edited.changed and dry_run:
        call.say("Dry run: nothing was written.")
    elif edited.changed:
        saved = edited.save()
        call.say(f"Wrote {saved.path}.")
    if edited.faults:
        call.say(f"The host still drops every override in {edited.path}. Set or reset its other faulty cells.")


ROLES = Group("roles", "Show or edit the roles in a host's settings file.", [show, set_cell, reset, welcome])
