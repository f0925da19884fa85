import pandas as pd

from tests import reference
from tests.support import refusal, rows_of, sets


def test_two_overrides_of_one_place_must_agree(council):
    first = ("a", None, "lens-draft", "both", "haiku", None)
    agreeing = council.explain("lens-draft", "both", sets(first, first, ("a", None, "lens-draft", "dual", None, "low")))
    assert (agreeing.model, agreeing.effort) == ("haiku", "low")
    assert "row 0: its model disagrees with the DataFrame, row 1" in refusal(
        council.sweep, sets(first, ("a", None, "lens-draft", "dual", "gpt-5.5", None))
    )


def test_hundreds_of_sets_keep_their_own_overrides(council):
    """Codes start as bytes, and must be widened before they are added or multiplied."""
    edits = council.single_edits("lens-draft")
    parts = [council.grid(tiers=tier, efforts=["low", "high"]) for tier in ("light", "heavy")]
    rows = pd.concat([part.frame().astype(object) for part in (council.single_edits(council.model_jobs[:4]), edits)])
    overrides = parts[0] + rows.head(120) + parts[1]
    expected = rows_of(parts[0].frame()) + rows_of(rows.head(120)) + rows_of(parts[1].frame())
    assert rows_of(council.sweep(overrides)) == reference.sweep_with_live(council, expected)
