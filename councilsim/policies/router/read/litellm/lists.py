"""From a LiteLLM config to each job's list."""

import warnings
from collections.abc import Iterator, Mapping
from contextlib import suppress

from councilsim.core.errors import InputError, InputWarning, nearest
from councilsim.core.file import File, FileSource
from councilsim.policies.router.read.litellm import faults
from councilsim.policies.router.read.litellm.config import Config, read_config
from councilsim.policies.router.read.litellm.deployments import (
    ANY_PROVIDER,
    Deployment,
    read_deployments,
    unknown_provider,
)
from councilsim.policies.router.read.litellm.fallbacks import ANY, FallbackList, Fallbacks, chosen, lists_in
from councilsim.policies.router.read.litellm.ids import misspelt_ids
from councilsim.policies.router.read.litellm.unmodelled import unmodelled_settings
from councilsim.policies.router.read.litellm.walk import Names, Walk, Walker
from councilsim.policies.router.rules.lists import Jobs, Lists

# How alike, from 0 to 1, a name must be to a strategy's for it to be taken for a slip.
MISSPELT = 0.9
DEFAULT_STRATEGY = "simple-shuffle"
OTHER_STRATEGIES = (
    "least-busy",
    "usage-based-routing",
    "usage-based-routing-v2",
    "latency-based-routing",
    "cost-based-routing",
)


def read_litellm(file: File, files: FileSource) -> Lists:
    """The router that a config describes. Every group and every alias is a job."""
    config = read_config(file, files)
    deployments = read_deployments(config)
    fallbacks = Fallbacks(config)
    names = Names(deployments, fallbacks.aliases)

    places: dict[str, str] = {}
    for deployment in deployments:
        places.setdefault(deployment.group, deployment.entry.where)
    places |= {alias: target.setting.where for alias, target in fallbacks.aliases.items()}
    if not places:
        raise config["model_list"].refuse(
            "this config has no models. Give the file that holds its model_list. Those in a database cannot be seen."
        )
    strategy = strategy_of(config)
    walker = Walker(names, fallbacks, uses_weights=strategy == DEFAULT_STRATEGY, file=file.name)
    walks = {job: walker.walk(job) for job in places}

    repeats = list(faults.repeated_keys(config))
    if repeats and file.commit is None:
        warnings.warn(f"{repeats[0].where}: {repeats[0].message}", InputWarning, stacklevel=1)
    found = (
        *repeats,
        *(unknown_provider(deployment) for deployment in deployments if deployment.provider is None),
        *misspelt_ids(*walk.candidates for walk in walks.values()),
        *faults.dropped_settings(config),
        *faults.misplaced_parameters(deployments),
        *faults.broken_targets(config, fallbacks, names),
        *faults.unreachable_targets(fallbacks, names, walks),
    )
    return Lists(
        jobs={job: tuple(walk.candidates) for job, walk in walks.items()},
        places=places,
        fallback_names={job: _names_in(walker.list_for(job, job)) for job in places},
        other_fallbacks=_other_fallbacks(config, walker, walks),
        faults=tuple(dict.fromkeys(found)),
        unmodelled=unmodelled_settings(config, deployments, fallbacks, names, walks),
        assumptions=tuple(_assumptions(strategy, fallbacks, deployments)),
        origins=tuple(config.origins),
    )


def strategy_of(config: Config) -> str:
    """A config's routing strategy. A misspelt one is refused."""
    strategy = config["router_settings"]["routing_strategy"].string or DEFAULT_STRATEGY
    known = (DEFAULT_STRATEGY, *OTHER_STRATEGIES)
    if strategy not in known and (meant := nearest(strategy, known, MISSPELT)):
        problem = f"LiteLLM will not start, since it has no such routing_strategy. Did you mean {meant}?"
        raise config["router_settings"]["routing_strategy"].refuse(problem)
    return strategy


def _names_in(fallback_list: FallbackList | None) -> tuple[str, ...]:
    return () if fallback_list is None else tuple(str(target.name) for target in fallback_list.targets)


def _other_fallbacks(config: Config, walker: Walker, walks: Mapping[str, Walk]) -> Jobs:
    """Each job's candidates for a prompt that is too long or is refused, by itself or by a group it falls back to."""
    targets_of: dict[str, list[str]] = {}
    for key in faults.OTHER_LISTS:
        # A setting of the wrong shape is a finding, and leads nowhere.
        with suppress(InputError):
            for each in lists_in(chosen(config, key), key):
                targets_of.setdefault(each.key, []).extend(target.name for target in each.targets if target.name)
    found = {}
    for job, walk in walks.items():
        targets = dict.fromkeys(*targets_of.get(key, ()) for key in sorted({ANY, job, *walk.visited}))
        if targets:
            found[job] = tuple(*(walks.get(name) or walker.walk(name)).candidates for name in targets)
    return found


def _assumptions(strategy: str, fallbacks: Fallbacks, deployments: list[Deployment]) -> Iterator[str]:
    if any(deployment.provider == ANY_PROVIDER for deployment in deployments):
        yield f"The model * goes down with whichever provider a caller names. It is shown on {ANY_PROVIDER!r}."
    if strategy != DEFAULT_STRATEGY:
        name = f"is {strategy}" if strategy in OTHER_STRATEGIES else "is not the default"
        yield f"The routing strategy {name}, so shares within a rank are not known. They are taken to be equal."
    if fallbacks.default is not None and fallbacks.default.targets:
        names = [str(target.name) for target in fallbacks.default.targets]
        yield f"A name with no list of its own falls back to {', '.join(names)}."
