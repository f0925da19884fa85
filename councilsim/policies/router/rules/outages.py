"""Outages, and their names as scenarios: `all-up`, `no-openai`, `no-anthropic+openai`."""

import warnings
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from itertools import combinations
from math import comb

from councilsim.core import limits
from councilsim.core.cases import as_list
from councilsim.core.errors import InputError, InputWarning, known_name, unknown_name
from councilsim.core.numbers import is_whole_number
from councilsim.core.options import Options
from councilsim.core.words import first_few, with_and
from councilsim.models.providers import provider_key
from councilsim.policies.router.rules.candidates import Outage

ALL_UP_NAME = "all-up"
DOWN = "no-"
AND = "+"

Down = str | Iterable[str]
ScenariosLike = Mapping[str, Down] | Iterable[str] | str
Scenarios = dict[str, tuple[str, ...]]
ScenarioOutages = Mapping[str, Collection[str]]
# Given a vendor's name, the providers that go down with it.
RunBy = Callable[[str], Collection[str]]


def _no_vendors(name: str) -> Collection[str]:
    return ()


def scenario_name(down: Iterable[str]) -> str:
    """The name of the scenario in which these providers are down."""
    names = sorted(down)
    return DOWN + AND.join(names) if names else ALL_UP_NAME


def outage_in_words(down: Iterable[str]) -> str:
    """Such as `anthropic and openai down`."""
    names = sorted(down)
    return f"{with_and(names)} down" if names else "every provider up"


def outages_of(providers: Sequence[str], most: int) -> Scenarios:
    """Every outage of up to `most` of the providers, the smallest first."""
    if not is_whole_number(most, low=0):
        raise InputError(f"{most!r} is not a number of providers. Give a whole number from 0.")
    sizes = range(min(int(most), len(providers)) + 1)
    count = 0
    for size in sizes:
        count += comb(len(providers), size)
        limits.within(count, limits.OUTAGES, "outages", "Ask for fewer providers down at once.")
    return {scenario_name(down): down for size in sizes for down in combinations(providers, size)}


def as_outage(down: Down, providers: Collection[str], run_by: RunBy = _no_vendors) -> Outage:
    """The providers that a user says are down: a list of names, names joined by commas, or a scenario's name."""
    if not isinstance(down, str):
        return frozenset(*_providers_called(name, providers, run_by) for name in as_list(down))
    if down not in providers and (down == ALL_UP_NAME or down.startswith(DOWN)):
        return outage_named(down, providers, run_by)
    names = [down] if down in providers else [name.strip() for name in down.split(",") if name.strip()]
    outage = as_outage(names, providers, run_by)
    for name in names:
        if still_up := sorted(set(run_by(name)) - outage):
            message = f"{name} is one provider here, so {first_few(still_up)} stayed up. For all of them, say {name}/*."
            warnings.warn(message, InputWarning, stacklevel=2)
    return outage


def _providers_called(name: str, providers: Collection[str], run_by: RunBy) -> Collection[str]:
    if isinstance(name, str) and name not in providers:
        if of_that_vendor := run_by(name.removesuffix("/*")):
            return of_that_vendor
        name = next((each for each in providers if provider_key(each) == provider_key(name)), name)
    return [known_name("provider", name, providers)]


def outage_named(name: str, providers: Collection[str], run_by: RunBy = _no_vendors) -> Outage:
    """The outage that a scenario's name stands for."""
    if name == ALL_UP_NAME:
        return frozenset()
    if not isinstance(name, str) or not name.startswith(DOWN):
        raise InputError(unknown_name("scenario", name, outages_of(list(providers), 1)))
    down = name.removeprefix(DOWN)
    return as_outage([down] if down in providers else down.split(AND), providers, run_by)


def as_scenarios(given: ScenariosLike, providers: Sequence[str], run_by: RunBy = _no_vendors) -> ScenarioOutages:
    """The scenarios that a user asks for, by name or as a mapping."""
    known = dict.fromkeys(providers)
    if not isinstance(given, Mapping):
        return {name: outage_named(name, known, run_by) for name in as_list(given)}
    known_set = frozenset(providers)
    scenarios: dict[str, Collection[str]] = {}
    for name, down in given.items():
        # What `outages` gives needs no more work, and there may be thousands of those.
        if isinstance(down, tuple) and known_set.issuperset(down):
            scenarios[str(name)] = down
        else:
            scenarios[str(name)] = as_outage(down, known, run_by)
    return scenarios


def scenarios_asked_for(options: Options, providers: Sequence[str], run_by: RunBy) -> ScenarioOutages:
    """The scenarios that `--down`, `--outages` or Python's `scenarios` ask for. By default, each single outage."""
    if options.get("scenarios") is not None:
        return as_scenarios(options.get("scenarios"), providers, run_by)
    most = options.get("outages")
    if options.get("down") is None:
        return outages_of(providers, 1 if most is None else most)
    if most is not None:
        raise InputError("give --down or --outages, not both.")
    down = as_outage(options.get("down"), providers, run_by)
    return {scenario_name(down): tuple(down)}
