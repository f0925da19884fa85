from tests.support import refusal


def test_every_single_edit_changes_one_field_of_one_cell(council):
    edits = council.single_edits()
    assert len(edits) == 37 * 3 * (6 + 3)
    swept = council.sweep(edits)
    values = swept[["model", "effort"]].apply(lambda column: column.cat.codes).to_numpy().reshape(len(edits) + 1, -1)
    assert ((values[1:] != values[0]).sum(axis=1) == 1).all()
    assert len({row.tobytes() for row in values}) == len(edits) + 1


def test_a_grid_has_every_combination(council):
    grid = council.grid(
        tiers="light", jobs=["lens-draft"], models=["haiku", "gpt-5.5"], efforts=["low", "high"], scenario="both"
    )
    swept = council.sweep(grid).query(
        "override_set != 'defaults' and scenario == 'both' and job in ['chunk-titles', 'lens-draft']"
    )
    by_set = swept.groupby("override_set", observed=True)[["model", "effort"]]
    picks = by_set.apply(lambda rows: tuple(zip(rows["model"], rows["effort"])))
    assert len(set(picks)) == len(grid) == 16
    assert picks["light=haiku high, lens-draft=gpt-5.5 low"] == (("haiku", "high"), ("gpt-5.5", "low"))
    assert "over the limit" in refusal(council.grid, jobs=council.model_jobs)
