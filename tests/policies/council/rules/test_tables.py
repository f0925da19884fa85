from dataclasses import replace
from random import Random

import pandas as pd
import pytest

import councilsim as cs
from councilsim.policies.council.rules.tables import Vocabulary
from tests import reference
from tests.support import RECORDED, policy_from, random_council, random_overrides, rows_of, sets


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
    expected = reference.sweep_with_live(council, rows_of(overrides))
    assert rows_of(council.sweep(overrides)) == expected

    for row in rows_of(council.seats(overrides)):
        wanted = reference.seat(council, own[row["override_set"]], row["scenario"], council.all_seats[row["seat"]])
        assert {key: row[key] for key in wanted} == wanted

    for cell in random.sample(expected, 5):
        explained = council.explain(cell["job"], cell["scenario"], overrides, cell["override_set"])
        del cell["live"]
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
    assert rows_of(council.sweep(overrides)) == reference.sweep_with_live(council, rows_of(overrides))


@pytest.mark.parametrize(
    ("new", "old", "merged"),
    [
        ("medium high", "low medium high xhigh", "low medium high xhigh"),
        ("low xhigh", "low medium high xhigh", "low medium high xhigh"),
        ("low medium high", "low high", "low medium high"),
        ("high low", "low high", "high low"),
        ("quick careful", "low high", "quick careful low high"),
    ],
)
def test_two_councils_share_one_order_of_efforts(council, new, old, merged):
    sides = [replace(council, efforts=tuple(efforts.split())) for efforts in (new, old)]
    assert Vocabulary.of(*sides).efforts == tuple(merged.split())


def test_the_table_scenarios_are_all_but_degraded(council):
    assert Vocabulary.of(council).table_scenarios == ("both", "claude-only", "codex-only")
