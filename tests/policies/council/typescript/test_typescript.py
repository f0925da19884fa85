import re
from dataclasses import replace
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
        ("pick('gpt-5.5', 'low')", "choose('gpt-5.5')", "line 37: choose is not a constant"),
        ("pick('gpt-5.5', 'low')", "pick(process.env.MODEL, 'low')", "line 37: process is not a constant"),
        ("pick('gpt-5.5', 'low')", "fast ? STRONG : STRONG", "line 37: fast is not a constant"),
        ("pick('gpt-5.5', 'low')", "await STRONG", "line 37: cannot evaluate `await STRONG`"),
        ("pick('gpt-5.5', 'low')", "pick('gpt-55', 'low')", "line 37: unknown model 'gpt-55'. Did you mean 'gpt-5.5'?"),
        ("pick('gpt-5.5', 'low')", "pick('gpt-5.5')", "line 37: effort must be text"),
        (
            "pick('gpt-5.5', 'low')",
            "CODEX.titles",
            "line 37: CODEX is used before its declaration, or is defined by itself",
        ),
        ("...FIXED", "...IMPORTED", "line 30: IMPORTED is not a constant"),
        (").map(", ").filter(keep).map(", "line 31: keep is not a constant"),
        ("export function", "tune(CLAUDE)\nexport function", "line 50: tune is not a constant"),
        ("export function", "import './tune'\nexport function", "line 50: this loads a module only to run it"),
        ("export function", "while (true) {}\nexport function", "line 50: cannot evaluate `while (true) {}`"),
        ("export function", "export { BOTH as JOB_CATALOGUE }\nexport function", "line 50: JOB_CATALOGUE is declared"),
        (
            "export const MODEL_",
            "export { CHEAP as MODEL_PROVIDER }; const MODEL_",
            "line 6: MODEL_PROVIDER stands for",
        ),
        ("function pick(", "import { pick } from './pick'; function old(", "line 5: the import pick is used while"),
        ("return { model, effort }", "return pick(model, effort)", "line 13: this is nested more than"),
        ("return { model, effort }", "return { name: model, effort }", "line 37: unknown key 'name'"),
        ("batching, rider, label, row }", "batching, rides: rider, label, row }", "line 20: a job's sessionRider or"),
        (
            "{ both: BOTH, 'claude-only': CLAUDE, \"codex-only\": CODEX }",
            "{}",
            "line 47: ASSIGNMENT_TABLES has no tables",
        ),
        ("pick('gpt-5.5', 'low')", "pick('gpt-5.5',, 'low')", "line 37"),
        ("'claude-only': CLAUDE", "'claud-only': CLAUDE", "Did you mean 'claude-only'"),
        ("const MODEL_PROVIDER", "const MODELS", "no constant MODEL_PROVIDER"),
        ("'Ingest'", "(" * 5 + "[" * 500 + "]" * 500 + ")" * 5, "nested more than"),
    ],
)
def test_nothing_is_skipped(old, new, said):
    assert said in refusal(typescript, EVERY_WAY.replace(old, new))


@pytest.mark.parametrize(
    ("code", "scenario", "job", "expected"),
    [
        ("BOTH.titles = STRONG", "both", "titles", "opus-4.8 high"),
        ("Object.assign(CODEX, BOTH)", "codex-only", "review", "opus-4.8 high"),
        (";[1].forEach((n) => { BOTH[n] = STRONG })", "both", "1", "opus-4.8 high"),
        ("for (const t of [CODEX]) t.review = STRONG", "codex-only", "review", "opus-4.8 high"),
        ("const T = BOTH; delete T.review", "both", "review", "None"),
    ],
)
def test_a_write_to_a_table_is_carried_out(code, scenario, job, expected):
    council = typescript(EVERY_WAY + code)
    assert str(council.picks.get((scenario, job))) == expected
    assert council.typescript.code != typescript(EVERY_WAY).typescript.code


def test_helpers_are_evaluated_and_rows_keep_their_lines():
    swapping = "({ model: model === 'haiku' ? 'gpt-5.6-luna' : model, effort })"
    council = typescript(
        TABLES.replace("({ model, effort })", swapping).replace("entry])", "{ ...entry, tier: 'heavy' }])")
    )
    assert str(council.picks["claude-only", "chunk-titles"]) == "gpt-5.6-luna low"
    assert {job.tier for job in council.jobs.values()} == {"heavy"}
    assert council.place("job", "chunk-titles") == "tables.ts, line 27"
    assert council.place("job", "noise-pattern-proposal") == "tables.ts, line 30"
    assert council.pick_place("claude-only", "lens-draft-noise") == "tables.ts, line 226"


@pytest.mark.parametrize("scenario", ["both", "claude-only", "codex-only"])
def test_a_file_that_lacks_a_table_loads_without_that_scenario(council, scenario):
    lacking = typescript(re.sub(rf'  "?{scenario}"?: [A-Z_]+,\n', "", TABLES))
    kept = [name for name in council.scenarios if name != scenario]
    assert lacking.typescript.missing_tables == (scenario,)
    assert list(lacking.scenarios) == kept
    # The second seat's one cell is in `both`.
    assert ("second-seat" in lacking.declared_roles) == (scenario != "both")
    legs = {f"{seat.provider}-only" for seat in lacking.declared_seats.values() if seat.provider}
    assert legs == {"claude-only", "codex-only"} - {scenario}
    assert set(lacking.seats()["scenario"]) == {*kept, "degraded"}
    assert set(lacking.roles().frame()["scenario"]) == set(kept)


@pytest.mark.parametrize(
    "code",
    [
        "const f = (n) => n < 1 ? 0 : f(n - 1) + f(n - 1); f(30)",
        "const f = (s, n) => n < 1 ? s : f(s + s, n - 1); f('ab', 40)",
        "const f = () => [1].map(f); f()",
        "const f = () => [1].filter(() => [2].some(f)); f()",
        "const f = ([{ a: [b = f([{ a: [] }])] }]) => 1; f([{ a: [] }])",
        "const f = () => { switch (1) { case 1: for (const a of [1]) if (a) return f() } }; f()",
        "JOB_CATALOGUE.titles.itself = JOB_CATALOGUE",
        "let a = [1]; for (const n of '0123456789'.split('')) a = [a, a, a, a, a, a]; JOB_CATALOGUE.titles.a = a",
        "function f() { return " + "1 + " * 5000 + "1 }",
        "function f() {" + "if (a) {} else " * 5000 + "{} }",
        "const a = " + "`${" * 2000 + "1" + "}`" * 2000,
    ],
    ids=lambda code: code[:50],
)
def test_endless_code_is_refused(code):
    assert re.search(r"line \d+: .*(past the limit|nested more than)", refusal(typescript, EVERY_WAY + code))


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
    assert typescript(tidied) == old
    assert typescript(tidied).typescript.code == old.typescript.code
    for edit in (("??", "||"), ("TABLES.both", "TABLES.other")):
        assert typescript(EVERY_WAY.replace(*edit)).typescript.code != old.typescript.code
    lowered = typescript(EVERY_WAY.replace("return { model, effort }", "return { model, effort: 'low' }"))
    assert str(lowered.picks["codex-only", "review"]) == "gpt-5.5 low"
    named = typescript("const TOP = 'high'\n" + EVERY_WAY.replace('"xhigh"', "TOP"))
    assert named.typescript.code == old.typescript.code


SOURCES = {
    "plain": TABLES,
    "every way": EVERY_WAY,
    "windows": "\ufeff" + EVERY_WAY.replace("\n", "\r\n").rstrip(),
    "shared table": EVERY_WAY.replace("'claude-only': CLAUDE", "'claude-only': BOTH"),
    "no helper": EVERY_WAY.replace("pick(", "choose("),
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
    other_harness = replace(council, providers={**council.providers, "codex": "other"})
    assert "no edit of its jobs" in refusal(cs.patch, other_harness)
    assert "not TypeScript" in refusal(cs.patch, cs.load())


@pytest.mark.parametrize(
    "source",
    [
        EVERY_WAY.replace("return { model, effort }", "return { model, effort: 'low' }"),
        EVERY_WAY + "for (const table of Object.values(ASSIGNMENT_TABLES)) table.titles = pick('gpt-5.5', 'low')",
    ],
    ids=["a helper", "a loop"],
)
def test_a_patch_that_the_code_would_undo_is_refused(source):
    draft = typescript(source).with_pick("titles", "both", effort="high")
    assert re.match(r"tables.ts, line \d+: the file's code computes titles in both", refusal(cs.patch, draft))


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
