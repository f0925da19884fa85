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


def test_a_project_merges_key_by_key(write):
    chain = cs.load(CHAIN / "config.toml", project=write("p.toml", '[profiles.helper]\nmodel = "other"'))
    assert chain.profiles["helper"] == ("other", "pi")
    wheres = [rung.where for rung in chain.explain(profile="helper").ladder if rung.outcome == "won"]
    assert wheres[0].endswith("p.toml (profiles.helper.model)") and wheres[1].endswith(
        "config.toml (profiles.helper.default_engine)"
    )


def test_with_no_requests_every_layer_wins_somewhere_and_nothing_is_found():
    chain = chain_of((CHAIN / "config.toml").read_text() + "[profiles.with-no-model]")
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
        "engine-mismatch",
        "work-removed",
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
        ("diff", write("old.toml", "[defaults]"), path),
        ("report", path, "-o", report),
    ]
    for ran in (cli(*command) for command in commands):
        assert ran.code == code
        assert SECRET not in ran.out + ran.err
    assert SECRET not in cli("sweep", "--overrides", path).err
    assert code or SECRET not in report.read_text() + repr(vars(cs.load(path)))


def answers(frame, *columns):
    return [tuple(row.values()) for row in rows_of(frame[list(columns)])]


@pytest.mark.parametrize("requests", [{"profile": [None, " "]}, {"history_model": [None, "h"]}])
def test_a_request_that_names_no_profile_has_the_default_one(requests):
    old, new = chain_of("other = 1"), chain_of('[profiles.default]\nmodel = "m"')
    diff = cs.diff(old, new, pd.DataFrame(requests))
    assert answers(diff.frame(), "model_new", "model_source_new", "engine_new") == [("m", "profile", "lemon")] * 2
    assert diff.change.edits() == []
    assert [r.where for r in new.explain().ladder if r.offered == "m"] == ["config.toml (profiles.default.model)"]
    assert cs.Chain().explain().engine is None


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('[defaults]\nmodel = ""\n[runtime]\ndefault_model = "r"', (None, None, "lemon")),
        ('[runtime]\ndefault_model = " "', (None, None, "lemon")),
        ('[defaults]\nmodel = "d"\n[profiles.default]\nmodel = ""', ("d", "default", "lemon")),
        ('[defaults]\nmodel = "d"\nengine = ""', ("d", "profile", None)),
        ('[defaults]\nmodel = "d"\n[profiles.default]\ndefault_engine = ""\nengine = "pi"', ("d", "profile", None)),
        ('[defaults]\nmodel = "d"\nengine = "pi"\n[profiles.default]\nengine = ""', ("d", "profile", None)),
    ],
)
def test_a_blank_value_inherits_nothing(text, expected):
    explained = chain_of(text).explain()
    assert (explained.model, explained.model_source, explained.engine) == expected


def test_a_requests_own_columns_beat_the_config():
    chain = chain_of('[runtime]\ndefault_model = "r"\n[profiles.default]\nengine = "pi"')
    requests = pd.DataFrame(
        {"default_model": ["own", None], "profile_model": [None, "p"], "profile_engine": ["x", None]}
    )
    assert answers(chain.sweep(requests), "model", "engine") == [("own", "x"), ("p", "pi")]


def test_profiles_that_only_spaces_tell_apart_are_refused():
    assert "(profiles. default): only spaces" in refusal(chain_of, '[profiles." default"]\nmodel = "m"')


@pytest.mark.parametrize("requests", [None, pd.DataFrame({"profile": ["a"]}), pd.DataFrame({"profile": ["default"]})])
def test_a_removed_profile_is_an_error_whatever_the_requests(requests):
    diff = cs.diff(chain_of('[profiles.a]\nthinking_level = "low"'), chain_of("other = 1"), requests)
    assert [(f.code, f.subject, f.where, f.certain) for f in diff.introduced] == [
        ("work-removed", "a", "config.toml (profiles.a)", True)
    ]
    assert not diff.ok
    assert diff.change.summary()


@pytest.mark.parametrize(
    ("column", "value", "code"),
    [("request_engine", "claude", "engine-mismatch"), ("requires", "vision", "missing-capability")],
)
def test_a_request_that_newly_fails_as_another_did_is_introduced(column, value, code):
    def with_b(model):
        chain = chain_of(f'[profiles.a]\nmodel = "codex:x"\n[profiles.b]\nmodel = "{model}"')
        return chain.with_strict().with_capabilities({"claude:y": ["vision"], "codex:x": []})

    good, bad = with_b("claude:y"), with_b("codex:x")
    requests = pd.DataFrame({"profile": ["a", "b", "b"], column: value})
    (finding,) = cs.diff(good, bad, requests).introduced
    assert (finding.code, finding.severity, finding.where) == (code, "error", "the DataFrame, row 1")
    assert finding.example.endswith("This is so for 2 requests.")
    assert not cs.diff(bad, good, requests).introduced.items
    assert not cs.diff(bad, bad, requests).introduced.items


def test_turning_strict_mode_on_introduces_its_rejections():
    chain, requests = cs.Chain(), pd.DataFrame({"request_model": ["codex:x"], "request_engine": ["claude"]})
    diff = cs.diff(chain, chain.with_strict(), requests)
    assert [(f.code, f.severity) for f in diff.introduced] == [("engine-mismatch", "error")]
    assert diff.change.edits() == ["Strict mode is turned on."]


def test_a_request_left_with_no_model_lacks_what_it_needs():
    old, new = (chain_of(f'[defaults]\nmodel = "{m}"').with_capabilities({"m": ["tools"]}) for m in ("m", ""))
    diff = cs.diff(old, new, pd.DataFrame({"requires": ["tools"]}))
    assert [f.message for f in diff.introduced] == ["A request needs tools, but it gets no model."]


@pytest.mark.parametrize(
    ("old", "new", "edit"),
    [
        ('[profiles.b]\nmodel = "x"', '[profiles.b]\nmodel = "y"', "The model of the profile b goes from x to y."),
        ("[profiles.b]", '[profiles.b]\nengine = "pi"', "The engine of the profile b goes from lemon to pi."),
        ("", "[profiles.b]", "The profile b is added."),
        (
            '[runtime]\ndefault_model = "x"',
            '[runtime]\ndefault_model = "y"',
            "The default layer's model goes from x to y.",
        ),
    ],
)
def test_a_change_that_no_request_exercises_is_an_edit(old, new, edit):
    old, new = (chain_of(f'[profiles.a]\nmodel = "m"\n{text}') for text in (old, new))
    diff = cs.diff(old, new, pd.DataFrame({"profile": ["a"]}))
    assert diff.frame().empty and diff.ok
    assert diff.change.edits() == [f"{edit} None of the requests shows it."]
    assert diff.change.summary() in str(diff).lower()
    assert cs.diff(old, new).change.edits() == []


@pytest.mark.parametrize("table", ["defaults", "runtime", "profiles.a"])
def test_a_changed_thinking_level_cannot_be_judged(table):
    def with_level(level):
        return chain_of(f'[{table}]\ntoken = "{SECRET}"\n' + (f"thinking_level = {level}" if level else ""))

    low = with_level('"low"')
    for level, shown in (('"high"', "high"), (None, "(unset)")):
        diff = cs.diff(low, with_level(level))
        assert [(f.code, f.severity, f.certain, f.subject) for f in diff.introduced] == [
            ("unseen-setting", "error", False, f"{table}.thinking_level={shown}")
        ]
        assert diff.change.summary()
    odd = [cs.diff(low, with_level(f'{{ key = "{SECRET}{n}" }}')).introduced.items[0] for n in (1, 2)]
    assert odd[0].subject != odd[1].subject
    assert SECRET not in repr(odd)


def test_unrelated_keys_and_layout_are_no_change():
    old = chain_of('[defaults]\nmodel = "m"\nthinking_level = "low"\n[providers.x]\napi_key = "a"')
    new = chain_of("providers.x.api_key = 'b'\ndefaults = { thinking_level = 'low', model = 'm' }")
    diff = cs.diff(old, new)
    assert (diff.change.summary(), diff.change.edits(), diff.introduced.items) == (None, [], ())
