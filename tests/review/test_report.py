import html
import re
from base64 import b64decode

import pandas as pd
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
        assert f">{html.escape(name)}</div>" in page
    assert any(name in drawn for name in map(html.escape, AWKWARD))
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
        "The change",
        "Findings",
        "Who runs what",
        "Hosts",
        "Seats",
        "Crossings",
        "Budget",
        "Inputs",
    ]
    assert (
        re.findall("<h2>(.*?)</h2>", page)
        == re.findall("^## (.*)", (tmp_path / "c.md").read_text(), re.MULTILINE)
        == headings
    )
    assert not re.search(r'(src|href)="(?!data:|#)', page)
    assert len(pictures(page)) == 3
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
    markdown = cs.report(council, cs.load_overrides(tmp_path)).markdown()
    assert len(re.sub("<details>.*?</details>", "", markdown, flags=re.DOTALL).splitlines()) < 450
    assert set(re.findall(r"\bh\d+\b", markdown)) == {f"h{n}" for n in range(1000)}
    assert "left out" not in markdown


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
    assert re.search("<h2>(Assignments|Who runs what)</h2>", page) and policy in page and (cases or "") in page


def first_screen(old, new, overrides=None, **more):
    return str(cs.report(new, overrides, change=cs.diff(old, new, overrides, **more)))


def test_the_reason_is_the_changes_own_and_old_errors_are_called_old(council):
    text = first_screen(council, council.with_pick("round-report", "codex-only", "haiku"), DATA / "hosts")
    headline, reason, *_ = text.splitlines()
    assert (headline, reason.partition(". ")[0]) == ("Not safe to merge", "round-report stops with Codex only")
    assert "Already there before this change, and not counted: 1 error" in text


def test_a_safe_change_has_nothing_red_outside_the_grid(council):
    new = council.with_pick("pr-body-draft", "both", effort="medium")
    page = cs.report(new, DATA / "hosts", change=cs.diff(council, new, DATA / "hosts")).html()
    assert not re.search('class="[^"]*(bad|broken)', page.partition("<template")[0])
    assert "all 5" not in page


@pytest.mark.parametrize("more", [{}, {"traffic": DATA / "traffic.csv"}])
@pytest.mark.parametrize("scenario", ["both", "claude-only"])
def test_a_rise_in_cost_is_on_the_first_screen_wherever_it_is(council, scenario, more):
    new = council.with_pick("lens-draft-flagged", scenario, "opus-4.8")
    if scenario != "both":
        # A saving elsewhere must not hide it.
        new = new.with_pick("lens-draft", "both", "haiku").with_pick("orchestrator-chat", scenario, "opus-4.8")
    assert re.search(r"Cost .*: \$[\d,.]+ → \$[\d,.]+ \(\$[\d,.]+ more \(\+", first_screen(council, new, **more))


def test_crossings_are_against_live_work_and_need_an_anchor(council):
    assert "20 light jobs (8 live) can run" in cs.report(DATA / "model-council-proposed.ts").markdown()
    assert "cross" not in cs.report(council.without_job(council.anchor)).markdown().lower().replace("across", "")


@pytest.mark.parametrize("project", ["", "router", "matrix", "chain"])
@pytest.mark.parametrize("proposal", [False, True])
def test_each_section_opens_with_its_conclusion(project, proposal):
    report = cs.load_project(DATA / project).report(proposal=proposal)
    assert {type(blocks[0]).__name__ for blocks in report.sections.values()} == {"Text"}


@pytest.mark.parametrize("project", ["council", "router"])
def test_what_is_stored_for_each_host_is_what_its_own_grid_has(project, council):
    if project == "council":
        overrides = cs.load_overrides(DATA / "overrides") + cs.load_overrides(DATA / "hosts")
        old, new = council, council.with_pick("lens-draft", "both", "sonnet-5")
    else:
        old, new = (cs.load(DATA / f"router/{name}.yaml") for name in ("litellm", "litellm-proposed"))
        overrides = pd.DataFrame({"override_set": ["a", "b", "c"], "job": ["chat", "chat", "embed"], "model": "groq/x"})
    lookup = cs.report(new, overrides, change=cs.diff(old, new, overrides)).lookup
    pieces, data = lookup.stored
    places = [(row.name, column) for row in lookup.grid.rows for column in lookup.grid.columns]
    for name, profile in zip(data["hosts"], data["profileOfHost"]):
        variants = dict(enumerate(data["usual"])) | dict(data["profiles"][profile][0])
        for number, (job, column) in enumerate(places):
            cell, why, *_ = (pieces[piece] for piece in data["variants"][variants[number]])
            assert cell == lookup.board.cells(name, job, [column])[column]
            assert list(why.sentences) == list(lookup.board.why(name, job, column).sentences)
