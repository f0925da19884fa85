"""The notebooks and examples that ship with the package: copying them out, and refreshing their outputs."""

import os
from importlib.metadata import distribution
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from councilsim.core.errors import InputError
from councilsim.core.file import PathLike, as_path
from councilsim.io.files import cannot, read_file, write_text

SHARED = ("share", "councilsim")
REPEATABLE: dict[str, Any] = {"record_timing": False, "store_widget_state": False, "coalesce_streams": True}
WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"


def init(folder: PathLike) -> tuple[list[Path], list[Path]]:
    """Copy the notebooks and examples into a folder. Returns the files written, and those kept as they were."""
    installed = [file for file in distribution("councilsim").files or () if SHARED[0] in file.parts]
    sources = {Path(*f.parts[f.parts.index(SHARED[0]) + len(SHARED) :]): Path(str(f.locate())) for f in installed}
    if not sources:
        raise InputError("this installation has no notebooks. Install councilsim again with pip.")
    sources |= {Path(file.name): file for file in Path(__file__).with_name("kit_files").iterdir()}
    if os.path.isfile(as_path(folder)):
        raise InputError(f"{folder}: this is a file. Name a folder, which need not exist.")
    written, kept = [], []
    for relative, source in sorted(item for item in sources.items() if "__pycache__" not in item[0].parts):
        target = Path(as_path(folder), relative)
        if os.path.lexists(target):
            kept.append(target)
            continue
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            with open(target, "xb") as stream:
                stream.write(source.read_bytes())
        except OSError as error:
            raise cannot("write", str(target), error) from None
        written.append(target)
    return written, kept


def refresh(path: PathLike) -> list[Path]:
    """Run a notebook, or those in a folder, and store the outputs. Returns the notebooks that changed."""
    try:
        import nbformat
        from nbclient import NotebookClient
        from nbclient.exceptions import CellExecutionError
        from traitlets.config import Config
    except ImportError:
        raise InputError("running notebooks needs the lab extra. Install councilsim[lab].") from None
    given, changed = Path(as_path(path)), []
    notebooks = sorted(given.glob("*.ipynb")) if given.is_dir() else [given]
    if not notebooks:
        raise InputError(f"{given}: there are no notebooks here. Name the folder that holds them.")
    for notebook in notebooks:
        text = read_file(str(notebook)).text()
        try:
            document = nbformat.reads(text, 4)
        except (ValueError, AttributeError, nbformat.ValidationError):
            raise InputError(f"{notebook}: this is not a notebook. Check the path.") from None
        try:
            with TemporaryDirectory() as private:
                # A socket in a private folder, where the system has them, so that the kernel opens no port.
                local = {"transport": "ipc", "ip": f"{private}/kernel"} if os.name == "posix" else {}
                client = NotebookClient(document, config=Config(KernelManager=local), **REPEATABLE)
                client.execute(cwd=str(notebook.parent))
        except CellExecutionError as error:
            raise InputError(f"{notebook}: a cell raised {error.ename}: {error.evalue}") from None
        if (fresh := nbformat.writes(_repeatable(document)) + "\n") != text:
            write_text(notebook, fresh)
            changed.append(notebook)
    return changed


def _repeatable(document: Any) -> Any:
    """Without what differs from run to run: widget ids, and the version of Python."""
    document.metadata.pop("widgets", None)
    document.metadata["language_info"] = {"name": "python"}
    for cell in document.cells:
        for output in cell.get("outputs", ()):
            output.get("data", {}).pop(WIDGET_VIEW, None)
    return document
