"""Where in a repository the hosts' settings are kept."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from councilsim.io.files import has_near_its_start
from councilsim.policies.council.read.overrides import HOST_FILE, HOST_FOLDER

OVERRIDES_SIGN = rb'"routing"\s*:\s*\{\s*"(task|tier)"'


def places_of_hosts(files: Iterable[Path]) -> Iterator[Path]:
    """The folder that holds all the hosts among these files, and then the host's own file if there is only one."""
    hosts = [path for path in files if _is_a_host(path)]
    if hosts:
        yield Path(os.path.commonpath([_fleet_of(path) for path in hosts]))
    if len(hosts) == 1:
        yield hosts[0]


def _is_a_host(path: Path) -> bool:
    return path.name == HOST_FILE or (path.suffix == ".json" and has_near_its_start(path, [OVERRIDES_SIGN]))


def _fleet_of(host: Path) -> Path:
    """The folder in which another host would be put: `hosts`, for `hosts/a.json` or `hosts/a/client-settings.json`."""
    if host.name != HOST_FILE:
        return host.parent
    own_folder = host.parent.parent if host.parent.name == HOST_FOLDER else host.parent
    return own_folder.parent
