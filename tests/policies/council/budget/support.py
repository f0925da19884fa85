"""What the tests of budgets share."""

import pytest

from tests.support import rows_of


def exactly(value):
    return pytest.approx(value, abs=1e-9)


def both(frame):
    return rows_of(frame[(frame["scenario"] == "both") & (frame["override_set"] == frame["override_set"].iloc[-1])])
