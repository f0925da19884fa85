"""From a LiteLLM config to each job's list."""

import warnings
from collections.abc import Iterator

from councilsim.core.errors import InputWarning
from councilsim.core.file import File, FileSource
from councilsim.policies.router.read.litellm import faults
from councilsim.policies.router.read.litellm.config import read_config
from councilsim.policies.router.read.litellm.deployments import (
    ANY_PROVIDER,
    Deployment,
    read_deployments,
    unknown_provider,
)
from councilsim.policies.router.read.litellm.fallbacks import Fallbacks
from councilsim.policies.router.read.litellm.unmodelled import unmodelled_settings
from councilsim.policies.router.read.litellm.walk import Names, Walker
from councilsim.policies.router.rules.lists import Lists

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
    strategy = config["router_settings"]["routing_strategy"].text() or DEFAULT_STRATEGY
    walker = Walker(names, fallbacks, uses_weights=strategy == DEFAULT_STRATEGY, file=file.name)
    walks = {job: walker.walk(job) for job in places}

    repeats = list(faults.repeated_keys(config))
    if repeats and file.commit is None:
        warnings.warn(f"{repeats[0].where}: {repeats[0].message}", InputWarning, stacklevel=1)
    found = (
        *repeats,
        *(unknown_provider(deployment) for deployment in deployments if deployment.provider is None),
        *faults.dropped_settings(config),
        *faults.broken_targets(config, fallbacks, names),
        *faults.unreachable_targets(fallbacks, names, walks),
    )
    return Lists(
        jobs={job: tuple(walk.candidates) for job, walk in walks.items()},
        places=places,
        faults=tuple(dict.fromkeys(found)),
        unmodelled=unmodelled_settings(config, deployments, fallbacks, names, walks),
        assumptions=tuple(_assumptions(strategy, fallbacks, deployments)),
        origins=tuple(config.origins),
    )


def _assumptions(strategy: str, fallbacks: Fallbacks, deployments: list[Deployment]) -> Iterator[str]:
    if any(deployment.provider == ANY_PROVIDER for deployment in deployments):
        yield f"The model * goes down with whichever provider a caller names. It is shown on {ANY_PROVIDER!r}."
    if strategy != DEFAULT_STRATEGY:
        name = f"is {strategy}" if strategy in OTHER_STRATEGIES else "is not the default"
        yield f"The routing strategy {name}, so shares within a rank are not known. They are taken to be equal."
    if fallbacks.default is not None and fallbacks.default.targets:
        names = [str(target.name) for target in fallbacks.default.targets]
        yield f"A name with no list of its own falls back to {', '.join(names)}."
