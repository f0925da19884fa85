"""Fixtures for the tests of budgets."""

import pytest

import councilsim as cs


@pytest.fixture
def workload(write):
    return lambda *steps, **top: cs.load_workload(write("w.json", {"steps": list(steps), **top}))
