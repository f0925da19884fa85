import pytest

import councilsim as cs
from tests.support import refusal


def test_show_takes_a_result_as_well_as_its_frame(council):
    explanation = council.explain("lens-draft", "both")
    assert cs.show(explanation).render() == cs.show(explanation.frame()).render()


def test_show_says_what_it_takes(council):
    said = "expected a DataFrame, not Council. Pass a frame, or a result that has .frame()."
    assert refusal(cs.show, council) == said


def test_shown_markdown_is_not_shortened_to_fit_a_comment(council):
    frame = council.sweep(council.grid(tiers="light")).head(1000)
    assert len(cs.show(frame, most=1000).render("markdown").splitlines()) == 1002


def test_an_unknown_format_is_refused(council):
    assert refusal(cs.check(council).render, "pdf") == "unknown format 'pdf'. Use one of: text, markdown, html."


def test_a_gate_is_neither_true_nor_false(council):
    with pytest.raises(TypeError, match=r"Findings is neither true nor false\. Use \.ok"):
        bool(cs.check(council))
