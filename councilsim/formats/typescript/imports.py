"""The files that `model-council.ts` takes values from. The resolver may call them, so a change there is unseen."""

import os
from collections.abc import Callable, Iterator
from hashlib import sha256

from councilsim import limits
from councilsim.council.spec import TypeScript
from councilsim.errors import InputError
from councilsim.formats.files import File, read_file
from councilsim.formats.typescript.digest import shape
from councilsim.formats.typescript.parse import parse
from councilsim.formats.typescript.syntax import Refusal

ENDINGS = (".ts", ".tsx", ".mts", "", ".js", ".mjs", "/index.ts", "/index.js")


def changed_imports(typescript: TypeScript, at_base: Callable[[File], File | None]) -> Iterator[tuple[File, str]]:
    """Each file that is imported by a relative path, at any remove, and whose code changed. With it comes a digest."""
    waiting = list(_paths(typescript.path, typescript.imports))
    seen = {os.path.normpath(typescript.path)}
    while waiting:
        path = waiting.pop()
        if path in seen:
            continue
        seen.add(path)
        limits.within(len(seen), limits.IMPORTED_FILES, f"{typescript.path}: imported files", "Import less into it.")
        now = read_file(path)
        digest, sources = _read(now)
        waiting += _paths(path, sources)
        before = at_base(now)
        if before is None or (before.data != now.data and _read(before)[0] != digest):
            yield now, digest


def _paths(importer: str, sources: tuple[str, ...]) -> Iterator[str]:
    for source in sources:
        if source.startswith("."):
            written = os.path.normpath(os.path.join(os.path.dirname(importer), source))
            # TypeScript's own files are imported under the names of what they compile to.
            stems = (written.removesuffix(".js").removesuffix(".mjs"), written)
            candidates = (stem + ending for stem in stems for ending in ENDINGS)
            yield from [path for path in candidates if os.path.isfile(path)][:1]


def _read(file: File) -> tuple[str, tuple[str, ...]]:
    """A digest of a file's code without its layout and types, and the modules that it takes values from."""
    try:
        program = parse(file)
    except (Refusal, InputError):
        return file.origin.sha256, ()
    sources = tuple(part.fields["source"].text for part in program.items if "source" in part.fields)
    return sha256(shape(program).encode()).hexdigest(), sources
