from tests.policies.matrix.support import EXAMPLE
from tests.support import policy_from


def test_explain_says_why_each_rule_lost_and_records_an_override():
    explained = policy_from(EXAMPLE[:-1]).explain(
        skill=["security-review", "other"], phase="triage", model_override="o3"
    )
    assert explained.frame()["outcome"].tolist() == [
        "best rule, but the override beats it",
        "lost: later id",
        "lost: fewer dimensions",
    ]
    assert {key: explained.decision[key] for key in ("model", "source", "rule", "rule_model")} == {
        "model": "o3",
        "source": "override",
        "rule": "fast-tasks",
        "rule_model": "gpt-5.6-luna",
    }
