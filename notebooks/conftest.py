"""nbval passes a cell that has never been run, so a notebook stripped of its outputs would pass. Fail it."""

import pytest


def pytest_runtest_setup(item):
    cell = getattr(item, "cell", None)
    if cell is not None and cell.source.strip() and cell.execution_count is None:
        pytest.fail("This cell has no stored output. Run: councilsim refresh notebooks", pytrace=False)
