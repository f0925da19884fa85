import json
import multiprocessing
import signal
import subprocess
import sys
from random import Random

import pytest

import councilsim as cs
from tests.support import host, refusal, rows_of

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


def test_a_misspelt_routing_key_is_a_finding(council, write):
    path = write("hosts/a.json", {"version": 1, "routng": {"task": {"lens-draft": {"dual": {"model": "haiku"}}}}})
    assert [(each.code, each.subject) for each in cs.check(council, path)] == [("ignored-override", "routng")]
