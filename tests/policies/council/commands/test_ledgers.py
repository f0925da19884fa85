"""`measure`, on a ledger small enough to count by hand."""

import pytest

import councilsim as cs
from tests.policies.council.commands.support import TEAM, printed, values


@pytest.fixture
def arguments(write):
    """Thirty runs. In every third, the reply is tried twice, with more tokens the second time."""
    lines = ["run,seat,model,input"]
    for run in range(30):
        lines.append(f"r{run},reply,big,100")
        if run % 3 == 0:
            lines.append(f"r{run},reply,big,500")
    workload = write("w.yaml", "steps: [{seat: reply}, {job: tag, failure: 0.1}]")
    return write("calls.csv", "\n".join(lines) + "\n"), TEAM, "--workload", workload


def test_measure_counts_retries_as_failures_and_averages_tokens(cli, arguments):
    rows = printed(cli, "measure", *arguments)
    assert values(rows, "step", "runs", "calls", "failure", "failure_samples", "input") == [
        ("reply", 30, 40, pytest.approx(1 / 3), 30, 200),
        ("tag", 0, 0, None, 0, None),
    ]
    assert "33.3%" in cli("measure", *arguments).out


def test_measure_saves_the_figures_that_have_enough_samples(cli, arguments, tmp_path):
    assert cli("measure", *arguments, "--save", tmp_path / "measured.yaml").code == 0
    reply, tag = cs.load_workload(tmp_path / "measured.yaml").steps
    assert (reply.failure, reply.tokens.input) == (0.333333, 200)
    assert (tag.failure, tag.tokens) == (0.1, None)
