import html
import re
from base64 import b64decode

import pytest

import councilsim as cs
from tests.support import DATA, host, sets

AWKWARD = ["<b>x</b>", "a|b", "$5 to $6", "=1+1"]


def pictures(page):
    return [b64decode(data).decode() for data in re.findall(r'base64,([^"]+)', page)]


@pytest.fixture(scope="module")
def awkward(council):
    for name in AWKWARD:
        council = council.with_job(name, "light", {"both": ("haiku", "low")}, live=True, label=name)
    return council, sets(*((name, None, name, "both", "gpt-5.5", None) for name in AWKWARD))


def test_names_stay_text_in_every_view(council, awkward):
    edited, overrides = awkward
    report = cs.report(edited, overrides, change=cs.diff(council, edited, overrides))
    page, markdown, drawn = report.html(), report.markdown(), "".join(pictures(report.html()))
    for name in AWKWARD:
        assert f">{html.escape(name)}</td>" in page
        assert f">{html.escape(name)}</text>" in drawn
    assert "<b>" not in page + markdown + drawn + cs.check(edited, overrides)._repr_html_()
    assert "| a\\|b |" in markdown and "| \\$5 to \\$6 |" in markdown
    assert "\x1b" not in str(cs.show(sets(("\x1b[31m", *[None] * 5))))


def test_a_report_is_repeatable_self_contained_and_names_its_inputs(git, write, cli, tmp_path):
    write("t.ts", (DATA / "model-council.ts").read_text())
    git.commit()
    write("t.ts", (DATA / "model-council-proposed.ts").read_text())
    for name in ("a.html", "b.html", "c.md"):
        assert cli("report", "t.ts", "--base", "main", "--overrides", DATA / "hosts", "-o", name).code == 0
    page = (tmp_path / "a.html").read_text()
    assert page == (tmp_path / "b.html").read_text()
    headings = [
        "Summary",
        "The change",
        "Assignments",
        "Precedence",
        "Crossings",
        "Seats",
        "Findings",
        "Budget",
        "What this report assumes",
        "Inputs",
    ]
    assert (
        re.findall("<h2>(.*?)</h2>", page)
        == re.findall("^## (.*)", (tmp_path / "c.md").read_text(), re.MULTILINE)
        == headings
    )
    assert not re.search(r'(src|href)="(?!data:)', page)
    assert len(pictures(page)) == 6
    assert cs.load("t.ts").origins[0].sha256 in page and cs.load("t.ts", "main").origins[0].sha256 in page


def test_a_thousand_hosts_still_give_a_short_report(council, write, tmp_path):
    picks = [{"model": model, "effort": effort} for model in council.models for effort in council.efforts]
    for n in range(1000):
        write(
            f"h{n}.json",
            host(
                lens_draft={"dual": picks[n % 28], "codexOnly": picks[n // 36]},
                lens_draft_flagged={"dual": picks[n % 27]},
            ),
        )
    assert len(cs.report(council, cs.load_overrides(tmp_path)).markdown().splitlines()) < 450


@pytest.mark.parametrize(
    ("policy", "cases"),
    [
        ("team-council.yaml", None),
        ("matrix/rules.yaml", None),
        ("matrix/rules.yaml", "matrix/contexts.csv"),
        ("chain/config.toml", None),
    ],
)
def test_every_kind_of_policy_has_a_report(policy, cases):
    page = cs.report(cs.load(DATA / policy), cases and cs.load_cases(DATA / cases)).html()
    assert "<h2>Assignments</h2>" in page and policy in page and (cases or "") in page
