"""Jobs that come and go, edited into `model-council.ts`."""

from collections.abc import Iterator

from tree_sitter import Node

from councilsim.core.errors import InputError
from councilsim.core.file import File
from councilsim.io.typescript.module import Module
from councilsim.io.typescript.syntax import text_of
from councilsim.policies.council.council import Council
from councilsim.policies.council.rules.spec import Job
from councilsim.policies.council.typescript.read import CATALOGUE, TABLES
from councilsim.policies.council.typescript.splices import (
    appended,
    members_of,
    quoted,
    spliced,
    usual_quote,
    without_row,
)


def with_jobs(file: File, before: Council, draft: Council) -> File:
    """The file with a call for each new job in its catalogue, and with no call or pick for a job that has gone."""
    for name in (name for name in draft.jobs if name not in before.jobs):
        *_, last = _calls_in(file).values()
        assert last.parent is not None
        file = spliced(file, appended(last.parent, _call(file, last, name, draft.jobs[name])))
    for name in before.jobs.keys() - draft.jobs.keys():
        tables = (members_of(table.value) for table in members_of(Module(file).constant(TABLES).value).values())
        rows = {table[name].row for table in tables if name in table} | {_calls_in(file).get(name)}
        file = spliced(file, [without_row(file, row) for row in rows if row is not None])
    return file


def _calls_in(file: File) -> dict[str, Node]:
    """Each job's call in the catalogue's array, by the id that is its first argument."""
    module = Module(file)
    jobs = members_of(module.constant(CATALOGUE).value)
    calls = {name: call for name, slot in jobs.items() for call in _calls_around(slot.row, name)}
    if not calls:
        place = module.where(module.constant(CATALOGUE).row)
        raise InputError(f"{place}: {CATALOGUE} is not made from an array of calls, so edit its jobs by hand.")
    return calls


def _calls_around(row: Node, name: str) -> Iterator[Node]:
    arguments = row.child_by_field_name("arguments")
    is_an_item = row.type == "call_expression" and row.parent is not None and row.parent.type == "array"
    if is_an_item and arguments and name in (text_of(each)[1:-1] for each in arguments.named_children):
        yield row


def _call(file: File, like: Node, name: str, job: Job) -> str:
    helper = like.child_by_field_name("function")
    assert helper is not None
    job_id, tier, batching, label = (
        quoted(text, usual_quote(file)) for text in (name, job.tier, job.batching, job.label)
    )
    row = "" if job.row is None else f", {job.row}"
    return f"{text_of(helper)}({job_id}, {tier}, {batching}, {str(job.rider).lower()}, {label}{row})"
