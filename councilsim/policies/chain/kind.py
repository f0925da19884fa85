"""The chain as a kind of policy: its file and its options. Whatever needs pandas is a lazy import."""

from councilsim.core.file import File, FileSource, PathLike, as_path
from councilsim.core.kind import Kind, Reader, Source
from councilsim.core.options import Option, Options
lazy from councilsim.io.sources import DISK
lazy from councilsim.policies.chain.chain import Chain
lazy from councilsim.policies.chain.read import read_capabilities, read_chain

# The commands that say what is wrong with a request.
JUDGING = ("explain", "check", "diff", "report")


def _read(source: Source, options: Options) -> Chain:
    files = [source.file]
    project = options.get("project")
    if project is not None:
        files.append(project)
    chain = read_chain(files)
    if options.get("strict"):
        chain = chain.with_strict()
    capabilities = options.get("capabilities")
    if capabilities is not None:
        chain = read_capabilities(chain, capabilities)
    return chain


def _project_config(path: PathLike, files: FileSource) -> File | None:
    """A config that a revision lacks sets nothing there."""
    file = files.find(as_path(path))
    if file is None:
        # It may be misspelt, and this says so.
        DISK.read(as_path(path))
    return file


def _capability_table(path: PathLike, files: FileSource) -> File:
    return files.read(as_path(path))


CHAIN = Kind(
    "chain",
    readers=[
        Reader((".toml",), "Lemon's config.toml", _read, sign=rb"(?m)^\[profiles\.[^\[]*^(?:model|default_engine) *=")
    ],
    options=[
        Option(
            name="project",
            flag="--project",
            help="Chain: a project's config, merged over the policy.",
            commands=("sweep", "catalogue", *JUDGING),
            metavar="FILE",
            is_path=True,
            load=_project_config,
            in_project=True,
        ),
        Option(
            name="strict",
            flag="--strict",
            help="Chain: reject a request whose engine and model disagree.",
            commands=("sweep", *JUDGING),
            in_project=True,
        ),
        Option(
            name="capabilities",
            flag="--capabilities",
            help="Chain: what each model can do.",
            commands=JUDGING,
            metavar="FILE",
            is_path=True,
            load=_capability_table,
            in_project=True,
        ),
    ],
)
