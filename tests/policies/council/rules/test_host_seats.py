import pytest

import councilsim as cs
from tests.support import host, rows_of, sets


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
