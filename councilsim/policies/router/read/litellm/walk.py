"""The order in which LiteLLM tries a job's deployments: a depth-first walk over the fallback lists."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import NamedTuple

from councilsim.core import limits
from councilsim.models.providers import litellm_prefix
from councilsim.policies.router.read.litellm.deployments import Deployment
from councilsim.policies.router.read.litellm.fallbacks import FallbackList, Fallbacks, Target
from councilsim.policies.router.rules.candidates import Candidate


class Found(NamedTuple):
    """The deployments that a name stands for, and how, if they are not simply its group.

    The name `is_listed` in LiteLLM's router if it finds them by a group's name, by a group's alias or by a wildcard.
    """

    deployments: Sequence[Deployment]
    how: str = ""
    is_listed: bool = False


class Names:
    """What each name that a caller or a list may use stands for."""

    def __init__(self, deployments: Sequence[Deployment], aliases: dict[str, Target]) -> None:
        self.aliases = aliases
        self.groups: dict[str, list[Deployment]] = {}
        self._by_id: dict[str | None, Deployment] = {}
        self._by_model: dict[str, list[Deployment]] = {}
        for deployment in deployments:
            if deployment.provider is not None:
                self.groups.setdefault(deployment.group, []).append(deployment)
                self._by_id.setdefault(deployment.id, deployment)
                self._by_model.setdefault(deployment.model, []).append(deployment)
        patterns = {re.escape(name).replace(r"\*", "(.*)"): name for name in self.groups if "*" in name}
        # LiteLLM tries the longest pattern first.
        longest_first = sorted(patterns, key=len, reverse=True)
        self.wildcards = [(re.compile(pattern), patterns[pattern]) for pattern in longest_first]
        self._found: dict[str, Found] = {}

    def alias_target(self, name: str) -> str | None:
        """What a name is an alias of, if it is one."""
        return self.aliases[name].name if name in self.aliases else None

    def find(self, name: str) -> Found:
        """The deployments of a name's alias's target or of its group, else by id, by a wildcard or by model."""
        if name not in self._found:
            self._found[name] = self._look_up(name)
        return self._found[name]

    def _look_up(self, name: str) -> Found:
        if name in self.aliases:
            target = self.alias_target(name)
            deployments = self._without_alias(target).deployments if target else ()
            return Found(deployments, f"an alias of {target}", is_listed=target in self.groups)
        return self._without_alias(name)

    def _without_alias(self, name: str) -> Found:
        if name in self.groups:
            return Found(self.groups[name], is_listed=True)
        if name in self._by_id:
            return Found([self._by_id[name]], "a deployment's id")
        for spelling in (name, f"{litellm_prefix(name)}/{name}"):
            for pattern, group in self.wildcards:
                if match := pattern.match(spelling):
                    matched = [replace(each, model=_filled_in(each.model, match)) for each in self.groups[group]]
                    return Found(matched, f"matched by {group}", is_listed=True)
        if name in self._by_model:
            return Found(self._by_model[name], "a deployment's model")
        return Found(())


def _filled_in(model: str, match: re.Match[str]) -> str:
    """A wildcard deployment's model, with what its name matched in place of each star."""
    if "*" in model and len(match.groups()) > model.count("*"):
        return match.string
    matched = iter(match.groups())
    return re.sub(r"\*", lambda star: next(matched, "*"), model)


class Reached(NamedTuple):
    """A deployment, and the `name` by which a walk came to it."""

    deployment: Deployment
    name: str


@dataclass
class Walk:
    """One job's walk.

    Attributes:
        reached: For each candidate, its deployment and the name that led to it.
        visited: The names that it tried.
        followed: The lists that it went through.
        cut_short: The lists that it left out, because it was too deep by then.
    """

    candidates: list[Candidate] = field(default_factory=list)
    reached: list[Reached] = field(default_factory=list)
    visited: set[str] = field(default_factory=set)
    followed: set[FallbackList] = field(default_factory=set)
    cut_short: list[FallbackList] = field(default_factory=list)


class _Visit(NamedTuple):
    name: str
    depth: int
    why: str


class Walker:
    """Walks the jobs of one config. `uses_weights` is false where the routing strategy does not share by them."""

    def __init__(self, names: Names, fallbacks: Fallbacks, uses_weights: bool, file: str) -> None:
        self._names = names
        self._fallbacks = fallbacks
        self._uses_weights = uses_weights
        self._file = file
        self._steps = 0

    def walk(self, job: str) -> Walk:
        """Everything that a call for the job tries, in order, if everything fails."""
        walk = Walk()
        added: set[tuple[int, str]] = set()
        # The visits that each list on the way down has yet to make. A stack, since a chain may be thousands long.
        stack = [iter([_Visit(job, 0, "")])]
        while stack:
            visit = next(stack[-1], None)
            if visit is None:
                stack.pop()
                continue
            walk.visited.add(visit.name)
            self._add(walk, visit, added)
            own = self.list_for(visit.name, job)
            if own is not None and visit.depth >= self._fallbacks.most:
                walk.cut_short.append(own)
            elif own is not None:
                walk.followed.add(own)
                stack.append(self._visits(walk, own, visit.depth + self._later_orders(visit.name)))
        return walk

    def _visits(self, walk: Walk, fallback_list: FallbackList, depth: int) -> Iterator[_Visit]:
        self._count(len(fallback_list.targets))
        for name, setting in fallback_list.targets:
            if name is not None and name not in walk.visited:
                depth += 1
                yield _Visit(name, depth, f"{name} is among {fallback_list.title} (line {setting.line})")

    def _later_orders(self, name: str) -> int:
        """How many orders a listed name has after its first. LiteLLM counts each as a fallback before its list."""
        found = self._names.find(name)
        orders = {each.order for each in found.deployments if each.order is not None}
        return max(len(orders) - 1, 0) if found.is_listed else 0

    def list_for(self, name: str, job: str) -> FallbackList | None:
        """The list that a walk for a job follows once a name has failed."""
        for key in (name, self._names.alias_target(name), job, self._names.alias_target(job)):
            # Callers ask for the names that a wildcard matches, and never for the wildcard.
            if key is not None and "*" not in key and (own := self._fallbacks.list_of(key)) is not None:
                return own
        return self._fallbacks.default

    def _add(self, walk: Walk, visit: _Visit, added: set[tuple[int, str]]) -> None:
        """Add a name's deployments, but for those that are in the list already."""
        found = self._names.find(visit.name)
        stand_in = self._fallbacks.stand_in
        if not found.deployments and stand_in in self._names.groups:
            found = Found(self._names.groups[stand_in], f"it has no deployment, so the default {stand_in} stands in")
        self._count(len(found.deployments) + len(self._names.wildcards))
        why = (visit.why or f"{visit.name} is the job") + (f": {found.how}" if found.how else "")
        fresh = [each for each in found.deployments if (id(each.entry), each.model) not in added]
        added.update((id(each.entry), each.model) for each in fresh)
        for sharing in self._ranks(fresh):
            rank = walk.candidates[-1].rank + 1 if walk.candidates else 1
            walk.candidates += (self._candidate(each, rank, why, visit.name) for each in sharing)
            walk.reached += (Reached(each, visit.name) for each in sharing)

    def _ranks(self, deployments: Sequence[Deployment]) -> Iterator[list[Deployment]]:
        """One rank for each `order`. Those that share by `rpm` wait behind those with a `weight`, and so on."""
        for _, group in groupby(sorted(deployments, key=_order), key=_order):
            of_one_order = list(group)
            keys = sorted({each.weight_key for each in of_one_order if each.weight_key is not None})
            earlier_keys = keys[:-1] if self._uses_weights else []
            for key in earlier_keys:
                yield [each for each in of_one_order if each.weight_key == key]
            yield [each for each in of_one_order if each.weight_key not in earlier_keys]

    def _candidate(self, deployment: Deployment, rank: int, why: str, via: str) -> Candidate:
        assert deployment.provider is not None
        if deployment.order is not None:
            why += f", order {deployment.order:g}"
        weight = deployment.weight if self._uses_weights else None
        where = deployment.entry["litellm_params"]["model"].where
        return Candidate(
            rank,
            deployment.provider,
            deployment.model,
            deployment.effort,
            weight,
            where,
            why,
            deployment.rates,
            deployment.base_model,
            stated_purpose=deployment.purpose,
            via=via,
        )

    def _count(self, steps: int) -> None:
        self._steps += steps
        what = f"{self._file}: steps in following the fallbacks"
        limits.within(self._steps, limits.CANDIDATES, what, "Shorten the lists, or lower max_fallbacks.")


def _order(deployment: Deployment) -> float:
    return math.inf if deployment.order is None else deployment.order
