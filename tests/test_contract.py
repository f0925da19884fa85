"""Every verb, format, command and report, on every kind: the real ones, and a toy that this file alone defines."""

import csv
import io
import json
import socket
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import pandas as pd
import pytest

import councilsim as cs
from councilsim.core.errors import known_name
from councilsim.core.findings import ERROR, Finding
from councilsim.core.kind import Kind, Reader
from councilsim.core.policy import Change, Policy, Run, Subject
from councilsim.io.tables import read_table
from councilsim.policies import KINDS
from councilsim.render.result import show
from tests.support import DATA, edited, refusal, rows_of

# The toy: a file of `job = model` lines. Its cases are a table of jobs.


@dataclass(frozen=True)
class Pins(Policy):
    models: dict
    origins: tuple = field(default=(), compare=False)

    kind = "pinboard"

    def catalogue(self):
        return pd.DataFrame({"job": list(self.models), "model": list(self.models.values())})

    def sweep(self, cases=None):
        jobs = list(self.models if cases is None else cases["job"])
        return pd.DataFrame({"job": jobs, "model": [self.models.get(job) for job in jobs]})

    def explain_words(self, words, cases, options):
        return show(self.sweep({"job": [known_name("job", word, self.models) for word in words]}))

    def run(self, cases=None):
        return PinsRun(self, cases)

    def change_from(self, old, cases, old_cases):
        return PinsChange(old.run(old_cases), self.run(cases))

    def blank(self):
        return replace(self, models={}, origins=())

    def read_cases(self, files, others=()):
        return read_table(files.files[""])


@dataclass
class PinsRun(Run):
    pins: Pins
    cases: object

    def origins(self):
        return self.pins.origins

    def findings(self):
        unpinned = [job for job, model in self.pins.models.items() if not model]
        return [
            Finding("unpinned", ERROR, f"{job} has no model.", "the pins", job, "It fails.", "Pin it.")
            for job in unpinned
        ]

    def subjects(self, selections):
        return {"sweep": lambda: Subject(self.pins.sweep(self.cases), keys=("job",))}


@dataclass
class PinsChange(Change):
    before: PinsRun
    after: PinsRun

    def frame(self):
        old, new = (run.pins.catalogue().astype(object) for run in (self.before, self.after))
        both = old.merge(new, "outer", "job", suffixes=("_old", "_new"))
        return both[both["model_old"] != both["model_new"]]

    def summary(self):
        return f"{len(self.frame())} moved" if len(self.frame()) else None


def read_pins(source, options):
    lines = (line.partition("=") for line in source.file.text().splitlines())
    return Pins({job.strip(): model.strip() for job, _, model in lines}, (source.file.origin,))


PINBOARD = Kind("pinboard", [Reader((".pins",), "a pinboard", read_pins)])


@pytest.fixture(autouse=True)
def with_the_toy():
    KINDS.append(PINBOARD)
    yield
    KINDS.remove(PINBOARD)


class Example(NamedTuple):
    """A policy and its cases. Editing `old` to `new` moves the case that `words` name from one model to another."""

    name: str
    text: str
    cases_name: str
    cases: str
    words: tuple
    old: str
    new: str
    model_old: str
    model_new: str


EXAMPLES = {
    "router": Example(
        "fallbacks.csv",
        "job,model,fallback\ndraft,a/big,b/other\ntag,a/small,\n",
        "overrides",
        "override_set,job,model\nkeen,draft,a/huge\n",
        ("tag",),
        "a/small",
        "a/tiny",
        "a/small",
        "a/tiny",
    ),
    "council": Example(
        "council.ts",
        (DATA / "model-council.ts").read_text(),
        "overrides",
        "override_set,job,effort\nkeen,lens-draft,xhigh\n",
        ("lens-draft", "both"),
        '"lens-draft": pick("opus-4.8"',
        '"lens-draft": pick("haiku"',
        "opus-4.8",
        "haiku",
    ),
    "matrix": Example(
        "rules.yaml",
        "- {id: default, selector: {}, target: big}\n- {id: fast, selector: {phase: triage}, target: small}\n",
        "cases",
        "phase\ntriage\ndraft\n",
        ("phase=triage",),
        "small",
        "tiny",
        "small",
        "tiny",
    ),
    "chain": Example(
        "config.toml",
        '[defaults]\nmodel = "big"\n[profiles.coder]\nmodel = "small"\n',
        "cases",
        "profile\ncoder\ndefault\n",
        ("profile=coder",),
        "small",
        "tiny",
        "small",
        "tiny",
    ),
    "pinboard": Example(
        "jobs.pins",
        "draft = big\ntag = small\n",
        "cases",
        "job\ntag\ndraft\n",
        ("tag",),
        "small",
        "tiny",
        "small",
        "tiny",
    ),
}


def test_every_kind_has_an_example():
    assert [kind.name for kind in KINDS] == list(EXAMPLES)


@pytest.fixture(params=EXAMPLES)
def example(request, git, write, monkeypatch):
    """A project whose policy is edited since main, with the old policy beside it. No socket can be opened."""
    example = EXAMPLES[request.param]
    monkeypatch.delattr(socket, "socket")
    write(example.name, example.text)
    write(f"old/{example.name}", example.text)
    write("cases.csv", example.cases)
    write("rules/never.json", [{"name": "never", "expect": {"model": {"not": example.model_new}}}])
    write("councilsim.toml", f'policy = "{example.name}"\n{example.cases_name} = "cases.csv"\n')
    git.commit()
    write(example.name, edited(example.text, example.old, example.new))
    return example


def moves(rows):
    return {(row["model_old"], row["model_new"]) for row in rows}


def never_on(model):
    return {"name": "never", "where": {"model": model}, "expect": {"model": {"not": model}}}


def test_load(example):
    new = cs.load(example.name)
    assert cs.load(example.name, "main") == cs.load(f"main:{example.name}") == cs.load(f"old/{example.name}") != new
    assert cs.load_project().policy == new
    assert len(new.catalogue()) > 0
    assert example.model_new in set(new.sweep(cs.load_project().cases)["model"])


def test_check_and_expect(example):
    assert cs.check(example.name, "cases.csv").ok
    assert cs.load_project().check().ok
    rule = never_on(example.model_new)
    assert [f.code for f in cs.check(example.name, cases="cases.csv", expect=rule) if f.severity == "error"] == [
        "expectation"
    ]
    with pytest.raises(cs.ExpectationError) as raised:
        cs.expect(example.name, rule, "cases.csv")
    assert set(raised.value.rows["model"]) == {example.model_new}


def test_diff(example):
    old = f"old/{example.name}"
    for diff in (cs.diff(old, example.name), cs.diff(old, example.name, "cases.csv"), cs.load_project().diff("main")):
        assert (diff.outcome, moves(rows_of(diff.frame()))) == ("safe", {(example.model_old, example.model_new)})
        assert all(diff.verdict in diff.render(format) for format in ("text", "markdown", "html"))
    assert cs.diff(old, old, "cases.csv").verdict.startswith("No change")
    broken = cs.diff(old, example.name, "cases.csv", expect="rules/never.json")
    assert broken.outcome == "unsafe"
    accept = [{"code": f.code, "subject": f.subject, "reason": "Meant."} for f in broken.introduced]
    assert cs.diff(old, example.name, "cases.csv", expect="rules/never.json", accept=accept).outcome == "safe"


def test_a_policy_that_the_base_lacks_is_all_new(example, write, cli):
    ran = cli("diff", "--base", "main", write(f"other/{example.name}", example.text), "--format", "json")
    assert (ran.code, ran.json["compared"][0]["old"]) == (0, None)
    assert ran.json["changes"]


def test_two_kinds_are_never_compared(example, write):
    for name, other in EXAMPLES.items():
        if other is not example:
            said = refusal(cs.diff, write(f"other/{other.name}", other.text), example.name)
            assert said.startswith(f"a {name} cannot be compared with a {cs.load(example.name).kind}.")


@pytest.mark.parametrize("command", ["sweep", "explain", "catalogue", "check", "diff"])
def test_every_command_in_every_format(example, cli, command, tmp_path):
    arguments = {"explain": example.words, "diff": ("--base", "main"), "check": ("--expect", "rules/never.json")}.get(
        command, ()
    )
    ran = {format: cli(command, *arguments, "--format", format) for format in ("text", "markdown", "json", "csv")}
    assert {each.code for each in ran.values()} == {1 if command == "check" else 0}
    rows = ran["json"].json[{"diff": "changes", "check": "findings"}.get(command, "rows")]
    table = list(csv.DictReader(io.StringIO(ran["csv"].out)))
    assert [list(row) for row in table] == [list(row) for row in rows] != []
    if command == "catalogue":
        assert rows == rows_of(cs.load(example.name).catalogue())
    else:
        assert all(example.model_new in each.out for each in ran.values())

    for suffix in ("jsonl", "parquet"):
        cli(command, *arguments, "-o", f"out.{suffix}")
    assert [json.loads(line) for line in (tmp_path / "out.jsonl").read_text().splitlines()] == rows
    assert pd.read_parquet("out.parquet").shape == (len(rows), len(rows[0]))


@pytest.mark.parametrize("suffix", ["html", "md"])
def test_reports(example, cli, tmp_path, suffix):
    assert cli("report", "--base", "main", "-o", f"command.{suffix}").code == 0
    cs.load_project().report("main").save(f"python.{suffix}")
    text = (tmp_path / f"command.{suffix}").read_text()
    assert text == (tmp_path / f"python.{suffix}").read_text()
    assert all(words in text for words in ("Safe to merge", example.model_new, example.name))
    assert "Something needs mending" in str(cs.report(example.name, "cases.csv", expect="rules/never.json"))


def test_an_option_of_another_kind_is_refused(example, cli):
    kind = cs.load(example.name).kind
    flag, owner = (("--strict",), "chain") if kind == "council" else (("--workload", "first-review"), "council")
    ran = cli("diff", "--base", "main", *flag)
    assert (ran.code, ran.err) == (2, f"error: {flag[0]} needs a {owner}, and this is a {kind}. Leave it out.\n")
