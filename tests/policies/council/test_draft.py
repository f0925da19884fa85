import councilsim as cs
from councilsim.policies.council.draft import Draft
from tests.support import (
    refusal,
    rows_of,
    sets,
)


def test_a_draft_exports_as_a_set_that_gives_the_same_picks(council, tmp_path):
    draft = Draft.of(council).with_pick("lens-draft", "both", "haiku", "low")
    draft = draft.with_override("heavy", "both", None, "xhigh").with_override("round-report", None, "opus-4.8", None)
    draft.export("override set", tmp_path / "set.yaml")
    columns = ["model", "effort"]
    assert rows_of(council.sweep(cs.load_overrides(tmp_path / "set.yaml"))[252:][columns]) == rows_of(
        draft.council.sweep(draft.overrides)[252:][columns]
    )
    assert "overwrites nothing" in refusal(draft.export, "council", tmp_path / "set.yaml")


def test_a_drafts_set_takes_a_name_that_is_free(council):
    taken = sets(*((name, "light", None, None, None, "low") for name in ("draft", "draft-2")))
    assert Draft.of(council).set_name == "draft"
    assert Draft.of(council, taken).set_name == "draft-3"


def test_a_second_override_of_one_place_keeps_the_field_that_it_leaves_out(council):
    draft = Draft.of(council).with_override("lens-draft", "both", "haiku", "low")
    draft = draft.with_override("lens-draft", "both", None, "xhigh")
    assert rows_of(draft.overrides.frame()[["model", "effort"]]) == [{"model": "haiku", "effort": "xhigh"}]
