import json
import multiprocessing
import os
import signal
import subprocess
import sys
from random import Random

import pytest

import councilsim as cs
from tests.support import host, refusal, rows_of, sets

HOST_WRITTEN = """{
  "version": 1,
  "appearance": {
    "name": "Café \\"x\\" \\ud800",
    "scale": 1e-7,
    "small": 0.00001,
    "empty": {},
    "list": [
      [],
      null,
      true
    ]
  },
  "welcome": {
    "token": "SECRET"
  },
  "future": 1e+21
}
"""


def seats(council, overrides, scenario, **options):
    frame = council.seats(overrides, **options)
    frame = frame[(frame["scenario"] == scenario) & (frame["override_set"] == frame["override_set"].iloc[-1])]
    return {row["seat"]: row for row in rows_of(frame)}


@pytest.mark.parametrize(
    ("scenario", "override", "expected"),
    [
        ("both", None, ["sonnet-5 medium runs", "gpt-5.6-sol high runs second", "sonnet-5 medium runs"]),
        (
            "both",
            ("opus-4.8", "xhigh"),
            ["opus-4.8 xhigh runs", "gpt-5.6-sol xhigh runs second", "opus-4.8 xhigh runs"],
        ),
        (
            "both",
            ("gpt-5.6-terra", None),
            ["sonnet-5 medium runs second", "gpt-5.6-terra high runs", "gpt-5.6-terra medium runs"],
        ),
        ("claude-only", ("gpt-5.5", None), ["sonnet-5 medium runs", "None None absent", "gpt-5.5 medium fails"]),
    ],
)
def test_the_flagged_seats(council, scenario, override, expected):
    found = seats(council, override and sets(("a", None, "lens-draft-flagged", scenario, *override)), scenario)
    flagged = [found[f"flagged-{name}"] for name in ("claude", "codex", "compile")]
    assert [
        "{model} {effort} {status}".format(**seat) + " second" * seat["second_opinion"] for seat in flagged
    ] == expected


def test_chat_falls_back_to_omp_only_on_a_degraded_host(council):
    stranded = sets(("a", None, "orchestrator-chat", None, "gpt-5.5", None))
    cases = [("degraded", True), ("degraded", False), ("claude-only", True)]
    chats = [seats(council, stranded, scenario, omp=omp)["chat"] for scenario, omp in cases]
    assert [(c["status"], c["model"], c["harness"], c["fallback"]) for c in chats] == [
        ("falls-back", None, "omp", "omp"),
        ("falls-back", None, None, "sidecar"),
        ("falls-back", None, None, "sidecar"),
    ]
    assert seats(council, None, "degraded")["project-scout"]["status"] == "skipped"


def test_provider_loss(council):
    losses = rows_of(council.provider_loss(sets(("a", None, "lens-draft", None, "opus-4.8", None))))
    effects = {(row["override_set"], row["lost"], row["seat"]): row["effect"] for row in losses}
    assert effects["defaults", "claude-code", "design"] == "moves"
    assert effects["a", "claude-code", "design"] == "fails"
    assert effects["a", "codex", "flagged-codex"] == "absent"
    assert ("a", "codex", "design") not in effects


def test_overriding_the_anchor_parts_the_flag_from_the_facts(council):
    frame = council.crossings(sets(("a", None, "decomposition-proposal", "both", "gpt-5.5", None)))
    wrong = frame[frame["disagrees"]]
    assert set(zip(wrong["override_set"], wrong["scenario"], wrong["cross_harness"], wrong["really_crosses"])) == {
        ("a", "both", True, False)
    }
    assert len(wrong) == 20


def test_only_what_the_host_dispatches_reaches_a_result(council, write):
    pick = {"model": "haiku"}
    document = host(
        adjudication={"dual": pick},
        no_such_job={"dual": pick},
        lens_draft={"both": {"model": "nonsense"}, "model": "haiku", "dual": {"harness": "codex"}},
    )
    document["routing"]["tier"] = {"light": {"dual": pick}}
    overrides = cs.load_overrides(write("h.json", document))
    swept = council.sweep(overrides).drop(columns="override_set")
    assert rows_of(swept[:252]) == rows_of(swept[252:])
    assert [finding.code for finding in cs.check(council, overrides)] == ["ignored-override"] * 6


def test_the_last_repeated_key_wins_as_on_the_host_and_is_reported(council, write):
    path = write(
        "h.json",
        '{"version": 1, "routing": {"task": {"lens-draft": {"dual": {"model": "haiku", "model": "sonnet-5"}}}}}',
    )
    assert council.explain("lens-draft", "both", cs.load_overrides(path)).model == "sonnet-5"
    assert "repeated key 'model'" in str(cs.check(council, cs.load_overrides(path)))
    assert "saving would lose one" in refusal(cs.load_settings(path).set, "orchestrator", "dual", "haiku")


VOID = {
    "cut": '{"version": 1, "token": "SECRET',
    "bom": '\ufeff{"version": 1}',
    "nan": '{"version": 1, "x": NaN}',
    "version": {"version": 2},
    "true": {"version": True},
    "unversioned": {"routing": {}},
    "null": host(lens_draft={"dual": {"model": None}}),
    "null-routing": {"version": 1, "routing": None},
    "null-task": {"version": 1, "routing": {"task": None}},
    "null-job": host(adjudication=None),
    "null-cell": host(lens_draft={"dual": None}),
    "shape": host(lens_draft={"dual": "haiku"}),
    "model": host(adjudication={"dual": {"model": "gpt-9"}}),
    "case": host(lens_draft={"dual": {"effort": "High"}}),
}


@pytest.mark.parametrize("name", VOID)
def test_a_file_that_the_host_would_drop_is_refused_and_left_alone(write, cli, name):
    path = write(f"{name}.json", VOID[name])
    before = path.read_bytes()
    for ran in (
        cli("seats", "--overrides", path),
        cli("roles", "set", path, "orchestrator", "dual", "--model", "haiku"),
    ):
        assert ran.code == 2
        assert "drop every override" in ran.err
        assert "SECRET" not in ran.err
    assert path.read_bytes() == before


def test_every_bad_file_of_a_fleet_is_named_at_once(write, tmp_path):
    for name, content in (VOID | {"good": host(lens_draft={"dual": {"model": "haiku"}})}).items():
        write(f"{name}.json", content)
    message = refusal(cs.load_overrides, tmp_path)
    assert [name for name in (*VOID, "good") if f"{os.sep}{name}.json" in message] == list(VOID)


def test_the_role_view(council, write):
    overrides = cs.load_overrides(
        write("h.json", host(lens_draft_flagged={"dual": {"effort": "low"}, "codexOnly": {"effort": "low"}}))
    )
    assert council.roles(overrides, provider="codex").table()[["role", "Dual", "Single"]].to_numpy().tolist() == [
        ["Lens Drafters", "opus-4.8 high (council-table)", "gpt-5.6-sol high (council-table)"],
        ["Flagged Second Seat", "gpt-5.6-sol low (task-override)", "—"],
        ["Orchestrator", "sonnet-5 medium (council-table)", "gpt-5.6-terra medium (council-table)"],
    ]
    assert len(council.roles().frame()) == 9


@pytest.mark.parametrize("seed", range(12))
def test_edits_move_no_sibling_and_resets_give_back_the_bytes(council, write, seed):
    random, path = Random(seed), write("h.json", HOST_WRITTEN)
    cells = [(row["job"], row["scenario"]) for row in rows_of(council.roles().frame()) if row["model"]]
    for _ in range(8):
        before, cell = cs.load_settings(path), random.choice(cells)
        pick = random.choice(list(council.models)), random.choice(council.efforts)
        after = (before.set(*cell, *pick) if (setting := random.random() < 0.7) else before.clear(*cell)).save()
        moved = [
            (new["job"], new["scenario"])
            for old, new in zip(rows_of(before.frame()), rows_of(after.frame()))
            if old != new
        ]
        assert set(moved) <= {cell}
        assert after.roles().pick(*cell) == (pick if setting else council.roles().pick(*cell))
    for role in council.declared_roles:
        cs.load_settings(path).reset(role).save()
    assert path.read_text(encoding="utf-8") == HOST_WRITTEN


def test_the_hosts_order_is_kept_and_both_fields_are_stored(write):
    settings = (
        cs.load_settings(write("h.json", HOST_WRITTEN))
        .set("orchestrator", "codexOnly", effort="low")
        .choose_orchestrator("codex")
    )
    document = json.loads(settings.data)
    assert list(document) == ["version", "appearance", "routing", "welcome", "future"]
    cell = [("model", "gpt-5.6-terra"), ("effort", "low")]
    assert [
        (column, list(pick.items())) for column, pick in document["routing"]["task"]["orchestrator-chat"].items()
    ] == [("dual", cell), ("codexOnly", cell)]


def test_edits_that_the_host_would_not_make_are_refused(tmp_path):
    settings = cs.load_settings(tmp_path / "new.json")
    assert "em dash" in refusal(settings.set, "second-seat", "claude-only", "haiku")
    assert "ignores" in refusal(settings.set, "adjudication", "both", "haiku")
    assert "unknown settings scenario" in refusal(settings.set, "orchestrator", "degraded", "haiku")
    settings.reset("orchestrator").save()
    assert not list(tmp_path.iterdir())


def test_a_dry_run_shows_the_effect_and_no_other_value(write, cli):
    path = write("h.json", HOST_WRITTEN)
    ran = cli("roles", "set", path, "lens-workers", "both", "--model", "haiku", "--dry-run")
    assert "design, sequence, decisions" in ran.out
    assert '+          "model": "haiku",' in ran.out
    assert "SECRET" not in ran.out and "Café" not in ran.out
    assert path.read_text(encoding="utf-8") == HOST_WRITTEN


def test_a_write_keeps_links_and_permissions(write, tmp_path, cli):
    real = write("real/h.json", HOST_WRITTEN)
    real.chmod(0o640)
    (link := tmp_path / "link.json").symlink_to(real)
    assert cli("roles", "set", link, "orchestrator", "dual", "--model", "haiku").code == 0
    assert link.is_symlink()
    assert real.stat().st_mode & 0o777 == 0o640
    assert "haiku" in cli("roles", "show", real).out


def test_a_file_is_left_alone_when_nothing_changes(write):
    path = write("h.json", json.dumps(host(lens_draft={"dual": {"model": "haiku", "effort": "low"}}), indent=4))
    before = path.stat()
    cs.load_settings(path).set("lens-draft", "both", "haiku").reset("orchestrator").save()
    assert (path.stat().st_ino, path.stat().st_mtime_ns) == (before.st_ino, before.st_mtime_ns)


def test_a_file_that_changed_since_it_was_read_is_refused(write, tmp_path):
    edited = cs.load_settings(write("h.json", HOST_WRITTEN)).set("orchestrator", "dual", "haiku")
    path = write("h.json", {"version": 1})
    assert "changed since it was read" in refusal(edited.save)
    assert json.loads(path.read_text()) == {"version": 1}
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(
    ("accident", "code"),
    [
        ("resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))", 1),
        ("os.fsync = lambda _: os.kill(os.getpid(), 9)", -signal.SIGKILL),
    ],
    ids=["no room", "killed"],
)
def test_an_interrupted_write_leaves_the_old_file_whole(write, accident, code):
    path = write("h.json", HOST_WRITTEN)
    script = f"import os, resource, councilsim as cs\nsettings = cs.load_settings({str(path)!r})\n"
    script += f"edited = settings.set('orchestrator', 'dual', 'haiku')\n{accident}\nedited.save()"
    ran = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert ran.returncode == code
    assert code < 0 or "cannot write it: file too large" in ran.stderr
    assert path.read_text(encoding="utf-8") == HOST_WRITTEN


@pytest.mark.parametrize("anything", [None, 7, [None], {"model": None}, {"light": {"dual": None}}])
def test_a_key_that_the_host_ignores_may_hold_anything(council, write, anything):
    document = host(lens_draft={"dual": {"model": "haiku", "harness": anything}, "other": anything, "model": anything})
    document["routing"]["tier"] = anything
    path = write("h.json", document)
    overrides = cs.load_overrides(path)
    assert council.explain("lens-draft", "both", overrides).model == "haiku"
    assert {finding.code for finding in cs.check(council, overrides)} == {"ignored-override"}
    cs.load_settings(path).set("orchestrator", "dual", "haiku").reset("orchestrator").save()
    assert json.loads(path.read_text()) == document


STALE = host(
    lens_draft={"dual": {"model": "gpt-4", "effort": "low"}, "codexOnly": {"effort": "max"}},
    orchestrator_chat={"dual": {"model": "haiku"}},
    adjudication={"dual": {"model": "gpt-4"}},
)


def test_a_file_with_retired_names_is_mended_one_cell_at_a_time(write, cli):
    path = write("h.json", STALE)
    for edit in (("set", path, "lens-workers", "dual", "--model", "sonnet-5"), ("reset", path, "adjudication")):
        shown = cli("roles", "show", path)
        assert (shown.code, shown.out) == (2, "")
        assert "unknown effort 'max'" in shown.err and "Set or reset this cell first" in shown.err
        ran = cli("roles", *edit)
        assert ran.code == 0
        assert "still drops every override" in ran.err
    last = cli("roles", "reset", path, "lens-draft", "codexOnly")
    assert "haiku" in last.out and "drop" not in last.out + last.err
    assert json.loads(path.read_text()) == host(
        lens_draft={"dual": {"model": "sonnet-5", "effort": "low"}}, orchestrator_chat={"dual": {"model": "haiku"}}
    )
    assert "haiku medium (task-override)" in cli("roles", "show", path).out


def test_settings_with_faults_show_what_the_host_runs(council, write):
    settings = cs.load_settings(write("h.json", STALE))
    assert [fault[:3] for fault in settings.faults] == [
        ("lens-draft", "both", "model"),
        ("lens-draft", "codex-only", "effort"),
        ("adjudication", "both", "model"),
    ]
    assert settings.frame().equals(council.roles().frame())
    assert "The host runs on the tables alone" in str(settings)
    partly = settings.reset("lens-workers")
    assert partly.preview().frame().empty and len(partly.preview().faults) == 1
    seats = rows_of(partly.set("adjudication", "dual", "haiku").preview().frame())
    assert [(seat["seat"], seat["model_old"], seat["model_new"]) for seat in seats] == [("chat", "sonnet-5", "haiku")]


def test_an_edit_that_mends_nothing_is_refused(write):
    settings = cs.load_settings(write("h.json", STALE))
    for edit, *arguments in (
        (settings.set, "orchestrator", "dual", "sonnet-5"),
        (settings.set, "lens-workers", "dual", None, "high"),
        (settings.clear, "lens-workers", "claudeOnly"),
        (settings.reset, "orchestrator"),
        (settings.reset, "chunk-titles"),
        (settings.choose_orchestrator, "codex"),
    ):
        assert "drop every override" in refusal(edit, *arguments)


@pytest.mark.parametrize("job", ["retired-job", "lens-draft-flagged", "orchestrator"])
def test_reset_clears_a_fault_under_any_job(write, job):
    path = write("h.json", host(**{job: {"claudeOnly": {"model": "gpt-4"}}}))
    cs.load_settings(path).reset(job).save()
    assert json.loads(path.read_text()) == {"version": 1}


def save_in_step(paths, role, in_step, saved):
    """For each file: read and edit it, wait for the other process to do the same, then save."""
    for number, path in enumerate(paths):
        edited = cs.load_settings(path).set(role, "dual", "haiku")
        in_step.wait(60)
        try:
            edited.save()
            saved[number] = True
        except cs.InputError as error:
            assert "changed since it was read" in str(error)


def test_of_two_saves_at_once_one_is_kept_and_one_refused(tmp_path):
    rounds = 120
    files = [tmp_path / "real" / str(number) / "h.json" for number in range(rounds)]
    for path in files[::2]:
        path.parent.mkdir(parents=True)
        path.write_text(HOST_WRITTEN, encoding="utf-8")
    links = list(files)
    for number in range(0, rounds, 3):
        links[number] = tmp_path / f"link-{number}.json"
        links[number].symlink_to(files[number])

    context = multiprocessing.get_context("spawn")
    in_step = context.Barrier(2)
    saved = {role: context.Array("b", rounds) for role in ("lens-draft", "orchestrator-chat")}
    processes = [
        context.Process(target=save_in_step, args=(paths, role, in_step, saved[role]))
        for role, paths in zip(saved, (files, links))
    ]
    for process in processes:
        process.start()
    for process in processes:
        process.join()
    assert [process.exitcode for process in processes] == [0, 0]
    for number, path in enumerate(files):
        kept = json.loads(path.read_text(encoding="utf-8"))["routing"]["task"]
        assert list(kept) == [role for role in saved if saved[role][number]]
        assert list(path.parent.iterdir()) == [path]


def test_settings_are_saved_on_windows_which_has_no_fcntl(write):
    path = write("h.json", HOST_WRITTEN)
    script = "import sys\nsys.modules['fcntl'] = None\nimport councilsim as cs\n"
    script += f"edited = cs.load_settings({str(path)!r}).set('orchestrator', 'dual', 'haiku')\n"
    subprocess.run([sys.executable, "-c", script + "sys.platform = 'win32'\nedited.save()"], check=True)
    assert cs.load_settings(path).roles().pick("orchestrator-chat", "both").model == "haiku"
