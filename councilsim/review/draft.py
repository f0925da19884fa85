"""A change in the making: some edits to a policy and its overrides, with their review and the files they rewrite."""

import os
import warnings
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import pandas as pd

from councilsim.core.blocks import Block, Code, Heading, Items, Text
from councilsim.core.errors import InputError, InputWarning
from councilsim.core.file import DOCUMENTS, PathLike, as_path, suffix_of
from councilsim.core.frames import from_rows
from councilsim.core.policy import Policy
from councilsim.core.words import first_few
from councilsim.io.documents import write_document
from councilsim.io.editing.patch import how_to_apply, patch_of
from councilsim.io.editing.rewrite import Rewrite
from councilsim.io.git import Repository
from councilsim.io.writing import refuse_an_example, replace_files, write_text
from councilsim.render.result import Result, Shown
from councilsim.review.comparison import compare
from councilsim.review.diff import Diff
from councilsim.review.mentions import COLUMNS, mention_blocks, mentions
from councilsim.review.start import Start

PATCH_SUFFIXES = (".patch", ".diff")


class Edit(NamedTuple):
    """One call of a draft's method, with its `words` for a person.

    `place` says what it edits, and `values` what that is given.
    """

    words: str
    method: str
    place: Mapping[str, Any]
    values: Mapping[str, Any]

    def made_on(self, draft: Draft[Any]) -> Any:
        """The draft that this edit makes of another."""
        return getattr(draft, self.method)(**self.place, **self.values)

    @property
    def code(self) -> str:
        """The call, as Python."""
        given = {**self.place, **self.values}
        return f"{self.method}({', '.join(f'{name}={value!r}' for name, value in given.items() if value is not None)})"


@dataclass(frozen=True, repr=False, eq=False)
class Draft[EditedPolicy: Policy](Result):
    """What-if edits to a policy and its overrides. `cs.draft` and a project's `draft` give one with no edits yet.

    An edit gives a new draft. `diff` reviews it, `preview` shows what it would do to the files, `save` writes it out
    as a patch or a policy, and only `apply` touches the files that it was read from.

    Attributes:
        policy: The policy with the edits.
        overrides: The overrides with the edits, or None if there are none.
        edits: The edits, oldest first. Each has `words`.
        retired: The names of the models that the edits retire.
        written: The policy's files with the edits, for a kind that puts each edit into them as it is made.
    """

    start: Start
    policy: EditedPolicy
    overrides: Any
    edits: tuple[Edit, ...] = ()
    retired: tuple[str, ...] = ()
    written: tuple[Rewrite, ...] = ()
    earlier: Self | None = field(default=None, repr=False)

    @classmethod
    def of(cls, start: Start) -> Self:
        """A draft with no edits."""
        policy: Any = start.side.policy
        return cls(start, policy, start.side.cases)

    def _then(self, edit: Edit, policy: EditedPolicy, overrides: Any, **more: Any) -> Self:
        """This draft and one more edit. One that changes nothing is dropped, and two of one place in a row are one."""
        is_written_alike = more.get("written", self.written) == self.written
        if policy == self.policy and self._are_alike(overrides, self.overrides) and is_written_alike:
            return self
        if self.earlier is not None and self.edits[-1][1:3] == edit[1:3] and edit.method != "retire":
            given = {name: value for name, value in edit.values.items() if value is not None}
            # The later edit may rest on what the earlier one did.
            with suppress(InputError):
                joined: Self = edit._replace(values={**self.edits[-1].values, **given}).made_on(self.earlier)
                return joined
        return replace(self, policy=policy, overrides=overrides, edits=(*self.edits, edit), earlier=self, **more)

    @abstractmethod
    def _are_alike(self, some_overrides: Any, others: Any) -> bool:
        """Whether two collections of overrides say the same."""

    @abstractmethod
    def _policy_rewrites(self) -> list[Rewrite]:
        """The policy's files with the edits. It raises unless they then say what the draft does."""

    @abstractmethod
    def _override_rewrites(self, path: str) -> list[Rewrite]:
        """The files of overrides at a path, with the edits. It raises unless they then say what the draft does."""

    @property
    @abstractmethod
    def models(self) -> list[str]:
        """The models that the policy and its overrides have, with the edits."""

    @abstractmethod
    def retire(self, model: str, successor: str) -> Self:
        """Give all of a model's work to another, in the policy, the override sets and the hosts.

        Args:
            model: The model that goes.
            successor: The model that takes its place, at the same efforts. It may be new to the policy.

        Example:
            >>> cs.load_project("data").draft().retire("opus-4.8", "opus-5").diff.moves[0].new
            'opus-5'
        """

    def without_job(self, job: str) -> Self:
        """Remove a `job`."""
        policy: Any = self.policy
        return self._then(
            Edit(f"remove {job}", "without_job", {"job": job}, {}), policy.without_job(job), self.overrides
        )

    def without(self, number: int) -> Self:
        """The draft with one edit taken back. `number` is its place among the `edits`, from 0."""
        if number not in range(len(self.edits)):
            raise InputError(f"there is no edit {number!r}. The draft has {len(self.edits)}, numbered from 0.")
        kept = list(self.edits)
        del kept[number]
        return self._made_again(self.start, kept)

    def read_again(self) -> Self:
        """The same edits, on the files as they are now. It warns of any that replaces a change which was made there."""
        start = self.start.read_again()
        has_the_edits = start.side.policy == self.policy and self._are_alike(start.side.cases, self.overrides)
        if has_the_edits and self.policy != self.start.side.policy:
            return self.of(start)
        fresh = self._made_again(start, self.edits)
        old, new = self.start.side, fresh.start.side
        moved = new.policy.change_from(old.policy, new.cases, old.cases).moved_jobs() or ()
        if both := [edit.place["job"] for edit in self.edits if edit.place.get("job") in moved]:
            warnings.warn(
                f"{first_few(both)} changed in the files too, and your edit may replace that.",
                InputWarning,
                stacklevel=2,
            )
        return fresh

    def _made_again(self, start: Start, edits: Sequence[Edit]) -> Self:
        draft = self.of(start)
        for edit in edits:
            draft = edit.made_on(draft)
        return draft

    @cached_property
    def diff(self) -> Diff:
        """The review of the edits, as `cs.diff` gives it."""
        before = self.start.side
        after = replace(before, policy=self.policy, cases=self.overrides)
        if self.start.review is not None:
            return self.start.review(after)
        return replace(compare(before, after, self.start.accept, self.start.thresholds), baseline=self.start.baseline)

    def frame(self) -> pd.DataFrame:
        """The rows that the edits change, as in the `diff`."""
        return self.diff.frame()

    def blocks(self) -> list[Block]:
        verdict, *details = self.diff.blocks()
        return [
            verdict,
            *self.still_to_do(),
            Heading("Edits"),
            Items([[edit.words] for edit in self.edits] or [["None yet."]]),
            *details,
            *mention_blocks(self.still_naming),
        ]

    def still_to_do(self) -> list[Block]:
        """What must be edited by hand before the files will work, which is said first."""
        return []

    @cached_property
    def still_naming(self) -> pd.DataFrame:
        """Each `file` and `line` that git tracks, and that would still name a retired `model` after the edits."""
        repository = Repository.around(self.start.files[0].path) if self.start.files and self.retired else None
        if repository is None:
            return from_rows((), COLUMNS)
        try:
            rewrites = self.rewrites()
        except InputError:
            rewrites = []
        return mentions(dict.fromkeys(self.retired), repository, rewrites, self.start.files[0].suffix)

    @property
    def code(self) -> str:
        """Python that makes this draft again."""
        return "\n".join([f"draft = {self.start.code}", *(f"draft = draft.{edit.code}" for edit in self.edits)])

    @property
    def edits_overrides(self) -> bool:
        """Whether any override differs from the start."""
        return not self._are_alike(self.overrides, self.start.side.cases)

    def rewrites(self) -> list[Rewrite]:
        """Each file that the edits change, as it is now and as it would be. They are read back to be sure of them."""
        self.start.refuse_if_stale()
        return list(self._rewrites)

    def refuse_if_unwritable(self) -> None:
        """Refuse a draft that neither `apply` nor a patch could put into its files."""
        for rewrite in self.rewrites():
            refuse_an_example(rewrite.file.path)

    @cached_property
    def _rewrites(self) -> list[Rewrite]:
        """They hold for as long as the start is not stale, and a review and its patch both need them."""
        rewrites = []
        if self.written or self.policy != self.start.side.policy:
            if self.start.obstacle:
                raise InputError(self.start.obstacle)
            rewrites += self._policy_rewrites()
        if self.edits_overrides:
            if self.start.cases_path is None:
                raise InputError("the overrides were not read from a file, so no file can take their edits.")
            rewrites += self._override_rewrites(self.start.cases_path)
        if self.policy != self.start.side.policy:
            self.start.refuse_misfits(self.policy, self.overrides, rewrites)
        return [rewrite for rewrite in rewrites if rewrite.data != rewrite.file.data]

    def preview(self) -> Shown:
        """The lines that `apply` would change in each file. Anything that may be a secret is masked."""
        rewrites = self.rewrites()
        frame = pd.DataFrame(
            {"file": [each.file.name for each in rewrites], "lines": [each.preview() for each in rewrites]}
        )
        return Shown(frame, preview_blocks(rewrites))

    def patch(self) -> str:
        """The edits as one patch for `git apply`, with paths from the top of the repository."""
        return patch_of(self.rewrites())

    def save(self, path: PathLike) -> str:
        """Write the draft to a new file at `path`, and say how to use that.

        A name that ends in `.patch` gets the patch. One in `.yaml` or `.json` gets the policy, in councilsim's format.
        """
        if not self.edits:
            raise InputError("there are no edits, so there is nothing to write.")
        _refuse_to_replace(path)
        if suffix_of(path) in PATCH_SUFFIXES:
            return self.write_patch(path)
        if suffix_of(path) not in DOCUMENTS:
            raise InputError(f"{path}: end the name in .patch for a patch, or in .yaml for the whole policy.")
        if self.edits_overrides:
            raise InputError("the draft edits overrides, which a policy's file cannot hold. Write a .patch.")
        return self.write_copy(path)

    def write_copy(self, path: PathLike) -> str:
        """Write the policy to a new file at `path`, without any edits to overrides, and say so."""
        _refuse_to_replace(path)
        policy: Any = self.policy
        write_document(policy.as_document(), path)
        lacks = " It lacks the edits to overrides: write a .patch." if self.edits_overrides else ""
        return f"Wrote {path}, in councilsim's own format.{lacks}"

    def write_patch(self, path: PathLike) -> str:
        """Write the patch to `path`, and say how to apply it."""
        self.refuse_if_unwritable()
        rewrites = list(self._rewrites)
        if not rewrites:
            raise InputError("the edits change no file, so the patch would be empty.")
        write_text(path, patch_of(rewrites))
        return f"Wrote {path}. To apply it, from any folder: {how_to_apply(rewrites, path)}"

    def apply(self, previewed: Sequence[Rewrite] | None = None) -> Self:
        """Write the edits into the files that they are about, and return a draft of the result, with no edits.

        All of them change, or none does. With the `rewrites` that were `previewed`, it refuses if a file has changed
        since.
        """
        self.start.refuse_if_stale()
        replace_files([(each.file, each.data) for each in (self._rewrites if previewed is None else previewed)])
        try:
            return self.of(self.start.read_again())
        except InputError as error:
            raise InputError(f"the edits were written, but the files cannot be read again. {error}") from None


def _refuse_to_replace(path: PathLike) -> None:
    if os.path.lexists(as_path(path)):
        raise InputError(f"{path}: this file exists, and a draft overwrites nothing. Choose another name.")


def preview_blocks(rewrites: Sequence[Rewrite]) -> list[Block]:
    """The changed lines under the name of each file."""
    blocks: list[Block] = []
    for rewrite in rewrites:
        blocks += [Heading(rewrite.file.name, 4), Code(rewrite.preview())]
    return blocks or [Text("No file would change.")]
