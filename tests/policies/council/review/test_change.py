import re
from random import Random

import pytest

import councilsim as cs
from tests import reference
from tests.support import (
    DATA,
    codes,
    host,
    random_council,
    random_edits,
    random_overrides,
    refusal,
    rows_of,
    sets,
)

KEYS = ("override_set", "scenario", "job")
COMPARED = ("tier", "model", "effort", "harness", "cross_harness", "runnable")


def reference_sweep(council, overrides):
    rows = rows_of(overrides)
    kept = [row for row in rows if row["job"] in (None, *council.jobs) and row["model"] in (None, *council.models)]
    blanks = [row | {"job": None, "tier": None} for row in rows]
    return {tuple(row.pop(key) for key in KEYS): row for row in reference.sweep(council, kept + blanks)}


@pytest.mark.parametrize("seed", range(40))
def test_a_diff_is_exactly_the_difference_of_two_sweeps(council, seed):
    random = Random(seed)
    old = council if seed < 8 else random_council(random)
    new = random_edits(random, old)
    if seed % 2:
        new = new.with_job("extra", "light").without_job(random.choice(list(old.jobs)))
    if seed % 3 == 0 and len(old.models) > 1:
        new = new.retire(*random.sample(list(old.models), 2))
    overrides = random_overrides(random, old, 4)
    old_overrides = random_overrides(random, old, random.randint(3, 5)) if seed % 4 == 0 else overrides
    before, after = reference_sweep(old, old_overrides), reference_sweep(new, overrides)

    def changed(key, columns=COMPARED):
        return key in before and key in after and any(before[key][column] != after[key][column] for column in columns)

    expected = {}
    for key in before | after:
        kind = (
            "added"
            if key not in before
            else "removed"
            if key not in after
            else "changed"
            if changed(key, set(COMPARED) - {"cross_harness"})
            else "flag"
            if changed(key)
            else "masked"
            if changed(("defaults", *key[1:]))
            else None
        )
        if kind:
            sides = {
                f"{column}_{side}": rows.get(key, {}).get(column)
                for side, rows in (("old", before), ("new", after))
                for column in (before | after)[key]
            }
            expected[key] = {"change": kind} | sides
    diff = cs.diff(old, new, overrides, old_overrides=old_overrides)
    assert {tuple(row.pop(key) for key in KEYS): row for row in rows_of(diff.frame())} == expected
    assert str(diff).startswith(diff.verdict)
    assert cs.diff(new, new, random_overrides(random, new) if new.declared_seats else None).is_quiet
    assert cs.diff(old, old, overrides).frame().empty


def test_retiring_a_model_voids_hosts_and_orphans_what_ifs(council, write, tmp_path):
    write("h.json", host(lens_draft={"dual": {"model": "sonnet-5"}}, adjudication={"dual": {"model": "gpt-5.5"}}))
    write("w.yaml", "w: {task: {lens-draft: {both: {model: gpt-5.5, effort: low}}, round-report: {effort: high}}}")
    diff = cs.diff(council, council.retire("gpt-5.5", "gpt-5.6-sol"), cs.load_overrides(tmp_path))
    assert codes(diff.introduced) == ["orphaned-override", "settings-voided"]
    assert diff.frame()[["override_set", "job", "model_new", "effort_new"]].to_numpy().tolist() == [
        ["w", "lens-draft", "opus-4.8", "high"],
        ["h", "lens-draft", "opus-4.8", "high"],
    ]
    assert "unknown model" in refusal(cs.diff, council, council, sets(("a", "light", None, None, "gpt-9", None)))


def test_a_broken_expectation_fails_a_diff_only_where_it_gets_worse(council):
    broken, rules = council.with_pick("chunk-titles", "both", "opus-4.8"), DATA / "expectations.yaml"
    assert cs.diff(
        broken, broken.with_pick("chunk-titles", "both", effort="high").with_job("more", "deterministic"), expect=rules
    ).ok
    worse = cs.diff(broken, broken.with_pick("pr-body-draft", "both", "opus-4.8"), expect=rules)
    assert [finding.subject for finding in worse.introduced] == ["pr-body-draft"]


def test_a_rule_that_was_broken_already_is_not_blamed_on_the_change(council):
    rule = {"where": {"job": "round-report", "scenario": "both"}, "expect": {"effort": {"at_least": "high"}}}
    assert cs.diff(council, council.with_pick("round-report", "both", effort="medium"), expect=rule).ok
    added = sets(("new", None, "adjudication", "both", None, "low"))
    assert cs.diff(council, council, added, old_overrides=sets(), expect=rule).ok


def test_a_new_file_fixes_nothing(council):
    assert not cs.diff(council.blank(), council, cs.load_overrides(DATA / "hosts")).fixed.items


def test_editing_a_diffs_frames_leaves_the_diff_as_it_was(council):
    diff = cs.diff(council, council.with_pick("lens-draft", "both", "haiku"))
    for frame in (diff.frame(), diff.change.seats):
        frame.loc[:, "model_new"] = "gpt-5.5"
    assert set(diff.frame()["model_new"]) == set(diff.change.seats["model_new"]) == {"haiku"}


def test_a_diffs_frames_keep_their_colours_when_shown(council):
    diff = cs.diff(council, council.with_pick("lens-draft", "both", "haiku"))
    for frame in (diff.frame(), diff.change.seats):
        html = cs.show(frame).render("html")
        assert '#F2C14E"></span>haiku' in html
        assert re.search(r"background-color: rgba[^>]*>council-table<", html)
