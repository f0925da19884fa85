"""Input that would take minutes or gigabytes is refused before that work starts."""

import pytest

import councilsim as cs
from councilsim.core import limits
from councilsim.io import documents
from tests.support import TABLES, policy_from, refusal, sets


def test_dense_typescript(monkeypatch):
    monkeypatch.setattr(limits, "TYPESCRIPT_NODES", 10_000)
    assert policy_from(TABLES, "m.ts").jobs
    problem = refusal(policy_from, f"{TABLES}export const X = [{'1,' * 5000}];", "m.ts")
    assert problem.startswith("m.ts: pieces of syntax: ") and "over the limit of 10,000" in problem


def test_long_toml(write):
    assert "config.toml: bytes" in refusal(cs.load, write("config.toml", "#" * limits.TOML_BYTES + "\n"))


def test_long_yaml_is_counted_before_it_is_built(monkeypatch):
    monkeypatch.setattr(limits, "DOCUMENT_VALUES", 10)
    assert documents.yaml_spans("- long enough\n" * 9, "f.yaml")[0].value == ["long enough"] * 9
    monkeypatch.setattr(documents._Builder, "take", lambda *_: pytest.fail("It was built."))
    assert refusal(documents.yaml_spans, "- a\n" * 20, "f.yaml").startswith("f.yaml, line 10: values")


def test_many_overrides_can_be_swept_but_not_checked(monkeypatch):
    monkeypatch.setattr(limits, "CHECKED_OVERRIDES", 2)
    many = sets(*((f"set{number}", "light", None, None, None, "low") for number in range(3)))
    assert cs.load().sweep(many)["override_set"].nunique() == 4
    assert "overrides in one check: 3 is over the limit of 2" in refusal(cs.check, cs.load(), many)


def test_many_rows_in_a_diff(monkeypatch):
    monkeypatch.setattr(limits, "DIFF_ROWS", 100)
    assert "rows in one diff: 252 is over the limit" in refusal(cs.diff, cs.load(), cs.load())
