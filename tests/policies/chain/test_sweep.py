import pandas as pd

import councilsim as cs
from tests.policies.chain.support import CHAIN, answers, chain_of
from tests.support import RECORDED, refusal, rows_of


def test_every_recorded_answer_matches():
    recorded, answers = cs.load_cases(RECORDED / "chain-expected.jsonl"), ["model", "engine", "mismatch"]
    assert len(recorded) == 512
    assert rows_of(cs.Chain().sweep(recorded.drop(columns=answers))[answers]) == rows_of(recorded[answers])


def test_the_config_fills_the_profile_and_default_layers():
    chain = chain_of(
        '[defaults]\nmodel = "d"\nengine = "echo"\n[profiles.a]\n'
        '[profiles.b]\nmodel = " m "\nengine = "pi"\ndefault_engine = "kimi"\n'
    )
    requests = pd.DataFrame(
        {"profile": [None, "default", "a", "b", "b"], "profile_model": [None, None, " ", None, "own"]}
    )
    assert [tuple(row.values()) for row in rows_of(chain.sweep(requests)[["model", "model_source", "engine"]])] == [
        ("d", "profile", "echo"),
        ("d", "profile", "echo"),
        ("d", "default", "lemon"),
        ("m", "profile", "kimi"),
        ("own", "profile", "kimi"),
    ]
    assert (
        chain_of('[runtime]\ndefault_model = "r"').explain(profile="default").summary
        == "The request gets model r, from default, and engine lemon, from profile."
    )
    assert chain_of("other = 1").explain().model == "claude-sonnet-4-20250514"
    assert "row 0: unknown profile 'c'" in refusal(chain.sweep, pd.DataFrame({"profile": ["c"]}))


def test_with_no_requests_every_layer_wins_somewhere_and_nothing_is_found():
    chain = chain_of((CHAIN / "config.toml").read_text() + "[profiles.with-no-model]")
    swept = chain.sweep()
    assert (swept["model_source"].nunique(), swept["engine_source"].nunique(), swept["mismatch"].nunique()) == (6, 4, 2)
    assert not cs.check(chain.with_strict()).items


def test_a_requests_own_columns_beat_the_config():
    chain = chain_of('[runtime]\ndefault_model = "r"\n[profiles.default]\nengine = "pi"')
    requests = pd.DataFrame(
        {"default_model": ["own", None], "profile_model": [None, "p"], "profile_engine": ["x", None]}
    )
    assert answers(chain.sweep(requests), "model", "engine") == [("own", "x"), ("p", "pi")]
