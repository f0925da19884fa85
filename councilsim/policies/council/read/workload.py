"""Workload files."""

import os
from collections.abc import Collection
from dataclasses import replace

from councilsim.core import limits
from councilsim.core.errors import InputError, Problems, unknown_name
from councilsim.core.file import File, FileSource, Origin, PathLike, as_path, suffix_of
from councilsim.core.nodes import Node
from councilsim.core.tokens import TOKEN_KINDS, Tokens, read_rate, read_rates
from councilsim.io.documents import read_document
from councilsim.io.files import read_file
from councilsim.io.sources import DISK
from councilsim.policies.council.budget.workload import HIGHEST_CEILING, STEP_KEYS, Step, Workload
from councilsim.policies.council.builtin import BUILT_IN, WORKLOADS

DEFAULT_WORKLOAD = WORKLOADS[0]
MOST_TOKENS = 10**15
MOST_REQUESTS = 10**9


def as_workload(given: Workload | PathLike | None, files: FileSource = DISK) -> Workload:
    """A workload, or the one in a file, or a built-in one by name. With none given, the first built-in one."""
    if isinstance(given, Workload):
        return given
    name = DEFAULT_WORKLOAD if given is None else as_path(given)
    if name in WORKLOADS:
        file = read_file(str(BUILT_IN / f"{name}.yaml"), f"built-in {name}.yaml")
        return replace(_workload_in(file), is_built_in=True)
    if not suffix_of(name) and not os.path.exists(name):
        raise InputError(f"{unknown_name('built-in workload', name, WORKLOADS)} Or give a YAML or JSON file.")
    return _workload_in(files.read(name))


def _workload_in(file: File) -> Workload:
    return read_workload(read_document(file, Problems()), file.origin)


def read_workload(root: Node, origin: Origin) -> Workload:
    """The workload in a parsed document. One `InputError` lists all its faults."""
    fields = root.fields(["steps"], ["ceiling", "priced_on", "tokens", "prices", "efforts", "assumptions"])
    step_nodes = fields["steps"].items()
    shared_tokens = _tokens(fields["tokens"])
    limits.within(len(step_nodes), limits.STEPS, f"{root.source}: steps", "Merge like steps, with turns.")
    steps: dict[str, Step] = {}
    for node in step_nodes:
        step = _step(node, earlier=steps.keys(), shared_tokens=shared_tokens)
        steps[step.name] = step
    if fields["steps"].value is not None and not step_nodes:
        fields["steps"].fail("there are no steps. Add one.")
    workload = Workload(
        steps=tuple(steps.values()),
        ceiling=_ceiling(fields["ceiling"]),
        priced_on=fields["priced_on"].day(),
        prices={model: read_rates(node) for model, node in fields["prices"].entries().items()},
        efforts={effort: read_rate(node) for effort, node in fields["efforts"].entries().items()},
        assumptions=tuple(item.text() for item in fields["assumptions"].items()),
        origins=(origin,),
    )
    root.problems.raise_any()
    return workload


def _step(node: Node, earlier: Collection[str], shared_tokens: Tokens | None) -> Step:
    """One step. `earlier` names those above it, and `shared_tokens` serve if it has none of its own."""
    fields = node.fields((), STEP_KEYS)
    seat = fields["seat"].name() or None
    job = fields["job"].name() or None
    if (seat is None) == (job is None):
        node.fail("a step names a seat or a job. Give exactly one.")
    name = fields["name"].name() or seat or job or ""
    if name in earlier:
        node.fail(f"an earlier step is also called {name!r}. Give this one a name.")
    return Step(
        name=name,
        seat=seat,
        job=job,
        chance=fields["chance"].number(default=1, low=0, high=1),
        turns=fields["turns"].number(default=1, low=1, high=limits.CALLS, whole=True),
        attempts=fields["attempts"].number(default=None, low=1, high=limits.CALLS, whole=True),
        failure=fields["failure"].number(default=0, low=0, high=1),
        gated=fields["gated"].flag(True),
        needs=_needed_steps(fields["needs"], earlier),
        needs_any=_needed_steps(fields["needs_any"], earlier),
        tokens=_tokens(fields["tokens"]) or shared_tokens,
        where=node.where,
    )


def _needed_steps(node: Node, earlier: Collection[str]) -> tuple[str, ...]:
    names = []
    for item in node.items():
        name = item.text()
        if name not in earlier:
            item.fail(f"{unknown_name('earlier step', name, earlier)} A step can need only those above it.")
        names.append(name)
    return tuple(names)


def _ceiling(node: Node) -> int | None:
    if isinstance(node.value, str) and node.value.lower() == "none":
        return None
    ceiling: int | None = node.number(default=None, low=0, high=HIGHEST_CEILING, whole=True)
    return ceiling


def _tokens(node: Node) -> Tokens | None:
    fields = node.fields((), Tokens._fields)
    if not any(fields[kind].given for kind in TOKEN_KINDS):
        if fields["requests"].given:
            node.fail(
                "a step's tokens replace the workload's, so requests alone has nothing to price. Give the counts too."
            )
        return None
    requests = fields["requests"].number(default=1, low=1, high=MOST_REQUESTS, whole=True)
    counts = {kind: fields[kind].number(default=0, low=0, high=MOST_TOKENS, whole=True) for kind in TOKEN_KINDS}
    return Tokens.of(counts, requests)
