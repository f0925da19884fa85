"""The digest of the code outside the tables changes just when that code may behave differently."""

import pytest

from tests.node.edits import SOURCE, added, edited, in_resolver, pick_body, row
from tests.support import policy_from

UNCHANGED = ("", "")
RAISE_CHEAP = ('CHEAP = "haiku"', 'CHEAP = "opus-4.8"')
LOW_EFFORTS = pick_body('({ model, effort: "low" })')


def typescript(*edits):
    assert all(old in SOURCE for old, _ in edits)
    return policy_from(edited(*edits), "tables.ts").typescript


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("f('a', `b`, { 'c': 1, d }, 0x10)", 'f(\n"a", /* why */ "\\x62", { c: 1, d: d, }, 16,\n);; // note'),
        ("x = ((a)) + (b * c); (f)(a?.b); y = (a.b).c", "x = a + b * c; f((a?.b)); y = a.b.c"),
        ("f(x => x, new A)", "f((x) => (x), new A())"),
        ("x = a + b * c ?? d?.e.f", "x = a + b! * c ?? d?.e!.f"),
        ("x = a && b === c", "x = <T>a && (b as U) === (c satisfies V)"),
        ("x = !f(a) && new Set()", "x = !f<T>(a) && new Set<T>()"),
        ("let a; const g = (b, c) => b", "let a!: T; const g = <U,>(b: U, c?: T): b is V => b"),
        (
            "function g(a) {}",
            "type A = 1; interface B {} function g(a: 1): void; function g(this: T, a: A): asserts a {}",
        ),
        ("try {} catch (e) {}", "try {} catch (e: unknown) {}"),
        (
            "class A { x = 1; m() {} }",
            "abstract class A<T> implements B { declare y: T; private readonly x?: T = 1;"
            " abstract n(): T; public m() {} }",
        ),
    ],
)
def test_the_same_code_written_another_way(old, new):
    assert typescript(in_resolver(old)).code == typescript(in_resolver(new)).code


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("x = a?.b.c", "x = (a?.b).c"),
        ("x = a?.b()", "x = (a?.b as T)()"),
        ("x = a?.b", "x = a.b"),
        ("f?.()", "f()"),
        ("x = a + b * c", "x = (a + b) * c"),
        ("x = a + b! * c", "x = (a + b)! * c"),
        ("x = new a.b()", "x = new (a.b())"),
        ("f(a, b)", "f((a, b))"),
        ("if (a) return b", "if (a) return\nb"),
        ("a\n(b)", "a;\n(b)"),
        ("a\n++\nb", "a++\nb"),
        ("x = a++", "x = ++a"),
        ("x = !a", "x = a!"),
        ("if (a) b()", "if (a); b()"),
        ("for (a;;) {}", "for (;a;) {}"),
        ("for (a of b) {}", "for (a in b) {}"),
        ("x = [a, b]", "x = [a, , b]"),
        ("x = a.b", "x = a[b]"),
        ("x = 1", "x = '1'"),
        ("x = `a ${b}`", "x = `a  ${b}`"),
        ("x = /a b/", "x = /a  b/"),
        ("x = tag`\\x61`", "x = tag`a`"),
        ("x = () => ({})", "x = () => {}"),
        ("x = () => a", "x = async () => a"),
        ("x = { __proto__ }", "x = { __proto__: __proto__ }"),
        ("switch (a) { case 1: b(); c() }", "switch (a) { case 1: c(); b() }"),
        ("class A { constructor(a) {} }", "class A { constructor(private a) {} }"),
        ("class A { m() {} }", "class A { static m() {} }"),
        ("class A { x: T }", "class A { declare x: T }"),
    ],
)
def test_code_that_differs(old, new):
    assert typescript(in_resolver(old)).code != typescript(in_resolver(new)).code


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (UNCHANGED, ('"./types"', '"@rennet/protocol"')),
        (UNCHANGED, added('import { type A } from "./a"; export type { B } from "./b"; export type * from "./c";')),
        (
            UNCHANGED,
            added("export interface A<out T> {} export type B = 1; export { A as C }; export declare const d: 1"),
        ),
        (added('import { a, b } from "./x"'), added("import { b, type C } from './x'; import { a } from './x'")),
        (added("export const A = 1, B = 2; function f() {}"), added("function f() {} export const B = 2, A = 1")),
        (added("export const A = 1"), added("const A = 1; export { A }")),
        (UNCHANGED, row('{ model: "haiku", effort: "low" }')),
        (UNCHANGED, ('job("ingest"', 'job("new", "light", "batched", true, "New", 3), job("ingest"')),
        (UNCHANGED, ('haiku: "claude"', 'haiku: "claude", "sonnet-5": "claude"')),
        (UNCHANGED, ('"claude-code", model: "haiku"', '"codex", model: "gpt-5.5"')),
        (UNCHANGED, (', "codex-only": CODEX_ONLY', "")),
        (UNCHANGED, RAISE_CHEAP),
        (UNCHANGED, ("pick(CHEAP", 'pick("haiku"')),
        (UNCHANGED, LOW_EFFORTS),
        # The resolver has a `job` of its own, which is not this one.
        (UNCHANGED, ("row === undefined ? {} : { row }", "{ row: 7 }")),
    ],
)
def test_types_order_and_the_tables_are_no_change(old, new):
    assert typescript(old).code == typescript(new).code


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (added('import { a } from "./x"'), added('import { a } from "./y"')),
        (added('import { a } from "./x"'), added('import { b as a } from "./x"')),
        (added('export * from "./x"'), added('export * from "./y"')),
        (added("export const A = 1"), added("export const A = 2")),
        (added("export const A = 1"), added("const A = 1")),
        (added("export function f() {}"), added("export default function f() {}")),
        (added("enum A { B, C }"), added("enum A { C, B }")),
        (added("let a = 1; export const B = a; a = 2"), added("let a = 1; a = 2; export const B = a")),
        (added("export let a; a = 1; a = 2"), added("export let a; a = 2; a = 1")),
        (UNCHANGED, added("function unused() {}")),
        (UNCHANGED, ("export function resolve", "function resolve")),
        (UNCHANGED, ("export const ASSIGNMENT_TABLES", "const ASSIGNMENT_TABLES")),
        (UNCHANGED, ("...numbered", "...numbered, retries: 2")),
        (UNCHANGED, ("sessionRider, label,", "rider: sessionRider, label,")),
        (UNCHANGED, ("[entry.jobId, entry]", "[entry.jobId, { ...entry, jobId: 'other' }]")),
        (added("JOB_CATALOGUE.titles.size = 1"), added("JOB_CATALOGUE.titles.size = 2")),
        (("...numbered", "retries: [2]"), ("...numbered", "retries: [3]")),
        (UNCHANGED, pick_body('({ model, effort, harness: "codex" })')),
    ],
)
def test_other_runtime_edits_are_a_change(old, new):
    assert typescript(old).code != typescript(new).code


@pytest.mark.parametrize(
    ("use", "edit"),
    [
        (in_resolver("log(CHEAP)"), RAISE_CHEAP),
        (in_resolver("log({ CHEAP })"), RAISE_CHEAP),
        (in_resolver("{ const CHEAP = 1 } log(CHEAP)"), RAISE_CHEAP),
        (in_resolver("function f(a = CHEAP) { const CHEAP = 1 }"), RAISE_CHEAP),
        (in_resolver("log({ [CHEAP](CHEAP) {} })"), RAISE_CHEAP),
        (in_resolver("eval(id)"), RAISE_CHEAP),
        (added("export { CHEAP }"), RAISE_CHEAP),
        (added("const VIA = [CHEAP]; export const f = () => VIA"), RAISE_CHEAP),
        (in_resolver("pick(id, id)"), LOW_EFFORTS),
        (
            in_resolver("log(BOTH)"),
            ('both: BOTH, "claude-only": CLAUDE_ONLY', 'both: CLAUDE_ONLY, "claude-only": BOTH'),
        ),
        (in_resolver("log(chosen.harness)"), ('{ harness: "claude-code"', '{ harness: "codex"')),
    ],
)
def test_what_other_code_uses_is_other_code(use, edit):
    assert typescript(edit).code == typescript().code
    assert typescript(use, edit).code != typescript(use).code


def test_a_table_that_other_code_names_is_still_a_table():
    use = in_resolver("log(CODEX_ONLY)")
    assert typescript(use, row("BOTH.review")).code == typescript(use).code


def test_a_table_that_writes_to_something_else_is_other_code():
    shared = ('const CHEAP = "haiku";', 'const CHEAP = "haiku"; export const SEEN = [];')
    first = typescript(shared, row("SEEN.push(1) && BOTH.review"))
    assert first.code != typescript(shared, row("SEEN.push(2) && BOTH.review")).code


def test_declarations_say_which_piece_changed():
    old = typescript()
    new = typescript(added('import { a } from "./a"; import type { B } from "./b"; export * from "./c"'), ("??", "||"))
    digests = {declaration.digest for declaration in old.declarations}
    changed = [(name, line) for name, line, digest in new.declarations if digest not in digests]
    assert changed == [("export * from ./c", 31), ("import a", 31), ("resolve", 32)]
    assert old.missing_tables == ()
