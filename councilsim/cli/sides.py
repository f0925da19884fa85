"""The two sides of a diff, from two paths or from one path and a base revision."""

from typing import Any, NamedTuple

from councilsim.cli.inputs import ChainOptions, cases_for
from councilsim.council.council import Council
from councilsim.errors import InputError, Problems, some
from councilsim.formats.files import named
from councilsim.formats.git import NotInGit, Revision
from councilsim.formats.load import file_at, load_overrides, read_policy
from councilsim.formats.overrides import files_at_base, files_on_disk, read_overrides, without_faulty


class Sides(NamedTuple):
    old: Any
    new: Any
    cases: Any
    old_cases: Any
    notes: tuple[str, ...]


def sides(
    paths: list[str | None],
    base: str | None,
    options: ChainOptions,
    overrides: str | None,
    old_overrides: str | None,
    cases: str | None,
) -> Sides:
    """What a diff compares. `paths` are the old and new policy, or with a `base` the new one alone."""
    new = options.load(paths[-1])
    if base is not None and paths[-1] is None:
        Revision(named(overrides or cases or "."), base)
    old, notes = (options.load(paths[0]), []) if base is None else _policy_at_base(paths[-1], base, new, options)
    if isinstance(old, Council) and isinstance(new, Council) and None in (overrides, cases):
        given, old_given, said = _override_sets([new, old], overrides or cases, old_overrides, base)
        return Sides(old, new, given, old_given, (*notes, *said))
    if old_overrides is not None:
        raise InputError("--old-overrides is for two councils. Leave it out.")
    given = cases_for(new, overrides, cases)
    return Sides(old, new, given, given, tuple(notes))


def _policy_at_base(path: str | None, rev: str, new: Any, options: ChainOptions) -> tuple[Any, list[str]]:
    """The policy at a revision, and notes on how it was read."""
    if path is None:
        return new, []
    files, notes = [], []
    for given in filter(None, (path, options.project)):
        try:
            file = Revision(named(given), rev).file()
        except NotInGit:
            if options.project is None:
                raise
            file = file_at(given, None)
            notes.append(f"{given} is not in git, so both sides use it as it is now.")
        files += [file] if file else []
        notes += [] if file else [f"{given} is not in {rev}, so all of it is new."]
    return options.applied(read_policy(files)) if files else new.blank(), notes


def _override_sets(
    councils: list[Council], path: str | None, old_path: str | None, rev: str | None
) -> tuple[Any, Any, list[str]]:
    """The new and old override sets, and notes on how the old ones were read."""
    if path is None:
        return None, None if old_path is None else load_overrides(old_path, council=councils[1]), []
    problems = Problems()
    now = files_on_disk(named(path), problems)
    was = None if rev is None or old_path is not None else files_at_base(named(path), rev, now)
    overrides = read_overrides(path, now, problems, councils) if now or was else load_overrides(path)
    if old_path is not None:
        return overrides, load_overrides(old_path, council=councils[1]), []
    if rev is None:
        return overrides, overrides, []
    if was is None:
        return overrides, overrides, [f"git does not track {path}, so both sides use it as it is now."]
    notes = [f"The overrides that git tracks in {path} were also read at {rev}."]
    if {name: file.data for name, file in was.items()} == {name: file.data for name, file in now.items()}:
        return overrides, overrides, notes
    sound, faulty = without_faulty(was, now, councils)
    notes += [f"These were faulty, so the old side does without them: {some(faulty)}."] * bool(faulty)
    return overrides, read_overrides(f"{path} at {rev}", sound, problems, councils), notes
