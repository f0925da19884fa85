"""Edits of `tables.ts`. Each is a pair of old and new text."""

from pathlib import Path

SOURCE = Path(__file__).with_name("tables.ts").read_text(encoding="utf-8")
RESOLVER = "export function resolve"


def edited(*edits):
    source = SOURCE
    for old, new in edits:
        source = source.replace(old, new, 1)
    return source


def added(code):
    """Code that runs after the tables are declared."""
    return RESOLVER, f"{code}\n{RESOLVER}"


def in_resolver(code):
    return "  return { tier", f"  {code}\n  return {{ tier"


def pick_body(body):
    return "({ model, effort })", body


def row(value):
    return 'pick("gpt-5.5", "medium")', value


def shown(expression):
    """Put an expression's value where the comparison will see it."""
    return added(f"JOB_CATALOGUE.titles.label += String({expression});")


# These must load, and give what Node gives.
READ = [
    shown('[["a", "b", "b"].indexOf("b"), [1].indexOf("1"), [{}].indexOf({}), [0].indexOf(-0)].join()'),
    shown("[[1, 2].at(-1), [1, 2].at(0), [1, 2].at(2), [1, 2].at(-3), [].at(0)].join()"),
    shown('["a-b--c".replaceAll("-", " "), "aaa".replaceAll("aa", "b"), "".replaceAll("a", "b")].join()'),
    shown("[Number.POSITIVE_INFINITY > 1, Number.NEGATIVE_INFINITY < 1, Number.MAX_SAFE_INTEGER > 1].join()"),
    pick_body('({ model: model === "haiku" ? "gpt-5.5" : model, effort })'),
    pick_body(
        '{ if (effort !== "low") return { model, effort }; const raised = "medium"; return { model, effort: raised } }'
    ),
    pick_body(
        '{ switch (model) { default: effort = "low"; case "x": model = CHEAP; break; case "haiku": }'
        " return { model, effort } }"
    ),
    pick_body('Object.freeze({ effort, ...(model == "haiku" && { effort: "xhigh" }), model })'),
    pick_body('({ model, effort: ({ low: "high" })[effort] ?? effort })'),
    pick_body('({ model, effort, harness: "codex" })'),
    (
        "(model: string, effort: string)",
        "(effort: string, model: string, ...[a = effort, b = model]) => flip(a, b), flip = (model, effort)",
    ),
    ("row?: number", "row = label.length"),
    ("return { jobId, tier,", 'return { jobId: `new-${jobId}`, tier: tier === "light" ? "heavy" : tier,'),
    ("batching, sessionRider, label,", "batching, rider: !sessionRider, label,"),
    ("[entry.jobId, entry]", "[entry.label.toLowerCase(), entry]"),
    ("[entry.jobId, entry]", '[entry.jobId, { ...entry, tier: "light" }]'),
    ("(entry) => [entry.jobId, entry]", "(entry, index) => [9 - index, entry]"),
    ("(entry) => [entry.jobId, entry]", "({ jobId, ...rest }) => [jobId, { ...rest, id: jobId }]"),
    ("(entry) => [entry.jobId, entry]", "function (entry) { return [entry.tier, entry] }"),
    (".map(", '.filter((entry) => entry.tier !== "heavy").map('),
    ('job("ingest"', 'job("titles"'),
    ('"Titles"', r'"\u{1F600}\x41\ud83d\ude00\q\0" + "😀".length + `a' + "\r\nb\\\nc`"),
    row('{ ...BOTH.review, effort: "low" }'),
    row("BOTH.missing?.model.length ?? BOTH.review"),
    row('((model, effort = "xhigh") => ({ model, effort }))(CHEAP, undefined)'),
    row('pick(...["haiku", "high"])'),
    row('pick("haiku", "low"), 10: BOTH.review, "2": BOTH.titles, "01": BOTH.titles, 0x5: BOTH.titles'),
    ('const CHEAP = "haiku";', 'let CHEAP = "haiku"; CHEAP = "opus-4.8";'),
    ('const CHEAP = "haiku";', 'var CHEAP = "opus-4.8";'),
    ('const CHEAP = "haiku";', 'enum Model { Cheap = "gpt-5.5" } const { Cheap: CHEAP } = Model;'),
    ('const CHEAP = "haiku";', 'const CHEAP = cheap(); function cheap() { return "gpt-5.5" }'),
    ('const CHEAP = "haiku";', 'const \\u0043HEAP = "gpt-5.5";'),
    (
        "export const JOB",
        "const Object = { freeze: (jobs) => jobs, fromEntries: ([[id, one]]) => ({ [id]: one }) };\nexport const JOB",
    ),
    ("export const ASSIGNMENT_TABLES", "export { ASSIGNMENT_TABLES }; const ASSIGNMENT_TABLES"),
    (', "codex-only": CODEX_ONLY', ""),
    added('function tune(table) { table.titles = pick("opus-4.8", "low") } tune(CLAUDE_ONLY);'),
    added('for (const table of Object.values(ASSIGNMENT_TABLES)) table.review = pick("haiku", "low");'),
    added('for (const [id, one] of Object.entries(BOTH)) { if (id === "titles") continue; one.effort = "low"; break }'),
    added('Object.keys(BOTH).forEach((id) => { CODEX_ONLY[id] ||= 1; CODEX_ONLY[id + "2"] ??= BOTH[id] });'),
    added('const UNUSED = (BOTH.review.effort = "xhigh");'),
    added("const UNUSED = [BOTH].map((table) => delete table.titles);"),
    added('const WRAPPED = new Map([["a", CODEX_ONLY]]); WRAPPED.get("a").titles.model = "haiku";'),
    added("Object.assign(CODEX_ONLY, null, BOTH);"),
    added('class Tuner { static done = (BOTH.titles.effort = "high") }'),
    added('enum Tuned { A = (BOTH.titles.effort = "high").length }'),
    added('export default (DEFAULT_HARNESS_DEFAULT.effort = "low");'),
    added('{ const BOTH = {}; BOTH.titles = 1; function pick() {} } CODEX_ONLY.review = pick("haiku", "low");'),
    added("if (BOTH.titles) ; else delete BOTH.review;"),
    added("let count = 0; for (const one of Object.values(JOB_CATALOGUE)) one.row = count++ + ++count;"),
    added('export const HEAVY_JOBS = Object.keys(JOB_CATALOGUE).filter((id) => JOB_CATALOGUE[id].tier === "heavy");'),
    added("const INDEX = {}; for (const id of Object.keys(BOTH)) INDEX[id] = BOTH[id];"),
    added('export const LIGHT = new Set(["titles"]), CACHE = new Map<string, Pick>(), SEEN = new WeakMap();'),
    added('export const ID = /^[a-z-]+$/u, TIMEOUT = 5 * 60_000, BIG = 10n, MOST = Infinity, TAG = Symbol("tag");'),
    added('export class Unknown extends Error { name = "Unknown"; constructor(readonly id: string) { super(id) } }'),
    added('import { Base } from "./base"; abstract class Router<T> extends Base implements Job { abstract go(): T }'),
    added("export const enum Level { Low, High = Low + 2, Top }"),
    added(
        'import tuner, { MODEL } from "./x"; import * as all from "./y"; export const go = () => tuner(all), M = MODEL;'
    ),
    added('export { tune } from "./x"; export * from "./y"; export * as z from "./z";'),
    added("Object.freeze(ASSIGNMENT_TABLES);"),
    added("export async function* each() { var all = BOTH; while (true) yield await load<Pick>(all) }"),
    added("export const API = { get(id) { return this.all[id] }, all: BOTH };"),
    added('if (!("titles" in JOB_CATALOGUE)) throw new Error("no titles");'),
    added('export type * from "./types"; export type * as all from "./types"; interface Box<in T, out U, in out V> {}'),
    added("declare const Object: any; declare global { var pick: 1 } namespace Types { export type A = 1 }"),
    shown("1 + 2! * 3"),
    shown('BOTH["titles" as string].model + (pick<string>)(CHEAP as string, "low").effort'),
    shown("BOTH.titles.model ?? BOTH!.review.model"),
    shown("!Boolean<string>(0) + `${null}${undefined}${-0}`"),
    shown("[7 % -4, -7 % 4, 2 ** 10, 6 / 3, 1e3, 0b11, Math.max(1, 2), Math.min(1, 2)].join()"),
    shown('[1 === true, 0 == null, null == undefined, {} === {}, "10" < "9", "😀" < "\uffff", !"", ![], !0].join()'),
    shown('[typeof null, typeof pick, typeof BOTH.x, typeof 1, typeof "", void 0].join("/")'),
    shown('["b", "B", "a", "10", "9"].sort().slice(-4, 4).concat(["z"]).join("") + "a-b-".split("-").length'),
    shown("[...new Set([2, 1, 2, true])].join() + new Map([[1, 2], [1, 3]]).set(4, 5).size + new Set().add(1).has(1)"),
    shown("[1, 2].flatMap((n) => n > 1 ? [n, n] : n).reduce((sum, n, index) => sum + n * index, 0)"),
    shown(
        "[[].every(Boolean), [0].some(Boolean), [1, 2].find((n) => n > 1), [1].includes(true), [].push(1, 2)].join()"
    ),
    shown('["ab".startsWith("a"), "ab".endsWith("a"), "ab".includes(""), "ab".toUpperCase().slice(1)].join()'),
    shown('[Array.isArray(BOTH), Array.from(new Map([[1, 2]]))[0][1], Object.hasOwn(BOTH, "toString")].join()'),
    shown("(() => { enum E { A = 5, B, C = A } return Object.entries(E).map((entry) => entry.join()).join() })()"),
    shown("(function again(n) { return n ? n + again(n - 1) : 0 })(4) + ((a = 1, [, b] = [a, 2]) => b)()"),
]

# Reading these is not promised, but a wrong answer is never allowed.
READ_OR_REFUSED = [
    shown('"ab".replaceAll("a", "$&$&")'),
    shown('"ab".replaceAll("", "-")'),
    shown("[1, 2].at(0.5)"),
    shown('Number("1")'),
    ('"Titles"', '"Tit\\\u2028les"'),
    ("const pick =", 'import { pick } from "./pick"; const old ='),
    ('const CHEAP = "haiku";', 'import { MODEL as CHEAP } from "./x";'),
    ('const CHEAP = "haiku";', 'import { NOTHING } from "./x"; const [CHEAP = "gpt-5.5"] = [NOTHING];'),
    ('const CHEAP = "haiku";', 'const CHEAP = LATER; const LATER = "haiku";'),
    ('const CHEAP = "haiku";', 'const CHEAP = LATER ?? "haiku"; var LATER = "gpt-5.5";'),
    ('const CHEAP = "haiku";', 'var CHEAP = "haiku"; { var CHEAP = "gpt-5.5" }'),
    ('const CHEAP = "haiku";', 'const CHEAP = "haiku", undefined = 2;'),
    ('const CHEAP = "haiku";', 'declare const CHEAP: "haiku";'),
    ('const CHEAP = "haiku";', 'let CHEAP = "haiku"; // note\u2028CHEAP = "gpt-5.5";'),
    ('const CHEAP = "haiku";', 'let CHEAP = "haiku"; // note\rCHEAP = "gpt-5.5";'),
    ('const CHEAP = "haiku";', 'const CHEAP = "haiku"; Object.freeze = () => ({});'),
    ('const CHEAP = "haiku";', 'const CHEAP = "haiku"; Object.prototype.row = 7;'),
    (
        "export const ASSIGNMENT_TABLES",
        "const OTHER = { both: CODEX_ONLY }; export { OTHER as ASSIGNMENT_TABLES };\nconst ASSIGNMENT_TABLES",
    ),
    ("export const ASSIGNMENT_TABLES", 'export { MODEL as ASSIGNMENT_TABLES } from "./x"; const ASSIGNMENT_TABLES'),
    ("const pick = ", "const pick = async "),
    ("function job", "function* job"),
    ("...BOTH,", "__proto__: BOTH,"),
    ("...BOTH,", '"__proto__": BOTH,'),
    ("...BOTH,", "get review() { return BOTH.titles },"),
    ("...BOTH,", '..."ab",'),
    ("...BOTH,", ",...BOTH,"),
    ('"Titles", 1', '"Titles", 010'),
    ('"Titles"', r'"\101"'),
    ("return { jobId", "return\n{ jobId"),
    ("return { jobId", "return /*\n*/ { jobId"),
    pick_body("{ model, effort }"),
    pick_body('{ if (false) { var CHEAP } return { model: CHEAP ?? "gpt-5.5", effort } }'),
    pick_body("({ model: this?.model ?? model, effort: arguments[1] })"),
    row("(BOTH.missing?.model).length ?? BOTH.review"),
    row("BOTH.toString ? BOTH.review : BOTH.titles"),
    row('"valueOf" in BOTH ? BOTH.review : BOTH.titles'),
    row("await BOTH.review"),
    added('import { tune } from "./x"; tune(CLAUDE_ONLY);'),
    added('import tune from "./x"; const UNUSED = [BOTH].map(tune);'),
    added('import "./x";'),
    added('import {} from "./x";'),
    added('class A { static { BOTH.titles.effort = "high" } }'),
    added('class A { [BOTH.titles.effort = "high"]() {} }'),
    added('class A extends (BOTH.titles.effort = "high", Error) {}'),
    added("class A extends Math {}"),
    added('const mark = () => { BOTH.titles.effort = "high" }; @mark class A {}'),
    added('const mark = () => { BOTH.titles.effort = "high" }; @mark export class A {}'),
    added('class A { constructor() { BOTH.titles.effort = "high" } } const UNUSED = new A();'),
    added('const UNUSED = class { static done = (BOTH.titles.effort = "high") };'),
    added('namespace Tuning { BOTH.titles.effort = "high" }'),
    added('const UNUSED = { ...{ get a() { BOTH.titles.effort = "high" } } };'),
    added('const UNUSED = `${{ toString() { BOTH.titles.effort = "high" } }}`;'),
    added("const tag = (parts) => { BOTH.titles.effort = parts[0] }; tag`high`;"),
    added('Reflect.set(BOTH, "titles", BOTH.review);'),
    added('Object.defineProperty(BOTH, "titles", { value: BOTH.review });'),
    added("eval('BOTH.titles = BOTH.review');"),
    added("[BOTH.titles, BOTH.review] = [BOTH.review, BOTH.titles];"),
    added('for (BOTH.titles.effort of ["high"]);'),
    added("for (const id in BOTH) CODEX_ONLY[id] = BOTH[id];"),
    added("for (const BOTH of [BOTH]);"),
    added("const all = [BOTH]; for (const one of all) { delete one.titles; if (all.length < 2) all.push(CODEX_ONLY) }"),
    added("outer: for (const a of [1, 2]) { for (const b of [1]) break outer; delete BOTH.titles }"),
    added("try { JOB_CATALOGUE.extra = 1 } catch { delete BOTH.titles }"),
    added("delete JOB_CATALOGUE.titles;"),
    added('CHEAP = "gpt-5.5";'),
    added("BOTH.__proto__ = { extra: BOTH.review };"),
    added("const BOTH = 1;"),
    added("function job() {}"),
    added('throw new Error("not ready");'),
    added("return;"),
    shown("1 + 2 as number * 3"),
    shown("((a, b) => a < b > -1)(1, 2)"),
    shown("CHEAP as any.length"),
    shown('[0.1 + 0.2, 1e21, 1 / 0, 0 / 0, 1 == "1", 1 + true, [] + [], "2" * 2].join()'),
    shown("[10, 9].sort().join() + [1, 2].includes(1, 1) + [, 1].length"),
]
