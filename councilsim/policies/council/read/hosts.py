"""Telling a host's settings from the other files of a repository."""

from pathlib import Path

from councilsim.io.files import has_near_its_start
from councilsim.policies.council.read.overrides import HOST_FILE, HOST_FOLDER

HAS_OVERRIDES = rb'"routing"\s*:\s*\{\s*"(task|tier)"'
HAS_A_VERSION = rb'"version"\s*:\s*1\b'


def fleet_of(file: Path) -> Path | None:
    """For `hosts/a.json` or `hosts/a/client-settings.json`, the folder `hosts`. None for a file that is no host's."""
    if file.name == HOST_FILE:
        own_folder = file.parent.parent if file.parent.name == HOST_FOLDER else file.parent
        return own_folder.parent
    # A host with no overrides has only a version, and so have many other files.
    signs = [HAS_OVERRIDES, HAS_A_VERSION] if "host" in file.parent.name.casefold() else [HAS_OVERRIDES]
    return file.parent if file.suffix == ".json" and has_near_its_start(file, signs) else None
