import pytest

import councilsim as cs
from tests.policies.matrix.support import EXAMPLE
from tests.support import policy_from, refusal

MATRIX = policy_from(EXAMPLE)


def test_each_cell_names_its_model_and_rule():
    swept = MATRIX.sweep(MATRIX.contexts(phase=["triage", None], skill="docs"))
    (ax,) = cs.figures.winners(swept).axes
    assert [text.get_text() for text in ax.texts] == ["gpt-5.6-luna\nfast-tasks", "gpt-5.6-terra\ndefault"]
    assert [label.get_text() for label in ax.get_yticklabels()] == ["triage", "(none)"]


@pytest.mark.parametrize(
    "make",
    [
        lambda: None,
        MATRIX.catalogue,
        MATRIX.explain,
        lambda: MATRIX.contexts(phase="triage", skill="docs"),
        lambda: cs.diff(MATRIX, policy_from(EXAMPLE[:1])),
        lambda: cs.Chain().sweep(),
        lambda: cs.load().sweep(),
    ],
)
def test_anything_but_a_sweep_is_refused_with_what_is_taken(make):
    assert "Pass a matrix's sweep over two dimensions" in refusal(cs.figures.winners, make())


def test_a_sweep_must_have_one_winner_in_each_cell_of_two_dimensions():
    assert "needs contexts with two" in refusal(cs.figures.winners, MATRIX.sweep(MATRIX.contexts(phase="triage")))
    swept = MATRIX.sweep(MATRIX.contexts(agent="a", skill="docs", phase=["triage", "draft"]))
    assert "more than one rule wins at a and docs" in refusal(cs.figures.winners, swept)


def test_a_matrix_is_drawn_over_its_two_richest_dimensions():
    assert "by phase and skill" in repr(cs.figures.winners(MATRIX)) or "by skill and phase" in repr(
        cs.figures.winners(MATRIX)
    )
    assert "Who wins" in repr(cs.figures.winners(policy_from(EXAMPLE[:1])))
