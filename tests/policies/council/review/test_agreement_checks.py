from random import Random

import pytest

import councilsim as cs
from councilsim.policies.council.review import agreement_checks
from tests import reference
from tests.support import random_council, random_overrides, rows_of, sets


def rider_splits(council, overrides):
    return [finding for finding in cs.check(council, overrides) if finding.code == "rider-split"]


@pytest.mark.parametrize("seed", range(40))
def test_a_rider_splits_exactly_where_its_model_is_not_its_carriers(council, seed):
    random = Random(seed)
    if seed >= 8:
        council = random_council(random)
    overrides = random_overrides(random, council)
    sweep = reference.sweep(council, rows_of(overrides))
    models = {(row["override_set"], row["scenario"], row["job"]): row["model"] for row in sweep}

    expected = set()
    for set_name, scenario, job in models:
        if job not in council.rides:
            continue
        ride = (job, council.rides[job])
        rider_model, carrier_model = pair = [models[set_name, scenario, name] for name in ride]
        repeats_defaults = set_name != "defaults" and pair == [models["defaults", scenario, name] for name in ride]
        if carrier_model not in (None, rider_model) and not repeats_defaults:
            expected.add((set_name, scenario, job))
    splits = rider_splits(council, overrides)
    assert {(split.override_set or "defaults", split.scenario, split.subject) for split in splits} == expected


def test_riders_are_blamed_on_their_own_overrides_however_they_are_batched(council, monkeypatch):
    riders = list(council.rides)
    overrides = sets(*((rider, None, rider, "claude-only", "gpt-5.5", None) for rider in riders))
    together = rider_splits(council, overrides)
    assert [split.subject for split in together] == [split.override_set for split in together] == riders
    assert len({split.where for split in together}) == len(riders) > 1
    monkeypatch.setattr(agreement_checks, "BATCH_CELLS", 1)
    assert rider_splits(council, overrides) == together
