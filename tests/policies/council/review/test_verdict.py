"""A verdict is safe only where it is earned, and raises no false alarm."""

import pytest

import councilsim as cs
from tests.support import DATA, TABLES, codes, edited, found, policy_from, refusal, rows_of, sets

TEAM = (DATA / "team-council.yaml").read_text()
HOSTS = ["codex-chat", "deep-review", "hand-edited", "stock"]
RENAMED = TABLES.replace('"lens-draft"', '"lens-drafting"')


@pytest.fixture(scope="module")
def hosts():
    return cs.load_overrides(DATA / "hosts")


def typescript(text):
    return policy_from(text, "t.ts")


def team(text=TEAM):
    return policy_from(text, "team.yaml")


@pytest.mark.parametrize(
    ("text", "subject"),
    [
        (RENAMED, "lens-draft"),
        (edited(TABLES, 'job("lens-draft", "heavy"', 'job("lens-draft", "deterministic"'), "lens-draft"),
        (
            edited(TABLES, '"lens-draft", "heavy", "per-call", false', '"lens-draft", "heavy", "per-call", true'),
            "lens-draft",
        ),
        (edited(TABLES, '  "codex-only": CODEX_ONLY,\n', ""), "codex-only"),
    ],
    ids=["renamed", "deterministic", "rider", "table"],
)
def test_removed_work_names_every_host_that_it_reaches(council, hosts, text, subject):
    diff = cs.diff(council, typescript(text), hosts)
    assert diff.outcome == "unsafe"
    reached = {f.override_set for f in diff.introduced if (f.code, f.subject) == ("work-removed", subject)}
    assert reached == {None, *HOSTS}
    assert f"In sets defaults, {', '.join(HOSTS)}." in str(diff)
    assert "(0 live)" not in diff.verdict


@pytest.mark.parametrize(
    ("old", "new", "subject"),
    [
        ("  reply: {job", "  respond: {job", "reply"),
        ("[local-server]}", "[local-server, partner-cli]}", "offline"),
        ("light\n    live: true", "light\n    live: false", "tag"),
        ("office", "at-work", "office"),
    ],
)
def test_removed_work_in_a_native_council(old, new, subject):
    assert found(cs.diff(team(), team(edited(TEAM, old, new))).introduced, "work-removed") == [subject]


def test_a_seat_that_stops_with_no_new_error_of_its_own():
    lacking = edited(TEAM, "      cloud-only: {model: small, effort: quick}\n", "")
    diff = cs.diff(team(lacking), team(lacking).with_default("rival"))
    assert (codes(diff.existing), diff.reason.split(" See ")[0]) == (
        ["missing-pick"],
        "The seat tag no longer runs in cloud-only.",
    )


def test_removing_a_job_that_nothing_asks_for_is_safe(council):
    assert cs.diff(council, council.without_job("adjudication")).outcome == "safe"


def test_work_that_no_longer_runs_is_no_saving(council):
    diff = cs.diff(council, typescript(RENAMED), workload=DATA / "review.yaml", thresholds=cs.Thresholds(cost=0.1))
    assert {(row["work_stops"], row["expected_cost_new"]) for row in rows_of(diff.budget.frame().head(3))} == {
        (True, None)
    }
    assert "some work no longer runs" in str(diff) and "$" not in str(diff.budget)
    assert found(diff.introduced, "budget-threshold") == ["expected_cost"]


def test_a_budget_says_where_no_run_completes(council):
    diff = cs.diff(council, cs.load(DATA / "model-council-proposed.ts"), workload=DATA / "review.yaml")
    (line,) = (line for line in str(diff.budget).splitlines() if line.startswith("claude-only"))
    assert line.split() == ["claude-only", "no", "run", "completes", "not", "comparable"]


def test_a_cost_that_is_not_known_is_unknown(council):
    harder = council.with_pick("lens-draft", "both", effort="xhigh")
    assert cs.diff(council, harder, workload="first-review", thresholds=cs.Thresholds(cost=0.5)).outcome == "unknown"


@pytest.mark.parametrize(("share", "code"), [("10%", 1), ("0.1", 1), ("50%", 0), ("10", 2), ("ten", 2)])
def test_a_threshold_is_a_share(council, cli, write, share, code):
    dearer = write(
        "t.ts", edited(TABLES, '"lens-draft": pick("opus-4.8", "high")', '"lens-draft": pick("opus-4.8", "xhigh")')
    )
    ran = cli("diff", "builtin", dearer, "--workload", DATA / "review.yaml", "--max-cost-rise", share)
    assert ran.code == code
    assert ("Did you mean 10% or 1000%?" in ran.err) == (share == "10")


def test_a_vendor_id_is_a_change_and_so_is_its_cost(write, cli):
    priced = edited(TEAM, "[big, small]}", "[big, small], vendor_ids: {big: claude-sonnet-5}}")
    old = write("old.yaml", priced)
    new = write("new.yaml", priced.replace("claude-sonnet-5", "claude-opus-4-8"))
    workload = write("w.yaml", "priced_on: 2026-12-01\ntokens: {input: 100000}\nsteps: [{seat: reply}]")
    ran = cli("diff", old, new, "--workload", workload, "--fail-on", "change")
    assert ran.code == 1
    assert "The vendor id of big goes from claude-sonnet-5 to claude-opus-4-8." in ran.out
    assert "→ $0.50" in ran.out


def test_an_override_that_repeats_the_table_is_a_change_but_its_spelling_is_not(council):
    pinned = sets(("a", None, "lens-draft", "both", "opus-4.8", "low"))
    respelt = sets(("a", None, "Lens-Draft", "dual", None, "low"), ("a", None, "lens-draft", "both", "OPUS-4.8", None))
    assert cs.diff(council, council, pinned, old_overrides=pinned.assign(model=None)).edits == [
        "The overrides of a are edited."
    ]
    assert cs.diff(council, council, respelt, old_overrides=pinned).edits == []


def test_a_row_in_which_only_the_flag_differs(council):
    frame = cs.diff(council, council.with_pick("decomposition-proposal", "both", "gpt-5.5")).frame()
    assert frame["change"].value_counts().loc[lambda counts: counts > 0].to_dict() == {"flag": 20, "changed": 1}


def test_an_expectation_that_selects_no_row_fails_a_diff(council):
    diff = cs.diff(
        council, council, expect={"where": {"tier": "light", "job": "lens-draft"}, "expect": {"effort": "low"}}
    )
    assert not diff.ok
    assert "selects no row" in diff.reason


def test_a_row_that_breaks_one_condition_can_newly_break_another(council):
    rule = {"where": {"job": "round-report"}, "expect": {"effort": {"at_least": "high"}, "model": {"not": "haiku"}}}
    diff = cs.diff(council, council.with_pick("round-report", "both", "haiku"), expect=rule)
    assert [finding.message.split("broken by ")[1] for finding in (*diff.introduced, *diff.existing)] == [
        "1 row, for round-report.",
        "3 rows, for round-report.",
    ]


def test_a_row_with_no_model_breaks_no_rule_about_models(council):
    def holds(model):
        return cs.check(council, expect={"over": "seats", "expect": {"model": model}}).ok

    assert holds(list(council.models))
    assert not holds(["haiku"])
    assert not holds({"not": None})


def test_an_old_error_is_never_the_reason(council, hosts):
    diff = cs.diff(council, council.with_pick("lens-draft-noise", "claude-only", "gpt-5.5"), hosts)
    assert "lens-draft-noise" in diff.reason
    assert found(diff.existing, "not-installed") == ["lens-draft-flagged"]
    harmless = council.with_pick("lens-draft", "both", "sonnet-5")
    summary = str(cs.report(harmless, hosts, change=cs.diff(council, harmless, hosts)))
    assert summary.startswith("Safe to merge\nNo new errors.\n")
    assert "Already there before this change, and not counted: 1 error" in summary and "mending" not in summary


def test_a_result_is_no_truth_value(council):
    for result in (cs.check(council), cs.diff(council, council), cs.replay(council.traces())):
        with pytest.raises(TypeError, match=r"Use \.ok"):
            bool(result)
    assert "'reason' is missing" in refusal(cs.check, council, accept=[{"code": "a", "subject": "b"}])


RESOLVER = "export function resolve(id: string) {\n  return ASSIGNMENT_TABLES.both[id];\n}\n"


@pytest.mark.parametrize(
    ("old", "new", "verdict"),
    [
        ('"./types"', '"../other/types"', "No change"),
        ("(id: string)", "<T extends string>(id: T): unknown", "No change"),
        ('"', "'", "No change"),
        ("\n", " // A comment.\r\n", "No change"),
        ('"lens-draft": pick("opus-4.8"', '"lens-draft": pick("sonnet-5"', "Safe to merge"),
        (".both[id]", '["codex-only"][id]', "Unknown"),
        ("({ model, effort })", '({ model: model === "haiku" ? "gpt-5.6-luna" : model, effort })', "Not safe"),
    ],
)
def test_edits_to_typescript_with_a_resolver(old, new, verdict):
    text = TABLES.replace("'s", "") + RESOLVER
    assert cs.diff(typescript(text), typescript(edited(text, old, new))).verdict.startswith(verdict)


def test_what_the_files_own_code_depends_on():
    def outcome(code, old, new):
        return cs.diff(typescript(TABLES + code), typescript(edited(TABLES + code, old, new))).outcome

    models = ('  haiku: "claude",\n  "sonnet-5": "claude",\n', '  "sonnet-5": "claude",\n  haiku: "claude",\n')
    first = "export const first = () => Object.keys(MODEL_PROVIDER)[0];"
    assert [outcome(code, *models) for code in (RESOLVER, first)] == ["safe", "unknown"]
    assert outcome(first, models[0], models[0] + '  "opus-5": "claude",\n') == "safe"
    assert (
        outcome("export function f(o) { if (o) return o; else return 1; }", "return o; else", "{ return o; } else")
        == "safe"
    )
    calling = typescript(TABLES + 'export const judge = () => resolve("adjudication");')
    assert found(cs.diff(calling, calling.without_job("adjudication")).introduced, "work-removed") == ["adjudication"]


def test_a_renamed_column_drops_the_overrides_under_it(write):
    renamed = team(edited(TEAM, "office: {harnesses", "office: {column: hq, harnesses"))
    hosts = cs.load_overrides(
        write("h.json", {"version": 1, "routing": {"task": {"answer": {"office": {"model": "rival"}}}}})
    )
    diff = cs.diff(team(), renamed, hosts)
    assert diff.frame()[["override_set", "model_old", "model_new"]].to_numpy().tolist() == [["h", "rival", "big"]]
    assert codes(diff.introduced) == ["ignored-override"]
    what_if = sets(("a", None, "answer", "hq", "rival", None))
    assert codes(cs.diff(renamed, team(), what_if).introduced) == ["orphaned-override"]


@pytest.mark.parametrize("over", ["sweep", "seats"])
def test_a_job_can_break_a_rule_by_becoming_live(over):
    idle = team(edited(TEAM, "light\n    live: true", "light\n    live: false"))
    rule = {"over": over, "where": {"live": True}, "expect": {"model": {"not": "rival"}}}
    assert found(cs.diff(idle, team(), expect=rule).introduced, "expectation") == ["tag"]
