"""A draft's edited picks as a patch to the `model-council.ts` that it was read from."""

import json
import re
from dataclasses import replace
from difflib import unified_diff

from tree_sitter import Node

from councilsim.council.council import Council
from councilsim.council.spec import Pick
from councilsim.errors import InputError
from councilsim.formats.files import File
from councilsim.formats.git import path_from_root
from councilsim.formats.typescript.evaluate import Members, Module
from councilsim.formats.typescript.read import read_typescript
from councilsim.formats.typescript.syntax import field, parts, text_of, unwrapped

# The bytes from `start` to `end` become `text`.
Splice = tuple[int, int, str]


def patch(draft: Council) -> str:
    """A patch for `git apply`, with its path from the repository's root. Empty if no pick was edited."""
    if draft.typescript is None:
        raise InputError(f"{draft.name} is not TypeScript, so there is nothing to patch. Save it as a council instead.")
    path = path_from_root(draft.typescript.path)
    old, new = (re.findall(r"[^\n]*\n|[^\n]+", data.decode()) for data in (draft.typescript.text, patched(draft)))
    end = "\t" if " " in path else ""
    lines = unified_diff(old, new, f"a/{path}{end}", f"b/{path}{end}")
    body = "".join(line if line.endswith("\n") else line + "\n\\ No newline at end of file\n" for line in lines)
    return body and f"diff --git a/{path} b/{path}\n{body}"


def patched(draft: Council) -> bytes:
    """Mend one cell at a time and read the file again, since tables may share picks through spreads and names."""
    assert draft.typescript is not None
    file = File(draft.typescript.path, draft.name, draft.typescript.text)
    for _ in range((len(draft.picks) + 1) * (len(draft.scenarios) + 3)):
        now = read_typescript(file, draft)
        if replace(now, picks=draft.picks, default=draft.default) != draft or now.picks.keys() - draft.picks.keys():
            break
        module = Module(file)
        if cell := next((cell for cell, pick in draft.picks.items() if now.picks.get(cell) != pick), None):
            splices = _set_pick(module, *cell, draft.picks[cell])
        elif now.default != draft.default:
            splices = _set_default(module, draft)
        else:
            return file.data
        data = file.data
        for start, end, text in sorted(splices, reverse=True):
            data = data[:start] + text.replace("\n", "\r\n" if b"\r\n" in data else "\n").encode() + data[end:]
        file = file._replace(data=data)
    raise InputError("a patch can change picks alone, and this draft changes more. Save it as a council instead.")


def _set_pick(module: Module, scenario: str, job: str, pick: Pick) -> list[Splice]:
    tables = module.constant("ASSIGNMENT_TABLES").data
    table = tables[scenario].data
    quote = "'" if text_of(module.root).count("'") > text_of(module.root).count('"') else '"'
    model, effort = (_quoted(text, quote) for text in pick)
    written, key = f"pick({model}, {effort})", _quoted(job, quote)
    if table.literal.type != "object" or sum(other.data is table for other in tables.values()) > 1:
        member = tables[scenario].node
        return [_value_of(member, f"{{ ...{text_of(field(member, 'value'))}, {key}: {written} }}")]
    if job not in table or table[job].node.parent != table.literal:
        return _appended(table.literal, f"{key}: {written}")
    member, old = table[job].node, table[job].data
    if old.literal == unwrapped(field(member, "value")):
        nodes = [field(old[name].node, "value") for name in Pick._fields]
        if all(node.type == "string" and member.start_byte < node.start_byte < member.end_byte for node in nodes):
            changed = [(node, new) for node, name, new in zip(nodes, Pick._fields, pick) if old[name].data != new]
            return [(node.start_byte, node.end_byte, _quoted(new, text_of(node)[0])) for node, new in changed]
    return [_value_of(member, written)]


def _set_default(module: Module, draft: Council) -> list[Splice]:
    default: Members = module.constant("DEFAULT_HARNESS_DEFAULT").data
    wanted = {"harness": draft.harness_of(draft.default.model), **draft.default._asdict()}
    stale = {key: _quoted(text, '"') for key, text in wanted.items() if key not in default or default[key].data != text}
    if default.literal.type == "object" and all(
        k in default and default[k].node.parent == default.literal for k in stale
    ):
        return [_value_of(default[key].node, text) for key, text in stale.items()]
    value = field(module.declared["DEFAULT_HARNESS_DEFAULT"][0], "value")
    members = ", ".join(f"{key}: {json.dumps(text)}" for key, text in wanted.items())
    return [(value.start_byte, value.end_byte, f"{{ {members} }}")]


def _value_of(member: Node, text: str) -> Splice:
    value = field(member, "value")
    return value.start_byte, value.end_byte, text if member.type == "pair" else f"{text_of(member)}: {text}"


def _appended(literal: Node, member: str) -> list[Splice]:
    """Add a last member, on a line of its own where the object has several."""
    closing, members = literal.children[-1], parts(literal)
    before = literal.children[-2]
    if not members:
        return [(closing.start_byte, closing.start_byte, f" {member} ")]
    last = members[-1]
    if before.end_point[0] == closing.start_point[0]:
        return [(last.end_byte, last.end_byte, f", {member}")]
    has_comma = any(child.type == "," and child.start_byte >= last.end_byte for child in literal.children)
    line = closing.start_byte - closing.start_point[1]
    added = (line, line, f"{' ' * last.start_point[1]}{member},\n")
    return [added] if has_comma else [added, (last.end_byte, last.end_byte, ",")]


def _quoted(text: str, quote: str) -> str:
    return quote + json.dumps(text, ensure_ascii=False)[1:-1].replace("'", "\\'" if quote == "'" else "'") + quote
