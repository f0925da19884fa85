"""A job such as `openai/*` serves the names that it matches, so a name may be served without being a job."""

from dataclasses import replace

from councilsim.policies.router.rules.candidates import Candidates
from councilsim.policies.router.rules.lists import Jobs


def list_for(name: str, jobs: Jobs) -> Candidates | None:
    """A job's own list, else that of the longest job which starts as the name does and ends in a star, else None."""
    if name in jobs:
        return jobs[name]
    if "*" in name:
        return None
    # A bare `*` passes the name on as a model, which fails for most names, so it does not count.
    for length in range(len(name), 0, -1):
        if candidates := jobs.get(f"{name[:length]}*"):
            rest = name[length:]
            return tuple(replace(each, model=each.model.replace("*", rest, 1)) for each in candidates)
    return None
