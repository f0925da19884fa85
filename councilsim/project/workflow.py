"""The GitHub Actions workflow that `councilsim init` offers."""

import json
from pathlib import Path

from councilsim.io.git import Repository

PATH = Path(".github", "workflows", "councilsim.yml")
TEXT = """\
# Set the repository's variable COUNCILSIM_URL to where councilsim is installed from, such as git+https://...
name: Model routing
on: pull_request
permissions:
  contents: read
jobs:
  routing:
    runs-on: ubuntu-latest
    defaults:
      run:
        working-directory: FOLDER
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # a shallow clone lacks the base
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Install councilsim
        run: pip install "councilsim[lab] @ ${COUNCILSIM_URL:?Set the repository variable COUNCILSIM_URL.}"
        env:
          COUNCILSIM_URL: ${{ vars.COUNCILSIM_URL }}
      - name: Is the change safe?
        run: councilsim diff --base "origin/$GITHUB_BASE_REF" --format github
      - name: Are the notebooks up to date? If not, run councilsim refresh
        run: pytest --nbval notebooks
"""


def workflow_for(folder: Path) -> tuple[Path, bytes]:
    """Where the workflow of a project's folder goes, which is at the top of its repository, and its text."""
    repository = Repository.around(folder)
    depth = 0 if repository is None else len(folder.resolve().relative_to(repository.root).parts)
    within = "/".join(folder.resolve().parts[-depth:]) if depth else "."
    return Path(*[".."] * depth, PATH), TEXT.replace("FOLDER", json.dumps(within, ensure_ascii=False)).encode()
