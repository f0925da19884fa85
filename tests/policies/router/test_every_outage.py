"""The sweep, the diff, the chances and the expectations agree with trying every outage."""

import math
from random import Random

import pytest

import councilsim as cs
from tests.policies.router.samples import PROVIDERS, every_outage, random_router, randomly_edited, reference
from tests.support import found, rows_of

SEEDS = range(150)


@pytest.mark.parametrize("block_cells", [3, 50, 500_000])
@pytest.mark.parametrize("seed", range(20))
def test_the_sweep(seed, block_cells, monkeypatch):
    monkeypatch.setattr("councilsim.policies.router.rules.sweep.BLOCK_CELLS", block_cells)
    random = Random(seed)
    router = random_router(random)
    other = random_router(random)
    replaced = other.catalogue().query("job in ('j0', 'j1')")
    overrides = replaced.assign(override_set=replaced["job"].astype(str) + "-set").drop(columns="where")
    sets = {"defaults": router.jobs} | {f"{job}-set": {**router.jobs, job: other.jobs[job]} for job in replaced["job"]}
    scenarios = router.outages(5)
    expected = [
        (name, scenario, job, *((each.rank, *each.pick, pytest.approx(share), True) if each else [None] * 5 + [False]))
        for name, jobs in sets.items()
        for scenario, down in scenarios.items()
        for job, candidates in jobs.items()
        for each, share in reference(candidates, down) or [(None, None)]
    ]
    assert [tuple(row.values()) for row in rows_of(router.sweep(overrides, scenarios))] == expected


def winners(router, job, down):
    return {tuple(each.pick) for each, _ in reference(router.jobs.get(job, ()), down)} or {(None, None, None)}


def shares(router, job, down):
    total = {}
    for each, share in reference(router.jobs.get(job, ()), down):
        total[each.pick] = total.get(each.pick, 0) + share
    return {pick: round(share, 9) for pick, share in total.items()}


@pytest.mark.parametrize("seed", SEEDS)
def test_the_diff(seed):
    random = Random(seed)
    old = random_router(random)
    new = randomly_edited(random, old)
    smallest = {}
    anything_differs = False
    for down in every_outage(PROVIDERS):
        for job in {*old.jobs, *new.jobs}:
            before, after = winners(old, job, down), winners(new, job, down)
            anything_differs |= shares(old, job, down) != shares(new, job, down)
            for was in before:
                for now in after:
                    if was not in after or now not in before:
                        smallest.setdefault((job, *was, *now), tuple(sorted(down)))
    diff = cs.diff(old, new)
    rows = [tuple(row.values()) for row in rows_of(diff.frame().drop(columns=["override_set", "change"]))]
    assert len(rows) == len(smallest)
    assert {row[:-1]: row[-1] for row in rows} == smallest
    assert not (anything_differs and diff.is_quiet)

    def survives(router, job):
        return all(reference(router.jobs[job], {provider}) for provider in PROVIDERS)

    weakened = [job for job in old.jobs if new.jobs.get(job) and survives(old, job) and not survives(new, job)]
    assert found(diff.introduced, "lost-fallback") == weakened


@pytest.mark.parametrize("seed", range(40))
def test_the_chances(seed):
    random = Random(seed)
    router = random_router(random)
    availability = {provider: random.random() for provider in PROVIDERS}
    for row in rows_of(router.resilience(availability)):
        served = first = 0
        stopping = []
        for down in every_outage(PROVIDERS):
            chance = math.prod(1 - up if name in down else up for name, up in availability.items())
            serving = reference(router.jobs[row["job"]], down)
            served += chance * bool(serving)
            first += chance * any(each.rank == 1 for each, _ in serving)
            stopping += [] if serving else [len(down)]
        assert (row["p_served"], row["p_first_choice"]) == pytest.approx((served, first))
        assert row["outages_to_break"] == min(stopping)


# Each rule, and whether an outage and what serves in it break that rule.
RULES = [
    ({"expect": {"provider": {"not": "a"}}}, lambda down, serving: any(each.provider == "a" for each, _ in serving)),
    (
        {"expect": {"model": "x"}},
        lambda down, serving: any(each.model.rpartition("/")[2] != "x" for each, _ in serving),
    ),
    ({"expect": {"rank": {"at_most": 2}}}, lambda down, serving: any(each.rank > 2 for each, _ in serving)),
    (
        {"where": {"providers_down": {"at_most": 2}}, "expect": {"runnable": True}},
        lambda down, serving: len(down) <= 2 and not serving,
    ),
    (
        {"except": {"scenario": "all-up"}, "expect": {"model": "y"}},
        lambda down, serving: down and any(each.model != "y" for each, _ in serving),
    ),
]


@pytest.mark.parametrize("seed", SEEDS)
def test_expectations(seed):
    random = Random(seed)
    old = random_router(random).with_list("all", [f"{provider}/x" for provider in PROVIDERS])
    new = randomly_edited(random, old).with_list("all", [f"{provider}/x" for provider in PROVIDERS])
    rule, is_broken = RULES[seed % len(RULES)]

    def offences(router):
        return {
            (job, frozenset(down))
            for job, candidates in router.jobs.items()
            for down in every_outage(PROVIDERS)
            if is_broken(down, reference(candidates, down))
        }

    def jobs_in(findings):
        return {job for subject in found(findings, "expectation") for job in subject.split(", ")}

    assert jobs_in(cs.check(new, expect=rule)) == {job for job, _ in offences(new)}
    assert jobs_in(cs.diff(old, new, expect=rule).introduced) == {job for job, _ in offences(new) - offences(old)}


@pytest.mark.parametrize("seed", range(30))
def test_a_rule_about_outages_of_one_size(seed):
    random = Random(seed)
    router = random_router(random).with_list("all", [f"{provider}/x" for provider in PROVIDERS])
    size = random.randint(2, 4)
    parts = [
        {"where": {"providers_down": size}},
        {"where": {"providers_down": {"at_least": size, "at_most": size}}},
        {"where": {"providers_down": {"at_most": size}}, "except": {"providers_down": {"at_most": size - 1}}},
    ]
    rule = parts[seed % 3] | {"expect": {"provider": {"not": "a"}, "runnable": True}}
    rows = rows_of(
        router.sweep(scenarios={name: down for name, down in router.outages(size).items() if len(down) == size})
    )
    broken = {row["job"] for row in rows if row["provider"] in ("a", None)}
    subjects = found(cs.check(router, expect=rule), "expectation")
    assert {job for subject in subjects for job in subject.split(", ")} == broken
