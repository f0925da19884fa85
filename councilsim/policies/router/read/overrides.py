"""A router's override sets, from one table or a folder of them."""

from collections.abc import Iterable, Sequence

from councilsim.core.errors import InputError, Problems
from councilsim.core.file import TABLES, CaseFiles, suffix_of
from councilsim.io.tables import read_table
from councilsim.policies.router.read.table import read_override_sets
from councilsim.policies.router.rules.lists import Jobs, Lists, OverrideSets


def override_files(paths: Iterable[str]) -> list[str]:
    """The tables among the paths in a folder, less hidden ones and a spreadsheet's lock files."""
    return sorted(
        path for path in paths if suffix_of(path) in TABLES and not f"/{path}".count("/.") and "~$" not in path
    )


def override_sets_in(files: CaseFiles, routers: Sequence[Lists]) -> OverrideSets:
    """The sets in all the files. A file from git may name a job that has gone, since nobody can mend it."""
    if not files.files:
        raise InputError(f"{files.name}: there is no table of override sets here. Check the path.")
    problems = Problems(files.problems)
    sets: dict[str, Jobs] = {}
    for key, file in files.files.items():
        with problems.collect():
            for name, jobs in read_override_sets(read_table(file), routers, key in files.versioned).sets.items():
                if name in sets:
                    problems.append(f"{file.name}: another file has the set {name!r} too. Rename one.")
                sets[name] = jobs
    problems.raise_any()
    return OverrideSets(sets, tuple(file.origin for file in files.files.values()), files.name)
