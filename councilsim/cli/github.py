"""A gate's answer for GitHub Actions: annotations on the lines, the verdict in the log, and the job's summary."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from councilsim.core.blocks import BAD, Block, Items, Text
from councilsim.core.errors import MOST_PROBLEMS, InputError
from councilsim.core.findings import ERROR, NOTE, WARNING, Finding
from councilsim.core.words import clipped, for_a_log, printable
from councilsim.io.documents import read_tree
from councilsim.io.files import cannot, read_file
from councilsim.io.git import Repository
from councilsim.render.plain import as_comment
from councilsim.review.diff import Diff
from councilsim.review.findings import Findings

COMMAND_OF_SEVERITY = {ERROR: "error", WARNING: "warning", NOTE: "notice"}
# GitHub shows only a few of a step's annotations. The summary has the rest.
MOST_ANNOTATIONS = 50
LONGEST_MESSAGE = 2_000
# What may follow a file's name in a place: a line, a path of keys, or in an error its message.
AFTER_THE_FILE = re.compile(r", line (?P<line>\d+)| \((?P<keys>[^()]*)\)|: |$")


def on_a_gate(answer: object) -> str:
    """The log of a diff or a check. It also adds the whole answer to the job's summary."""
    assert isinstance(answer, Diff | Findings)
    _add_to_summary(answer.blocks())
    if isinstance(answer, Diff):
        findings, verdict = answer.introduced, [answer.verdict, answer.reason, *answer.notes]
    else:
        findings, verdict = answer, [f"{answer.tally}."]
    annotations = list(map(_about_a_finding, findings.items[:MOST_ANNOTATIONS]))
    return "".join(f"{line}\n" for line in (*(for_a_log(printable(line)) for line in verdict), *annotations))


def on_bad_input(error: InputError) -> str:
    """The same for input that could not be read, so that the pull request shows why the job failed."""
    problems = error.problems[:MOST_PROBLEMS]
    with suppress(InputError):
        _add_to_summary([Text("councilsim cannot read its input.", BAD), Items([[problem] for problem in problems])])
    return "".join(f"{_annotation('error', 'bad input', problem, [problem])}\n" for problem in problems)


def _add_to_summary(blocks: Sequence[Block]) -> None:
    if path := os.environ.get("GITHUB_STEP_SUMMARY"):
        try:
            with open(path, "a", encoding="utf-8", errors="backslashreplace") as summary:
                summary.write(as_comment(blocks) + "\n")
        except OSError as error:
            raise cannot("write", path, error) from None


def _about_a_finding(finding: Finding) -> str:
    in_set = "" if finding.override_set is None else f" In {finding.override_set}."
    lines = [finding.message + in_set, finding.example, f"Remedy: {finding.remedy}"]
    return _annotation(COMMAND_OF_SEVERITY[finding.severity], finding.code, finding.where, lines)


def _annotation(command: str, title: str, where: str, lines: Sequence[str]) -> str:
    properties = {**dict(_place(where)), "title": f"councilsim: {title}"}
    if "file" not in properties and where not in lines:
        lines = [*lines, f"At {where}."]
    written = ",".join(f"{name}={_escaped(value, ':,')}" for name, value in properties.items())
    message = "\n".join(clipped(printable(line), LONGEST_MESSAGE) for line in lines if line)
    return f"::{command} {written}::{_escaped(message)}"


def _escaped(text: str, more: str = "") -> str:
    """As GitHub's toolkit escapes a command's message, and with `more`, its properties."""
    return re.sub(f"[%\r\n{more}]", lambda mark: f"%{ord(mark.group()):02X}", text).replace("##[", "## [")


def _place(where: str) -> Iterator[tuple[str, str]]:
    """The `file` and `line` that a place names, if the file is in the checkout. Its path starts at the top."""
    for after in AFTER_THE_FILE.finditer(where):
        name = where[: after.start()]
        if os.path.isfile(name):
            path = Path(os.path.realpath(name))
            repository = Repository.around(os.curdir) or Repository(Path.cwd())
            if path.is_relative_to(repository.root):
                yield "file", path.relative_to(repository.root).as_posix()
                if line := after["line"] or _line_of_keys(name, after["keys"]):
                    yield "line", str(line)
            return


def _line_of_keys(path: str, keys: str | None) -> int | None:
    """JSON is read without its lines, so a place in it is a path of keys. This follows that as far as it leads."""
    if keys is None or not path.lower().endswith(".json"):
        return None
    (node,) = read_tree(read_file(path)).elements()
    for key in re.findall(r"[^.\[\]]+", keys):
        children = {str(child.key): child for child in node.elements()} | node.members()
        node = children.get(key, node)
    return node.line
