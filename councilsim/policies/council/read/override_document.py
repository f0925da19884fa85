"""Override sets as a team writes them in YAML or JSON.

Each set has `tier` and `task`, which map a *target* (a tier or a job) to its overrides:

    cheap:
      tier:
        light: {model: haiku}
      task:
        lens-draft:
          effort: low
          codex-only: {model: gpt-5.5}
"""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from councilsim.core.errors import NEAR_MISS, InputError, nearest, unknown_name
from councilsim.core.findings import DEFAULTS
from councilsim.core.nodes import Node
from councilsim.policies.council.rules.entries import reserved
from councilsim.policies.council.rules.overrides import Overrides, from_entries
from councilsim.policies.council.rules.spec import FIELDS


class _Entry(NamedTuple):
    """One override of a tier or of a job, in the order of fields that `from_entries` takes.

    With no `scenario` it holds in all of them. Its place is `prefix + suffix`: a file's overrides share the prefix,
    which is then stored once.
    """

    override_set: str
    tier: str | None
    job: str | None
    scenario: str | None
    model: str | None
    effort: str | None
    prefix: str
    suffix: str


class _Cell(NamedTuple):
    """What a target gets in one scenario, or with None in all of them, and the node that says so."""

    scenario: str | None
    model: str | None
    effort: str | None
    node: Node


def sets_in_document(root: Node) -> Overrides:
    """The sets in a parsed file. A file of another sort raises, and a fault in a set goes to the root's problems."""
    _refuse_other_files(root)
    sets = []
    entries: list[_Entry] = []
    for written_name, node in root.entries().items():
        name = node.child(written_name, written_name.strip()).name()
        if name == DEFAULTS:
            root.problems.append(reserved(node.where))
        sets.append(name)
        entries += _entries_of(name, node)
    return from_entries(sets, entries)


def _refuse_other_files(root: Node) -> None:
    document = root.value
    if document == {}:
        return
    has_a_set = isinstance(document, dict) and any(isinstance(value, dict | None) for value in document.values())
    if not has_a_set:
        raise InputError(
            f"{root.source}: this is not a file of override sets, which maps each name to tier or task. "
            "If it is something else, keep it apart from the overrides."
        )
    if "council" in document and "jobs" in document:
        raise InputError(f"{root.source}: this is a council, not override sets. Give it as the policy.")


def _entries_of(name: str, override_set: Node) -> Iterator[_Entry]:
    for layer, targets in override_set.fields((), ("tier", "task")).items():
        for written_target, node in targets.entries().items():
            target = written_target.strip()
            for cell in _cells_of(node):
                yield _Entry(
                    override_set=name,
                    tier=target if layer == "tier" else None,
                    job=target if layer == "task" else None,
                    scenario=cell.scenario,
                    model=cell.model,
                    effort=cell.effort,
                    prefix=cell.node.source,
                    suffix=cell.node.place_in_file,
                )


def _cells_of(target: Node) -> Iterator[_Cell]:
    """A cell for each scenario under a target, then one for the model and effort that it has in every scenario."""
    for_every_scenario: dict[str, Node] = {}
    children = target.entries()
    for key, child in children.items():
        field = key.strip().lower()
        if field in FIELDS and field not in for_every_scenario:
            for_every_scenario[field] = child
        elif isinstance(child.value, dict):
            yield _cell(child, key.strip(), child.fields((), FIELDS))
        elif nearest(key, FIELDS, NEAR_MISS):
            child.fail(unknown_name("key", key, FIELDS))
        else:
            child.fail(f"expected model, effort, or a scenario such as `{key}: {{model: ..., effort: ...}}`.")
    # An empty target is read as a cell too, which reports that it sets nothing.
    is_empty = target.value == {} or not target.given
    if for_every_scenario or is_empty:
        yield _cell(target, None, for_every_scenario)


def _cell(node: Node, scenario: str | None, fields: Mapping[str, Node]) -> _Cell:
    model = _name_in(fields.get("model"))
    effort = _name_in(fields.get("effort"))
    # Any other key is a scenario, or has been reported already.
    has_other_keys = node.given and any(key.lower() not in FIELDS for key in node.value)
    if model is None and effort is None and not has_other_keys:
        node.fail("neither model nor effort is given. Set one, or remove this.")
    return _Cell(scenario, model, effort, node)


def _name_in(field: Node | None) -> str | None:
    if field is None or not field.given:
        return None
    return field.name().strip() or None
