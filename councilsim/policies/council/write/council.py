"""A council's edits, made in its own file."""

from dataclasses import replace

from councilsim.core.file import File
from councilsim.core.tree import MISSING, differences
from councilsim.io.documents import read_tree
from councilsim.io.editing.changes import Changes
from councilsim.io.editing.rewrite import Rewrite
from councilsim.policies.council.council import Council
lazy from councilsim.policies.council.typescript.patch import patched


def council_rewrites(file: File, before: Council, after: Council) -> list[Rewrite]:
    """The file that holds `before`, edited to hold `after`. A native one changes where their documents differ."""
    if after.typescript is not None:
        # The file's comments may have changed since it was read.
        return [Rewrite(file, patched(replace(after, typescript=after.typescript._replace(text=file.data))))]

    (top,) = read_tree(file).elements()
    changes = Changes()
    for path, _, new in differences(before.as_document(), after.as_document()):
        node = top
        for step in path:
            node = node.items()[step] if isinstance(step, int) else node.field(step)
        if new is MISSING:
            changes.remove(node)
        else:
            changes.set(node, new)
    return changes.rewrites()
