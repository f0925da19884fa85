"""From a path to the policy that it holds, whichever kind that is."""

import os
from collections.abc import Mapping
from functools import cache
from typing import cast, overload

from councilsim.core.dates import Moment, as_day
from councilsim.core.errors import InputError, Problems
from councilsim.core.file import File, FileSource, PathLike
from councilsim.core.kind import Kind, Source, options_by_name
from councilsim.core.options import Options
from councilsim.core.policy import Policy
from councilsim.io.documents import read_document
from councilsim.io.sources import BUILT_IN_NAME, DISK, AtRevision, file_at, split_revision
from councilsim.policies import KINDS
lazy from councilsim.policies.types import AnyPolicy, BuiltInPolicy

PROJECT_FILE = "councilsim.toml"


@overload
def load(path: None = None) -> BuiltInPolicy: ...


@overload
def load(
    path: PathLike,
    rev: str | None = None,
    *,
    project: PathLike | None = None,
    capabilities: PathLike | None = None,
) -> AnyPolicy: ...


def load(
    path: PathLike | None = None,
    rev: str | None = None,
    *,
    project: PathLike | None = None,
    capabilities: PathLike | None = None,
) -> AnyPolicy:
    """Read a policy. What the file holds decides its kind.

    Args:
        path: The file, or `REV:PATH` for one in git. With no path, or with `"builtin"`, the built-in policy.
        rev: A git revision to read the file at.
        project: A project's config, to merge over the global one at `path`.
        capabilities: A table of what each model can do.

    Returns:
        A `Council`, a `Router`, a `Matrix` or a `Chain`.

    Example:
        >>> cs.load("data/matrix/rules.yaml").kind
        'matrix'
        >>> cs.load("data/model-council.ts").explain("lens-draft", "both").model
        'opus-4.8'
    """
    return cast("AnyPolicy", load_policy(path, rev, {"project": project, "capabilities": capabilities}))


def load_policy(path: PathLike | None, rev: str | None, given: Mapping[str, object]) -> Policy:
    """The policy at a path, read with the given options, all of which its kind must take."""
    if path is None or path == BUILT_IN_NAME:
        if rev is not None:
            raise InputError("the built-in policy has no revisions. Give a path.")
        policy = built_in()
    else:
        name, rev = split_revision(path, rev)
        files = DISK if rev is None else AtRevision(rev)
        policy = read_policy(file_at(name, rev), options_of(given, files))
    refuse_foreign_options(policy, given)
    return policy


def built_in() -> Policy:
    """The policy that stands in where none is named."""
    return next(kind.built_in for kind in KINDS if kind.built_in is not None)()


def read_policy(file: File, options: Options | None = None) -> Policy:
    """The policy in a file, from the first reader that recognises it."""
    if os.path.basename(file.path) == PROJECT_FILE:
        raise InputError(f"{file.name}: this is a project file, not a policy. Commands find it by themselves.")
    readers = [reader for kind in KINDS for reader in kind.readers if file.suffix in reader.suffixes]
    if not readers:
        suffixes = ", ".join(policy_suffixes())
        raise InputError(f"{file.name}: a policy is a file named {suffixes}. Save a spreadsheet as CSV.")
    source = Source(file, cache(lambda: read_document(file, Problems())))
    for reader in readers:
        if reader.recognises(source):
            return reader.read(source, options or options_of({}))
    looks = ", or ".join(reader.looks_like for reader in readers if reader.looks_like)
    raise InputError(
        f"{file.name}: this is not {looks}. "
        "If it holds override sets or a host's settings, give it with --overrides or cs.load_overrides."
    )


def policy_suffixes() -> tuple[str, ...]:
    """The suffixes of the files that some kind reads."""
    return tuple(dict.fromkeys(*reader.suffixes for kind in KINDS for reader in kind.readers))


def kind_of(policy: Policy) -> Kind:
    """The kind that a policy belongs to."""
    return next(kind for kind in KINDS if kind.name == policy.kind)


def as_policy(given: Policy | PathLike, as_of: Moment | None = None) -> Policy:
    """A policy, or the one that a path holds. With `as_of`, its models are judged and priced as of that day."""
    policy = load_policy(given, None, {}) if isinstance(given, str | os.PathLike) else given
    if not isinstance(policy, Policy):
        raise InputError(f"expected a policy or the path of one, not {type(given).__name__}. Use cs.load(path).")
    return policy if as_of is None else policy.with_stated(policy.stated._replace(as_of=as_day(as_of)))


def options_for(policy: Policy, given: Mapping[str, object]) -> Options:
    """The options that have a value, all of which the policy's kind must take."""
    refuse_foreign_options(policy, given)
    return options_of(given)


def options_of(given: Mapping[str, object], files: FileSource = DISK) -> Options:
    """The options that have a value, ready to be loaded from some files."""
    return Options({name: value for name, value in given.items() if value is not None}, options_by_name(KINDS), files)


def refuse_foreign_options(policy: Policy, given: Mapping[str, object]) -> None:
    """Refuse an option that the policy's kind does not take, since it would do nothing."""
    own = options_by_name([kind_of(policy)])
    for name, value in given.items():
        if value is not None and name not in own:
            owners = " or ".join(f"a {kind.name}" for kind in KINDS if name in options_by_name([kind]))
            flag = options_by_name(KINDS)[name].flag
            raise InputError(f"{flag} needs {owners}, and this is a {policy.kind}. Leave it out.")
