"""Conditions, on a frame that belongs to no kind of policy."""

import pandas as pd
import pytest

import councilsim as cs
from councilsim.core.policy import Subject
from tests.support import refusal

FRAME = pd.DataFrame(
    {
        "job": ["a", "b", "c"],
        "model": ["big", "small", None],
        "effort": ["high", "low", None],
        "size": [3, 10, 20],
        "live": [True, False, True],
        "skill": ["x|y", "y", None],
    }
)
SUBJECT = Subject(FRAME, keys=("job",), closed=("model",), orders={"effort": ("low", "high")}, sets=("skill",))


def offenders(rule):
    (expectation,) = cs.load_expectations(rule).rules
    return "".join(expectation.offences(SUBJECT).rows["job"])


@pytest.mark.parametrize(
    ("rule", "jobs"),
    [
        ({"expect": {"model": "big"}}, "b"),
        ({"expect": {"model": ["big", None]}}, "b"),
        ({"expect": {"model": {"not": None}}}, "c"),
        ({"expect": {"effort": {"at_least": "high"}}}, "b"),
        ({"expect": {"size": {"at_least": 4, "at_most": 10}}}, "ac"),
        ({"expect": {"skill": "x"}}, "bc"),
        ({"where": {"live": True}, "expect": {"size": 10}}, "ac"),
        ({"where": {"effort": {"at_most": "high"}}, "expect": {"size": 0}}, "ab"),
        ({"except": {"live": True, "job": "a"}, "expect": {"size": 0}}, "bc"),
    ],
)
def test_the_rows_that_break_a_rule(rule, jobs):
    assert offenders(rule) == jobs


@pytest.mark.parametrize(
    ("expect", "said"),
    [
        ({"model": "smal"}, "unknown model 'smal'. Did you mean 'small'?"),
        ({"size": {"at_least": "many"}}, "at_least needs a number here, not 'many'."),
        ({"job": {"at_most": "b"}}, "at_most takes one value, and a column that has an order"),
        ({"model": []}, "this is empty."),
    ],
)
def test_a_condition_that_could_not_work(expect, said):
    assert said in refusal(offenders, {"expect": expect})
