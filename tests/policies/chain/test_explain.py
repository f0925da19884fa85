import councilsim as cs
from tests.support import RECORDED, rows_of


def test_explain_agrees_with_the_sweep():
    for row in rows_of(cs.load_cases(RECORDED / "chain-expected.jsonl"))[::13]:
        expected = {key: row.pop(key) for key in ("model", "engine", "mismatch")}
        explained = cs.Chain().explain(row)
        assert {key: getattr(explained, key) for key in expected} == expected
        assert [rung.offered for rung in explained.ladder if rung.outcome == "won"] == [
            v for v in (explained.model, explained.engine) if v
        ]
