"""Edited lists, put into a LiteLLM config: as the `order` of a job's own deployments, and as its `fallbacks`."""

from collections.abc import Iterator, Sequence

from councilsim.core.errors import InputError
from councilsim.core.file import File
from councilsim.io.editing.document import Document
from councilsim.io.editing.spans import Path, Span
from councilsim.io.sources import DISK
from councilsim.policies.router.read.litellm.config import HOLDS_A_CONFIG, OWN_KEYS, read_config
from councilsim.policies.router.read.litellm.deployments import Deployment, read_deployments
from councilsim.policies.router.read.litellm.fallbacks import SECTIONS
from councilsim.policies.router.rules.candidates import Candidates
from councilsim.policies.router.rules.lists import Lists, edited_jobs

# The values that may be shown, beside those that only name a variable.
ROUTING_PARAMETERS = ("model", "order", "weight", "rpm", "tpm", "reasoning_effort")
ROUTING_SETTINGS = ("fallbacks", "default_fallbacks", "max_fallbacks", "num_retries", "model_group_alias")


def config_document(file: File) -> Document:
    """A config's file, whose paths start at the config even if that is within a ConfigMap or Helm values."""
    return Document(file, _config_among)


def _config_among(document: Document, tops: list[Span]) -> Span:
    for _, span in (*top.walk() for top in tops):
        holds_one = span.shape == "scalar" and HOLDS_A_CONFIG.search(span.text)
        for inner in document.inside(span) if holds_one else [span]:
            if any(key.text in (*OWN_KEYS, "include") for key, _ in inner.pairs):
                return inner
    raise InputError(
        f"{document.file.name}: the config is within quoted text, so it cannot be edited. Edit it by hand."
    )


def masked_config(file: File) -> str:
    """A config's text with an ellipsis for each value that does not route, since those may be secret."""
    return config_document(file).masked(_is_shown)


def _is_shown(path: Path, span: Span) -> bool:
    if span.shape == "alias" or span.text.startswith("os.environ/"):
        return True
    match path:
        case ("model_list", _, "model_name") | ("model_list", _, "model_info", "base_model"):
            return True
        case ("model_list", _, "litellm_params", key, *_):
            return key in ROUTING_PARAMETERS and span.shape == "scalar"
        case (section, key, *_) if section in SECTIONS:
            # A fallback may be a mapping with a key of its own.
            return key in ROUTING_SETTINGS and (len(path) <= 5 or path[-1] == "model")
        case (
            ()
            | ("model_list",)
            | ("model_list", _)
            | ("model_list", _, "litellm_params" | "model_info")
            | ("router_settings",)
            | ("litellm_settings",)
        ):
            return span.shape != "scalar"
    return False


def edited_config(file: File, before: Lists, after: Lists) -> bytes:
    """The config that holds `before`, edited to hold `after` as nearly as its `order` and `fallbacks` can say it."""
    document = config_document(file)
    groups: dict[str, list[Deployment]] = {}
    for deployment in read_deployments(read_config(file, DISK)):
        groups.setdefault(deployment.group, []).append(deployment)

    for job in edited_jobs(before.jobs, after.jobs):
        own = groups.get(job, [])
        first, rest = after.jobs[job][: len(own)], after.jobs[job][len(own) :]
        if not _are_the_group(first, own):
            raise InputError(
                f"{file.name}: LiteLLM tries all of a group's own deployments first, so no fallbacks give {job} this "
                "list. Change its deployments by hand."
            )
        if first != before.jobs.get(job, ())[: len(own)]:
            _set_orders(document, job, first)
        if rest != before.jobs.get(job, ())[len(own) :]:
            _set_fallbacks(document, job, list(_groups_that_give(rest, groups, before, file.name)))
    return document.data


def _are_the_group(candidates: Candidates, group: Sequence[Deployment]) -> bool:
    return sorted((each.model, each.effort or "") for each in candidates) == sorted(
        (each.model, each.effort or "") for each in group
    )


def _set_orders(document: Document, job: str, candidates: Candidates) -> None:
    waiting = list(candidates)
    for place, entry in enumerate(document.get("model_list") or ()):
        model = entry["litellm_params"]["model"]
        candidate = next((each for each in waiting if each.model == model), None)
        if entry["model_name"] == job and candidate is not None:
            waiting.remove(candidate)
            document.set(("model_list", place, "litellm_params", "order"), candidate.rank)


def _groups_that_give(
    candidates: Candidates, groups: dict[str, list[Deployment]], lists: Lists, source: str
) -> Iterator[str]:
    """The names to fall back to. A group with no fallbacks of its own is best, since LiteLLM would follow those."""
    by_preference = sorted(groups, key=lambda name: len(lists.jobs[name]) - len(groups[name]))
    while candidates:
        fitting = (name for name in by_preference if _are_the_group(candidates[: len(groups[name])], groups[name]))
        name = next(fitting, None)
        if name is None:
            raise InputError(
                f"{source}: a fallback is a whole group, and no group is just {candidates[0].pick}, "
                "at that same effort. Add one by hand."
            )
        yield name
        candidates = candidates[len(groups[name]) :]


def _set_fallbacks(document: Document, job: str, names: list[str]) -> None:
    section = next((name for name in SECTIONS if document.get(name, "fallbacks")), SECTIONS[0])
    entries = document.get(section, "fallbacks") or []
    place = next((place for place, entry in enumerate(entries) if job in entry), None)
    if place is not None:
        document.set((section, "fallbacks", place, job), names)
    elif entries:
        document.set((section, "fallbacks", len(entries)), {job: names})
    else:
        document.set((section, "fallbacks"), [{job: names}])
