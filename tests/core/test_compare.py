import numpy as np

from councilsim.core.compare import ADDED, CHANGED, REMOVED, changes_frame, differing, differing_sides
from councilsim.core.frames import from_rows, records

COLUMNS = ["job", "model", "runs"]
OLD = from_rows([("a", "x", True), ("b", "gone", True), ("c", None, True), ("d", "y", True)], COLUMNS)
NEW = from_rows([("a", "y", True), ("b", None, True), ("c", None, False), ("d", "y", True)], COLUMNS)


def test_names_are_compared_whatever_their_codes():
    assert differing(OLD, NEW, ["model"]).tolist() == [True, True, False, False]
    assert differing(OLD, NEW, ["model", "runs"]).tolist() == [True, True, True, False]


def test_a_side_that_lacks_a_row_has_no_values_in_it():
    changes = changes_frame(OLD, NEW, ["model", "runs"], np.array([0, 1, 3]), np.array([CHANGED, REMOVED, ADDED]))
    assert list(changes) == ["job", "change", "model_old", "model_new", "runs_old", "runs_new"]
    assert [tuple(row.values()) for row in records(changes)] == [
        ("a", "changed", "x", "y", True, True),
        ("b", "removed", "gone", None, True, None),
        ("d", "added", None, "y", None, True),
    ]
    assert differing_sides(changes, ["runs"]).tolist() == [False, True, True]
    assert OLD["model"][3] == "y"
