"""The notebooks and examples that are installed with the package."""

import os
from functools import cache
from pathlib import Path
lazy from importlib.metadata import distribution

from councilsim.core.errors import InputError

SHARED_FOLDER = "share/councilsim/"
EXAMPLES = f"{SHARED_FOLDER}data/"


@cache
def shipped_files() -> dict[Path, Path]:
    """Where each is installed, by its path within the kit, such as `data/traffic.csv`."""
    sources = {}
    for file in distribution("councilsim").files or ():
        _, shared, relative = file.as_posix().partition(SHARED_FOLDER)
        if shared and "__pycache__" not in relative:
            sources[Path(relative)] = Path(os.path.normpath(str(file.locate())))
    if not sources:
        raise InputError("this installation has no notebooks or examples. Install councilsim again with pip.")
    return sources


def is_an_example(path: str) -> bool:
    """Whether a path leads to an installed example."""
    return EXAMPLES in path.replace(os.sep, "/")


def is_a_copy_of_an_example(path: str) -> bool:
    """Whether a file has the name and the bytes of an installed example."""
    namesakes = (each for each in shipped_files().values() if each.name == os.path.basename(path))
    return os.path.isfile(path) and any(each.read_bytes() == Path(path).read_bytes() for each in namesakes)


def shown_name(path: str) -> str:
    """What messages call a file. An installed example has the same name on every machine, as nbval needs."""
    return "examples/" + path.replace(os.sep, "/").partition(EXAMPLES)[2] if is_an_example(path) else path


def path_named(name: str) -> str | None:
    """The path on the disk that a name from `shown_name` stands for, or None if it is not one, as in git."""
    if os.path.exists(name):
        return name
    if not name.startswith("examples/"):
        return None
    path = examples_folder() / name.removeprefix("examples/")
    return str(path) if path.exists() else None


def examples_folder() -> Path:
    """Where the examples are installed."""
    return shipped_files()[Path("data/README.md")].parent
