"""A draft's files, once written, hold exactly the draft, in every format."""

import json
import shutil
import subprocess
from random import Random

import pytest

import councilsim as cs
from tests.support import DATA, host, refusal, rows_of

SHARED_PICKS = """# Two jobs share their picks.
council: 1
efforts: [low, high]
providers:
  cloud: {harness: cli, models: [big, "small"]}  # café
scenarios: {usual: {harnesses: [cli]}}
default: &cheap {model: small, effort: low}
jobs:
  answer: &job
    tier: heavy
    picks:
      usual:
        model: 'big'   # the best
        effort: high
  summarise:
    <<: *job
  tag: {tier: light, picks: {usual: *cheap}}
  spare:
    tier: light
"""


def answers(policy, overrides):
    return rows_of(policy.sweep(overrides).filter(["override_set", "scenario", "job", "model", "effort"]))


def with_random_edits(draft, random):
    council = draft.policy
    for _ in range(random.randint(1, 4)):
        name = random.choice([None, *(draft.overrides.sets if draft.overrides else ())])
        jobs = [job for job in (*council.model_jobs, "light", "heavy") if name is None or draft.can_override(name, job)]
        model, effort = random.choice(list(council.models)), random.choice(council.efforts)
        fields = random.choice([{"model": model}, {"effort": effort}, {"model": model, "effort": effort}])
        draft = draft.with_pick(random.choice(jobs), random.choice(list(council.scenarios)), host=name, **fields)
    return draft


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize(
    ("policy", "overrides"),
    [("model-council.ts", "hosts"), ("as.json", "overrides"), ("team-council.yaml", None), ("shared.yaml", None)],
)
def test_the_patch_gives_exactly_the_draft(policy, overrides, seed, git, tmp_path):
    shutil.copytree(DATA, tmp_path, dirs_exist_ok=True)
    cs.save(cs.load(), "as.json")
    (tmp_path / "shared.yaml").write_bytes(SHARED_PICKS.replace("\n", "\r\n" if seed % 2 else "\n").encode())
    draft = with_random_edits(cs.draft(policy, overrides), Random(seed))
    if draft.patch():
        draft.save("draft.patch")
        git("apply", "draft.patch")
    assert cs.load(policy) == draft.policy
    assert answers(cs.load(policy), overrides) == answers(draft.policy, draft.overrides)
    assert "# café" in (tmp_path / "shared.yaml").read_text()


@pytest.mark.parametrize("policy", ["model-council.ts", "as.json", "team-council.yaml", "shared.yaml"])
def test_a_job_is_added_and_removed_in_the_file(policy, git, tmp_path):
    shutil.copytree(DATA, tmp_path, dirs_exist_ok=True)
    cs.save(cs.load(), "as.json")
    (tmp_path / "shared.yaml").write_text(SHARED_PICKS)
    first = (tmp_path / policy).read_text()
    draft = cs.draft(policy).with_job("commit-message", "light")
    for scenario in draft.policy.scenarios:
        draft = draft.with_pick("commit-message", scenario, *draft.policy.default)
    draft.apply().without_job("commit-message").save("back.patch")
    assert cs.load(policy) == draft.policy and cs.load(policy).jobs["commit-message"].tier == "light"
    git("apply", "back.patch")
    assert (tmp_path / policy).read_text() == first
    for job in cs.load(policy).model_jobs[:3]:
        without = cs.load(policy).without_job(job)
        cs.draft(policy).without_job(job).apply()
        assert cs.load(policy) == without


def test_a_note_beside_an_override_stays_out_of_the_patch(git, write):
    path = write("sets.csv", "override_set,job,model,notes\na,lens-draft,haiku,ops / hunter2\n")
    cs.draft("builtin", path).with_pick("lens-draft", "both", "sonnet-5", host="a").save("a.patch")
    git("apply", "a.patch")
    assert "hunter2" not in (path.parent / "a.patch").read_text()
    assert path.read_text().splitlines()[1:] == ["a,lens-draft,haiku,ops / hunter2,", "a,lens-draft,sonnet-5,,both"]


def test_its_code_makes_it_again(tmp_path, monkeypatch):
    monkeypatch.chdir(DATA)
    for opened in (cs.load_project().draft(), cs.draft("model-council.ts", "overrides", expect="expectations.yaml")):
        draft = with_random_edits(opened, Random(3))
        names = {"cs": cs}
        exec(draft.code, names)
        assert answers(names["draft"].policy, names["draft"].overrides) == answers(draft.policy, draft.overrides)
        assert names["draft"].diff.verdict == draft.diff.verdict


def test_its_review_is_that_of_the_files_once_they_are_written(git, tmp_path, cli):
    shutil.copytree(DATA, tmp_path, dirs_exist_ok=True)
    git.commit()
    for seed in range(5):
        draft = with_random_edits(cs.load_project().draft(), Random(seed))
        draft.apply()
        reviewed = cli("diff", "--base", "main", "--format", "json").json
        assert (reviewed["verdict"], len(reviewed["changes"])) == (draft.diff.verdict, len(draft.frame()))
        git("checkout", ".")


def test_edits_of_one_place_in_a_row_are_one_and_may_cancel_out(council):
    draft = cs.draft(council).with_pick("lens-draft", "both", "haiku").with_pick("lens-draft", "both", effort="low")
    assert [edit.words for edit in draft.edits] == ["lens-draft → haiku low, with Claude and Codex"]
    assert not draft.with_pick("lens-draft", "both", "opus-4.8", "high").edits


def test_what_cannot_be_kept_is_refused(council, tmp_path):
    draft = cs.draft(council, DATA / "hosts")
    assert "would ignore" in refusal(draft.with_pick, "round-report", "both", "haiku", host="stock")
    assert "nothing to write" in refusal(draft.save, tmp_path / "a.patch")
    assert "not read from a file" in refusal(draft.with_pick("lens-draft", "both", "haiku").apply)
    assert "cannot hold" in refusal(
        draft.with_pick("lens-draft", "both", "haiku", host="stock").save, tmp_path / "a.yaml"
    )


def test_edits_that_were_made_before_the_draft_are_never_written_unreviewed(tmp_path):
    path = shutil.copy(DATA / "team-council.yaml", tmp_path)
    draft = cs.draft(cs.load(path).with_pick("answer", "offline", "big")).with_pick("tag", "office", "big")
    assert "not what this draft started from" in refusal(draft.apply)


@pytest.mark.parametrize("indent", [None, 2])
def test_a_patch_and_a_preview_carry_no_secret_and_apply_from_any_folder(indent, git, write, tmp_path, monkeypatch):
    settings = {"token": "sk-hunter2", **host(lens_draft={"dual": {"model": "haiku"}}), "proxy": {"sk-key": "pw-9"}}
    path = write("my hosts/box.json", json.dumps(settings, indent=indent))
    monkeypatch.chdir(write("notebooks/x", "").parent)
    draft = cs.draft("builtin", "../my hosts").with_pick("lens-draft", "both", "sonnet-5", "low", host="box")
    command = draft.save("draft.patch").partition("any folder: ")[2]
    for text in (draft.patch(), draft.preview().render()):
        assert "sonnet-5" in text
        assert not any(secret in text for secret in ("hunter2", "sk-key", "pw-9"))
    assert subprocess.run(command, shell=True, cwd="/").returncode == 0
    assert json.loads(path.read_text()) == settings | host(lens_draft={"dual": {"model": "sonnet-5", "effort": "low"}})


def test_the_command_line_edits_a_host(tmp_path, cli, monkeypatch):
    shutil.copytree(DATA, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    edit = ("edit", "--pick", "lens-draft", "both", "sonnet-5", "high", "--set", "stock")
    ran = cli(*edit)
    assert ran.out.startswith("Safe to merge") and "Nothing was written" in ran.err
    assert "hosts/stock.json" in cli(*edit, "--apply").err
    assert cli("explain", "lens-draft", "both", "--set", "stock", "--format", "json").json["model"] == "sonnet-5"


def test_a_host_is_not_written_once_the_council_has_changed(tmp_path):
    shutil.copytree(DATA, tmp_path, dirs_exist_ok=True)
    draft = cs.load_project(tmp_path).draft().with_pick("lens-draft", "both", "haiku", host="stock")
    previewed = draft.rewrites()
    shutil.copy(DATA / "model-council-proposed.ts", tmp_path / "model-council.ts")
    assert "model-council.ts changed since it was read" in refusal(draft.apply, previewed)
    assert (tmp_path / "hosts/stock.json").read_bytes() == (DATA / "hosts/stock.json").read_bytes()
