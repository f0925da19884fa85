"""Which jobs the code around `model-council.ts` asks for.

The built-in live flags hold for one revision of Rennet. At any other, a job that tracked code names is live too.
"""

import os
import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from councilsim.core.errors import InputError
from councilsim.core.file import File
from councilsim.io.files import READ_PATHS
from councilsim.io.git import Repository, run_git
from councilsim.policies.council.council import Council

SOURCE_FILES = tuple(
    f"*.{suffix}" for suffix in ("ts", "tsx", "mts", "cts", "js", "jsx", "mjs", "cjs", "vue", "svelte")
)
TEST_FILE = re.compile(r"(^|/)(tests?|e2e|__tests__|__mocks__|__fixtures__)/|[._-](test|spec)\.\w+$")
QUOTES = "\"'`"
# The council itself, or a copy of it, names every job and calls none.
DECLARES_THE_JOBS = "const JOB_CATALOGUE"


def with_callers(council: Council, file: File, usual_jobs: Iterable[str]) -> Council:
    """The council, with each job live whose id is a quoted string in other tracked code of the same revision.

    Those of the `usual_jobs` that it lacks are sought too, since a change may remove a job that is still asked for.
    """
    idle_jobs = [job for job in council.model_jobs if council.jobs[job].live is False]
    dropped_jobs = [job for job in usual_jobs if job not in council.jobs]
    repository = Repository(file.commit.root) if file.commit else Repository.around(os.path.realpath(file.path))
    if repository is None or not (idle_jobs or dropped_jobs):
        return council
    try:
        callers = _callers([*idle_jobs, *dropped_jobs], repository.root, file.commit.id if file.commit else None)
    except InputError:
        return council.with_live(dict.fromkeys(idle_jobs), "code that git could not search")
    for job in filter(callers.__contains__, idle_jobs):
        council = council.with_live({job: True}, callers[job])
    return replace(council, stray_callers={job: callers[job] for job in dropped_jobs if job in callers})


def _callers(jobs: list[str], root: Path, commit: str | None) -> dict[str, str]:
    """The first file that names each of the jobs that some file names."""
    quoted = [quote + job + quote for job in jobs for quote in QUOTES]
    # One expression for all the ids is many times as fast as a fixed string for each.
    pattern = "|".join(re.escape(text).replace(r"\-", "-").replace(r"\ ", " ") for text in (DECLARES_THE_JOBS, *quoted))
    options = ("--extended-regexp", "--only-matching", "--null", "-I", "--no-color", "--no-line-number", "--no-column")
    revision = (commit,) if commit else ()
    READ_PATHS.add_search(root, SOURCE_FILES)
    answer = run_git(root, "grep", *options, "-e", pattern, *revision, "--", *SOURCE_FILES)
    if answer.returncode > 1 or answer.stderr:
        raise InputError("git could not search the code.")

    rows = (row.partition("\0") for row in os.fsdecode(answer.stdout).splitlines())
    matches = [(path.removeprefix(f"{commit}:"), text) for path, _, text in rows]
    councils = {path for path, text in matches if text == DECLARES_THE_JOBS}
    callers: dict[str, str] = {}
    for path, text in matches:
        if path not in councils and not TEST_FILE.search(path):
            callers.setdefault(text.strip(QUOTES), path)
    return callers
