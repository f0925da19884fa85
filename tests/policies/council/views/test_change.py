import re

import councilsim as cs
from tests.support import (
    sets,
)


def test_the_screen_has_the_verdict_then_live_jobs_then_the_rest(council):
    new = council.with_pick("chunk-titles", "both", effort="high").with_pick("round-report", "both", "haiku")
    new = (
        new.with_pick("decomposition-proposal", "codex-only", "haiku")
        .with_job("fresh", "deterministic")
        .without_job("adjudication")
    )
    text = str(cs.diff(council, new, sets(("pinned", None, "round-report", "both", "sonnet-5", None))))
    parts = [
        "Not safe to merge",
        "not-installed",
        "What moves",
        "Which hosts will notice?",
        "Changed:\n",
        "Added the deterministic job fresh",
        "Removed 1 job: adjudication",
        "Masked",
        "Seats",
        "anchor moved",
    ]
    positions = [text.index(part) for part in parts]
    assert positions == sorted(positions)
    changed = text[text.index("Changed:\n") :]
    assert changed.index("round-report") < changed.index("chunk-titles"), "live jobs come first"


def test_markdown_fits_a_comment_and_says_what_it_left_out(council):
    edits = council.single_edits().frame()
    edits = edits.assign(override_set=edits["override_set"].astype(str) + "é|" * 100)
    text = cs.diff(council, council, edits, old_overrides=edits.assign(model=None, effort="low")).render("markdown")
    assert 10_000 < len(text.encode()) < 65_536
    assert re.search(r"\d+ more rows left out", text)
