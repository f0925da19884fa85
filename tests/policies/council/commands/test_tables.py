"""`seats`, `crossings` and `edit`."""

import councilsim as cs
from tests.policies.council.commands.support import TEAM, printed, values
from tests.support import DATA


def test_seats_of_one_host(cli):
    rows = printed(cli, "seats", "--overrides", DATA / "hosts", "--set", "deep-review", "--scenario", "both")
    assert set(values(rows, "override_set", "scenario")) == {("deep-review", "both")}
    assert values(rows, "seat", "model", "effort", "second_opinion", job="lens-draft-flagged") == [
        ("flagged-claude", "opus-4.8", "xhigh", False),
        ("flagged-codex", "gpt-5.6-sol", "xhigh", True),
        ("flagged-compile", "opus-4.8", "xhigh", False),
    ]


def test_seats_fall_back_to_omp_where_it_is_installed(cli):
    def chat(*flags):
        return values(printed(cli, "seats", *flags), "status", "fallback", seat="chat", scenario="degraded")

    assert chat() == [("falls-back", "sidecar")]
    assert chat("--omp") == [("falls-back", "omp")]


def test_seats_after_losing_a_harness(cli):
    rows = printed(cli, "seats", "--loss")
    assert values(rows, "lost", "effect", "model_before", "model_after", seat="design") == [
        ("claude-code", "moves", "opus-4.8", "gpt-5.6-sol")
    ]


def test_crossings(cli):
    assert values(printed(cli, "crossings", TEAM), "scenario", "job", "harness", "really_crosses") == [
        ("office", "tag", "partner-cli", True),
        ("cloud-only", "tag", "cloud-cli", False),
        ("offline", "tag", "local-server", False),
    ]


def test_crossings_beside_another_job(cli):
    assert set(values(printed(cli, "crossings", "--beside", "lens-draft"), "heavy_job")) == {("lens-draft",)}


def test_crossings_whose_flag_is_wrong(cli, write):
    moved = write("sets.csv", "override_set,job,scenario,model\non-rival,answer,office,rival\n")
    rows = printed(cli, "crossings", TEAM, "--overrides", moved, "--disagreeing")
    assert values(rows, "override_set", "scenario", "cross_harness", "really_crosses") == [
        ("on-rival", "office", True, False)
    ]


def test_edit_writes_a_council_with_every_edit(cli, tmp_path):
    edits = "--add-job summarise light --pick summarise office small careful --retire rival big --remove-job dedupe"
    assert cli("edit", TEAM, *edits.split(), "-o", tmp_path / "new.yaml").code == 0
    edited = cs.load(tmp_path / "new.yaml")
    assert edited.catalogue()["job"].tolist() == ["answer", "tag", "summarise"]
    summarise = edited.explain("summarise", "office")
    assert (summarise.model, summarise.effort) == ("small", "careful")
    assert edited.explain("tag", "office").model == "big"


def test_edit_writes_a_patch_that_git_applies(cli, git, write):
    original = write("model-council.ts", (DATA / "model-council.ts").read_text())
    expected = cs.load(original).with_pick("lens-draft", "both", "haiku", "low")
    assert cli("edit", original, "--pick", "lens-draft", "both", "haiku", "low", "-o", "edit.patch").code == 0
    git("apply", "edit.patch")
    assert cs.load(original).picks == expected.picks
