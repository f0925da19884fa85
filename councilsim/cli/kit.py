"""Commands about the notebooks."""

from click import argument, echo

from councilsim.cli import options as o
from councilsim.errors import counted, some


@o.command(argument("folder"))
def init(folder: str) -> None:
    """Copy the notebooks and examples into a folder. Nothing is overwritten."""
    from councilsim import kit

    written, kept = kit.init(folder)
    echo(f"Wrote {counted(len(written), 'file')} to {folder}. There, run jupyter lab or pytest.")
    if kept:
        echo(f"Kept {counted(len(kept), 'existing file')}: {some(map(str, kept))}.")


@o.command(argument("path", default="notebooks"))
def refresh(path: str) -> None:
    """Run a notebook, or those in a folder, and store the outputs."""
    from councilsim import kit

    echo("\n".join(f"Updated {notebook}." for notebook in kit.refresh(path)) or "No output changed.")


COMMANDS = (init, refresh)
