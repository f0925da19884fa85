"""From a path to whatever it holds, and back."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

import pandas as pd

from councilsim.budgeting.workload import Workload
from councilsim.chain.chain import Chain
from councilsim.council.council import Council
from councilsim.council.overrides import Overrides
from councilsim.document import Node
from councilsim.errors import InputError, Problems, some, unknown
from councilsim.formats.callers import with_callers
from councilsim.formats.documents import read_document, write_document
from councilsim.formats.files import BUILT_IN, DOCUMENTS, File, PathLike, named, read_file, suffix_of
from councilsim.formats.folders import files_on_disk
from councilsim.formats.git import Repository
from councilsim.formats.lemon import read_chain
from councilsim.formats.matrix import read_matrix
from councilsim.formats.native import council_document, read_council
from councilsim.formats.overrides import SUFFIXES, override_files, overrides_document, read_overrides
from councilsim.formats.revision import Revision
from councilsim.formats.settings import is_settings
from councilsim.formats.settings_edits import Settings
from councilsim.formats.tables import read_table
from councilsim.formats.workload import read_workload, workload_document
from councilsim.matrix.matrix import Matrix
from councilsim.review.expectations import Expectations, read_expectations

BUILT_IN_NAME = "builtin"
PROJECT_FILE = "councilsim.toml"
POLICY_SUFFIXES = (".ts", ".toml", *DOCUMENTS)
WORKLOADS = ("first-review", "later-round", "pull-request")


@cache
def built_in_council() -> Council:
    file = read_file(str(BUILT_IN / "council.yaml"), "built-in council.yaml")
    return read_council(read_document(file, Problems()), file.origin)


def split_revision(path: PathLike, rev: str | None) -> tuple[str, str | None]:
    """The path and the revision that `REV:PATH` names. As in git, that path starts at the top of the repository.

    A path that is not there, or that starts with a dot, starts in the working folder.
    """
    written = named(path)
    revision, _, inner = written.partition(":")
    if not (revision and inner) or os.path.lexists(written) or os.path.splitdrive(written)[0]:
        return written, rev
    if rev is not None:
        raise InputError(f"{written} already names a revision. Leave out the other one, {rev}.")
    here = Repository.around(os.curdir)
    if here is None or inner.startswith(("./", "../")) or os.path.isabs(inner):
        return inner, revision
    from_root = os.path.relpath(here.root / inner)
    is_there = from_root == inner or Revision.of(from_root, revision).files(from_root, list)
    return from_root if is_there else inner, revision


def file_at(path: PathLike, rev: str | None) -> File:
    """A file on disk, or at a git revision."""
    name, rev = split_revision(path, rev)
    if rev is None:
        return read_file(name)
    file = Revision.of(name, rev).file(name)
    if file is None or file.commit is None:
        raise InputError(f"{name}: there is no such file at {rev}. Check the path and the revision.")
    return file


def load(
    path: PathLike | None = None,
    rev: str | None = None,
    *,
    project: PathLike | None = None,
    capabilities: PathLike | None = None,
) -> Any:
    """A `Council`, `Matrix` or `Chain`, by what the file holds. With no path or `"builtin"`, the built-in council.

    `rev`, or a path written `REV:PATH`, reads the file at a git revision. For a chain, `project` is a config to merge
    over the global one, and `capabilities` is a table of what each model can do.
    """
    if path is None or path == BUILT_IN_NAME:
        if rev is not None or project is not None:
            raise InputError("the built-in council has no revisions and no project file. Give a path.")
        policy: Council | Matrix | Chain = built_in_council()
    else:
        policy = read_policy([file_at(given, rev) for given in (path, project) if given is not None])
    return policy if capabilities is None else with_capabilities(policy, read_file(named(capabilities)))


def read_policy(files: Sequence[File]) -> Council | Matrix | Chain:
    if os.path.basename(files[0].path) == PROJECT_FILE:
        raise InputError(f"{files[0].name}: this is a project file, not a policy. Commands find it by themselves.")
    if all(file.suffix == ".toml" for file in files):
        return read_chain(files)
    if len(files) > 1:
        raise InputError(
            f"{some(file.name for file in files)}: only Lemon's .toml files can be merged. Give one policy."
        )
    file = files[0]
    if file.suffix == ".ts":
        from councilsim.formats.typescript.read import read_typescript

        return with_callers(read_typescript(file, built_in_council()), file)
    if file.suffix not in DOCUMENTS:
        raise InputError(
            f"{file.name}: a policy is a file named .ts, .toml, {some(DOCUMENTS)}. Is this a file of cases?"
        )
    root = read_document(file, Problems())
    if isinstance(root.value, list):
        return read_matrix(root, file.origin)
    keys = {key.strip().lower() for key in root.value} if isinstance(root.value, dict) else set()
    if keys & {"council", "providers", "jobs"}:
        return read_council(root, file.origin)
    if "steps" in keys:
        raise InputError(f"{file.name}: this is a workload, not a policy. Give it with --workload or cs.load_workload.")
    guess = "a host's settings file" if is_settings(root.value) else "a file of override sets"
    raise InputError(
        f"{file.name}: this is not a council, which starts with `council: 1`, or a matrix, which is a list of rules. "
        f"If it is {guess}, give it with --overrides or cs.load_overrides."
    )


def load_overrides(path: PathLike, rev: str | None = None, *, council: Council | None = None) -> Overrides:
    """Override sets from a document, a table, a host's settings file, or a folder of any of them.

    Names are checked when the sets meet a council. If the files have other faults, names are checked at once against
    `council`, by default the built-in one, so that one error lists everything.
    """
    problems = Problems()
    name, rev = split_revision(path, rev)
    if rev is None:
        files = files_on_disk(name, override_files, problems)
    else:
        revision = Revision.of(name, rev)
        files = revision.files(name, override_files)
        name = f"{name} at {revision.label}"
    if not files and not problems:
        raise InputError(f"{name}: no file here is named {some(SUFFIXES, 8)}. Check the path.")
    overrides = read_overrides(name, files, problems, [council or built_in_council()], guessed=council is None)
    return replace(overrides, is_history=rev is not None)


def load_cases(path: PathLike) -> pd.DataFrame:
    """A matrix's contexts or a chain's requests, as text, indexed by their lines in the file."""
    return read_table(read_file(named(path)))


def load_settings(path: PathLike, council: Council | None = None) -> Settings:
    """A host's settings, to view and edit. A missing file reads as one with no overrides."""
    return Settings.read(named(path), council or built_in_council())


def load_workload(path: PathLike = WORKLOADS[0]) -> Workload:
    """A workload file, or a built-in workload by name: first-review, later-round or pull-request."""
    if (name := named(path)) in WORKLOADS:
        file = read_file(str(BUILT_IN / f"{name}.yaml"), f"built-in {name}.yaml")
    elif not suffix_of(name) and not os.path.exists(name):
        raise InputError(f"{unknown('built-in workload', name, WORKLOADS)} Or give a YAML or JSON file.")
    else:
        file = read_file(name)
    return read_workload(read_document(file, Problems()), file.origin)


def load_expectations(rules: PathLike | Sequence[Mapping[str, Any]] | Mapping[str, Any] | Expectations) -> Expectations:
    """A team's expectations, from a file or from the same rules as Python data."""
    if isinstance(rules, Expectations):
        return rules
    if isinstance(rules, list | tuple | dict):
        return read_expectations(Node(rules, "expectations", Problems()))
    file = read_file(named(rules))  # type: ignore[arg-type]
    return read_expectations(read_document(file, Problems()), (file.origin,))


def with_capabilities(chain: object, file: File) -> Chain:
    if not isinstance(chain, Chain):
        raise InputError(f"{file.name}: a capability table goes with Lemon's config.toml. Leave it out.")
    root = read_document(file, Problems())
    table = {model: [item.name() for item in node.items()] for model, node in root.entries().items()}
    root.problems.raise_any()
    return replace(chain.with_capabilities(table), origins=(*chain.origins, file.origin))


def save(thing: Council | Overrides | Workload, path: PathLike) -> None:
    """Write a council, override sets or a workload in councilsim's own format: YAML or JSON, by suffix."""
    if isinstance(thing, Council):
        document = council_document(thing)
    elif isinstance(thing, Overrides):
        document = overrides_document(thing)
    elif isinstance(thing, Workload):
        document = workload_document(thing)
    else:
        raise InputError(f"a council, override sets or a workload can be saved, but not {type(thing).__name__}.")
    write_document(document, named(path))
