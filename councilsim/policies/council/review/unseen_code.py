"""A change to the TypeScript outside the tables, whose effect councilsim cannot see."""

from collections.abc import Iterator
from hashlib import sha256

from councilsim.core.findings import ERROR, Finding
from councilsim.core.words import first_few
from councilsim.policies.council.rules.spec import Spec

DIGEST_LENGTH = 12


def unseen_code(old: Spec, new: Spec) -> Iterator[Finding]:
    """A finding if that code differs. Its subject is the new code's digest, so accepting it accepts no other."""
    before = old.typescript
    after = new.typescript
    if before is None or after is None:
        return
    if after.sees_order and any(_is_reordered(was, now) for was, now in zip(_rows(old), _rows(new))):
        digest = sha256(repr((after.code, _rows(new))).encode()).hexdigest()
        yield code_finding("Other code goes through the tables, whose rows are in another order", new.name, digest)
    if before.code == after.code:
        return
    old_digests = {declaration.digest for declaration in before.declarations}
    new_names = {declaration.name for declaration in after.declarations}
    edited = [declaration for declaration in after.declarations if declaration.digest not in old_digests]
    removed = [declaration.name for declaration in before.declarations if declaration.name not in new_names]
    names = first_few(dict.fromkeys([*(declaration.name for declaration in edited), *removed]))
    where = f"{new.name}, line {edited[0].line}" if edited else new.name
    yield code_finding(f"Code outside the tables changed ({names or 'its order'})", where, after.code)


def _rows(spec: Spec) -> list[list[object]]:
    return [list(table) for table in (spec.providers, spec.models, spec.jobs, spec.picks)]


def _is_reordered(old: list[object], new: list[object]) -> bool:
    common = set(old) & set(new)
    return [row for row in old if row in common] != [row for row in new if row in common]


def code_finding(what_changed: str, where: str, digest: str) -> Finding:
    """The finding about changed code with this digest."""
    return Finding(
        "unseen-code",
        ERROR,
        f"{what_changed}, and councilsim cannot see what that does.",
        where,
        f"code {digest[:DIGEST_LENGTH]}",
        "It may route a job in a way that the tables do not show.",
        "Review that code yourself, and accept it. Any later edit to it needs a new acceptance.",
        certain=False,
    )
