import councilsim as cs
from tests.support import DATA, refusal


def test_explain_says_where_each_offer_was_written(council, write):
    path = write(
        "sets.yaml",
        "a:\n  tier:\n    heavy: {model: haiku}\n"
        "  task:\n    lens-draft:\n      effort: low\n      dual: {effort: xhigh}\n",
    )
    explained = council.explain("lens-workers", "dual", cs.load_overrides(path))
    offers = [
        (r.field, r.offered, r.outcome, r.where) for r in explained.ladder if r.layer.endswith("override") and r.offered
    ]
    assert offers == [
        ("model", "haiku", "won", f"{path}, line 3 (a.tier.heavy)"),
        ("effort", "xhigh", "won", f"{path}, line 7 (a.task.lens-draft.dual)"),
        ("effort", "low", "hidden", f"{path}, line 5 (a.task.lens-draft)"),
    ]
    assert explained.summary == "lens-draft in both: haiku at xhigh effort on claude-code, from task-override."
    assert explained.trace | {"summary": ""} == {
        "jobId": "lens-draft",
        "tier": "heavy",
        "scenario": "both",
        "source": "task-override",
        "summary": "",
        "row": 31,
    }


def test_explain_needs_a_set_named_when_there_are_several(council):
    assert "Name one of" in refusal(council.explain, "lens-draft", "both", cs.load_overrides(DATA / "overrides"))
    assert "Did you mean 'lens-draft'" in refusal(council.explain, "lens-drfat", "both")
