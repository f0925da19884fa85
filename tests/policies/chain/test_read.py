import pytest

import councilsim as cs
from tests.policies.chain.support import CHAIN, SECRET, chain_of
from tests.support import refusal


def test_a_project_merges_key_by_key(write):
    chain = cs.load(CHAIN / "config.toml", project=write("p.toml", '[profiles.helper]\nmodel = "other"'))
    assert chain.profiles["helper"] == ("other", "pi")
    wheres = [rung.where for rung in chain.explain(profile="helper").ladder if rung.outcome == "won"]
    assert wheres[0].endswith("p.toml (profiles.helper.model)") and wheres[1].endswith(
        "config.toml (profiles.helper.default_engine)"
    )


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
        # Lemon's own default model has since retired.
        ("check", path, "--as-of", "2026-01-01"),
        ("diff", write("old.toml", "[defaults]"), path),
        ("report", path, "-o", report),
    ]
    for ran in (cli(*command) for command in commands):
        assert ran.code == code
        assert SECRET not in ran.out + ran.err
    assert SECRET not in cli("sweep", "--overrides", path).err
    assert code or SECRET not in report.read_text() + repr(vars(cs.load(path)))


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


def test_profiles_that_only_spaces_tell_apart_are_refused():
    assert "(profiles. default): only spaces" in refusal(chain_of, '[profiles." default"]\nmodel = "m"')
