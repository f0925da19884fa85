"""Each commit that changed what a job resolves to."""

import os
import shutil

import pytest

import councilsim as cs
from tests.support import DATA, TABLES, refusal, rows_of

LISTS = "job,model,fallback\nchat,claude-sonnet-4-6,gpt-5\ntag,gpt-5-mini,\n"


@pytest.fixture
def commit(git, write):
    def run(subject, name=None, text=None):
        if name:
            write(name, text)
        git("add", "-A")
        git("commit", "--allow-empty", "--allow-empty-message", "-m", subject)

    return run


def changes(history, *columns):
    return [tuple(row.values()) for row in rows_of(history.frame()[list(columns)])]


def test_a_council_across_a_rename_and_a_broken_revision(commit, git, cli):
    commit("first", "a.ts", TABLES)
    commit("a comment", "a.ts", TABLES + "// nothing\n")
    moved = TABLES.replace('"lens-draft": pick("opus-4.8", "high")', '"lens-draft": pick("sonnet-5", "high")', 1)
    commit("cheaper", "a.ts", moved)
    os.mkdir("new é")
    git("mv", "a.ts", "new é/[b].ts")
    commit("rename")
    commit("", "new é/[b].ts", moved + "const = ;")
    commit("back again", "new é/[b].ts", TABLES)

    history = cs.history("new é/[b].ts", "lens-draft")
    assert changes(history, "subject", "scenario", "change", "model_old", "model_new")[2:] == [
        ("first", "codex-only", "added", None, "gpt-5.6-sol"),
        ("cheaper", "both", "changed", "opus-4.8", "sonnet-5"),
        ("", None, "unreadable", None, None),
        ("back again", "both", "changed", "sonnet-5", "opus-4.8"),
    ]
    assert "[b].ts, line" in history.frame()["problem"].dropna().item()
    assert history.frame()["commit"].iloc[-1] == git("rev-parse", "HEAD").strip()
    ran = cli("history", "new é/[b].ts", "--job", "lens-draft")
    assert ran.out.index("back again") < ran.out.index("cannot be read: ") < ran.out.index("opus-4.8 high → sonnet-5")
    assert len(cli("history", "new é/[b].ts", "--format", "json").json["rows"]) == 37 * 3 + 3
    assert "cannot be read" in [text.get_text() for text in cs.figures.timeline(history).axes[0].get_legend().texts]
    assert "Did you mean 'lens-draft'" in refusal(cs.history, "new é/[b].ts", "lens-daft")


def test_it_agrees_with_the_diff_of_each_commit(commit, council):
    versions = [council, council.retire("haiku", "haiku-5"), council.with_job("new", "light").with_default("haiku")]
    for version in versions:
        cs.save(version, "council.yaml")
        commit("edit")
    columns = ["job", "scenario", "change", "model_old", "effort_old", "model_new", "effort_new"]
    _, *later = (rows for _, rows in cs.history("council.yaml").frame().groupby("commit", sort=False, observed=True))
    for old, new, rows in zip(versions[:-1], versions[1:], later, strict=True):
        expected = cs.diff(old, new).frame().query("scenario != 'degraded' and change != 'flag'")
        assert sorted(map(repr, rows_of(rows[columns]))) == sorted(map(repr, rows_of(expected[columns])))


def test_a_router_s_fallbacks_and_merged_work(commit, git):
    commit("first", "lists.csv", LISTS)
    git("switch", "-c", "topic")
    commit("on a branch", "lists.csv", LISTS.replace("gpt-5\n", "gpt-5.5\n"))
    git("switch", "main")
    commit("unrelated", "other.txt", "x")
    git("merge", "topic", "-m", "merge")
    commit("drop", "lists.csv", LISTS.replace("gpt-5\n", "\n").replace("tag,gpt-5-mini,\n", ""))
    assert changes(cs.history("lists.csv"), "subject", "job", "scenario", "change", "model_old", "model_new")[3:] == [
        ("merge", "chat", "no-anthropic", "changed", "gpt-5", "gpt-5.5"),
        ("drop", "chat", "no-anthropic", "changed", "gpt-5.5", None),
        ("drop", "tag", "all-up", "removed", "gpt-5-mini", None),
    ]
    assert set(cs.history("topic:lists.csv").frame()["subject"]) == {"first", "on a branch"}


def test_a_commit_to_an_included_file_counts(commit, write):
    included = "model_list: [{model_name: a, litellm_params: {model: MODEL, api_key: s3cret}}]\n"
    write("more.yaml", included.replace("MODEL", "gpt-5"))
    commit("first", "config.yaml", "include: [more.yaml]\n")
    commit("second", "more.yaml", included.replace("MODEL", "gpt-5.5"))
    commit("third", "more.yaml", included.replace("MODEL", "[gpt-5.5"))
    history = cs.history("config.yaml")
    assert changes(history, "subject", "model_new") == [("first", "gpt-5"), ("second", "gpt-5.5"), ("third", None)]
    assert "s3cret" not in str(history)


def test_a_file_that_was_removed_for_a_while(commit, git):
    commit("first", "lists.csv", LISTS)
    git("rm", "lists.csv")
    commit("remove")
    commit("restore", "lists.csv", LISTS.replace("gpt-5-mini", "gpt-5"))
    assert changes(cs.history("lists.csv", "tag"), "change") == [("added",), ("unreadable",), ("changed",)]


def test_a_shallow_clone_says_so(commit, git, tmp_path):
    commit("first", "lists.csv", LISTS)
    commit("second", "lists.csv", LISTS.replace("gpt-5-mini", "gpt-5"))
    git("clone", "--depth", "1", tmp_path.as_uri(), "shallow")
    assert "shallow clone" in str(cs.history("shallow/lists.csv"))


def test_what_has_no_history_is_refused(commit, write, tmp_path_factory):
    shutil.copy(DATA / "matrix/rules.yaml", ".")
    commit("first")
    assert "has no jobs" in refusal(cs.history, "rules.yaml")
    assert "commit it" in refusal(cs.history, write("new.csv", LISTS))
    assert "not in a git repository" in refusal(cs.history, tmp_path_factory.mktemp("elsewhere") / "a.csv")


def test_a_notebook_gets_a_simulated_history_only_where_there_is_none(commit, write):
    write("lists.csv", LISTS)
    write("councilsim.toml", 'policy = "lists.csv"')
    assert "simulated" in str(cs.load_project().history(or_example=True))
    commit("first")
    assert set(cs.load_project().history(or_example=True).frame()["subject"]) == {"first"}


def test_the_timeline_is_of_a_scenario_in_which_something_moved(commit, council):
    for version in (council, council.with_pick("lens-draft", "codex-only", "gpt-5.5")):
        cs.save(version, "council.yaml")
        commit("edit")
    assert "in codex-only" in repr(cs.figures.timeline(cs.history("council.yaml")))
