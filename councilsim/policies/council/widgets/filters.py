"""The explorer's filters, as a function of a sweep."""

import pandas as pd

from councilsim.policies.council.rules.spec import Spec

SEARCHED_COLUMNS = ("model", "effort", "harness", "source")


def filtered(
    sweep: pd.DataFrame,
    council: Spec,
    *,
    scenario: str,
    tier: str,
    live_only: bool,
    search: str,
) -> pd.DataFrame:
    """The rows of a sweep that pass every filter. An empty `scenario`, `tier` or `search` lets all through."""
    jobs = list(council.live_jobs if live_only else council.jobs)
    if tier:
        jobs = [job for job in jobs if council.jobs[job].tier == tier]
    is_kept = sweep["job"].isin(jobs)
    if scenario:
        is_kept &= sweep["scenario"] == scenario

    wanted = search.strip().casefold()
    if wanted:
        # A job that matches in one cell keeps its whole row of the grid.
        matching_jobs = sweep["job"][is_kept & _mentions(sweep, council, wanted)].unique()
        is_kept &= sweep["job"].isin(matching_jobs)
    return sweep[is_kept].reset_index(drop=True)


def _mentions(sweep: pd.DataFrame, council: Spec, wanted: str) -> "pd.Series[bool]":
    """The rows that have this case-folded text in their job's id or label, or in a searched column."""
    jobs = [name for name, job in council.jobs.items() if wanted in f"{name} {job.label}".casefold()]
    mentions = sweep["job"].isin(jobs)
    for column in SEARCHED_COLUMNS:
        values = [value for value in sweep[column].cat.categories if wanted in value.casefold()]
        mentions |= sweep[column].isin(values)
    return mentions
