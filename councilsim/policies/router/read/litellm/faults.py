"""Settings that do not do what their writer meant."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache

from councilsim.core.errors import InputError, likely_meant, nearest
from councilsim.core.findings import ERROR, WARNING, Finding
from councilsim.core.nodes import Node
from councilsim.core.words import first_few
from councilsim.policies.router.read.litellm.config import Config
from councilsim.policies.router.read.litellm.deployments import Deployment
from councilsim.policies.router.read.litellm.fallbacks import ANY, SECTIONS, FallbackList, Fallbacks, chosen, lists_in
from councilsim.policies.router.read.litellm.values import is_in_use
from councilsim.policies.router.read.litellm.walk import Names, Walk

LIST_SETTINGS = ("fallbacks", "default_fallbacks")
# Lists for other failures than an outage. They are checked, and not modelled.
OTHER_LISTS = ("context_window_fallbacks", "content_policy_fallbacks")
INVENTED_KEYS = ("fallback_models", "model_fallbacks", "fallback", "fallback_model")
RIGHT_FORM = "Under router_settings, write `fallbacks:` and then a line `- NAME: [TARGET, ...]` for each list."
# A repeat of any other key changes nothing that councilsim reads, and its name might be a stray secret.
KEYS_THAT_MATTER = (
    *("model_list", "include", *SECTIONS, *LIST_SETTINGS, *OTHER_LISTS, "max_fallbacks", "model_group_alias"),
    *("routing_strategy", "model_name", "litellm_params", "model_info", "id", "model", "api_base", "order"),
    *("weight", "rpm", "tpm", "reasoning_effort"),
)
SERVER_KEYS = ("api_base", "base_url")
PLACE_KEYS = (*SERVER_KEYS, "aws_region_name", "vertex_location")
PLACE_KEY_BY_LETTERS = {
    **{key.replace("_", ""): key for key in PLACE_KEYS},
    **dict.fromkeys(("apibaseurl", "apiurl", "baseapi"), "api_base"),
}
MISSPELT = 0.85
# Past this many names, looking for the one that was meant takes too long.
MOST_GUESSES = 500


def _broken(subject: str, message: str, where: str, remedy: str) -> Finding:
    return Finding("broken-fallback", ERROR, message, where, subject, "That fallback never serves a call.", remedy)


def _unreachable(subject: str, message: str, where: str, remedy: str) -> Finding:
    return Finding("unreachable", WARNING, message, where, subject, "It looks like cover, and gives none.", remedy)


def dropped_settings(config: Config) -> Iterator[Finding]:
    """Fallbacks in a shape or a place that LiteLLM silently passes over."""
    for section in SECTIONS:
        for key in ("fallbacks", *OTHER_LISTS):
            setting = config[section][key]
            if setting.is_mapping and is_in_use(setting):
                message = f"{section}.{key} is a mapping and not a list, so LiteLLM drops it."
                yield _broken(f"{section}.{key}", message, setting.where, "Put a dash before each of its entries.")

    every_key = (*LIST_SETTINGS, *INVENTED_KEYS)
    misplaced = [(key, config[key]) for key in every_key]
    misplaced += [(f"general_settings.{key}", config["general_settings"][key]) for key in every_key]
    misplaced += [(f"{section}.{key}", config[section][key]) for section in SECTIONS for key in INVENTED_KEYS]
    for entry in config.items("model_list"):
        group = entry["model_name"].string
        places: dict[str, tuple[Node, tuple[str, ...]]] = {
            "": (entry, every_key),
            "model_info.": (entry["model_info"], every_key),
            "litellm_params.": (entry["litellm_params"], INVENTED_KEYS),
        }
        for prefix, (mapping, keys) in places.items():
            misplaced += [(f"{prefix}{key} of {group}", setting) for key, setting in mapping.among(keys).items()]
    for name, setting in misplaced:
        if is_in_use(setting):
            yield _broken(name, f"LiteLLM ignores the setting {name}.", setting.where, RIGHT_FORM)

    for key in LIST_SETTINGS:
        used, hidden = (config[section][key] for section in SECTIONS)
        if is_in_use(used) and is_in_use(hidden) and used.value != hidden.value:
            message = f"litellm_settings.{key} is never used, since router_settings has {key} too."
            yield _unreachable(f"litellm_settings.{key}", message, hidden.where, "Move it into router_settings.")


def misplaced_parameters(deployments: Iterable[Deployment]) -> Iterator[Finding]:
    """A server or a region that is misspelt, or is outside `litellm_params`. Calls then go to the vendor's default."""
    for deployment in deployments:
        params = deployment.entry["litellm_params"]
        strays = deployment.entry.among(PLACE_KEYS) | deployment.entry["model_info"].among(PLACE_KEYS)
        strays |= {meant: params[key] for key in params.value if (meant := _place_key_meant(key)) and meant != key}
        for key, setting in strays.items():
            is_given_rightly = params.among(SERVER_KEYS if key in SERVER_KEYS else [key])
            if is_in_use(setting) and not is_given_rightly:
                yield Finding(
                    "misplaced-setting",
                    ERROR,
                    message=f"LiteLLM does not read this {key} of {deployment.group}, so its calls go elsewhere.",
                    where=setting.where,
                    subject=f"{key} of {deployment.group}",
                    example=f"They go to {deployment.provider or 'no provider'}.",
                    remedy=f"Write it as {key}, under litellm_params and in line with model.",
                )


@lru_cache(maxsize=1024)
def _place_key_meant(key: str) -> str | None:
    letters = re.sub(r"[^a-z]", "", key.casefold())
    return PLACE_KEY_BY_LETTERS.get(nearest(letters, ["apibase"], MISSPELT) or letters)


def broken_targets(config: Config, fallbacks: Fallbacks, names: Names) -> Iterator[Finding]:
    """Targets that name nothing, in the lists for outages and in the others."""
    titled = [(each.title, each) for each in fallbacks.lists]
    for key in OTHER_LISTS:
        setting = chosen(config, key)
        try:
            titled += [(f"the {key} of {each.key}", each) for each in lists_in(setting, key)]
        except InputError:
            message = f"{key} is not a list of `NAME: [TARGET, ...]`, so LiteLLM cannot use it."
            yield _broken(key, message, setting.where, "Write each entry as `- NAME: [TARGET, ...]`.")

    dropped_groups = {entry["model_name"].string for entry in config.items("model_list")} - names.groups.keys()
    choices = [*names.groups, *names.aliases]
    guesses_left = MOST_GUESSES // max(len(choices) // 20, 1)
    for title, fallback_list in titled:
        for name, setting in {target.name: target.setting for target in fallback_list.targets}.items():
            if name is None or names.find(name).deployments:
                continue
            guesses_left -= 1
            meant = likely_meant(name, choices) if guesses_left > 0 else None
            remedy = f"Did you mean {meant}?" if meant and meant != name else "Add it to model_list, or remove it here."
            if name in dropped_groups:
                remedy = "LiteLLM has no provider for its model, and drops it. Mend the model's prefix."
            yield _broken(name, f"{name}, among {title}, has no deployment.", setting.where, remedy)


def unreachable_targets(fallbacks: Fallbacks, names: Names, walks: Mapping[str, Walk]) -> Iterator[Finding]:
    """Targets that are never tried: in a repeated list, in the list of no job, or too deep."""
    reached = {each for walk in walks.values() for each in (*walk.followed, *walk.cut_short)}
    for each in fallbacks.lists:
        in_force = fallbacks.default if each.key == ANY else fallbacks.list_of(each.key)
        targets = first_few(str(target.name) for target in each.targets)
        if not each.targets:
            continue
        if in_force is not each:
            message = f"There is another list for {each.key}, so the one with {targets} is never tried."
            yield _unreachable(each.key, message, each.where, "Merge the two lists.")
        elif each.key != ANY and each not in reached and ("*" in each.key or not names.find(each.key).deployments):
            message = f"No job is called {each.key}, so its list, with {targets}, is never tried."
            remedy = "Give the list the name that callers ask for, or remove it."
            yield _unreachable(each.key, message, each.where, remedy)
        elif any(target.name == each.key for target in each.targets):
            message = f"{each.key} is among its own fallbacks, and LiteLLM never tries a name twice."
            remedy = "Remove it there. To try a group's deployments in turn, give each an order."
            yield _unreachable(each.key, message, each.where, remedy)
    yield from _too_deep(fallbacks, names, walks)


def _too_deep(fallbacks: Fallbacks, names: Names, walks: Mapping[str, Walk]) -> Iterator[Finding]:
    """Where lists lead on to each other, some walks are cut short. That matters if it costs a job a provider."""
    followed = {*walk.followed for walk in walks.values()}
    missed_by: dict[tuple[FallbackList, int], list[str]] = {}
    for job, walk in walks.items():
        providers = {candidate.provider for candidate in walk.candidates}
        for each in dict.fromkeys(walk.cut_short):
            for position, target in enumerate(each.targets):
                if target.name is None or target.name in walk.visited:
                    continue
                adds_a_provider = any(other.provider not in providers for other in names.find(target.name).deployments)
                if adds_a_provider or each not in followed:
                    missed_by.setdefault((each, position), []).append(job)
    for (each, position), jobs in missed_by.items():
        name, setting = each.targets[position]
        message = (
            f"Calls for {first_few(jobs)} never reach {name}, among {each.title}, "
            f"since max_fallbacks is {fallbacks.most}."
        )
        yield _unreachable(str(name), message, setting.where, "Raise max_fallbacks, or list it earlier.")


def repeated_keys(config: Config) -> Iterator[Finding]:
    """Keys that decide routing and are written twice. LiteLLM takes the last, and loses the other."""
    entries = config.items("model_list")
    mappings: list[Node] = [*config.tops, *(config[section] for section in SECTIONS), *entries]
    mappings += [entry[key] for entry in entries for key in ("litellm_params", "model_info")]
    repeats = [
        (key, place) for mapping in mappings for key, place in mapping.repeats().items() if key in KEYS_THAT_MATTER
    ]
    # The keys of these are names.
    for mapping in (config["router_settings"]["model_group_alias"], *chosen(config, "fallbacks").elements()):
        repeats += mapping.repeats().items()
    for key, place in dict.fromkeys((key, place.where) for key, place in repeats):
        yield Finding(
            "repeated-key",
            WARNING,
            message=f"The key {key} is repeated, and LiteLLM takes only the last.",
            where=place,
            subject=key,
            example="Whatever the earlier one says is lost.",
            remedy="Merge the two, or remove one.",
        )
