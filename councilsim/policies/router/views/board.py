"""A router's board: a row for each job, and a column for each provider that may go down."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from councilsim.core.blocks import GridCell, Step, Why
from councilsim.core.board import Board, JobHeading
from councilsim.core.errors import known_name
from councilsim.core.findings import DEFAULTS
from councilsim.core.precedence import Codes
from councilsim.core.words import counted, percent, pick_text, with_and
from councilsim.policies.router.rules.candidates import Candidate, Candidates, Outage, providers_of
from councilsim.policies.router.rules.explain import RouterExplanation, explain
from councilsim.policies.router.rules.lists import Jobs, providers_in
from councilsim.policies.router.rules.outages import as_outage, outage_in_words, outage_named, scenario_name
from councilsim.policies.router.rules.serving import who_serves
from councilsim.policies.router.views.grid import NOT_SERVED, cell_of, same_picks, short_name

Sets = Mapping[str, Jobs]


class RouterBoard(Board):
    """The board of each set's lists, and of those `before` a change. The providers in `down` are so in every column."""

    host_noun = "override set"

    def __init__(self, sets: Sets, before: Sets | None, down: Sequence[str] = ()) -> None:
        self._sets = sets
        self._before = before
        self.hosts = list(sets)
        self.providers = providers_in([*sets.values(), *(before or {}).values()])
        self._down = as_outage(down, self.providers)
        self._outages = {scenario_name(self._down): self._down}
        self._outages |= {scenario_name({*self._down, each}): self._down | {each} for each in self.providers}

    def _list(self, host: str, job: str) -> Candidates:
        jobs = self._sets[known_name(self.host_noun, host, self._sets)]
        return jobs[known_name("job", job, jobs)]

    def _old_list(self, host: str, job: str) -> Candidates | None:
        """None with no change to show. A job that is new had an empty list."""
        return None if self._before is None else self._before.get(host, self._before[DEFAULTS]).get(job, ())

    def _outage(self, column: str) -> Outage:
        return self._outages[column] if column in self._outages else outage_named(column, self.providers)

    def jobs(self, host: str) -> Sequence[JobHeading]:
        jobs = self._sets[known_name(self.host_noun, host, self._sets)]
        return [JobHeading(job, _cover_in_words(candidates)) for job, candidates in jobs.items()]

    def columns(self, host: str, jobs: Sequence[str]) -> Mapping[str, str]:
        lists = [each for job in jobs for each in (self._list(host, job), self._old_list(host, job) or ())]
        in_use = {candidate.provider for candidates in lists for candidate in candidates}
        headings = {scenario_name(self._down): outage_in_words(self._down) if self._down else "All up"}
        for provider in sorted(in_use - self._down):
            headings[scenario_name({*self._down, provider})] = f"{provider} {'too' if self._down else 'down'}"
        return headings

    def cells(self, host: str, job: str, columns: Sequence[str]) -> Mapping[str, GridCell]:
        candidates = self._list(host, job)
        old = self._old_list(host, job)
        outages = [self._outage(column) for column in columns]
        usual, *serving = _serving(candidates, [self._down, *outages])
        served_before = serving if old is None or old == candidates else _serving(old, outages)

        cells = {}
        for column, outage, now, before in zip(columns, outages, serving, served_before):
            cell = cell_of(now, None if outage == self._down else usual)
            if not same_picks(now, before):
                cell = cell._replace(was=_was_words(now, before), look="plain" if cell.look == "quiet" else cell.look)
            if outage == self._down and candidates is not self._sets[DEFAULTS].get(job):
                cell = cell._replace(marks=(*cell.marks, "◆ override"))
            cells[column] = cell
        return cells

    def why(self, host: str, job: str, column: str) -> Why:
        outage = self._outage(column)
        candidates = self._list(host, job)
        explained = explain(job, candidates, outage)
        sentences = [_sentence(explained)]
        if (old := self._old_list(host, job)) is not None:
            (now,), (before,) = _serving(candidates, [outage]), _serving(old, [outage])
            if not same_picks(now, before):
                picks = with_and([str(each.pick) for each in before])
                sentences.append(f"Before the change it {f'had {picks}' if before else 'was not served'}.")
        context = [job, outage_in_words(outage), *([] if host == DEFAULTS else [host])]
        title = f"{short_name(explained.model)} on {explained.provider}" if explained.model else "Not served"
        return Why(" · ".join(context), title, sentences, list(_steps(explained)))

    def models_of(self, host: str, job: str) -> Sequence[str]:
        return [name for each in self._list(host, job) for name in (each.model, each.provider)]

    def is_changed(self, host: str, job: str) -> bool:
        return any(self._old_list(name, job) not in (None, self._list(name, job)) for name in (host, DEFAULTS))

    def columns_for_every_host(self, jobs: Sequence[str]) -> Mapping[str, str]:
        every = {name: heading for host in self.hosts for name, heading in self.columns(host, jobs).items()}
        usual, *others = every
        return {name: every[name] for name in (usual, *sorted(others))}

    def first_alike(self, job: str, column: str) -> Codes:
        firsts: dict[object, int] = {}
        usual = self._list(DEFAULTS, job)
        keys = (
            (self._list(host, job) is usual, self._list(host, job), self._old_list(host, job)) for host in self.hosts
        )
        return np.array([firsts.setdefault(key, place) for place, key in enumerate(keys)])


def _serving(candidates: Candidates, outages: Sequence[Outage]) -> list[list[Candidate]]:
    return [[each.candidate for each in serving if each.candidate] for serving in who_serves(candidates, outages)]


def _was_words(now: Sequence[Candidate], before: Sequence[Candidate]) -> str:
    if not before:
        return NOT_SERVED
    old = next((each for each in before if each.pick not in {own.pick for own in now}), None)
    if old is None:
        return "not shared so widely"
    if now and (now[0].model, now[0].effort) == (old.model, old.effort):
        return f"on {old.provider}"
    return pick_text(short_name(old.model), old.effort)


def _cover_in_words(candidates: Candidates) -> str:
    providers = providers_of(candidates)
    if len(providers) > 1:
        return f"survives any {counted(len(providers) - 1, 'outage')}"
    if len(candidates) > 1:
        return f"all {len(candidates)} on one provider"
    return "no fallback" if candidates else "nothing can serve it"


def _sentence(explained: RouterExplanation) -> str:
    if not explained.runnable:
        return "Every provider in its list is down." if explained.candidates else "Its list is empty."
    ranks = [each.rank for each, share in zip(explained.candidates, explained.shares) if share is not None]
    if len(ranks) > 1:
        return f"{len(ranks)} models of one rank share its calls."
    return "Its first choice is up." if ranks[0] == 1 else "It falls back to the first model whose provider is up."


def _steps(explained: RouterExplanation) -> Iterator[Step]:
    for candidate, share in zip(explained.candidates, explained.shares):
        title = f"{candidate.rank}. {pick_text(short_name(candidate.model), candidate.effort)}"
        text = f"on {candidate.provider}"
        if share is not None:
            yield Step(title, "✓ serves" if share == 1 else f"✓ {percent(share)}", text, candidate.where, "notable")
        elif candidate.provider in explained.down:
            yield Step(title, "✕ down", text, candidate.where, "broken")
        else:
            yield Step(title, "waits", text, candidate.where)
