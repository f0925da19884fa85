"""The files that `model-council.ts` takes values from. The resolver may call them, so a change there is unseen."""

import os
from collections.abc import Callable, Iterator
from hashlib import sha256
from pathlib import Path

from councilsim.core import limits
from councilsim.core.errors import InputError
from councilsim.core.file import File
from councilsim.io.typescript.parse import parse
from councilsim.io.typescript.syntax import Refusal, Syntax
from councilsim.policies.council.rules.spec import TypeScript
from councilsim.policies.council.typescript.digest import shape

ENDINGS = (".ts", ".tsx", ".mts", "", ".js", ".mjs", "/index.ts", "/index.js")
# The usual aliases for the top of a project's own source.
ALIASES = ("@/", "~/")

FileAt = Callable[[str], File | None]


def imported_code(typescript: TypeScript, file_at: FileAt) -> dict[str, str]:
    """For each of the project's files that is imported, at any remove: a digest of its code, and its name.

    An import that leads nowhere has a digest too, so that a file that goes missing is a change.
    """
    council = File(typescript.path, typescript.path, typescript.text)
    found: dict[str, str] = {}
    waiting = [(council.path, _sources(parse(council)))]
    seen = {os.path.normpath(council.path)}
    while waiting:
        importer, sources = waiting.pop()
        for source in sources:
            file = next(filter(None, map(file_at, _candidates(importer, source))), None)
            if file is None:
                found[sha256(source.encode()).hexdigest()] = f"{source}, which cannot be found"
            elif file.path not in seen:
                seen.add(file.path)
                limits.within(len(seen), limits.IMPORTED_FILES, f"{council.name}: imported files", "Import less.")
                digest, own_sources = _read(file)
                found[digest] = file.name
                waiting.append((file.path, own_sources))
    return found


def _candidates(importer: str, source: str) -> Iterator[str]:
    if source.startswith(ALIASES):
        targets = [os.path.join(folder, source[2:]) for folder in Path(os.path.abspath(importer)).parents]
    else:
        targets = [os.path.join(os.path.dirname(importer), source)]
    for target in map(os.path.relpath, targets):
        # TypeScript's own files are imported under the names of what they compile to.
        stem = target.removesuffix(".js").removesuffix(".mjs")
        yield from (stem + ending for ending in ENDINGS)


def _read(file: File) -> tuple[str, list[str]]:
    """A digest of a file's code without its layout and types, and the modules that it takes values from."""
    try:
        program = parse(file)
    except Refusal, InputError:
        return file.origin.sha256, []
    return sha256(shape(program).encode()).hexdigest(), _sources(program)


def _sources(program: Syntax) -> list[str]:
    """What is named in an `import`, an `export ... from` or a `require`, but for packages."""
    sources = [statement.fields["source"].text for statement in program.items if "source" in statement.fields]
    for call in (part for part in program.walk() if part.kind == "call_expression"):
        function = call.fields["function"]
        if "import" in (function.kind, function.text) or function.text == "require":
            sources += [item.text for item in call.fields["arguments"].items[:1] if item.kind == "string"]
    return [source for source in sources if source.startswith((".", *ALIASES)) and source.isprintable()]
