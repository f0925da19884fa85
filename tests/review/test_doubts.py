"""Rules that no row breaks, and that still do not protect a team."""

import pandas as pd
import pytest

import councilsim as cs
from tests.support import DATA, found, policy_from, refusal


def ban(model):
    return [{"name": "ban", "where": {"tier": "light"}, "expect": {"model": {"not": model}}}]


def test_a_banned_model_behind_another_of_its_provider_is_a_warning():
    old, new = (
        policy_from({"router": 1, "jobs": {"chat": models}}) for models in (["a/x", "b/z"], ["a/x", "a/y", "b/z"])
    )
    rules = [{"expect": {"model": {"not": "a/y"}}}, {"expect": {"rank": {"at_most": 3}}}]
    diff = cs.diff(old, new, expect=rules)
    assert diff.ok and [(each.code, each.severity) for each in diff.introduced] == [("unproven-rule", "warning")]
    cs.expect(new, rules)


def test_a_ban_on_a_real_model_outlives_its_retirement(council):
    new = council.retire("opus-4.8", "opus-5")
    diff = cs.diff(council, new, expect=ban("opus-4.8"))
    assert diff.ok and found(diff.introduced, "outdated-rule") == ["opus-4.8"]
    assert cs.check(new, expect=ban("opus-4.8")).ok


@pytest.mark.parametrize("name", ["opus-4.88", "claude-opus-4-8", "claude-haiku-4-5"])
def test_a_name_that_could_never_match_is_still_refused(council, name):
    assert "unknown model" in refusal(cs.check, council, expect=ban(name))


def test_a_change_fails_if_it_leaves_a_rule_that_would_be_refused(council):
    rules = [{"except": {"job": "chunk-titles"}, "expect": {"effort": {"at_least": "low"}}}]
    new = council.without_job("chunk-titles")
    assert "unknown job" in refusal(cs.check, new, expect=rules)
    diff = cs.diff(council, new, expect=rules)
    assert (diff.outcome, found(diff.introduced, "outdated-rule")) == ("unsafe", ["chunk-titles"])


@pytest.mark.parametrize("policy", ["router/litellm.yaml", "matrix/rules.yaml"])
@pytest.mark.parametrize("name", ["gpt-*", "gpt-5.6-luna, gpt-5.5", "luna", "gtp-5.6-luna", "gpt-5.6-lunna"])
def test_a_ban_that_could_never_match_is_refused(policy, name):
    assert repr(name) in refusal(cs.check, DATA / policy, expect={"expect": {"model": {"not": name}}})


def test_an_engine_in_a_rule_covers_one_that_a_model_implies():
    requests = pd.DataFrame({"profile": ["coder"]})
    findings = cs.check(DATA / "chain/config.toml", requests, expect={"expect": {"engine": {"not": "codex"}}})
    assert found(findings, "expectation")
