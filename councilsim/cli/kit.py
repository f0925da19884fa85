"""Commands about the notebooks."""

from typing import Annotated

from typer import Argument, Typer, echo

from councilsim.errors import counted, some

app = Typer()


@app.command()
def init(folder: Annotated[str, Argument(metavar="FOLDER")]) -> None:
    """Copy the notebooks and examples into a folder. Nothing is overwritten."""
    from councilsim import kit

    written, kept = kit.init(folder)
    echo(f"Wrote {counted(len(written), 'file')} to {folder}. There, run jupyter lab or pytest.")
    if kept:
        echo(f"Kept {counted(len(kept), 'existing file')}: {some(map(str, kept))}.")


@app.command()
def refresh(
    path: Annotated[str, Argument(metavar="[PATH]", help="A notebook, or a folder of them.")] = "notebooks",
) -> None:
    """Run notebooks and store their outputs."""
    from councilsim import kit

    echo("\n".join(f"Updated {notebook}." for notebook in kit.refresh(path)) or "No output changed.")
