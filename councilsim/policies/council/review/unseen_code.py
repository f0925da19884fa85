"""A change to the TypeScript outside the tables, whose effect councilsim cannot see."""

from collections.abc import Iterator
from hashlib import sha256

from councilsim.core.findings import ERROR, Finding
from councilsim.core.words import first_few
from councilsim.policies.council.rules.spec import Spec, TypeScript

DIGEST_LENGTH = 12


def unseen_code(old: Spec, new: Spec) -> Iterator[Finding]:
    """A finding if the code outside the tables differs, or goes through tables whose rows are in another order."""
    before = old.typescript
    after = new.typescript
    if before is None or after is None:
        return
    if after.sees_order and _has_reordered_rows(old, new):
        digest = sha256(repr((after.code, _row_keys(new))).encode()).hexdigest()
        yield code_finding("Other code goes through the tables, whose rows are in another order", new.name, digest)
    if before.code != after.code:
        yield _edited_code(before, after, new.name)


def code_finding(what_changed: str, where: str, digest: str) -> Finding:
    """The finding about changed code. Its subject is the new code's digest, so accepting it accepts no other."""
    return Finding(
        code="unseen-code",
        severity=ERROR,
        message=f"{what_changed}, and councilsim cannot see what that does.",
        where=where,
        subject=f"code {digest[:DIGEST_LENGTH]}",
        example="It may route a job in a way that the tables do not show.",
        remedy="Review that code yourself, and accept it. Any later edit to it needs a new acceptance.",
        certain=False,
    )


def _edited_code(before: TypeScript, after: TypeScript, file_name: str) -> Finding:
    old_digests = {declaration.digest for declaration in before.declarations}
    new_names = {declaration.name for declaration in after.declarations}
    edited = [declaration for declaration in after.declarations if declaration.digest not in old_digests]
    edited_names = [declaration.name for declaration in edited]
    removed_names = [declaration.name for declaration in before.declarations if declaration.name not in new_names]
    what = first_few(dict.fromkeys(edited_names + removed_names)) or "its order"
    where = f"{file_name}, line {edited[0].line}" if edited else file_name
    return code_finding(f"Code outside the tables changed ({what})", where, after.code)


def _row_keys(spec: Spec) -> list[list[object]]:
    """For each table, the keys of its rows in order."""
    return [list(table) for table in (spec.providers, spec.models, spec.jobs, spec.picks)]


def _has_reordered_rows(old: Spec, new: Spec) -> bool:
    """Whether the rows that both sides have stand in another order, in any table."""
    for old_keys, new_keys in zip(_row_keys(old), _row_keys(new)):
        common = set(old_keys) & set(new_keys)
        old_order = [key for key in old_keys if key in common]
        new_order = [key for key in new_keys if key in common]
        if old_order != new_order:
            return True
    return False
