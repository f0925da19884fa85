"""Commands about the notebooks."""

import click

from councilsim.core.command import Call, Takes, command
from councilsim.core.words import counted, first_few


@command(Takes.NOTHING, click.Argument(["folder"]))
def init(call: Call, folder: str) -> None:
    """Copy the notebooks and examples into a folder. Nothing is overwritten."""
    from councilsim.io import kit

    written, kept = kit.init(folder)
    click.echo(f"Wrote {counted(len(written), 'file')} to {folder}. There, run jupyter lab or pytest.")
    if kept:
        click.echo(f"Kept {counted(len(kept), 'existing file')}: {first_few(map(str, kept))}.")


@command(Takes.NOTHING, click.Argument(["path"], default="notebooks"))
def refresh(call: Call, path: str) -> None:
    """Run a notebook, or those in a folder, and store the outputs."""
    from councilsim.io import kit

    click.echo("\n".join(f"Updated {notebook}." for notebook in kit.refresh(path)) or "No output changed.")


COMMANDS = (init, refresh)
