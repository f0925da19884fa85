"""councilsim's own format for a router: `router: 1`, and under `jobs` each job's candidates, one to a line."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import cast

from councilsim.core.file import Origin
from councilsim.core.nodes import Node
from councilsim.core.tokens import TOKEN_KINDS, read_rates
from councilsim.policies.router.read.written import Written, as_lists
from councilsim.policies.router.rules.candidates import Candidate, Candidates
from councilsim.policies.router.rules.lists import Lists

VERSION = 1
SHARE = "share"
# In a list from Python, this key says which of a job's identical candidates is meant, from 1.
NUMBER_KEY = "number"


def read_native(root: Node, origin: Origin) -> Lists:
    """The lists in a document."""
    top = root.fields(["router", "jobs"])
    if top["router"].number(VERSION, whole=True) != VERSION:
        top["router"].fail(f"this version of councilsim reads `router: {VERSION}`. Upgrade it.")
    nodes = top["jobs"].entries()
    jobs = as_lists({job: list(written_in(node)) for job, node in nodes.items()}, root.problems)
    root.problems.raise_any()
    places = {job: _where(node) for job, node in nodes.items()}
    return Lists(jobs, places, origins=(origin,), is_native=True)


def written_in(node: Node) -> Iterator[Written]:
    """One job's list. Each item is a rank: a candidate, or `share` with a list of them."""
    for rank, item in enumerate(node.items()):
        is_shared = isinstance(item.value, dict) and SHARE in item.value
        for each in item.fields([SHARE])[SHARE].items() if is_shared else [item]:
            written = _candidate(each, rank)
            if written.model:
                yield written


def _candidate(node: Node, rank: int) -> Written:
    if not isinstance(node.value, dict):
        return Written(rank, node.name().strip(), _where(node))
    keys = node.fields(["model"], ["provider", "effort", "weight", "price", "same_as"])
    return Written(
        rank,
        keys["model"].name().strip(),
        _where(node),
        provider=keys["provider"].name().strip() or None,
        effort=keys["effort"].name().strip().lower() or None,
        weight=keys["weight"].number(None, low=0),
        rates=read_rates(keys["price"]) if keys["price"].given else None,
        same_as=keys["same_as"].name().strip() or None,
    )


def _where(node: Node) -> str:
    return f"{node.source}, line {node.line}" if node.line else node.where


def native_document(lists: Lists) -> dict[str, object]:
    """The same format, as plain data."""
    return {"router": VERSION, "jobs": {job: _ranks(candidates) for job, candidates in lists.jobs.items()}}


def as_items(given: Iterable[object], lists: Iterable[Candidates] = ()) -> list[object]:
    """A list from Python as a document would have it. Candidates that shared a rank in one of the `lists` still do."""
    list_of = {id(candidate): id(own) for own in lists for candidate in own}
    items: list[object] = []
    for (is_candidate, _), group in groupby(
        given, key=lambda item: (isinstance(item, Candidate), list_of.get(id(item)))
    ):
        run = tuple(group)
        items += _ranks(cast("Candidates", run)) if is_candidate else run
    return items


def entries_among(items: Iterable[object]) -> list[object]:
    """The candidates in the items of a list, with those that share a rank taken out of their item."""
    shares = (item.get(SHARE, item) if isinstance(item, dict) else item for item in items)
    return [*(each if isinstance(each, list | tuple) else [each]) for each in shares]


def without_numbers(item: object) -> object:
    """An item as a document could have it."""
    if isinstance(item, dict):
        return {key: without_numbers(value) for key, value in item.items() if key != NUMBER_KEY}
    return list(map(without_numbers, item)) if isinstance(item, list) else item


def _ranks(candidates: Candidates) -> list[object]:
    ranks: list[object] = []
    for _, group in groupby(candidates, key=lambda candidate: candidate.rank):
        sharing = [entry_of(candidate) for candidate in group]
        ranks.append(sharing[0] if len(sharing) == 1 else {SHARE: sharing})
    return ranks


def entry_of(candidate: Candidate) -> dict[str, object]:
    """A candidate with all its keys, as a document has it."""
    weight = candidate.weight
    entry = {
        "provider": candidate.provider,
        "model": candidate.model,
        "effort": candidate.effort,
        "weight": int(weight) if weight is not None and weight == int(weight) else weight,
        "price": None if candidate.rates is None else dict(zip(TOKEN_KINDS, candidate.rates)),
        "same_as": candidate.same_as,
    }
    return {key: value for key, value in entry.items() if value is not None}
