from random import Random

import pandas as pd
import pytest

import councilsim as cs
from tests import reference
from tests.support import DATA, RECORDED, policy_from, random_council, random_overrides, refusal, rows_of, sets


def as_text(frame):
    return frame.astype(object).where(frame.notna(), "").astype(str).map(str.lower)


def test_every_recorded_answer_matches(council):
    expected = pd.read_csv(RECORDED / "council-expected.csv", dtype=str, keep_default_na=False)
    swept = council.sweep(cs.load_overrides(RECORDED / "council-overrides.csv"))
    assert len(expected) == 3276
    assert as_text(swept[expected.columns]).to_numpy().tolist() == expected.to_numpy().tolist()


def test_the_built_in_council_is_the_recorded_one(council):
    jobs = pd.read_csv(RECORDED / "council-jobs.csv", dtype=str, keep_default_na=False)
    columns = ["job", "tier", "batching", "rider", "row", "live"]
    assert as_text(council.catalogue()[columns]).to_numpy().tolist() == jobs[columns].to_numpy().tolist()


@pytest.mark.parametrize("seed", range(60))
def test_sweep_seats_and_explain_agree_with_the_obvious_resolver(council, seed):
    random = Random(seed)
    council = council if seed < 15 else random_council(random)
    overrides = random_overrides(random, council)
    own = reference.by_set(rows_of(overrides))
    expected = reference.sweep(council, rows_of(overrides))
    assert rows_of(council.sweep(overrides)) == expected

    for row in rows_of(council.seats(overrides)):
        wanted = reference.seat(council, own[row["override_set"]], row["scenario"], council.all_seats[row["seat"]])
        assert {key: row[key] for key in wanted} == wanted

    for cell in random.sample(expected, 5):
        explained = council.explain(cell["job"], cell["scenario"], overrides, cell["override_set"])
        assert {key: getattr(explained, key) for key in cell} == cell
        won = [(rung.layer, rung.offered) for rung in explained.ladder if rung.outcome == "won"]
        assert won == [(cell[f"{field}_source"], cell[field]) for field in ("model", "effort") if cell[field]]


def test_more_models_and_jobs_than_fit_a_byte():
    models = [f"m{n}" for n in range(300)]
    jobs = {f"j{n}": {"tier": "light", "picks": {"s": {"model": models[n], "effort": "e"}}} for n in range(300)}
    shared = {"council": 1, "efforts": ["e"], "default": {"model": "m0", "effort": "e"}, "jobs": jobs}
    council = policy_from(
        shared | {"providers": {"p": {"harness": "h", "models": models}}, "scenarios": {"s": {"harnesses": ["h"]}}}
    )
    overrides = sets(("a", None, "j299", None, "m200", None), ("b", "light", None, "s", "m299", None))
    assert rows_of(council.sweep(overrides)) == reference.sweep(council, rows_of(overrides))


def test_a_sweep_is_compact_and_categorical(council):
    frame = council.sweep(council.single_edits())
    assert {str(dtype) for dtype in frame.dtypes} == {"category", "bool"}
    assert frame.memory_usage(deep=True).sum() / len(frame) <= 16


def test_batches_add_up_to_the_sweep(council):
    overrides = random_overrides(Random(1), council, 25)
    parts = list(council.sweep_batches(overrides, rows=1000))
    assert len(parts) > 5
    assert [row for part in parts for row in rows_of(part)] == rows_of(council.sweep(overrides))


def test_explain_says_where_each_offer_was_written(council, write):
    path = write(
        "sets.yaml",
        "a:\n  tier:\n    heavy: {model: haiku}\n"
        "  task:\n    lens-draft:\n      effort: low\n      dual: {effort: xhigh}\n",
    )
    explained = council.explain("lens-workers", "dual", cs.load_overrides(path))
    offers = [
        (r.field, r.offered, r.outcome, r.where) for r in explained.ladder if r.layer.endswith("override") and r.offered
    ]
    assert offers == [
        ("model", "haiku", "won", f"{path}, line 3 (a.tier.heavy)"),
        ("effort", "xhigh", "won", f"{path}, line 7 (a.task.lens-draft.dual)"),
        ("effort", "low", "hidden", f"{path}, line 5 (a.task.lens-draft)"),
    ]
    assert explained.summary == "lens-draft in both: haiku at xhigh effort on claude-code, from task-override."
    assert explained.trace | {"summary": ""} == {
        "jobId": "lens-draft",
        "tier": "heavy",
        "scenario": "both",
        "source": "task-override",
        "summary": "",
        "row": 31,
    }


def test_explain_needs_a_set_named_when_there_are_several(council):
    assert "Name one of" in refusal(council.explain, "lens-draft", "both", cs.load_overrides(DATA / "overrides"))
    assert "Did you mean 'lens-draft'" in refusal(council.explain, "lens-drfat", "both")


@pytest.mark.parametrize(
    ("installed", "scenario"),
    [(["codex", "omp", "claude-code"], "both"), (["codex"], "codex-only"), (["omp"], "degraded"), ([], "degraded")],
)
def test_scenario_for_installed_harnesses(council, installed, scenario):
    assert council.scenario_for(installed) == scenario


def test_a_host_with_no_exact_scenario_is_degraded():
    assert cs.load(DATA / "team-council.yaml").scenario_for(["cloud-cli", "local-server"]) == "degraded"


def test_every_single_edit_changes_one_field_of_one_cell(council):
    edits = council.single_edits()
    assert len(edits) == 37 * 3 * (6 + 3)
    swept = council.sweep(edits)
    values = swept[["model", "effort"]].apply(lambda column: column.cat.codes).to_numpy().reshape(len(edits) + 1, -1)
    assert ((values[1:] != values[0]).sum(axis=1) == 1).all()
    assert len({row.tobytes() for row in values}) == len(edits) + 1


def test_a_grid_has_every_combination(council):
    grid = council.grid(
        tiers="light", jobs=["lens-draft"], models=["haiku", "gpt-5.5"], efforts=["low", "high"], scenario="both"
    )
    swept = council.sweep(grid).query(
        "override_set != 'defaults' and scenario == 'both' and job in ['chunk-titles', 'lens-draft']"
    )
    picks = swept.groupby("override_set", observed=True).apply(lambda rows: tuple(zip(rows["model"], rows["effort"])))
    assert len(set(picks)) == len(grid) == 16
    assert picks["light=haiku high, lens-draft=gpt-5.5 low"] == (("haiku", "high"), ("gpt-5.5", "low"))
    assert "over the limit" in refusal(council.grid, jobs=council.model_jobs)


@pytest.mark.parametrize("suffix", ["yaml", "json"])
def test_edits_make_a_new_council_that_survives_saving(council, tmp_path, suffix):
    edited = (
        council.with_pick("lens-draft", "both", effort="low")
        .with_model("no", "claude")
        .with_job("007", "light", {"both": ("no", "low")}, label="Ünïcode: yes")
        .without_job("decomposition-proposal")
        .retire("sonnet-5", "opus-4.8")
    )
    assert council == cs.load(DATA / "model-council.ts")
    assert edited.picks["both", "lens-draft"] == ("opus-4.8", "low")
    assert edited.default == ("opus-4.8", "medium")
    assert "sonnet-5" not in set(edited.sweep()["model"])
    cs.save(edited, path := tmp_path / f"council.{suffix}")
    assert cs.load(path) == edited


@pytest.mark.parametrize("seed", range(10))
def test_generated_councils_survive_saving(tmp_path, seed):
    cs.save(council := random_council(Random(seed)), tmp_path / "c.yaml")
    assert cs.load(tmp_path / "c.yaml") == council


def test_bad_edits_are_refused(council):
    assert "Did you mean 'haiku'" in refusal(council.with_pick, "lens-draft", "both", "hiaku")
    assert "with_default" in refusal(council.with_pick, "lens-draft", "degraded", "haiku")
    assert "not in use" in refusal(council.with_job, "lens-draft", "light")
    assert "unknown successor" in refusal(council.retire, "haiku", "haiku")


def test_every_misspelling_in_a_council_file_comes_at_once(write):
    text = (DATA / "team-council.yaml").read_text()
    for old, new in [
        ("model: rival", "model: rivel"),
        ("      cloud-only: {model: big", "      clod-only: {model: big"),
        ("    label: Tag", "    lable: Tag"),
        ("anchor: answer", "anchor: anwser"),
    ]:
        text = text.replace(old, new)
    message = refusal(cs.load, write("c.yaml", text))
    for expected in (
        "4 problems",
        "c.yaml, line 32",
        "mean 'rival'",
        "mean 'cloud-only'",
        "mean 'label'",
        "mean 'answer'",
    ):
        assert expected in message
