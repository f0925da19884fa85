"""The GitHub Actions workflow that `councilsim init` offers, and where it installs councilsim from."""

import json
import os
import re
import warnings
from pathlib import Path
from urllib.parse import urlsplit
lazy from importlib.metadata import distribution

from councilsim.core.errors import InputError, InputWarning
from councilsim.io.files import read_file
from councilsim.io.git import Repository, run_git

PATH = Path(".github", "workflows", "councilsim.yml")
GATE = """\
name: Model routing
on: pull_request
permissions:
  contents: read
  pull-requests: write # for the comment
concurrency: # so that an older run cannot write the comment last
  group: ${{ github.workflow_ref }}
  cancel-in-progress: true
jobs:
  routing:
    runs-on: ubuntu-latest
    defaults:
      run:
        working-directory: %(folder)s
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0 # a shallow clone lacks the base
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: "3.15"
      - name: Install councilsim
        run: pip install "$REQUIREMENT"
        env:
          REQUIREMENT: %(requirement)s
      - name: Is the change safe?
        run: councilsim diff --base "origin/$GITHUB_BASE_REF" --format github
      - name: Keep the plan in one comment
        if: ${{ !cancelled() }}
        continue-on-error: true
        env:
          GH_TOKEN: ${{ github.token }}
          ISSUES: repos/${{ github.repository }}/issues
          NUMBER: ${{ github.event.pull_request.number }}
        run: |
          plan=$(councilsim diff --base "origin/$GITHUB_BASE_REF" --format markdown --fail-on change) || changed=yes
          export MARK="<!-- councilsim $GITHUB_WORKFLOW_REF $GITHUB_JOB -->"
          body="$MARK"$'\\n'"${plan:-councilsim could not judge this commit. The log of the check says why.}"
          ours='.[] | select(.user.type == "Bot" and (.body | startswith(env.MARK))) | .id'
          id=$(gh api "$ISSUES/$NUMBER/comments" --paginate --jq "$ours")
          if [ -n "$id" ]; then
            gh api "$ISSUES/comments/$id" --method PATCH --raw-field body="$body" --silent
          elif [ -n "$changed" ]; then
            gh api "$ISSUES/$NUMBER/comments" --raw-field body="$body" --silent
          fi || echo "::notice::This run may not comment, as from a fork. The plan is in the job's summary."
"""
NOTEBOOKS = """\
      - name: Do the notebooks run? # only councilsim's, and without this repository's own pytest settings
        run: >
          grep -lZ "import councilsim" notebooks/*.ipynb |
          xargs -0r pytest --nbval-lax -c /dev/null --rootdir . --confcutdir notebooks
"""
INSTALLABLE = re.compile(r"git\+[a-z]+://\S+|[a-z]+://\S+\.(whl|zip|tar\.gz)([?#]\S*)?")
# git's short form of an SSH address, such as git@github.com:team/councilsim.git.
SHORT_SSH = re.compile(r"^([^/:]{2,}):(?!//)")


def workflow_for(folder: Path, has_notebooks: bool, source: str) -> tuple[Path, bytes]:
    """Where the workflow of a project's folder goes, which is at the top of its repository, and its text.

    It installs councilsim from the URL `source`.
    """
    repository = Repository.around(folder)
    within = Path() if repository is None else folder.resolve().relative_to(repository.root)
    directory = _as_text(within.as_posix())
    path = Path(*[".."] * len(within.parts), PATH)
    usual = Path(os.path.normpath(folder / path))
    if usual.is_file() and f"working-directory: {directory}".encode() not in read_file(str(usual)).data:
        # That one gates another project of this repository.
        path = path.with_stem("-".join([path.stem, *(re.findall(r"\w+", within.as_posix()) or ["top"])]))
    requirement = f"councilsim{'[lab]' if has_notebooks else ''} @ {source}"
    text = GATE % {"folder": directory, "requirement": _as_text(requirement)}
    return path, (text + NOTEBOOKS if has_notebooks else text).encode()


def install_source(workflow: bool, given: str | None) -> str | None:
    """The URL that a `workflow` installs councilsim from, if one is wanted. By default, where this copy came from."""
    if not workflow:
        if given is not None:
            raise InputError("--install-from is for the workflow. Give --workflow too.")
        return None
    url = _installed_from() if given is None else _checked(given)
    if urlsplit(url).scheme.endswith("file"):
        warnings.warn(
            f"the workflow installs councilsim from {url}, which only this machine has. "
            "Change its REQUIREMENT to a URL that GitHub can reach.",
            InputWarning,
            stacklevel=2,
        )
    return url


def _as_text(text: str) -> str:
    """A YAML string that GitHub takes as written. It would evaluate a `${{`, even inside quotes."""
    return json.dumps(text.replace("${{", "${{ '${{' }}"), ensure_ascii=False)


def _checked(source: str) -> str:
    if not INSTALLABLE.fullmatch(source):
        raise InputError("--install-from takes a wheel's URL, or one like git+https://HOST/councilsim.git@TAG.")
    if "@" in urlsplit(source).netloc.removeprefix("git@"):
        raise InputError(
            f"--install-from has a login in it, which would be committed. Leave it out, and use a secret in {PATH}."
        )
    return source


def _installed_from() -> str:
    """The URL that the installer recorded (PEP 610), with its commit. A clone stands for its origin."""
    record = json.loads(distribution("councilsim").read_text("direct_url.json") or "{}")
    if "url" not in record:
        # The bare name would have the runner ask PyPI, where it may be somebody else's.
        raise InputError("this installation does not say where it came from. Give that with --install-from URL.")
    url, commit = record["url"], record.get("vcs_info", {}).get("commit_id")
    if url.startswith("file:") and (Path.from_uri(url) / ".git").exists():
        clone = Path.from_uri(url)
        origin = run_git(clone, "config", "remote.origin.url").stdout.decode().strip()
        url = SHORT_SSH.sub(r"ssh://\1/", origin) if ":" in origin[2:] else url
        commit = commit or run_git(clone, "rev-parse", "--verify", "--quiet", "HEAD").stdout.decode().strip()
    url = f"git+{_for_anyone(url)}@{commit}" if commit else _for_anyone(url)
    return f"{url}#subdirectory={record['subdirectory']}" if "subdirectory" in record else url


def _for_anyone(url: str) -> str:
    """An address without its login or signature. A runner has no SSH key, so SSH becomes HTTPS."""
    parts = urlsplit(url)._replace(query="")
    if parts.scheme == "ssh":
        return parts._replace(scheme="https", netloc=parts.hostname or "").geturl()
    return parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()
