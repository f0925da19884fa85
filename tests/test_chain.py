import pandas as pd
import pytest

import councilsim as cs
from tests.support import DATA, RECORDED, codes, policy_from, refusal, rows_of

CHAIN = DATA / "chain"
SECRET = "sk-very-secret"


def chain_of(text):
    return policy_from(text, "config.toml")


def test_every_recorded_answer_matches():
    recorded, answers = cs.load_cases(RECORDED / "chain-expected.jsonl"), ["model", "engine", "mismatch"]
    assert len(recorded) == 512
    assert rows_of(cs.Chain().sweep(recorded.drop(columns=answers))[answers]) == rows_of(recorded[answers])


def test_explain_agrees_with_the_sweep():
    for row in rows_of(cs.load_cases(RECORDED / "chain-expected.jsonl"))[::13]:
        expected = {key: row.pop(key) for key in ("model", "engine", "mismatch")}
        explained = cs.Chain().explain(row)
        assert {key: getattr(explained, key) for key in expected} == expected
        assert [rung.offered for rung in explained.ladder if rung.outcome == "won"] == [
            v for v in (explained.model, explained.engine) if v
        ]


def test_the_config_fills_the_profile_and_default_layers():
    chain = chain_of(
        '[defaults]\nmodel = "d"\nengine = "echo"\n[profiles.a]\n'
        '[profiles.b]\nmodel = " m "\nengine = "pi"\ndefault_engine = "kimi"\n'
    )
    requests = pd.DataFrame(
        {"profile": [None, "default", "a", "b", "b"], "profile_model": [None, None, " ", None, "own"]}
    )
    assert [tuple(row.values()) for row in rows_of(chain.sweep(requests)[["model", "model_source", "engine"]])] == [
        ("d", "default", None),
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


def test_a_project_merges_key_by_key(write):
    chain = cs.load(CHAIN / "config.toml", project=write("p.toml", '[profiles.helper]\nmodel = "other"'))
    assert chain.profiles["helper"] == ("other", "pi")
    wheres = [rung.where for rung in chain.explain(profile="helper").ladder if rung.outcome == "won"]
    assert wheres[0].endswith("p.toml (profiles.helper.model)") and wheres[1].endswith(
        "config.toml (profiles.helper.default_engine)"
    )


def test_with_no_requests_every_layer_wins_somewhere_and_nothing_is_found():
    chain = cs.load(CHAIN / "config.toml")
    swept = chain.sweep()
    assert (swept["model_source"].nunique(), swept["engine_source"].nunique(), swept["mismatch"].nunique()) == (6, 4, 2)
    assert not cs.check(chain.with_strict()).items


def test_strict_mode_and_capabilities(cli):
    arguments = ("check", CHAIN / "config.toml", "--cases", CHAIN / "requests.csv")
    assert "--capabilities" in cli(*arguments).err
    for strict, severity in (((), "warning"), (("--strict",), "error")):
        ran = cli(*arguments, "--capabilities", CHAIN / "capabilities.yaml", *strict, "--format", "json")
        assert {f["code"]: (f["severity"], f["where"][-6:]) for f in ran.json["findings"]} == {
            "missing-capability": ("error", "line 7"),
            "engine-mismatch": (severity, "line 6"),
        }
    rejected = cs.Chain(strict=True).explain(request_model="codex:x", request_engine="claude")
    assert (rejected.rejected, rejected.model) == (True, None)


def test_a_diff_finds_changed_added_and_removed_profiles():
    old, new = (
        chain_of('[profiles.a]\nmodel = "x"\n[profiles.b]'),
        chain_of('[profiles.a]\nmodel = "codex:y"\n[profiles.c]'),
    )
    frame = cs.diff(old, new).frame()
    assert set(zip(frame["profile"], frame["change"])) == {("a", "changed"), ("b", "removed"), ("c", "added")}
    assert cs.diff(old, old).is_quiet
    assert codes(cs.diff(old, new, pd.DataFrame({"profile": ["a"], "request_engine": ["pi"]})).introduced) == [
        "engine-mismatch"
    ]


@pytest.mark.parametrize(
    ("text", "code"),
    [
        (f'[providers.x]\napi_key = "{SECRET}"\n[profiles.a]\ntoken = "{SECRET}"', 0),
        (f"[providers.x]\napi_key = {SECRET}", 2),
        (f'["{SECRET}"]\n["{SECRET}"]', 2),
        (f'[defaults]\nmodel = {{ key = "{SECRET}" }}', 2),
        (f'[agent]\nkey = "{SECRET}"', 2),
    ],
)
def test_a_secret_appears_in_no_output(write, cli, tmp_path, text, code):
    path, report = write("config.toml", text), tmp_path / "report.md"
    commands = [
        ("sweep", path, "--format", "json"),
        ("explain", path, "profile=default"),
        ("check", path),
        ("diff", path, CHAIN / "config.toml"),
        ("report", path, "-o", report),
    ]
    for ran in (cli(*command) for command in commands):
        assert ran.code == code
        assert SECRET not in ran.out + ran.err
    assert SECRET not in cli("sweep", "--overrides", path).err
    assert code or SECRET not in report.read_text() + repr(vars(cs.load(path)))
