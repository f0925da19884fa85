"""Workload files."""

from dataclasses import fields
from datetime import date
from typing import Any

from councilsim import limits
from councilsim.budgeting.workload import HIGHEST_CEILING, TOKEN_KINDS, Step, Tokens, Workload
from councilsim.document import Node
from councilsim.errors import unknown
from councilsim.policy import Origin

STEP_KEYS = tuple(field.name for field in fields(Step) if field.name != "where")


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
                item.fail(f"{unknown('earlier step', item.text(), earlier)} A step can need only those above it.")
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


def workload_document(workload: Workload) -> dict[str, Any]:
    def written(step: Step) -> dict[str, Any]:
        plain = Step(step.seat or step.job or "")
        values = {key: getattr(step, key) for key in STEP_KEYS if getattr(step, key) != getattr(plain, key)}
        return {
            k: v._asdict() if isinstance(v, Tokens) else list(v) if isinstance(v, tuple) else v
            for k, v in values.items()
        }

    document = {
        "assumptions": list(workload.assumptions),
        "ceiling": workload.ceiling,
        "priced_on": workload.priced_on and workload.priced_on.isoformat(),
        "prices": {model: dict(zip(TOKEN_KINDS, rates)) for model, rates in workload.prices.items()},
        "efforts": dict(workload.efforts),
        "steps": list(map(written, workload.steps)),
    }
    return {key: value for key, value in document.items() if value not in (None, [], {})}
