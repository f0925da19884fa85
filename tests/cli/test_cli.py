import csv
import io
import os
import signal
import socket
import subprocess
import sys

import pandas as pd
import pytest

import councilsim as cs
from councilsim.io import progress
from tests.support import DATA, TABLES, rows_of

COMMAND = [sys.executable, "-m", "councilsim"]
TS, PROPOSED, HOSTS = DATA / "model-council.ts", DATA / "model-council-proposed.ts", DATA / "hosts"
MATRIX, CONTEXTS = DATA / "matrix/rules.yaml", DATA / "matrix/contexts.csv"
CONFIG, REQUESTS, LEDGER = DATA / "chain/config.toml", DATA / "chain/requests.csv", DATA / "simulated-ledger.jsonl"
TEAM = DATA / "team-council.yaml"

PRINTING = [
    (0, "rows", ["sweep", TS, "--overrides", DATA / "overrides", "--installed", "codex,omp"]),
    (0, "rows", ["sweep", TEAM, "--single-edits", "--grid", "light", "--grid", "answer"]),
    (0, "rows", ["sweep", MATRIX, "--values", "phase=triage,draft", "--values", "skill=docs"]),
    (0, "rows", ["sweep", CONFIG, "--project", DATA / "chain/project.toml", "--strict"]),
    (0, "rows", ["explain", "round-report", "codex-only"]),
    (0, "rows", ["explain", TS, "diff-ingest", "both", "--overrides", HOSTS, "--set", "stock"]),
    (0, "rows", ["explain", MATRIX, "skill=docs", "skill=security-review", "phase=draft"]),
    (0, "rows", ["explain", CONFIG, "profile=coder"]),
    (0, "rows", ["seats", "--overrides", HOSTS, "--omp"]),
    (0, "rows", ["seats", TEAM, "--loss"]),
    (0, "rows", ["crossings", "--overrides", DATA / "overrides", "--disagreeing"]),
    (0, "rows", ["catalogue"]),
    (1, "changes", ["diff", TS, PROPOSED, "--overrides", HOSTS, "--workload", "pull-request", "--ledger", LEDGER]),
    (1, "changes", ["diff", TS, TEAM]),
    (0, "changes", ["diff", "--old-overrides", HOSTS, "--overrides", DATA / "overrides"]),
    (0, "changes", ["diff", MATRIX, DATA / "matrix/rules-proposed.yaml", "--cases", CONTEXTS]),
    (1, "changes", ["diff", CONFIG, DATA / "chain/project.toml"]),
    (1, "findings", ["check", "--overrides", HOSTS]),
    (0, "findings", ["check", DATA / "matrix/rules-proposed.yaml", "--cases", CONTEXTS]),
    (0, "rows", ["budget", "--overrides", HOSTS, "--ceiling", "0-3,none"]),
    *[(0, "rows", ["budget", "--table", table]) for table in ("steps", "distribution", "smallest-ceiling", "tier")],
    (0, "rows", ["simulate", "--seed", "3"]),
    (1, "rows", ["replay", LEDGER, "--overrides", HOSTS]),
    (0, "rows", ["measure", LEDGER, "--workload", DATA / "review.yaml"]),
    (0, "rows", ["roles", "show", HOSTS / "deep-review.json", "--provider", "codex"]),
    (0, "changes", ["roles", "welcome", HOSTS / "stock.json", "codex", "--dry-run"]),
]


@pytest.mark.parametrize(("code", "key", "arguments"), PRINTING)
def test_every_command_in_every_format_with_no_network(cli, monkeypatch, code, key, arguments):
    monkeypatch.delattr(socket, "socket")
    ran = {format: cli(*arguments, "--format", format) for format in ("text", "markdown", "json", "csv")}
    assert {each.code for each in ran.values()} == {code}
    assert all(each.out.strip() for each in ran.values())
    document, table = ran["json"].json, list(csv.DictReader(io.StringIO(ran["csv"].out)))
    assert document["version"] == 1
    assert len(document[key]) == len(table) > 0
    assert list(document[key][0]) == list(table[0])


def test_json_and_parquet_are_exact_and_csv_holds_no_formula(council, write, cli, tmp_path):
    names = ["=1+1", "+a", "-b", "@c", 'say "hi", twice', "a;=b", "é"]
    path = write("s.json", {name: {} for name in names})
    assert cli("sweep", "--overrides", path, "--format", "json").json["rows"] == rows_of(
        council.sweep(cs.load_overrides(path))
    )
    cli("sweep", "--overrides", path, "-o", tmp_path / "out.parquet")
    assert rows_of(pd.read_parquet(tmp_path / "out.parquet")) == rows_of(council.sweep(cs.load_overrides(path)))
    table = pd.read_csv(io.StringIO(cli("sweep", "--overrides", path, "--format", "csv").out))
    assert table["override_set"].unique().tolist()[1:] == [f"'{name}" for name in names[:4]] + names[4:]


def test_a_large_sweep_streams_to_one_file(cli, tmp_path):
    assert (
        cli("sweep", "--grid", "light", "--grid", "heavy", "--grid", "lens-draft", "-o", tmp_path / "o.parquet").code
        == 0
    )
    frame = pd.read_parquet(tmp_path / "o.parquet", columns=["override_set"])
    assert (len(frame), frame["override_set"].nunique()) == (252 * (28**3 + 1), 28**3 + 1)


def test_edit_writes_a_council_or_a_patch(council, cli, tmp_path):
    pick = ("--pick", "lens-draft", "both", "haiku", "low")
    cli(
        "edit",
        *pick,
        "--retire",
        "gpt-5.5",
        "haiku",
        "--remove-job",
        "adjudication",
        "--add-job",
        "new",
        "light",
        "-o",
        tmp_path / "c.yaml",
    )
    assert cs.load(tmp_path / "c.yaml") == council.with_job("new", "light").with_pick(*pick[1:]).retire(
        "gpt-5.5", "haiku"
    ).without_job("adjudication")
    cli("edit", TS, *pick, "-o", tmp_path / "c.patch")
    assert '+  "lens-draft": pick("haiku", "low"),' in (tmp_path / "c.patch").read_text()


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["sweep", "missing.ts"], "missing.ts: cannot read it: no such file"),
        (["sweep", DATA], "cannot read it: is a directory"),
        (["sweep", DATA / "review.yaml"], "this is a workload, not a policy"),
        (["sweep", DATA / "overrides/what-ifs.yaml"], "give it with --overrides"),
        (["sweep", DATA / "expectations.yaml"], "'id' is missing"),
        (["sweep", CONTEXTS], "If this is a file of cases"),
        (["sweep", MATRIX, "--overrides", HOSTS], "a matrix has no overrides"),
        (["sweep", MATRIX, "--cases", REQUESTS], "no column is one of agent"),
        (["sweep", "--format", "xml"], "'xml' is not one of"),
        (["sweep", TEAM, "--overrides", DATA / "overrides", "--format", "json"], "unknown job 'lens-draft'"),
        (["sweep", "-o", "out.xlsx"], "does not write that format"),
        (["sweep", "--scenario", "bothh"], "Did you mean 'both'?"),
        (["sweep", "--values", "a=b"], "--values needs a matrix, and this is a council"),
        (["sweep", "-o", "/no/such/folder/out.csv"], "cannot write it: no such file"),
        (["seats", MATRIX], "seats needs a council, and this is a matrix"),
        (["explain", "lens-draft"], "explains a job in a scenario"),
        (["budget", "--ceiling", "-1"], "'-1' cannot be a ceiling"),
        (["budget", "--ceiling", "0-99999999999"], "from 1 to 10,000 ceilings"),
        (["budget", "--workload", TS], "expected a YAML or JSON file"),
        (["replay", CONTEXTS], "not a ledger's header"),
        (["report", "-o", "report.pdf"], "a report is HTML or Markdown"),
        (["diff", "--base=--help", TS], "'--help' is not a git revision"),
        (["diff", TS], "give OLD and NEW"),
        (["roles", "set", HOSTS / "stock.json", "orchestrator", "dual"], "nothing to change"),
        (["nonsense"], "No such command 'nonsense'"),
    ],
)
def test_bad_input_or_usage_exits_2_with_only_a_message(cli, arguments, said):
    ran = cli(*arguments)
    assert (ran.code, ran.out) == (2, "")
    assert said in ran.err


def test_the_sweeps_options_choose_its_rows(cli):
    rows = cli(
        "sweep",
        TS,
        "--overrides",
        DATA / "overrides",
        "--set",
        "sol-drafts",
        "--installed",
        "codex,omp",
        "--format",
        "json",
    ).json["rows"]
    assert {(row["override_set"], row["scenario"]) for row in rows} == {("sol-drafts", "codex-only")}
    assert [row["effort"] for row in rows if row["source"] == "task-override"] == ["medium"]
    rows = cli("sweep", MATRIX, "--values", "phase=triage,draft", "--values", "skill=other", "--format", "json").json[
        "rows"
    ]
    assert [(row["phase"], row["model"]) for row in rows] == [("triage", "gpt-5.6-luna"), ("draft", "gpt-5.6-terra")]


def test_an_output_never_replaces_an_input_or_is_left_half_written(write, cli, tmp_path):
    policy, host, old = write("t.ts", TABLES), write("hosts/a.json", {"version": 1}), write("old.csv", "kept")
    (tmp_path / "link.md").symlink_to(policy)
    os.link(host, tmp_path / "hard.md")
    for output in (policy, tmp_path / "link.md", host, tmp_path / "hard.md", tmp_path / "hosts/new.csv"):
        assert "overwrite the input" in cli("sweep", policy, "--overrides", host.parent, "-o", output).err
    assert cli("sweep", "--overrides", write("bad.yaml", "a: {tier: {light: {model: no}}}"), "-o", old).code == 2
    assert (policy.read_text(), old.read_text()) == (TABLES, "kept")
    assert not list(tmp_path.glob(".*"))


@pytest.mark.parametrize(
    ("stop", "code"),
    [(lambda process: process.stdout.close(), 0), (lambda process: process.send_signal(signal.SIGINT), 130)],
    ids=["closed pipe", "ctrl-c"],
)
def test_a_run_that_is_cut_short_ends_quietly(stop, code):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    arguments = [*COMMAND, "sweep", "--single-edits", "--format", "csv"]
    with subprocess.Popen(
        arguments, **pipes, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as process:
        process.stdout.read(100_000)
        stop(process)
        assert process.wait(30) == code
        assert not process.stderr.read().strip()


def test_help_imports_neither_pandas_nor_matplotlib():
    ran = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "councilsim", "--help"], capture_output=True, text=True, check=True
    )
    assert "sweep" in ran.stdout and "click" in ran.stderr
    assert "pandas" not in ran.stderr and "matplotlib" not in ran.stderr


def test_init_overwrites_nothing(cli, write, tmp_path):
    mine = write("kit/data/review.yaml", "mine")
    assert "Kept 1 existing file" in cli("init", tmp_path / "kit").out
    assert mine.read_text() == "mine"
    assert len(list((tmp_path / "kit/notebooks").glob("*.ipynb"))) == 12


def test_progress_shows_on_a_terminal_and_nowhere_else(cli, monkeypatch):
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    monkeypatch.delitem(sys.modules, "ipykernel", raising=False)
    assert cli("replay", LEDGER).err == ""
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert "bytes" in cli("replay", LEDGER).err


def test_an_option_that_takes_one_value_is_not_given_twice(cli):
    ran = cli("check", "--overrides", DATA / "hosts", f"--overrides={DATA / 'overrides'}")
    assert ran.code == 2 and "--overrides is given 2 times" in ran.err
