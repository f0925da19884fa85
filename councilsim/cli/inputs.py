"""From a command's paths to policies and cases, now or at a base revision."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import pandas as pd

from councilsim.chain.chain import Chain
from councilsim.council.council import Council
from councilsim.errors import InputError, Problems, known
from councilsim.formats.files import named
from councilsim.formats.git import NotInGit, Revision
from councilsim.formats.load import file_at, load, load_cases, load_overrides, read_policy, with_capabilities
from councilsim.formats.overrides import files_at_base, files_on_disk, read_overrides
from councilsim.verbs import as_council


class Sides(NamedTuple):
    old: Any
    new: Any
    cases: Any
    old_cases: Any
    notes: tuple[str, ...]


@dataclass(frozen=True)
class ChainOptions:
    project: str | None = None
    strict: bool = False
    capabilities: str | None = None

    def applied(self, policy: Any) -> Any:
        if self.strict and not isinstance(policy, Chain):
            raise InputError("--strict is for a chain. Leave it out.")
        policy = policy.with_strict() if self.strict else policy
        return policy if self.capabilities is None else with_capabilities(policy, self.capabilities)

    def load(self, path: str | None, rev: str | None = None) -> Any:
        return self.applied(load(path, rev, project=self.project))


def cases_for(policy: Any, overrides: str | None, cases: str | None) -> Any:
    if overrides is not None and cases is not None:
        raise InputError("give --overrides or --cases, not both.")
    if isinstance(policy, Council):
        path = cases if overrides is None else overrides
        return None if path is None else load_overrides(path, council=policy)
    if overrides is not None:
        raise InputError(f"--overrides is for a council. Give a {type(policy).__name__.lower()} its --cases.")
    return None if cases is None else load_cases(cases)


def at_base(path: str | None, rev: str, new: Any, options: ChainOptions) -> tuple[Any, list[str]]:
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


def both_sides(
    old: Council, new: Council, path: str | None, old_path: str | None, rev: str | None
) -> tuple[Any, Any, list[str]]:
    """The new and old override sets, and a note if the old ones were read at the base."""
    problems = Problems()
    if path is None:
        return None, None if old_path is None else load_overrides(old_path, council=old), []
    now = files_on_disk(named(path), problems)
    was = None if rev is None or old_path is not None else files_at_base(named(path), rev, now)
    overrides = read_overrides(path, now, problems, [new, old]) if now or was else load_overrides(path)
    if old_path is not None:
        return overrides, load_overrides(old_path, council=old), []
    if was is None:
        return (
            overrides,
            overrides,
            [f"git does not track {path}, so both sides use it as it is now."] * (rev is not None),
        )
    same = {name: file.data for name, file in was.items()} == {name: file.data for name, file in now.items()}
    before = overrides if same else read_overrides(f"{path} at {rev}", was, problems, [new, old])
    return overrides, before, [f"The overrides that git tracks in {path} were also read at {rev}."]


def chosen_scenario(council: Council, scenario: str | None, installed: str | None) -> str | None:
    if installed is None:
        return scenario and council.scenario_named(scenario)
    if scenario is not None:
        raise InputError("give --scenario or --installed, not both.")
    harnesses = {*council.providers.values(), "omp"}
    return council.scenario_for(
        known("harness", name.strip(), harnesses) for name in installed.split(",") if name.strip()
    )


def narrowed(frame: pd.DataFrame, **values: str | None) -> pd.DataFrame:
    for column, value in values.items():
        frame = frame if value is None else frame[frame[column] == value]
    return frame


def only_set(overrides: Any, name: str | None) -> Any:
    if name is None:
        return overrides
    known("override set", name, ["defaults", *(() if overrides is None else overrides.sets)])
    return None if name == "defaults" else overrides.select(name)


def council_and_sets(
    command: str,
    policy: str | None,
    overrides: str | None = None,
    rev: str | None = None,
    override_set: str | None = None,
) -> tuple[Council, Any]:
    council = as_council(load(policy, rev), command)
    return council, only_set(cases_for(council, overrides, None), override_set)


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
    old, notes = (options.load(paths[0]), []) if base is None else at_base(paths[-1], base, new, options)
    if isinstance(old, Council) and isinstance(new, Council) and None in (overrides, cases):
        given, old_given, said = both_sides(old, new, overrides or cases, old_overrides, base)
        return Sides(old, new, given, old_given, (*notes, *said))
    if old_overrides is not None:
        raise InputError("--old-overrides is for two councils. Leave it out.")
    given = cases_for(new, overrides, cases)
    return Sides(old, new, given, given, tuple(notes))
