"""A budget in a diff."""

import councilsim as cs
from tests.support import DATA, rows_of, sets


def test_an_effort_change_is_never_shown_as_free(council):
    harder = council.with_pick("lens-draft", "both", effort="xhigh")
    unpriced = cs.diff(council, harder, workload="first-review", thresholds=cs.Thresholds(cost=0.5))
    assert "a change of effort that is not priced" in str(unpriced)
    assert not unpriced.ok
    (row,) = rows_of(cs.diff(council, harder, workload=DATA / "review.yaml").budget.frame())
    assert row["expected_cost_new"] > row["expected_cost_old"]


def test_a_diff_can_fail_on_a_threshold(council, cli, tmp_path):
    cs.save(council.with_pick("lens-draft-noise", "both", "opus-4.8"), new := tmp_path / "new.yaml")
    arguments = ("diff", DATA / "model-council.ts", new, "--workload", DATA / "review.yaml", "--max-cost-rise")
    assert [cli(*arguments, limit).code for limit in (0.01, 0.5, -1)] == [1, 0, 2]
    stranded = sets(("a", None, "round-report", "claude-only", "gpt-5.5", None))
    mended = cs.diff(
        council,
        council,
        stranded.assign(model="haiku"),
        old_overrides=stranded,
        workload="later-round",
        thresholds=cs.Thresholds(calls=1),
    )
    assert [finding.subject for finding in mended.introduced] == ["expected_calls"]


def test_a_hosts_first_override_counts_against_a_threshold(council):
    added = sets(("new", None, "lens-draft-noise", "both", "opus-4.8", None))
    assert not cs.diff(
        council, council, added, old_overrides=sets(), workload="first-review", thresholds=cs.Thresholds(cost=0)
    ).ok
