import pandas as pd

import councilsim as cs
from tests.policies.matrix.support import EXAMPLE
from tests.support import policy_from, rows_of


def test_inputs_that_share_a_results_name_are_kept():
    contexts = pd.DataFrame({"phase": ["triage"], "model": ["a"], "input_model": ["b"], "change": ["c"]})
    (row,) = rows_of(cs.diff(policy_from(EXAMPLE), policy_from(EXAMPLE[:1]), contexts).frame())
    assert list(row.values())[:5] == ["triage", "a", "b", "c", "changed"]


def test_a_sweep_shares_no_memory_with_its_input():
    contexts = pd.DataFrame({"phase": pd.Categorical(["triage", "draft"]), "calls": [1, 2]})
    swept = policy_from(EXAMPLE).sweep(contexts)
    swept.loc[0, "phase"] = "draft"
    swept.loc[0, "calls"] = 9
    assert rows_of(contexts) == [{"phase": "triage", "calls": 1}, {"phase": "draft", "calls": 2}]
