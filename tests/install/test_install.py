"""The package as a stranger gets it: in a new environment, outside the checkout."""

import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.support import ROOT

UV = Path(sys.executable).with_name("uv")


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_installation(tmp_path, source):
    def run(*command, cwd=tmp_path):
        ran = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
        assert ran.returncode == 0, ran.stdout[-3000:] + ran.stderr[-3000:]
        return ran.stdout

    if source == "wheel":
        run(UV, "build", "--out-dir", tmp_path / "dist", ROOT)
    url = next((tmp_path / "dist").glob("*.whl")).as_uri() if source == "wheel" else f"git+{ROOT.as_uri()}"
    python, councilsim, kit = tmp_path / "env/bin/python", tmp_path / "env/bin/councilsim", tmp_path / "kit"
    run(UV, "venv", "--python", sys.executable, tmp_path / "env")
    install = (UV, "pip", "install", "--python", python, "-c", ROOT / "requirements.txt")

    run(*install, f"councilsim @ {url}")
    assert "anywidget" not in run(UV, "pip", "list", "--python", python)
    assert "load_project" in run(python, "-m", "pydoc", "councilsim")
    run(councilsim, "init", kit)
    run(councilsim, "report", "data/model-council.ts", "--overrides", "data/hosts", "-o", "report.html", cwd=kit)
    assert "Model routing report" in (kit / "report.html").read_text()

    compared = run(
        councilsim, "diff", "litellm.yaml", "litellm-proposed.yaml", "--fail-on=never", cwd=kit / "data/router"
    )
    assert compared.startswith("Not safe to merge")

    run(councilsim, "init", "gate", "--policy", kit / "data/router/litellm.yaml", "--workflow", "--no-notebooks")
    steps = yaml.safe_load((tmp_path / "gate/.github/workflows/councilsim.yml").read_text())["jobs"]["routing"]["steps"]
    run(*install, "--reinstall-package", "councilsim", steps[2]["env"]["REQUIREMENT"])

    run(*install, f"councilsim[lab] @ {url}")
    assert " passed" in run(python.with_name("pytest"), "-q", cwd=kit)
