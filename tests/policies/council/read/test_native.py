import pytest

from tests.support import edited, policy_from, refusal

COUNCIL = """
council: 1
efforts: [low]
providers: {p: {harness: h, models: [m]}}
scenarios: {s: {harnesses: [h]}}
default: {model: m, effort: low}
jobs: {j: {tier: light, label: null}}
"""


@pytest.mark.parametrize(
    ("written", "nulled", "said"),
    [("harness: h", "harness: null", "'harness' is missing"), ("[m]", "[m, ~]", "models[1]): this is null")],
)
def test_a_null_in_a_council_is_no_name_either(written, nulled, said):
    assert policy_from(COUNCIL, "c.yaml").jobs["j"].label == ""
    assert said in refusal(policy_from, COUNCIL.replace(written, nulled), "c.yaml")


def test_an_unknown_anchor_lists_the_jobs_in_their_order():
    jobs = ", ".join(f"{name}: {{tier: light}}" for name in "ebdac")
    council = edited(COUNCIL, "jobs: {j: {tier: light, label: null}}", f"anchor: unheard-of\njobs: {{{jobs}}}")
    assert refusal(policy_from, council, "c.yaml").endswith("unknown job 'unheard-of'. Use one of: e, b, d, a, c.")
