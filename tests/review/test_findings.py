"""Findings and acceptances, apart from any kind of policy."""

import tomllib

import pytest

from councilsim.core.findings import Finding
from councilsim.review.acceptances import as_acceptances, entries_to_paste
from councilsim.review.findings import Findings
from tests.support import refusal


def finding(code="broken", subject="a", severity="error", **more):
    return Finding(code, severity, f"{subject} is {code}.", "here", subject, "So.", "Mend it.", **more)


def test_the_worst_come_first_and_causes_before_their_effects():
    given = [
        finding("aside", severity="note"),
        finding("a-cost", certain=False),
        finding("unseen-input", certain=False),
        finding("expectation"),
        finding("work-removed"),
        finding("odd", severity="warning"),
    ]
    assert [each.code for each in Findings.of(given)] == [
        "work-removed",
        "expectation",
        "unseen-input",
        "a-cost",
        "odd",
        "aside",
    ]


def test_like_findings_are_shown_once_with_their_sets():
    findings = Findings.of(finding(override_set=name) for name in (None, "one", "two"))
    assert (findings.tally, findings.distinct().tally) == ("3 errors", "1 error")
    assert str(findings).count("a is broken.") == 1
    assert "At here. In sets defaults, one, two." in str(findings)


def test_a_long_list_leads_with_a_summary_and_says_what_it_leaves_out():
    text = str(Findings.of(finding(subject=f"s{number}", severity="warning") for number in range(13)))
    assert text.splitlines()[4].split() == ["warning", "broken", "13"]
    assert text.count("- warning broken") == 10
    assert "3 more items left out" in text


@pytest.mark.parametrize(("subjects", "ok"), [(["a"], False), (["a", "b"], True), (["b, a"], True)])
def test_a_finding_about_several_things_needs_each_accepted(subjects, ok):
    accept = as_acceptances([{"code": "broken", "subject": subject, "reason": "Meant."} for subject in subjects])
    assert Findings.of([finding(subject="a, b")], accept).ok == ok
    assert not Findings.of([finding("other", "a, b")], accept).ok


@pytest.mark.parametrize("subject", ["plain", 'say "hi" \\ <b>&', "two\nlines\x7f", "café 😀"])
def test_the_printed_lines_accept_the_finding_whatever_its_subject(subject):
    (lines,) = entries_to_paste([finding(subject=subject)])
    assert "<" not in lines and len(lines.splitlines()) == 4
    findings = Findings.of([finding(subject=subject)], as_acceptances(tomllib.loads(lines)["accept"]))
    assert (findings.ok, findings.accepted_frame()["subject"].tolist()) == (True, [subject])


def test_an_entry_needs_all_three_keys():
    assert refusal(as_acceptances, {"code": "a", "subject": "b"}) == "accept ([0]): 'reason' is missing. Add it."
