"""An input that may be one file or a folder of them."""

import os
from collections.abc import Callable, Collection, Iterator

from councilsim.core.errors import InputError, Problems
from councilsim.core.file import Files
from councilsim.io.files import READ_PATHS, cannot, read_file

# Given every path within a folder, those to read.
Chooser = Callable[[Collection[str]], list[str]]


def no_folder(paths: Collection[str]) -> list[str]:
    """The chooser for an input that is one file, and never a folder."""
    return []


def paths_within(folder: str, relative: str = "", above: tuple[str, ...] = ()) -> Iterator[str]:
    """Every file under a folder. Links are followed, but never round in a circle."""
    path = os.path.join(folder, relative)
    try:
        entries = list(os.scandir(path))
    except OSError as error:
        raise cannot("read", path, error) from None
    above = (*above, os.path.realpath(path))
    for entry in entries:
        if not entry.is_dir():
            yield relative + entry.name
        elif entry.name != ".git" and os.path.realpath(entry) not in above:
            yield from paths_within(folder, f"{relative}{entry.name}/", above)


def files_on_disk(path: str, choose: Chooser, problems: Problems) -> Files:
    """One file, or the chosen files of a folder. Those in a folder that cannot be read are added to `problems`."""
    if not os.path.isdir(path):
        return {"": read_file(path)}
    READ_PATHS.add(path)
    folder = os.path.join(path, "")
    files = {}
    for relative in choose(list(paths_within(path))):
        try:
            files[relative] = read_file(folder + relative)
        except InputError as error:
            problems += error.problems
    return files


def same_bytes(some: Files, others: Files) -> bool:
    """Whether two inputs have the same files, with the same contents."""
    return some.keys() == others.keys() and all(file.data == others[key].data for key, file in some.items())
