"""What-if edits to a router and its overrides."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, Self

from councilsim.core.errors import InputError, known_name
from councilsim.core.file import CSV_SUFFIXES, DOCUMENTS
from councilsim.core.words import first_few, with_and
from councilsim.io.editing.rewrite import Rewrite
from councilsim.models.spelling import without_prefix
from councilsim.policies.router.read.native import NUMBER_KEY, as_items, entries_among
from councilsim.policies.router.retirement import Retirement
from councilsim.policies.router.router import CandidatesLike, Router
from councilsim.policies.router.rules.candidates import Candidate, Candidates
from councilsim.policies.router.rules.lists import OverrideSets
from councilsim.policies.router.rules.staying import counterparts
from councilsim.policies.router.views.grid import short_name
from councilsim.policies.router.write.litellm.editor import ConfigEditor
from councilsim.policies.router.write.litellm.lists import ListEdit
from councilsim.policies.router.write.litellm.retirement import put_successor
from councilsim.policies.router.write.native import native_rewrites
from councilsim.policies.router.write.table import override_rewrites, table_rewrites
from councilsim.review.draft import Draft, Edit


class RouterDraft(Draft[Router]):
    """A draft of a router. It adds `with_list` and `with_fallbacks`.

    Each edit goes into a copy of the router's files as it is made, and the draft is what those then say. So an edit
    that they cannot take is refused at once.
    """

    def with_list(self, job: str, candidates: CandidatesLike, host: str | None = None) -> Self:
        """Give a job another list of models, or add a job. A model that stays keeps all that it had.

        In a LiteLLM config, the first models are the job's own group, and the rest are groups to fall back to. A model
        that no group has gets one. Jobs that fall back to this one change with it, as they would in the file.

        Args:
            job: The job.
            candidates: Its list, best first, as `Router.with_list` takes it.
            host: The override set to make the edit in. By default it is made in the router, for everyone.

        Example:
            >>> draft = cs.load_project("data/router").draft().with_list("chat", ["openai/gpt-5.6-terra"])
            >>> draft.diff.outcome
            'unsafe'
        """
        router = self.policy
        if host is not None:
            router = replace(router, jobs={**router.jobs, job: self.list_of(known_name("job", job, router.jobs), host)})
        old = router.jobs.get(job, ()) if isinstance(job, str) else ()
        router = router.with_list(job, candidates)
        own = router.jobs[job]
        if not own:
            raise InputError(f"{job} would have no model. Give it one at least.")
        words = f"{job} → {_in_short(own)}" + (f", in {host}" if host else "")
        edit = Edit(words, "with_list", {"job": job, "host": host}, {"candidates": _to_give_again(own, old)})
        if host is not None:
            sets = self.overrides.sets
            return self._then(edit, self.policy, replace(self.overrides, sets={**sets, host: {**sets[host], job: own}}))
        return self._with_list_in_the_config(edit, job, own) if self.is_a_config else self._with_router(edit, router)

    def with_fallbacks(self, job: str, names: Iterable[str] | str) -> Self:
        """Set the names that a job of a LiteLLM config falls back to, as its own list in the file.

        Args:
            job: A group or an alias, or `*` for the default list.
            names: Groups or aliases, in the order to try them, as a list or with commas between. With none, the
                job's list is removed.

        Example:
            >>> draft = cs.load_project("data/router").draft().with_fallbacks("summarise", ["general"])
            >>> draft.policy.explain("summarise", down="anthropic").model
            'openai/gpt-5.6-terra'
        """
        if not self.is_a_config:
            is_stale = self.policy.fallback_names and self.start.obstacle
            raise InputError(is_stale or "only a LiteLLM config has lists of names. Give the job a list of models.")
        given = names.split(",") if isinstance(names, str) else list(names) if isinstance(names, Iterable) else [names]
        if not all(isinstance(name, str) for name in (job, *given)):
            raise InputError("a job and its fallbacks are names. Give each as text.")
        names = [name.strip() for name in given if name.strip()]
        editor = ConfigEditor(self._files)
        editor.set_fallbacks(job, names)
        written, router = self._with_files(editor.rewrites())
        return self._then(self._fallbacks_edit(job, names, router), router, self.overrides, written=written)

    def _fallbacks_edit(self, job: str, names: list[str], router: Router) -> Edit:
        words = f"{job} falls back to {', '.join(names)}" if names else f"{job} has no list of its own"
        lists = router.fallback_names
        onward = {*lists.get(name, ()) for name in lists.get(job, ()) if name != job} | set(lists.get(job, ()))
        if still := [name for name in self.policy.fallback_names.get(job, ()) if name in onward - set(names)]:
            words += f" (other lists still lead it to {with_and(still)})"
        return Edit(words, "with_fallbacks", {"job": job}, {"names": names})

    def _with_list_in_the_config(self, edit: Edit, job: str, wanted: Candidates) -> Self:
        old = self.policy.jobs.get(job, ())
        if wanted == old and counterparts(old, wanted) == list(range(len(old))):
            return self
        editor = ConfigEditor(self._files)
        made = ListEdit(editor, job, old, wanted, self.policy.merged)
        rewrites = editor.rewrites()
        written, router = self._with_files(rewrites)
        got = router.jobs.get(job, ())
        fresh = [each for each, place in zip(wanted, counterparts(old, wanted)) if place is None]
        lacking = [each for each in fresh if not any(_gives(other, each) for other in got)]
        is_as_asked = len(got) == len(wanted) and all(map(_gives, _in_order(got), _in_order(wanted)))
        if lacking or not (rewrites or is_as_asked):
            raise InputError(
                f"{editor.file.name}: LiteLLM follows the fallbacks of each fallback, as deep as max_fallbacks, so it "
                f"would give {job} {_in_short(got)}. Edit the groups that it falls back to, or their lists."
            )
        if made.names and not made.news:
            edit = self._fallbacks_edit(job, made.names, router)
        elif news := [*made.news, *([] if is_as_asked else [f"LiteLLM makes that {_in_short(got)}"])]:
            edit = edit._replace(words=f"{edit.words} ({'; '.join(news)})")
        return self._then(edit, router, self.overrides, written=written)

    def without_job(self, job: str) -> Self:
        """Remove a `job`. From a LiteLLM config, that takes its group, its own lists and the fallbacks to it."""
        router = self.policy.without_job(job)
        edit = Edit(f"remove {job}", "without_job", {"job": job}, {})
        if not self.is_a_config:
            return self._with_router(edit, router)
        editor = ConfigEditor(self._files)
        editor.remove_job(job)
        written, router = self._with_files(editor.rewrites())
        return self._then(edit, router, self.overrides, written=written)

    @property
    def models(self) -> list[str]:
        sets = (self.overrides or OverrideSets()).applied_to(self.policy).values()
        return sorted({each.model for jobs in sets for own in jobs.values() for each in own if "*" not in each.model})

    def retire(self, model: str, successor: str) -> Self:
        retirement = Retirement(model, successor, self.policy)
        sets = (self.overrides or OverrideSets()).sets
        retirement.refuse_if_idle([self.policy.jobs, *sets.values()])
        overrides = self.overrides and replace(
            self.overrides, sets={name: retirement.applied_to(jobs) for name, jobs in sets.items()}
        )
        words = retirement.in_words([self.policy.jobs, *sets.values()])
        edit = Edit(words, "retire", {"model": retirement.model}, {"successor": retirement.successor})
        if self.is_a_config:
            editor = ConfigEditor(self._files)
            put_successor(editor, retirement)
            written, router = self._with_files(editor.rewrites())
            left = next((each for own in router.jobs.values() for each in own if retirement.heir(each) != each), None)
            if left is not None:
                raise InputError(f"{left.where}: no edit of one value takes {left.model} out of this. Edit it by hand.")
        else:
            written, router = self._with_lists_of(replace(self.policy, jobs=retirement.applied_to(self.policy.jobs)))
        return self._then(edit, router, overrides, written=written, retired=(*self.retired, retirement.model))

    def list_of(self, job: str, host: str | None = None) -> Candidates:
        """A job's candidates with the edits so far: the router's, or those of an override set."""
        if host is None:
            return self.policy.jobs[job]
        overrides = self.overrides or OverrideSets()
        return overrides.applied_to(self.policy)[known_name("override set", host, overrides.sets)][job]

    @property
    def is_a_config(self) -> bool:
        """Whether the edits are made in a LiteLLM config."""
        return self._has_files(DOCUMENTS) and not self.policy.is_native

    def _has_files(self, suffixes: Sequence[str]) -> bool:
        return any(file.suffix in suffixes for file in self.start.files[:1]) and not self.start.obstacle

    @property
    def _files(self) -> tuple[Rewrite, ...]:
        """The router's files with the edits so far, its own first."""
        return self.written or tuple(Rewrite(file, file.data) for file in self.start.files)

    def _with_router(self, edit: Edit, router: Router) -> Self:
        written, router = self._with_lists_of(router)
        return self._then(edit, router, self.overrides, written=written)

    def _with_lists_of(self, router: Router) -> tuple[tuple[Rewrite, ...], Router]:
        """A sheet or a native document with a router's lists. With neither, the edit is made in memory alone."""
        if not self._has_files((*CSV_SUFFIXES, *DOCUMENTS)):
            return (), router
        rewrites_for = native_rewrites if self.policy.is_native else table_rewrites
        return self._with_files(rewrites_for(self._files[0].edited, self.policy.jobs, router.jobs), router)

    def _with_files(
        self, rewrites: Sequence[Rewrite], intended: Router | None = None
    ) -> tuple[tuple[Rewrite, ...], Router]:
        """The files after some more rewrites, and the router that they hold."""
        by_path = {rewrite.file.path: rewrite for rewrite in rewrites}
        files = tuple(by_path.get(each.file.path, each)._replace(file=each.file) for each in self._files)
        router = self.start.read_back(files, intended)
        assert isinstance(router, Router)
        is_edited = any(each.data != each.file.data for each in files)
        return files if is_edited else (), replace(router, origins=self.policy.origins)

    def _are_alike(self, some_overrides: OverrideSets | None, others: OverrideSets | None) -> bool:
        return (some_overrides and some_overrides.sets) == (others and others.sets)

    def _policy_rewrites(self) -> list[Rewrite]:
        if not self.written:
            name = self.policy.name
            raise InputError(f"{name}: of tables, only CSV and TSV can be edited in place. Make the edit by hand.")
        return list(self.written)

    def _override_rewrites(self, path: str) -> list[Rewrite]:
        side: Any = self.start.side
        return override_rewrites(path, side.cases, self.overrides, side.policy, self.policy)


def _to_give_again(new: Candidates, old: Candidates) -> list[object]:
    """A list as plain values. Two deployments may differ in their keys alone, so those say which they are."""
    items = as_items(new)
    for entry, candidate in zip(entries_among(items), new):
        alike = [place for place, each in enumerate(old) if each.pick == candidate.pick]
        if len(alike) > 1 and isinstance(entry, dict) and candidate.stays_from in alike:
            entry[NUMBER_KEY] = alike.index(candidate.stays_from) + 1
    return items


def _in_short(candidates: Candidates) -> str:
    return first_few((short_name(each.model) for each in candidates), 8) or "nothing"


def _in_order(candidates: Candidates) -> list[Candidate]:
    """Within a rank, the order says nothing."""
    return sorted(candidates, key=lambda each: (each.rank, without_prefix(each.model)))


def _gives(got: Candidate, wanted: Candidate) -> bool:
    """Whether a candidate is the model that was wanted, with all that was said of it."""
    said = ("effort", "rates", "same_as")
    has_all = all(getattr(wanted, name) in (None, getattr(got, name)) for name in said)
    return has_all and without_prefix(got.model) == without_prefix(wanted.model)
