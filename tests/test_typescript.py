from random import Random

import pytest

import councilsim as cs
from tests.support import DATA, ROOT, TABLES, policy_from, random_edits, refusal

EVERY_WAY = (ROOT / "tests" / "written-every-way.ts").read_text(encoding="utf-8")


def typescript(text):
    return policy_from(text, "tables.ts")


def test_every_form_has_javascripts_meaning():
    council = typescript(EVERY_WAY)
    assert {
        scenario: [str(council.picks[scenario, job]) for job in council.model_jobs] for scenario in council.scenarios
    } == {
        "both": ["gpt-5.5 low", "sonnet-5 low", "opus-4.8 high"],
        "claude-only": ["haiku low", "sonnet-5 low", "opus-4.8 high"],
        "codex-only": ["gpt-5.5 low", "gpt-5.5 low", "gpt-5.5 xhigh"],
    }
    assert council.jobs["titles"].label == "Café 😀 it's — two"
    assert [job.row for job in council.jobs.values()] == [1, 1, None, None]
    assert council.explain("titles", "degraded").harness == "claude-code"
    assert council.explain("titles", "both").ladder[2].where == "tables.ts, line 37"


def test_what_the_file_lacks_comes_from_the_built_in_council():
    council = typescript(EVERY_WAY)
    assert [job.live for job in council.jobs.values()] == [None, True, None, None]
    assert {name: seat.if_missing for name, seat in council.all_seats.items()} == {
        "round-report": "fails",
        "titles": "skipped",
        "review": "skipped",
    }
    assert council.roles().frame().empty


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("pick('gpt-5.5', 'low')", "pick('gpt-5.5', 'low'", "syntax error"),
        ("pick('gpt-5.5', 'low')", "choose('gpt-5.5')", "line 37: cannot evaluate `choose('gpt-5.5')`"),
        ("pick('gpt-5.5', 'low')", "pick(process.env.MODEL, 'low')", "line 37: process is not a constant"),
        ("pick('gpt-5.5', 'low')", "fast ? STRONG : STRONG", "line 37: cannot evaluate"),
        ("pick('gpt-5.5', 'low')", "pick('gpt-55', 'low')", "line 37: unknown model 'gpt-55'. Did you mean 'gpt-5.5'?"),
        ("pick('gpt-5.5', 'low')", "pick('gpt-5.5')", "line 37: effort must be text"),
        ("pick('gpt-5.5', 'low')", "CODEX.titles", "defined by itself"),
        ("...FIXED", "...IMPORTED", "line 30: IMPORTED is not a constant"),
        (").map(", ").filter(keep).map(", "cannot evaluate"),
        ("[entry.id, entry]", "[entry.id, { ...entry, tier: 'light' }]", "line 31: cannot evaluate"),
        ("export function resolve", "BOTH.titles = STRONG\nexport function resolve", "line 50: this changes BOTH"),
        ("export function resolve", "Object.assign(CODEX, BOTH)\nexport function resolve", "this changes CODEX"),
        ("export function", ";[1].forEach((n) => { BOTH[n] = STRONG })\nexport function", "this changes BOTH"),
        ("export function", "for (const t of [BOTH]) t.review = STRONG\nexport function", "this changes t"),
        ("export function", "const T = BOTH; delete T.review\nexport function", "this changes T"),
        ("pick('gpt-5.5', 'low')", "pick('gpt-5.5',, 'low')", "line 37"),
        ("'claude-only': CLAUDE", "'claud-only': CLAUDE", "Did you mean 'claude-only'"),
        ("const MODEL_PROVIDER", "const MODELS", "no constant MODEL_PROVIDER"),
        ("'Ingest'", "(" * 5 + "[" * 500 + "]" * 500 + ")" * 5, "nested more than"),
    ],
)
def test_nothing_is_skipped(old, new, said):
    assert said in refusal(typescript, EVERY_WAY.replace(old, new))


def test_a_spread_bomb_is_refused():
    bomb = "const A0 = [1]\n" + "".join(f"const A{n + 1} = [...A{n}, ...A{n}, ...A{n}]\n" for n in range(20))
    assert "expand past the limit" in refusal(typescript, bomb + EVERY_WAY.replace("...FIXED", "...A20"))


def test_layout_is_no_change_but_other_code_is():
    old = typescript(EVERY_WAY)
    head, resolver = EVERY_WAY.split("export function resolve")
    tidied = (
        "export function resolve"
        + resolver.replace("(DEFAULT_HARNESS_DEFAULT)", "DEFAULT_HARNESS_DEFAULT; // note")
        + head.replace("'./types'", '"./types";').replace("\n", "\r\n")
    )
    assert str(cs.diff(old, typescript(tidied))) == "No change: everything resolves as before."
    for edit in (
        ("??", "||"),
        ("TABLES.both", "TABLES.other"),
        ("return { model, effort }", "return { model, effort: 'low' }"),
    ):
        assert "cannot see its effect" in str(cs.diff(old, typescript(EVERY_WAY.replace(*edit))))
    assert "cannot see" not in str(cs.diff(old, typescript(EVERY_WAY.replace('"xhigh"', "TOP") + "const TOP = 'high'")))


SOURCES = {
    "plain": TABLES,
    "every way": EVERY_WAY,
    "windows": "\ufeff" + EVERY_WAY.replace("\n", "\r\n").rstrip(),
    "shared table": EVERY_WAY.replace("'claude-only': CLAUDE", "'claude-only': BOTH"),
    "missing pick": EVERY_WAY.replace('  "round-report": pick("gpt-5.5", "low"),\n', ""),
}


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("source", SOURCES)
def test_a_patched_file_loads_as_the_draft(git, write, source, seed):
    path = write("packages/my core/model-council.ts", SOURCES[source])
    git.commit()
    draft = random_edits(Random(seed), cs.load(path), 6)
    draft = draft.with_default("gpt-5.5", "low") if seed % 2 else draft
    git("apply", write("draft.patch", cs.patch(draft)))
    assert cs.load(path) == draft


def test_a_patch_touches_only_the_edited_pick():
    council = cs.load(DATA / "model-council.ts")
    lines = cs.patch(council.with_pick("lens-draft", "claude-only", effort="low")).splitlines()[3:]
    assert [line for line in lines if line[0] in "+-"] == [
        '-  "lens-draft": pick("opus-4.8", "high"),',
        '+  "lens-draft": pick("opus-4.8", "low"),',
    ]
    assert cs.patch(council) == ""
    assert "picks alone" in refusal(cs.patch, council.without_job("adjudication"))
    assert "not TypeScript" in refusal(cs.patch, cs.load())


def test_loading_at_a_revision_needs_no_checkout(git, write, council):
    path = write("gone/model-council.ts", TABLES)
    git.commit()
    git("rm", "-r", "gone")
    assert cs.load(path, rev="main") == council
    assert "no revision 'nope'" in refusal(cs.load, path, "nope")
    assert "no such file at main" in refusal(cs.load, "other.ts", "main")
    assert "not a git revision" in refusal(cs.load, path, "--output=stolen")


def test_other_code_may_read_the_tables():
    reading = "const INDEX = {};\nfor (const id of Object.keys(BOTH)) INDEX[id] = BOTH[id];\n"
    assert typescript(EVERY_WAY + reading) == typescript(EVERY_WAY)
