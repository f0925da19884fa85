"""The notebooks and examples that ship with the package: copying them out, and refreshing their outputs."""

import json
import os
import re
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

lazy import nbformat
lazy from nbclient import NotebookClient
lazy from nbclient.exceptions import CellExecutionError
lazy from nbformat import NotebookNode
lazy from traitlets.config import Config

from councilsim.core.errors import InputError
from councilsim.core.file import PathLike, as_path
from councilsim.io.examples import shipped_files
from councilsim.io.files import cannot, read_file
from councilsim.io.writing import replace_files

NOTEBOOKS = Path("notebooks")
# The tag of a cell that shows a team's work in progress. No stored output can match on every branch.
FOLLOWS_THE_BRANCH = "follows-the-branch"
OPENS_THE_EXAMPLE = re.compile(r"load_project\(default=[^)]*\)")
WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"


def example_files() -> dict[Path, bytes]:
    """The notebooks and the examples that they are about, by their paths within a kit."""
    sources = shipped_files() | {Path(extra.name): extra for extra in Path(__file__).with_name("kit_files").iterdir()}
    return {relative: source.read_bytes() for relative, source in sources.items()}


def notebooks_for(kind: str) -> dict[Path, bytes]:
    """The notebooks about one kind of policy, set to open the nearest project, and without the examples' outputs."""
    files = {}
    for relative, data in example_files().items():
        if relative.parent != NOTEBOOKS:
            continue
        if relative.suffix != ".ipynb":
            files[relative] = data
            continue
        notebook = json.loads(data)
        if kind in notebook["metadata"]["councilsim"]["kinds"]:
            for cell in (cell for cell in notebook["cells"] if cell["cell_type"] == "code"):
                source = [OPENS_THE_EXAMPLE.sub("load_project()", line) for line in cell["source"]]
                if FOLLOWS_THE_BRANCH in cell["metadata"].get("tags", ()):
                    cell["metadata"]["tags"] = ["nbval-ignore-output"]
                cell.update(source=source, outputs=[], execution_count=None)
            files[relative] = (json.dumps(notebook, indent=1, ensure_ascii=False, sort_keys=True) + "\n").encode()
    return files


def write_if_new(target: Path, data: bytes) -> bool:
    """Write a file, unless something has its name already. True if it was written."""
    if os.path.lexists(target):
        return False
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with open(target, "xb") as stream:
            stream.write(data)
    except OSError as error:
        raise cannot("write", str(target), error) from None
    return True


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
        stored = read_file(str(notebook))
        fresh = _with_fresh_outputs(stored.text(), notebook)
        if fresh != stored.text():
            replace_files([(stored, fresh.encode(errors="backslashreplace"))])
            changed.append(notebook)
    return changed


def _with_fresh_outputs(text: str, notebook: Path) -> str:
    try:
        document = nbformat.reads(text, as_version=4)  # type: ignore[no-untyped-call]
    except ValueError, AttributeError, nbformat.ValidationError:
        raise InputError(f"{notebook}: this is not a notebook. Check the path.") from None
    _execute(document, notebook)
    _make_repeatable(document)
    fresh: str = nbformat.writes(document)  # type: ignore[no-untyped-call]
    return fresh + "\n"


def _execute(document: NotebookNode, notebook: Path) -> None:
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


def _make_repeatable(document: NotebookNode) -> None:
    """Remove what differs from run to run: widget ids, and the version of Python."""
    document.metadata.pop("widgets", None)
    document.metadata["language_info"] = {"name": "python"}
    for cell in document.cells:
        for output in cell.get("outputs", ()):
            output.get("data", {}).pop(WIDGET_VIEW, None)
