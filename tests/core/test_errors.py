import pytest

from councilsim.core.errors import MOST_PROBLEMS, InputError, Problems, known_name, likely_meant, unknown_name
from tests.support import refusal

MODELS = ["haiku", "sonnet-5", "opus-4.8", "gpt-5.5", "gpt-5.6-sol", "gpt-5.6-luna"]
EFFORTS = ["low", "medium", "high", "xhigh"]


@pytest.mark.parametrize(
    ("typed", "choices", "meant"),
    [
        ("HAIKU", MODELS, "haiku"),
        ("Sonnet 5", MODELS, "sonnet-5"),
        ("sonet-5", MODELS, "sonnet-5"),
        ("opus", MODELS, "opus-4.8"),
        ("opus", ["claude-opus-4-8", *MODELS], "opus-4.8"),
        ("luna", MODELS, "gpt-5.6-luna"),
        ("claude-haiku-4-5", MODELS, "haiku"),
        ("claude", ["claude-code", "codex"], "claude-code"),
        ("hgih", EFFORTS, "high"),
        ("lwo", EFFORTS, "low"),
        ("lpw", EFFORTS, "low"),
        ("med", EFFORTS, "medium"),
        ("lens-draf", ["lens-draft-flagged", "lens-draft"], "lens-draft"),
        ("cheap", ["light", "heavy", "deterministic"], None),
        ("gpt", MODELS, None),
        ("gpt-5.6", MODELS, None),
        ("gpt-5.6-terra", MODELS, None),
        ("max", EFFORTS, None),
        ("a", ["b", "abcd"], None),
        ("", EFFORTS, None),
    ],
)
def test_only_a_real_near_miss_is_guessed(typed, choices, meant):
    assert likely_meant(typed, choices) == meant


def test_an_unknown_name_comes_with_a_guess_or_the_choices():
    tiers = ["light", "heavy"]
    assert unknown_name("tier", "ligth", tiers) == "unknown tier 'ligth'. Did you mean 'light'?"
    assert unknown_name("tier", "cheap", tiers) == "unknown tier 'cheap'. Use one of: light, heavy."
    assert unknown_name("tier", "cheap", []) == "unknown tier 'cheap'. There are none."
    assert unknown_name("job", "other", [f"j{n}" for n in range(20)]).endswith("j10, j11 and 8 more.")


def test_a_known_name_is_text():
    assert known_name("effort", "low", EFFORTS) == "low"
    assert refusal(known_name, "effort", 3, {"low"}) == "unknown effort 3. Use one of: low."


def test_problems_are_raised_together_and_once_each():
    problems = Problems()
    problems.raise_any()
    for messages in (["a", "b"], ["a", "c\x1b"]):
        with problems.collect():
            raise InputError(*messages)
    assert refusal(problems.raise_any) == "3 problems:\n  a\n  b\n  c\\x1b"


def test_very_many_problems_are_cut_short():
    lines = str(InputError(*map(str, range(MOST_PROBLEMS + 5)))).splitlines()
    assert lines[0] == "1,005 problems:"
    assert lines[-2:] == ["  999", "  ... and more. Mend these first."]
