import pytest

import councilsim as cs
from tests.support import DATA


@pytest.mark.parametrize(
    ("installed", "scenario"),
    [(["codex", "omp", "claude-code"], "both"), (["codex"], "codex-only"), (["omp"], "degraded"), ([], "degraded")],
)
def test_scenario_for_installed_harnesses(council, installed, scenario):
    assert council.scenario_for(installed) == scenario


def test_a_host_with_no_exact_scenario_is_degraded():
    assert cs.load(DATA / "team-council.yaml").scenario_for(["cloud-cli", "local-server"]) == "degraded"
