import json
import os

import pytest

import councilsim as cs
from tests.support import host, refusal, rows_of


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
    assert "is repeated" in refusal(cs.load_settings(path).set, "lens-draft", "dual", "haiku")
    assert b'"model": "haiku", "model": "sonnet-5"' in cs.load_settings(path).set("orchestrator", "dual", "haiku").data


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
