"""Commands about the notebooks."""

import os

import click

from councilsim.core.command import Call, Takes, command, switch
from councilsim.core.errors import InputError
from councilsim.core.words import counted, first_few, printable
lazy from councilsim.io import kit
lazy from councilsim.loading import PROJECT_FILE
lazy from councilsim.project.hosts import Hosts
lazy from councilsim.project.init import routing_file, set_up
lazy from councilsim.project.workflow import install_source

NEXT_STEPS = (
    "Next:",
    "  councilsim check              what is wrong with it now",
    "  councilsim diff --base main   whether your edits are safe to merge",
)
NEXT_WITH_NOTEBOOKS = (
    "  councilsim refresh            run the notebooks, and store their outputs",
    "  jupyter lab notebooks         take the tour, and try a change",
)
HOW_TO_ADD = "The comments in councilsim.toml show how to add rules and more."
ONLY_THE_POLICY = (
    "Only that file is read so far. The comments in councilsim.toml show how to add hosts, rules and more."
)


@command(
    Takes.NOTHING,
    click.Argument(["folder"], required=False),
    click.Option(["--policy", "routing"], metavar="FILE", help="The routing file. By default it is sought."),
    switch("--workflow", "Also write a GitHub Actions workflow that gates pull requests."),
    click.Option(
        ["--install-from"],
        metavar="URL",
        help="Where the workflow installs councilsim from. By default, where this copy came from.",
    ),
    switch("--no-notebooks", "Write no notebooks."),
)
def init(
    call: Call, folder: str | None, routing: str | None, workflow: bool, install_from: str | None, no_notebooks: bool
) -> None:
    """Write a project file and notebooks for your routing file. Nothing is overwritten.

    FOLDER is where to look and to write: by default, here. One that is named and has no routing file gets the examples.
    """
    found = routing_file(folder or os.curdir, routing, is_needed=folder is None)
    if found is None and folder is None:
        raise InputError("found no routing file here. Name it with --policy FILE. For the examples, name a new folder.")
    source = install_source(workflow, install_from)
    written, kept = set_up(folder or os.curdir, found, not no_notebooks, source)
    if found is None:
        lines = [f"Wrote {counted(len(written), 'file')} to {folder}."]
        if not no_notebooks:
            lines[0] += " There, run jupyter lab or pytest."
    else:
        lines = [f"The routing is {found.path}, a {found.policy.kind}."]
        if found.others:
            lines.append(f"It might also be {first_few(map(str, found.others))}. If so, put that in councilsim.toml.")
        lines.append(f"Wrote {counted(len(written), 'file')}: {first_few(map(str, written), 2) or 'none'}.")
    if kept:
        lines.append(f"Kept {counted(len(kept), 'existing file')}: {first_few(map(str, kept))}.")
    if found is not None:
        if any(path.name == PROJECT_FILE for path in written):
            lines.append(_about(found.hosts))
        if any(path.parent.name == "workflows" for path in written):
            lines.append(f"The workflow installs councilsim from {source}. Check that GitHub can reach that.")
        lines += ["", *NEXT_STEPS, *(() if no_notebooks else NEXT_WITH_NOTEBOOKS)]
        if not workflow:
            lines.append("To gate pull requests on GitHub, run this command again with --workflow.")
    click.echo("\n".join(map(printable, lines)))


def _about(hosts: Hosts) -> str:
    if hosts.place is not None:
        return f"The hosts are in {hosts.place}, and only those are read. {HOW_TO_ADD}"
    if hosts.files:
        return (
            f"No host is read yet, since no one folder holds {first_few(map(str, hosts.files))} and only sound hosts. "
            "Make a folder of links to them, and name it as overrides in councilsim.toml."
        )
    return ONLY_THE_POLICY


@command(Takes.NOTHING, click.Argument(["path"], default="notebooks"))
def refresh(call: Call, path: str) -> None:
    """Run a notebook, or those in a folder, and store the outputs."""
    click.echo("\n".join(f"Updated {notebook}." for notebook in kit.refresh(path)) or "No output changed.")


COMMANDS = (init, refresh)
