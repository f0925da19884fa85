import pandas as pd
import pytest

import councilsim as cs
from tests.policies.chain.support import SECRET, answers, chain_of
from tests.support import codes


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


@pytest.mark.parametrize("requests", [{"profile": [None, " "]}, {"history_model": [None, "h"]}])
def test_a_request_that_names_no_profile_has_the_default_one(requests):
    old, new = chain_of("other = 1"), chain_of('[profiles.default]\nmodel = "m"')
    diff = cs.diff(old, new, pd.DataFrame(requests))
    assert answers(diff.frame(), "model_new", "model_source_new", "engine_new") == [("m", "profile", "lemon")] * 2
    assert diff.change.edits() == []
    assert [r.where for r in new.explain().ladder if r.offered == "m"] == ["config.toml (profiles.default.model)"]
    assert cs.Chain().explain().engine is None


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
