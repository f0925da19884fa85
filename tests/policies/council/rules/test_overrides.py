import pandas as pd
import pytest

import councilsim as cs
from tests.support import DATA, host, refusal, rows_of, sets

CSV = "override_set,tier,job,scenario,model,effort\nà bas,light,,both,haiku,\nà bas,,round-report,,,high\n"


CLEAN = sets(("à bas", "light", None, "both", "haiku", None), ("à bas", None, "round-report", None, None, "high"))


YAML = "à bas:\n  tier: {light: {dual: {model: haiku}}}\n  task:\n    round-report: {effort: high}\n"


SAVED_AS = {
    "plain.csv": CSV,
    "bom.csv": "\ufeff" + CSV,
    "crlf.csv": CSV.replace("\n", "\r\n"),
    "semicolons.csv": CSV.replace(",", ";"),
    "tabs.tsv": CSV.replace(",", "\t"),
    "blank rows.csv": "\n,,,,,\n" + CSV.replace("\n", "\n\n,,,,,\n  \n"),
    "spaces.csv": CSV.replace(",", " , "),
    "quoted.csv": "\n".join(",".join(f'"{cell}"' for cell in line.split(",")) for line in CSV.splitlines()),
    "empty columns.csv": CSV.replace("\n", ",,\n"),
    "CASE.CSV": CSV.upper().replace("À BAS", "à bas"),
    "é.jsonl": CLEAN.to_json(orient="records", lines=True),
    "plain.yaml": YAML,
    "windows.yml": "\ufeff" + YAML.replace("\n", "\r\n"),
    "case.yaml": YAML.replace("haiku", "' Haiku'")
    .replace("task", "Task")
    .replace("dual", "DUAL")
    .replace("effort", "Effort"),
    "plain.json": {
        "à bas": {"tier": {"light": {"both": {"model": "haiku"}}}, "task": {"round-report": {"effort": "high"}}}
    },
    "plain.parquet": CLEAN.to_parquet(),
}


@pytest.mark.parametrize("name", SAVED_AS)
def test_files_as_people_save_them_give_the_clean_result(council, write, name):
    assert rows_of(council.sweep(cs.load_overrides(write(name, SAVED_AS[name])))) == rows_of(council.sweep(CLEAN))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("title.csv", "My sets\n" + CSV, "title above the header"),
        ("wide title.csv", "My sets,,,,,\n" + CSV, "must be a header"),
        ("latin.csv", CSV.encode("latin-1"), "line 2: this is not UTF-8"),
        ("wide.csv", CSV.encode("utf-16"), "not UTF-8"),
        ("empty.csv", "", "empty"),
        ("comments.yaml", "# nothing\n", "empty"),
        ("ragged.csv", CSV + "x,light\n", "line 4: 2 cells"),
        ("quote.csv", CSV + 'x,light,,,,"low\ny,heavy,,,,low\n', "quote"),
        ("columns.csv", CSV.replace("effort", "Model"), "repeated"),
        ("twice.yaml", YAML + YAML, "line 5 (à bas): the key 'à bas' is repeated"),
        ("twice.json", '{"a": {"task": {"lens-draft": {"model": "haiku", "model": "gpt-5.5"}}}}', "repeated"),
        ("twice.jsonl", '{"override_set": "a", "override_set": "b"}', "line 1: the key 'override_set' is repeated"),
        ("reserved.yaml", "defaults: {}\n", "reserved"),
        ("two.yaml", YAML + "---\n" + YAML, "more than one YAML document"),
        ("council.yaml", (DATA / "team-council.yaml").read_text(), "this is a council"),
        ("list.yaml", "- a\n", "not a file of override sets"),
        ("text.parquet", CSV, "not a readable Parquet"),
        ("sets.txt", CSV, "a file named"),
    ],
)
def test_unclear_files_get_their_cause(write, name, content, cause):
    message = refusal(cs.load_overrides, write(name, content))
    assert name in message
    assert cause in message


def test_faulty_rows_are_named(council):
    message = refusal(
        council.sweep,
        sets(
            ("a", "light", "lens-draft", None, "haiku", None),
            (None, "light", None, None, "haiku", None),
            ("a", "light", None, None, None, None),
        ),
    )
    for expected in ("row 0: both tier and job", "row 1: override_set is empty", "row 2: neither model nor effort"):
        assert expected in message


def test_frames_of_any_text_type_agree(council):
    expected = rows_of(council.sweep(CLEAN))
    unused = CLEAN.astype("category").assign(override_set=pd.Categorical(CLEAN["override_set"], ["unused", "à bas"]))
    for frame in (CLEAN.astype(object), unused, CLEAN.fillna(""), CLEAN.set_axis(["x", "x"])):
        assert rows_of(council.sweep(frame)) == expected
    assert len(council.sweep(CLEAN.head(0))) == 252


def test_a_folder_holds_every_kind_and_names_hosts_by_path(write, tmp_path):
    write("f/sets.csv", CSV)
    write("f/team/one.json", host(lens_draft={"dual": {"model": "haiku"}}))
    write("f/two/.rennet/client-settings.json", {"version": 1})
    for passed_over in ("f/README.md", "f/.hidden.json", "f/two/.rennet/benchmarks.jsonl"):
        write(passed_over, "not read")
    assert list(cs.load_overrides(tmp_path / "f").sets) == ["à bas", "team/one", "two/.rennet/client-settings"]
    write("f/again.yaml", YAML)
    assert "more than one override set is named 'à bas'" in refusal(cs.load_overrides, tmp_path / "f")


def test_sets_survive_saving(council, tmp_path):
    overrides = cs.load_overrides(DATA / "overrides")
    cs.save(overrides, tmp_path / "all.yaml")
    assert rows_of(council.sweep(cs.load_overrides(tmp_path / "all.yaml"))) == rows_of(council.sweep(overrides))


def test_yaml_anchors_and_merges_are_read(council, write):
    path = write(
        "s.yaml",
        "a:\n  task:\n    lens-draft: &pick {model: haiku, effort: low}\n"
        "b:\n  task:\n    lens-draft: {<<: *pick, effort: high}\n",
    )
    explained = council.explain("lens-draft", "both", cs.load_overrides(path), "b")
    assert (explained.model, explained.effort) == ("haiku", "high")


def test_changing_their_frame_leaves_the_overrides_alone():
    overrides = cs.load_overrides(DATA / "overrides")
    before = rows_of(overrides.frame())
    frame = overrides.frame()
    frame.loc[:, "model"] = "haiku"
    frame.loc[:, "override_set"] = "sol-drafts"
    assert rows_of(overrides.frame()) == before
