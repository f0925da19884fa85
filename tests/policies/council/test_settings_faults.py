import json

import pytest

import councilsim as cs
from tests.support import host, refusal, rows_of


def seats(council, overrides, scenario, **options):
    frame = council.seats(overrides, **options)
    frame = frame[(frame["scenario"] == scenario) & (frame["override_set"] == frame["override_set"].iloc[-1])]
    return {row["seat"]: row for row in rows_of(frame)}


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
