"""Workload files."""

import os
from datetime import date

from councilsim.core import limits
from councilsim.core.errors import InputError, Problems, unknown_name
from councilsim.core.file import FileSource, Origin, PathLike, as_path, suffix_of
from councilsim.core.nodes import Node
from councilsim.io.documents import read_document
from councilsim.io.files import read_file
from councilsim.io.sources import DISK
from councilsim.policies.council.budget.workload import HIGHEST_CEILING, STEP_KEYS, TOKEN_KINDS, Step, Tokens, Workload
from councilsim.policies.council.builtin import BUILT_IN, WORKLOADS


def read_workload(root: Node, origin: Origin) -> Workload:
    top = root.fields(["steps"], ["ceiling", "priced_on", "tokens", "prices", "efforts", "assumptions"])
    listed, tokens = top["steps"].items(), _tokens(top["tokens"])
    limits.within(len(listed), limits.STEPS, f"{root.source}: steps", "Merge like steps, with turns.")
    steps: dict[str, Step] = {}
    for node in listed:
        step = _step(node, steps, tokens)
        steps[step.name] = step
    if top["steps"].value is not None and not listed:
        top["steps"].fail("there are no steps. Add one.")
    unlimited = isinstance(top["ceiling"].value, str) and top["ceiling"].value.lower() == "none"
    workload = Workload(
        tuple(steps.values()),
        None if unlimited else top["ceiling"].number(None, 0, HIGHEST_CEILING, whole=True),
        _date(top["priced_on"]),
        {model: _rates(node) for model, node in top["prices"].entries().items()},
        {effort: _required_number(node) for effort, node in top["efforts"].entries().items()},
        tuple(item.text() for item in top["assumptions"].items()),
        (origin,),
    )
    root.problems.raise_any()
    return workload


def _step(node: Node, earlier: dict[str, Step], tokens: Tokens | None) -> Step:
    step = node.fields((), STEP_KEYS)
    seat, job = step["seat"].name() or None, step["job"].name() or None
    if bool(seat) == bool(job):
        node.fail("a step names a seat or a job. Give exactly one.")
    if (name := step["name"].name() or seat or job or "") in earlier:
        node.fail(f"an earlier step is also called {name!r}. Give this one a name.")

    def needs(key: str) -> tuple[str, ...]:
        for item in step[key].items():
            if item.text() not in earlier:
                item.fail(f"{unknown_name('earlier step', item.text(), earlier)} A step can need only those above it.")
        return tuple(item.text() for item in step[key].items())

    return Step(
        name,
        seat,
        job,
        step["chance"].number(1, 0, 1),
        step["turns"].number(1, 1, limits.CALLS, whole=True),
        step["attempts"].number(None, 1, limits.CALLS, whole=True),
        step["failure"].number(0, 0, 1),
        step["gated"].flag(True),
        needs("needs"),
        needs("needs_any"),
        _tokens(step["tokens"]) or tokens,
        node.where,
    )


def _tokens(node: Node) -> Tokens | None:
    counts = node.fields((), Tokens._fields)
    if not any(counts[kind].given for kind in TOKEN_KINDS):
        if counts["requests"].given:
            node.fail(
                "a step's tokens replace the workload's, so requests alone has nothing to price. Give the counts too."
            )
        return None
    requests = counts["requests"].number(1, 1, 10**9, whole=True)
    return Tokens(*(counts[kind].number(0, 0, 10**15, whole=True) for kind in TOKEN_KINDS), requests)  # type: ignore[call-arg]


def _required_number(node: Node) -> float:
    if not node.given:
        node.fail("this is empty. Give a number.")
    return node.number(0, 0, 10**9)


def _rates(node: Node) -> tuple[float, ...]:
    """One number is the rate for every kind of token. Cached tokens cost what input does, unless they have a rate."""
    if not isinstance(node.value, dict):
        return (_required_number(node),) * len(TOKEN_KINDS)
    rates = node.fields(TOKEN_KINDS[:2], TOKEN_KINDS[2:])
    fresh = rates["input"].number(0, 0, 10**9)
    return tuple(rates[kind].number(fresh, 0, 10**9) for kind in TOKEN_KINDS)


def _date(node: Node) -> date | None:
    try:
        return date.fromisoformat(node.text()) if node.given else None
    except ValueError:
        node.fail("expected a date such as 2026-12-01.")
        return None


def as_workload(given: Workload | PathLike | None, files: FileSource = DISK) -> Workload:
    """A workload, or the one in a file, or a built-in one by name. With none given, the first built-in one."""
    if isinstance(given, Workload):
        return given
    name = WORKLOADS[0] if given is None else as_path(given)
    if name in WORKLOADS:
        file = read_file(str(BUILT_IN / f"{name}.yaml"), f"built-in {name}.yaml")
    elif not suffix_of(name) and not os.path.exists(name):
        raise InputError(f"{unknown_name('built-in workload', name, WORKLOADS)} Or give a YAML or JSON file.")
    else:
        file = files.read(name)
    return read_workload(read_document(file, Problems()), file.origin)
