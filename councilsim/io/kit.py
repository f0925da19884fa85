"""The notebooks and examples that ship with the package: copying them out, and refreshing their outputs."""

import os
from importlib.metadata import distribution
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, NamedTuple

from councilsim.core.errors import InputError
from councilsim.core.file import PathLike, as_path
from councilsim.io.files import cannot, read_file, write_text

if TYPE_CHECKING:
    from nbformat import NotebookNode

SHARED_FOLDER = "share/councilsim/"
WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"


class Copied(NamedTuple):
    """What `init` did: the files that it has `written`, and those that it `kept` because they were there."""

    written: list[Path]
    kept: list[Path]


def init(folder: PathLike) -> Copied:
    """Copy the notebooks and examples into a folder. No file is overwritten.

    Args:
        folder: Where they go. It need not exist.

    Returns:
        The paths that were `written`, and the paths that were `kept` as they were.

    Example:
        >>> written, kept = cs.init("kit")
        >>> "model-council.ts" in [path.name for path in written], kept
        (True, [])
    """
    sources = _shipped_files()
    if os.path.isfile(as_path(folder)):
        raise InputError(f"{folder}: this is a file. Name a folder, which need not exist.")
    copied = Copied(written=[], kept=[])
    for relative, source in sorted(sources.items()):
        target = Path(as_path(folder), relative)
        if os.path.lexists(target):
            copied.kept.append(target)
        else:
            _copy(source, target)
            copied.written.append(target)
    return copied


def _shipped_files() -> dict[Path, Path]:
    """Where each file is installed, by its path within the kit."""
    sources = {}
    for file in distribution("councilsim").files or ():
        _, shared, relative = file.as_posix().partition(SHARED_FOLDER)
        if shared:
            sources[Path(relative)] = Path(str(file.locate()))
    if not sources:
        raise InputError("this installation has no notebooks. Install councilsim again with pip.")
    for extra in Path(__file__).with_name("kit_files").iterdir():
        sources[Path(extra.name)] = extra
    return {relative: source for relative, source in sources.items() if "__pycache__" not in relative.parts}


def _copy(source: Path, target: Path) -> None:
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with open(target, "xb") as stream:
            stream.write(source.read_bytes())
    except OSError as error:
        raise cannot("write", str(target), error) from None


def refresh(path: PathLike) -> list[Path]:
    """Run a notebook, or those in a folder, and store the outputs. Returns the notebooks that changed."""
    if find_spec("nbclient") is None:
        raise InputError("running notebooks needs the lab extra. Install councilsim[lab].")
    given = Path(as_path(path))
    notebooks = sorted(given.glob("*.ipynb")) if given.is_dir() else [given]
    if not notebooks:
        raise InputError(f"{given}: there are no notebooks here. Name the folder that holds them.")
    changed = []
    for notebook in notebooks:
        stored = read_file(str(notebook)).text()
        fresh = _with_fresh_outputs(stored, notebook)
        if fresh != stored:
            write_text(notebook, fresh)
            changed.append(notebook)
    return changed


def _with_fresh_outputs(text: str, notebook: Path) -> str:
    import nbformat

    try:
        document = nbformat.reads(text, as_version=4)  # type: ignore[no-untyped-call]
    except (ValueError, AttributeError, nbformat.ValidationError):
        raise InputError(f"{notebook}: this is not a notebook. Check the path.") from None
    _execute(document, notebook)
    _make_repeatable(document)
    fresh: str = nbformat.writes(document)  # type: ignore[no-untyped-call]
    return fresh + "\n"


def _execute(document: "NotebookNode", notebook: Path) -> None:
    from nbclient import NotebookClient
    from nbclient.exceptions import CellExecutionError
    from traitlets.config import Config

    with TemporaryDirectory() as private:
        # A socket in a private folder, where the system has them, so that the kernel opens no port.
        connection = {"transport": "ipc", "ip": f"{private}/kernel"} if os.name == "posix" else {}
        client = NotebookClient(
            document,
            config=Config(KernelManager=connection),
            record_timing=False,
            store_widget_state=False,
            coalesce_streams=True,
        )
        try:
            client.execute(cwd=str(notebook.parent))
        except CellExecutionError as error:
            raise InputError(f"{notebook}: a cell raised {error.ename}: {error.evalue}") from None


def _make_repeatable(document: "NotebookNode") -> None:
    """Remove what differs from run to run: widget ids, and the version of Python."""
    document.metadata.pop("widgets", None)
    document.metadata["language_info"] = {"name": "python"}
    for cell in document.cells:
        for output in cell.get("outputs", ()):
            output.get("data", {}).pop(WIDGET_VIEW, None)
