"""A council's model is retired in one patch, over its tables, its override sets and its hosts."""

import json
import re
import shlex
import shutil
from random import Random

import pytest

import councilsim as cs
from tests.support import DATA, TABLES, codes, host, refusal, rows_of, sets

ANCHORED = """council: 1
efforts: [low, high]
providers:
  claude:
    harness: cli
    models:
    - haiku
    - 'opus-4.8'  # the dear one
    vendor_ids: {opus-4.8: claude-opus-4-8}
  codex: {harness: codex, models: [gpt-5.5]}
scenarios: {both: {harnesses: [cli, codex]}}
default: &deep {model: opus-4.8, effort: high}
roles:
  second: {job: answer, shows: {both: {model: opus-4.8, effort: low}}}
jobs:
  answer: {tier: heavy, picks: {both: *deep}}
  tag: {tier: light, picks: {both: {model: "haiku", effort: low}}}
stray_picks:
  gone: {both: {model: gpt-5.5, effort: low}}
"""
WITH_CONSTANTS = (
    TABLES.replace(
        "export const MODEL_PROVIDER",
        """type Model =
  | "haiku"
  | "sonnet-5"
  | "opus-4.8";
const DEEP = "opus-4.8";
export const isDear = (model: string) => model === "opus-4.8" || model === "gpt-5.5";
export const harnessOf = (pick: { harness: string }) => pick.harness;
export const MODEL_PROVIDER""",
    )
    .replace('pick("opus-4.8", "high")', 'pick(DEEP, "high")')
    .replace('"opus-4.8": "claude",', '"opus-4.8": "claude", // the dear one')
)
POLICIES = {
    "tables.ts": TABLES,
    "constants.ts": WITH_CONSTANTS,
    "quotes.ts": TABLES.replace("description'", "").replace("'", "").replace('"', "'"),
    "anchored.yaml": ANCHORED,
    "saved.json": json.dumps(cs.load().as_document(), indent=2),
}


def write_overrides(write, council, random):
    """A file in each format that can be edited. Two sets of the document share a value."""
    job = next(role.job for role in council.declared_roles.values())
    column = council.scenarios["both"].column

    def model():
        return random.choice(list(council.models))

    write("sets/a.yaml", f"a:\n  task:\n    {job}: &same {{model: {model()}}}  # café\nb: {{tier: {{light: *same}}}}\n")
    write("sets/c.csv", f'override_set;job;model;effort\nc;{job};"{model().upper()}";\nd;{job};{model()};low\n')
    write("sets/e.jsonl", json.dumps({"override_set": "e", "job": job, "model": model()}) + "\n")
    for name in ("one", "two"):
        settings = {"version": 1, "token": "s3cret", "routing": {"task": {job: {column: {"model": model()}}}}}
        write(f"sets/{name}.json", json.dumps(settings, indent=random.choice([None, 2])))


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("name", POLICIES)
def test_the_patch_gives_exactly_the_retirement(name, seed, git, write):
    random = Random(seed)
    policy = write(name, POLICIES[name].replace("\n", "\r\n" if seed % 2 else "\n"))
    write_overrides(write, cs.load(name), random)
    git.commit()
    draft = cs.draft(name, "sets")
    expected = draft.policy.sweep(draft.overrides)[["override_set", "scenario", "job", "model", "effort"]].astype(
        object
    )
    for _ in range(random.randint(1, 2)):
        old = random.choice(draft.models)
        new = random.choice([each for each in (*draft.models, "opus-5", "gpt-7", "it's new") if each != old])
        draft = draft.retire(old, new)
        expected["model"] = expected["model"].where(expected["model"] != old, new)
        assert old not in draft.models

    comments = re.findall(r"(?://|#) [^\r\n]*", policy.read_text())
    commented_rows = [line for line in policy.read_text().splitlines() if "the dear one" in line]
    draft.save("retire.patch")
    git("apply", "retire.patch")
    assert cs.load(name) == draft.policy
    assert rows_of(cs.load(name).sweep("sets")[expected.columns]) == rows_of(expected)
    # A comment goes only with the row that it is beside, and that goes only with its model.
    if commented_rows and "the dear one" not in policy.read_text():
        assert "opus-4.8" in draft.retired
        comments = [comment for comment in comments if "the dear one" not in comment]
    assert re.findall(r"(?://|#) [^\r\n]*", policy.read_text()) == comments
    assert not re.search(r"(?m)^\s*(//|#) the dear one", policy.read_text())
    assert "*same" in (policy.parent / "sets/a.yaml").read_text()
    assert "s3cret" not in (policy.parent / "retire.patch").read_text()
    assert cs.diff(f"main:{name}", name, "sets", old_overrides=draft.start.side.cases).outcome == draft.diff.outcome


@pytest.mark.parametrize("name", ["tables.ts", "quotes.ts", "saved.json"])
def test_a_new_successor_changes_only_the_name(name, write):
    path = write(name, POLICIES[name])
    cs.draft(path).retire("gpt-5.6-terra", "gpt-7").apply()
    assert path.read_text() == POLICIES[name].replace("gpt-5.6-terra", "gpt-7")


def test_constants_and_types_follow_and_other_code_is_listed(git, write):
    path = write("tables.ts", WITH_CONSTANTS)
    write("docs/models.md", "opus-4.8-mini\nWe use anthropic/claude-opus-4-8.\nOpus 4.8 is dear.\n")
    git.commit()
    write("untracked.md", "opus-4.8")
    draft = cs.draft("tables.ts").retire("opus-4.8", "opus-5")
    assert [(row["file"], row["line"]) for row in rows_of(draft.still_naming)] == [
        ("tables.ts", 10),
        ("docs/models.md", 2),
        ("docs/models.md", 3),
    ]
    draft.apply()
    assert path.read_text() == WITH_CONSTANTS.replace("opus-4.8", "opus-5").replace('== "opus-5"', '== "opus-4.8"')
    cs.draft(path).retire("opus-5", "sonnet-5").apply()
    assert 'type Model =\n  | "haiku"\n  | "sonnet-5";\nconst DEEP = "sonnet-5";' in path.read_text()


@pytest.mark.parametrize("listing", ['type Model =\n  | "opus-4.8"\n  | "haiku";', 'z.enum([\n"opus-4.8", "haiku"]);'])
def test_code_that_lists_the_models_is_named_first(listing, git, write, cli):
    write("tables.ts", TABLES)
    write("a.md", "opus-4.8")
    write("b.test.ts", listing)
    write("c.ts", 'const dear = "opus-4.8";')
    write("types.ts", listing)
    git.commit()
    draft = cs.draft("tables.ts").retire("opus-4.8", "opus-5")
    assert draft.still_naming["file"].tolist() == ["c.ts", "types.ts", "b.test.ts", "a.md"]
    before_the_edits = cli("edit", "tables.ts", "--retire", "opus-4.8", "opus-5").out.partition("Edits:")[0]
    assert "Still to do" in before_the_edits and "See types.ts, line 2." in before_the_edits


def test_a_new_model_goes_to_its_makers_provider_and_the_default_s_harness_follows(write):
    path = write("tables.ts", TABLES)
    draft = cs.draft(path).retire("sonnet-5", "gpt-7")
    assert (draft.policy.models["gpt-7"], draft.diff.outcome) == ("codex", "unsafe")
    assert "gpt-7 is new, and goes to codex" in str(draft)
    draft.apply()
    assert '{ harness: "codex", model: "gpt-7", effort: "medium" }' in path.read_text()


def test_a_vendor_s_spelling_names_the_council_s_own_model(council):
    assert council.retire("claude-opus-4-8", "anthropic/claude-sonnet-5") == council.retire("opus-4.8", "sonnet-5")
    assert "Did you mean 'opus-4.8'" in refusal(council.retire, "opus-4.9", "opus-5")
    assert "Did you mean sonnet-5" in refusal(council.retire, "opus-4.8", "sonet-5")
    assert "its own successor" in refusal(council.retire, "haiku", "Haiku")
    assert "not a model's name" in refusal(council.retire, "haiku", " ")


def test_overrides_from_a_frame_follow_too(council):
    draft = cs.draft(council, sets(("a", None, "lens-draft", None, "haiku", None))).retire("haiku", "haiku-5")
    assert draft.overrides.frame()["model"].tolist() == ["haiku-5"]


def test_the_remedy_is_a_command_that_mends_it_from_any_folder(git, write, cli, tmp_path, monkeypatch):
    shutil.copy(DATA / "model-council.ts", tmp_path)
    write("hosts/a b.json", host(lens_draft={"dual": {"model": "opus-4.8"}}))
    statement = '[models."opus-4.8"]\nretires = 2026-01-01\nsuccessor = "opus-5"\n'
    write("councilsim.toml", f'policy = "model-council.ts"\noverrides = "hosts"\n{statement}')
    git.commit()
    monkeypatch.chdir("hosts")
    (remedy,) = {
        each["remedy"] for each in cli("check", "--format", "json").json["findings"] if "retired" in each["code"]
    }
    ran = cli(*shlex.split(remedy.partition(": councilsim ")[2]))
    assert ran.out.startswith("Safe to merge") and "councilsim.toml, line 3" in ran.out
    git(*shlex.split(ran.err.partition("from any folder: git ")[2]), cwd=tmp_path.parent)
    assert "model-retired" not in codes(cs.load_project().check())
    assert '"model": "opus-5"' in (tmp_path / "hosts/a b.json").read_text()


def test_the_explorer_retires_a_model():
    explorer = cs.widgets.Explorer(cs.load_project(DATA))
    for label, value in (("Retire a model", None), ("Retire", "opus-4.8"), ("Successor", "opus-5")):
        explorer.use(label, value)
    explorer.use("Move its work")
    assert "opus-5" in set(explorer.result["model"])
    assert "opus-4.8" not in set(explorer.overrides.frame()["model"])


def test_an_old_fault_is_not_new_for_having_the_successor_s_name():
    draft = cs.draft(DATA / "model-council.ts", DATA / "hosts")
    diff = draft.retire("gpt-5.5", "gpt-7").diff
    assert (diff.outcome, len(diff.introduced), len(diff.fixed)) == ("safe", 0, 0)
    assert "gpt-7" in diff.existing.items[0].message
    assert "not-installed" in codes(
        draft.retire("gpt-5.5", "gpt-7").with_pick("lens-draft", "claude-only", "gpt-7").diff.introduced
    )
