"""What pandas users hand over without thinking twice."""

import pickle

import pandas as pd
import pytest

import councilsim as cs
from tests.support import DATA, policy_from, refusal, sets

RULES = [{"id": "d", "selector": {}, "target": "big"}, {"id": "t", "selector": {"phase": "triage"}, "target": "small"}]


def test_an_input_in_the_index_counts(council):
    contexts = pd.DataFrame({"phase": ["triage"], "calls": [1]}).set_index("phase")
    assert policy_from(RULES).sweep(contexts)["model"].tolist() == ["small"]
    rows = sets(("keen", None, "lens-draft", "both", "haiku", None))
    assert council.sweep(rows.set_index(["scenario", "job"])).equals(council.sweep(rows))
    ledger = council.traces()
    assert cs.replay(ledger.set_index("scenario"), council).frame().equals(cs.replay(ledger, council).frame())


def test_any_other_index_is_kept():
    contexts = pd.DataFrame({"phase": ["triage"]}, pd.Index(["x7"], name="request"))
    assert policy_from(RULES).sweep(contexts).index.tolist() == ["x7"]


def test_show_keeps_row_labels(council):
    live = council.sweep().groupby("tier", observed=True)[["live"]].sum()
    assert str(cs.show(live)).split()[:5] == ["tier", "live", "-------------", "----", "light"]
    assert "mean" in str(cs.show(live.describe()))


def test_a_councils_data_cannot_be_written_to(council):
    with pytest.raises(TypeError):
        council.picks["both", "lens-draft"] = None
    with pytest.raises(TypeError):
        council.with_default("haiku").models["new"] = "claude"
    assert pickle.loads(pickle.dumps(council)) == council


def test_an_array_of_names_is_a_list(council):
    jobs = council.sweep().query("tier == 'heavy'")["job"].unique()
    with pytest.raises(cs.ExpectationError) as raised:
        cs.expect(council, {"where": {"job": jobs}, "expect": {"tier": "light"}})
    assert set(raised.value.rows["job"]) == set(jobs)
    assert list(cs.load_overrides(DATA / "hosts").select(["stock", "codex-chat"]).sets) == ["stock", "codex-chat"]
    assert refusal(cs.check, council, accept=pd.DataFrame()).startswith("accept takes a project's accept")
