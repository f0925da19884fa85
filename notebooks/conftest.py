"""nbval passes a cell that has never been run, so a notebook stripped of its outputs would pass. Fail it.

Under --nbval-lax the notebooks need only run, and need no stored outputs.
"""

import pytest


def pytest_runtest_setup(item):
    cell = getattr(item, "cell", None)
    if cell is None or item.config.option.nbval_lax:
        return
    if cell.source.strip() and cell.execution_count is None:
        pytest.fail("This cell has no stored output. Run: councilsim refresh notebooks", pytrace=False)
