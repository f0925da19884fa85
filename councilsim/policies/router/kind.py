"""The router as a kind of policy: its files, options and command. Whatever needs pandas is a lazy import."""

import re
from collections.abc import Sequence

import click
lazy import pandas as pd

from councilsim.core.command import Call, Takes, command
from councilsim.core.errors import InputError
from councilsim.core.file import DOCUMENTS, TABLES, FileSource
from councilsim.core.kind import Kind, ProjectTable, Reader, Source
from councilsim.core.nodes import Node
from councilsim.core.options import ONE_SET, REMOVE_JOB, RETIRE, Option, Options
from councilsim.review.cost.options import LEDGER, MAX_COST, TRAFFIC
lazy from councilsim.core.blocks import Grid
lazy from councilsim.io.tables import read_table
lazy from councilsim.policies.router.draft import RouterDraft
lazy from councilsim.policies.router.read.litellm.lists import read_litellm
lazy from councilsim.policies.router.read.native import read_native
lazy from councilsim.policies.router.read.table import read_lists
lazy from councilsim.policies.router.router import Router
lazy from councilsim.policies.router.rules.resilience import availability_in
lazy from councilsim.policies.router.views.grid import grid_of

# A config is told by its text, since a file of Kubernetes objects may hold several documents.
# The key starts a line, or one inside a quoted string, or it is in quotes itself.
LITELLM_KEY = re.compile(
    rb"""(?:(?:^|\r)[ \t]*|\A\xef\xbb\xbf|\\n|["'{])(?:model_list|router_settings|litellm_settings)\\?["']? *:""",
    re.MULTILINE,
)
# A header with a job and a model or a fallback, and no tokens or times, which a log would have.
TABLE_SIGN = (
    rb"(?i)\A(?:sep=.\r?\n)?(?!.*(?:token|time|\{))(?=.*(?:job|task|use.case|feature))"
    rb"(?=.*(?:model|fallback|primary|1st.choice))"
)


def _is_litellm(source: Source) -> bool:
    return LITELLM_KEY.search(source.file.data) is not None or "include" in source.top_keys


def _read_litellm(source: Source, options: Options) -> Router:
    return Router.of(read_litellm(source.file, options.files))


def _read_native(source: Source, options: Options) -> Router:
    return Router.of(read_native(source.document(), source.file.origin))


def _read_table(source: Source, options: Options) -> Router:
    return Router.of(read_lists(read_table(source.file)))


def _draft_type() -> type:
    return RouterDraft


def _grid_of(frame: pd.DataFrame) -> Grid | None:
    is_ours = {"scenario", "job", "provider", "model", "effort"} <= set(frame)
    return grid_of(frame) if is_ours else None


def _edit(draft: RouterDraft, options: Options) -> RouterDraft:
    for job, models in options.get("lists") or ():
        names = [model for model in models.split(",") if model.strip()]
        draft = draft.with_list(job, names, options.get("override_set"))
    for job, names in options.get("fallbacks") or ():
        if options.get("override_set"):
            raise InputError("an override set lists models, and not names. Give --list, or leave out --set.")
        draft = draft.with_fallbacks(job, names)
    for model, successor in options.get("retire") or ():
        draft = draft.retire(model, successor)
    for job in options.get("remove_job") or ():
        draft = draft.without_job(job)
    return draft


def _how_many(text: str, files: FileSource) -> int:
    if not re.fullmatch("[0-9]{1,9}", text):
        raise InputError("--outages takes how many providers may be down at once, such as 2.")
    return int(text)


@command(
    Takes.POLICY | Takes.REV | Takes.PRINTING,
    click.Option(
        ["--availability"],
        multiple=True,
        metavar="[PROVIDER=]CHANCE",
        help="A provider's chance of being up, such as openai=99.5%, or every provider's.",
    ),
)
def resilience(call: Call, availability: Sequence[str]) -> None:
    """How many outages it takes to stop each of a router's jobs."""
    router = call.policy()
    if not isinstance(router, Router):
        raise InputError(f"resilience needs a router, and this is a {router.kind}. Name a LiteLLM config or a table.")
    call.print(router.resilience(availability_in(availability, router.providers)))


ROUTER = Kind(
    "router",
    readers=(
        Reader(
            DOCUMENTS,
            "a LiteLLM config, which has a `model_list`",
            _read_litellm,
            _is_litellm,
            sign=rb'\bmodel_list"? *:',
        ),
        Reader(
            DOCUMENTS,
            "a router, which starts with `router: 1`",
            _read_native,
            lambda source: "router" in source.top_keys,
            sign=rb'(?m)(^|")router"?: *1\b',
        ),
        Reader(TABLES, "a table of fallbacks", _read_table, sign=TABLE_SIGN),
    ),
    options=(
        ONE_SET,
        REMOVE_JOB,
        RETIRE,
        TRAFFIC,
        MAX_COST,
        LEDGER,
        # In Python, this says what the next two do.
        Option("scenarios", "scenarios", "The outages to price.", commands=()),
        Option("down", "--down", "Router: the providers that are down.", ("sweep", "explain", "cost"), metavar="A,B"),
        Option(
            "outages", "--outages", "Router: up to this many providers down.", ("sweep", "cost"), "N", load=_how_many
        ),
        Option(
            "lists",
            "--list",
            "Router: give a job these models, or add it.",
            ("edit",),
            metavar="JOB MODEL,MODEL",
            repeats=True,
        ),
        Option(
            "fallbacks",
            "--fallbacks",
            "LiteLLM: set the names that a job falls back to.",
            ("edit",),
            metavar="JOB NAME,NAME",
            repeats=True,
        ),
    ),
    commands=(resilience,),
    draft_type=_draft_type,
    grid_of=_grid_of,
    edit=_edit,
    project_tables=(
        ProjectTable(
            "providers",
            {"includes": Node.names, "availability": lambda node: node.number(1.0, 0, 1)},
            was_always_so=True,
        ),
    ),
)
