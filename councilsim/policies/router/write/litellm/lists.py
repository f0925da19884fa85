"""A job's list of models, put into a config: as its group's deployments, and then as names to fall back to."""

from collections.abc import Mapping, Sequence
from itertools import count
from typing import Any

from councilsim.core.errors import InputError
from councilsim.core.nodes import Node
from councilsim.core.tree import same
from councilsim.core.words import first_few
from councilsim.models.providers import litellm_prefix, litellm_table, provider_key
from councilsim.models.spelling import without_prefix
from councilsim.policies.router.read.litellm.deployments import Deployment
from councilsim.policies.router.read.litellm.lists import DEFAULT_STRATEGY, strategy_of
from councilsim.policies.router.read.litellm.providers import REGION_KEYS
from councilsim.policies.router.read.litellm.servers import NEEDS_A_PLACE
from councilsim.policies.router.read.litellm.walk import Reached, Walker
from councilsim.policies.router.rules.candidates import Candidate, Candidates
from councilsim.policies.router.rules.staying import counterparts
from councilsim.policies.router.write.litellm.editor import ConfigEditor
from councilsim.policies.router.write.litellm.retirement import set_model

# These say where a deployment's calls go, and as whom, beside those that LiteLLM lets a named credential hold.
CONNECTION_KEYS = ("base_url", "organization", "litellm_credential_name", *REGION_KEYS)


class ListEdit:
    """Makes the changes that give a job the list `new` in place of `old`, as nearly as LiteLLM's walk allows.

    `merged` has the name that the project file gives to each provider that it renames.

    Attributes:
        names: The job's fallbacks after the edit.
        news: Words for each deployment that is added, changed or taken out.
    """

    def __init__(
        self, editor: ConfigEditor, job: str, old: Candidates, new: Candidates, merged: Mapping[str, str]
    ) -> None:
        self._editor = editor
        self._changes = editor.changes
        self._job = job
        self._merged = merged
        self._new_groups: set[str] = set()
        self.news: list[str] = []
        walker = Walker(
            editor.names, editor.fallbacks, strategy_of(editor.config) == DEFAULT_STRATEGY, editor.file.name
        )
        self._reached = walker.walk(job).reached if old else []
        places = counterparts(old, new)
        self._sources = [None if place is None else self._reached[place] for place in places]
        self._own = [each for each in self._reached if each.name == job]
        self._going = tuple(each.deployment for each in self._own if each not in self._sources)

        self._old = old
        size = self._size_of_the_group(new)
        self._set_group(new[:size], places[:size])
        first_list = walker.list_for(job, job) if old else editor.own_list(job)
        written = [str(target.name) for target in first_list.targets] if first_list else []
        self.names = self._names_for(new, size, written)
        if self.names == list(dict.fromkeys(written)):
            self.names = written
        else:
            editor.write_list(job, self.names)

    def _size_of_the_group(self, new: Candidates) -> int:
        """How many of the first candidates are the job's own deployments, and no fallbacks."""
        staying = [position for position, each in enumerate(self._sources) if each in self._own]
        size = staying[-1] + 1 if staying else sum(each.rank == 1 for each in new)
        # A new model in the place of one that goes is one of them too.
        while size < min(len(self._own), len(new)) and self._sources[size] is None:
            if new[size].rank > new[size - 1].rank and self._replaced_by(new[size], self._going) is None:
                break
            size += 1
        return size

    def _set_group(self, wanted: Candidates, places: Sequence[int | None]) -> None:
        """Make the job's own deployments those that are wanted. `places` says where each was in the old list."""
        job, own = self._job, self._own
        sources = self._sources[: len(wanted)]
        going = list(self._going)
        were = [None if place is None else self._old[place] for place in places]
        if len(going) < len(own) and (late := next((each for each in sources if each and each.name != job), None)):
            raise InputError(
                f"{self._editor.file.name}: LiteLLM tries all of a group's own deployments first, so the fallback "
                f"{late.name} cannot come before those of {job}. Give {job} a list without them."
            )
        orders = self._orders_for(wanted, places, [each.deployment for each in own])
        weights = {place for place, (now, was) in enumerate(zip(wanted, were)) if was and now.weight != was.weight}
        if not (going or orders or weights or any(source not in own for source in sources)):
            return
        if lender := next((each.deployment.group for each in own if each.deployment.group != job), None):
            raise InputError(f"{self._editor.file.name}: {job} has the deployments of {lender}. Edit that job instead.")

        beside = own[-1].deployment if own else None
        for place, (candidate, source) in enumerate(zip(wanted, sources)):
            params: dict[str, Any] = {"order": orders[place]} if orders else {}
            if place in weights or source is None:
                params |= _parameters_of(candidate)
            in_its_place = [each.deployment for each in own[place : place + 1] if each.deployment in going]
            replaced = None if source else self._replaced_by(candidate, [*in_its_place, *going])
            if replaced is not None:
                going.remove(replaced)
                set_model(self._editor, replaced, self._model_for(candidate, replaced))
                self._set_parameters(
                    replaced, _without(params, "weight") if replaced.weight == candidate.weight else params
                )
                self.news.append(f"it takes over the deployment of {replaced.model} on {replaced.provider}")
            elif source is not None and source in own:
                self._set_parameters(source.deployment, params)
            else:
                self._add_deployment(job, candidate, params, source and source.deployment, beside)
                self.news.append(f"{job} gets a deployment of {candidate.model}")
        for deployment in going:
            self._changes.remove(deployment.entry)
            self.news.append(f"the deployment at line {deployment.entry.line} goes, with all its settings")
        is_reordered = any(source and source.deployment.order != order for source, order in zip(sources, orders))
        if is_reordered or weights:
            self.news.append(f"the deployments of {job} get {'an order' if is_reordered else 'weights'}")

    def _orders_for(self, wanted: Candidates, places: Sequence[int | None], own: Sequence[Deployment]) -> list[int]:
        """An `order` for each deployment, from the numbers that the group has. None are given if those are right."""
        ranks = [each.rank for each in wanted]
        numbers = sorted({int(each.order) for each in own if each.order is not None})
        old_ranks = [self._old[place].rank for place in places if place is not None and place < len(own)]
        if len(wanted) == 1 or (ranks[-1] == 1 and not numbers) or _dense(old_ranks) == ranks:
            return []
        numbers += [max(numbers, default=0) + more + 1 for more in range(len(ranks))]
        return [numbers[rank - 1] for rank in ranks]

    def _replaced_by(self, candidate: Candidate, going: Sequence[Deployment]) -> Deployment | None:
        """The deployment that a new model takes over. Calls do not leave a gateway just because its model changes."""
        is_elsewhere = any(self._is(each, candidate) for each in self._editor.deployments)
        on_its_provider = (each for each in going if self._runs_on(each, candidate))
        with_its_prefix = (each for each in going if litellm_prefix(each.model) == provider_key(candidate.provider))
        return next(on_its_provider, None) or (None if is_elsewhere else next(with_its_prefix, None))

    def _set_parameters(self, deployment: Deployment, params: Mapping[str, Any]) -> None:
        for key, value in params.items():
            self._changes.set(deployment.entry["litellm_params"][key], value)

    def _names_for(self, new: Candidates, size: int, written: Sequence[str]) -> list[str]:
        """The fallbacks that give the rest of the list. Those that another brings along are not written out."""
        brought_by: dict[str, str | None] = {}
        last = None
        for each in self._reached:
            last = each.name if each.name in written else last
            brought_by.setdefault(each.name, last)

        names: list[str] = []
        while size < len(new):
            source, taken = self._sources[size], 1
            if source is None:
                name, taken = self._name_for(new[size:])
                names += [] if name in names else [name]
            elif brought_by[source.name] not in names and source.name not in names:
                self._refuse_part_of_a_group(source)
                names.append(source.name)
            size += taken

        # A name that gave the list nothing, such as one that the file does not define, was not asked about.
        dropped = [each.deployment for each in self._reached if each not in self._sources]
        for position, name in enumerate(written):
            deployments = self._editor.names.find(name).deployments
            is_dropped = bool(deployments) and all(each in dropped for each in deployments)
            if (name not in brought_by or name == self._job) and name not in names and not is_dropped:
                names.insert(sum(each in names for each in written[:position]), name)
        return names

    def _refuse_part_of_a_group(self, source: Reached) -> None:
        if lost := next(
            (each for each in self._reached if each.name == source.name and each not in self._sources), None
        ):
            raise InputError(
                f"{self._editor.file.name}: a fallback is a whole group, and {source.name} has {lost.deployment.model} "
                f"too. Keep that, or give {source.name} another list."
            )

    def _name_for(self, rest: Candidates) -> tuple[str, int]:
        """A name for the first of some new candidates, and how many of them it stands for. It may be a new group's."""
        names = self._editor.names
        first = rest[0]
        fitting = {
            name: group
            for name, group in names.groups.items()
            if name != self._job and name not in names.aliases and self._count_in(group, rest)
        }
        if len({self._connection_of(group[0]) for group in fitting.values()}) > 1:
            raise InputError(
                f"{self._editor.file.name}: {first_few(fitting)} each have {first.model}, with a key or a server of "
                "its own. Name the one that you mean, with --fallbacks or with_fallbacks."
            )
        if fitting:
            # One with no fallbacks of its own is best, since LiteLLM would follow those.
            name = min(
                fitting, key=lambda name: (fitting[name][0].effort != first.effort, bool(self._editor.own_list(name)))
            )
            return name, self._count_in(fitting[name], rest)
        model = self._model_for(first, None)
        found = names.find(model)
        if model not in names.groups and found.is_listed and self._are(found.deployments, [first]):
            return model, 1

        # A name that a list has already, even with no group, must not come to mean this one.
        taken = {*(each.group, each.id) for each in self._editor.deployments} | {*names.aliases, self._job}
        taken |= {*(each.key, *(target.name for target in each.targets)) for each in self._editor.fallbacks.lists}
        taken |= self._new_groups
        choices = (without_prefix(model) + (f"-{number}" if number > 1 else "") for number in count(1))
        name = next(each for each in choices if each not in taken)
        self._new_groups.add(name)
        self._add_deployment(name, first, _parameters_of(first), None, None)
        self.news.append(f"the group {name} is new")
        return name, 1

    def _count_in(self, group: Sequence[Deployment], rest: Candidates) -> int:
        """How many of the next candidates a group is. One name stands for a group that has only that model."""
        if self._are(group, rest[: len(group)]):
            return len(group)
        return int(all(self._is(each, rest[0]) for each in group))

    def _are(self, deployments: Sequence[Deployment], candidates: Sequence[Candidate]) -> bool:
        """Whether some deployments are just these candidates. One that names no effort may have any."""
        unused = list(candidates)
        for deployment in deployments:
            own = next((each for each in unused if self._is(deployment, each)), None)
            if own is None:
                return False
            unused.remove(own)
        return not unused

    def _is(self, deployment: Deployment, candidate: Candidate) -> bool:
        is_the_model = candidate.model in (deployment.model, deployment.model.partition("/")[2])
        return is_the_model and self._runs_on(deployment, candidate) and candidate.effort in (None, deployment.effort)

    def _runs_on(self, deployment: Deployment, candidate: Candidate) -> bool:
        """Whether a deployment is on a candidate's provider. A prefix such as `ollama` stands for any server."""
        provider = deployment.provider or ""
        if provider_key(self._merged.get(provider, provider)) == provider_key(candidate.provider):
            return True
        return candidate.provider in NEEDS_A_PLACE and deployment.model.startswith(f"{candidate.provider}/")

    def _model_for(self, candidate: Candidate, neighbour: Deployment | None) -> str:
        """A candidate's model as LiteLLM takes it, which is with a prefix."""
        prefixes = litellm_table().prefixes
        if candidate.model.partition("/")[0] in prefixes and "/" in candidate.model:
            return candidate.model
        prefix = litellm_prefix(neighbour.model) if neighbour else provider_key(candidate.provider).partition("/")[0]
        if prefix not in prefixes:
            raise InputError(f"LiteLLM has no provider for {candidate.model}. Start it with a prefix, such as openai/.")
        return f"{prefix}/{candidate.model}"

    def _add_deployment(
        self,
        group: str,
        candidate: Candidate,
        params: Mapping[str, Any],
        source: Deployment | None,
        beside: Deployment | None,
    ) -> None:
        """A copy of its `source`, if it was the job's fallback. Any other connects as its neighbours do."""
        if source is not None:
            lender: Deployment | None = source
            entry = {key: node.value for key, node in source.entry.members().items()}
            kept = _without(entry["litellm_params"], "order") | {"model": source.model}
            entry |= {"model_name": group, "litellm_params": kept | params}
            if "model_info" in entry:
                entry["model_info"] = _without(entry["model_info"], "id")
        else:
            lender = self._neighbour_of(candidate)
            connection = {} if lender is None else _connection(lender)
            model = self._model_for(candidate, lender)
            entry = {"model_name": group, "litellm_params": {"model": model, **connection, **params}}
        # A key stays in the file that it is in.
        model_list: Node | None = near.entry.parent if (near := lender or beside) else None
        self._changes.append(model_list or self._editor.config.parts["model_list"][0], entry)

    def _neighbour_of(self, candidate: Candidate) -> Deployment | None:
        """A deployment of the same model, or else on the same provider, if all of those connect in one way."""
        on_its_provider = [each for each in self._editor.deployments if self._runs_on(each, candidate)]
        neighbours = [each for each in on_its_provider if self._is(each, candidate)] or on_its_provider
        if all(same(_connection(each), _connection(neighbours[0])) for each in neighbours):
            return next(iter(neighbours), None)
        groups = first_few(dict.fromkeys(each.group for each in neighbours))
        raise InputError(
            f"{self._editor.file.name}: {candidate.provider} is reached with different keys or servers, in "
            f"{groups}, so councilsim cannot tell which {candidate.model} should have. Add its deployment by hand."
        )

    def _connection_of(self, deployment: Deployment) -> str:
        return repr(sorted(_connection(deployment).items()))


def _connection(deployment: Deployment) -> dict[str, Any]:
    keys = {*CONNECTION_KEYS, *litellm_table().credential_keys}
    return {key: value for key, value in deployment.entry["litellm_params"].value.items() if key in keys}


def _parameters_of(candidate: Candidate) -> dict[str, Any]:
    weight = candidate.weight
    given = {"reasoning_effort": candidate.effort, "weight": int(weight) if weight and weight.is_integer() else weight}
    return {key: value for key, value in given.items() if value is not None}


def _without(mapping: Any, key: str) -> Any:
    return {other: value for other, value in mapping.items() if other != key} if isinstance(mapping, dict) else mapping


def _dense(ranks: Sequence[int]) -> list[int]:
    """The same order, counted from 1 with none left out."""
    return [sorted(set(ranks)).index(rank) + 1 for rank in ranks]
