"""The explorer's page for keeping a draft: applying it, writing it out, or copying it as Python."""

import os
import warnings
from collections.abc import Callable
from typing import Any

from councilsim.core.blocks import Code, Heading, Text
from councilsim.core.errors import InputError
from councilsim.core.words import first_few
from councilsim.io.editing.patch import root_of
from councilsim.io.editing.rewrite import Rewrite
from councilsim.render.controls import Button, Choice, CopyButton, Item, Row, TextBox
from councilsim.review.draft import Draft, preview_blocks
from councilsim.review.mentions import mention_blocks

FORMS = {".patch": "a patch for git apply", ".yaml": "the whole policy, in councilsim's format"}


class KeepPage:
    """The page for one draft. The files are read when it is made, so that what is applied is what was previewed."""

    def __init__(self, draft: Draft[Any], move_on: Callable[[Draft[Any]], None]) -> None:
        self.draft = draft
        self._move_on = move_on
        self._rewrites: list[Rewrite] = []
        self._obstacle = ""
        self._forms = {}
        try:
            draft.refuse_if_unwritable()
            self._rewrites = draft.rewrites()
            if self._rewrites:
                root_of(self._rewrites)
                self._forms[".patch"] = FORMS[".patch"]
        except InputError as error:
            self._obstacle = str(error)
        if not draft.edits_overrides:
            self._forms[".yaml"] = FORMS[".yaml"]
        self._path = f"draft{next(iter(self._forms), '')}"

    def items(self) -> list[Item]:
        """What the page shows. It offers only the forms that hold the whole draft."""
        read_again = Button("Read the files again", self._read_again)
        if not self.draft.edits:
            return [Text("There is nothing to keep yet. Choose a cell, and edit it."), Row([read_again])]

        items: list[Item] = [Heading("Apply it to the files")]
        if self._rewrites:
            items += [Row([Button("Apply", self._apply, is_main=True), read_again]), *preview_blocks(self._rewrites)]
        elif self._obstacle:
            items += [Text(f"That cannot be done: {self._obstacle}"), Row([read_again])]
        else:
            items.append(Text("The edits cancel out, so no file would change."))
        items += self.draft.still_to_do()
        items += mention_blocks(self.draft.still_naming)
        if self._forms:
            suffix = os.path.splitext(self._path)[1]
            form = Choice(
                "As", self._choose_form, suffix if suffix in self._forms else next(iter(self._forms)), self._forms
            )
            path = TextBox("File", self._type_path, self._path)
            items += [Heading("Or write it to a new file"), Row([form, path, Button("Write", self._write)])]
        code = f"{self.draft.code}\ncs.widgets.Explorer(draft)"
        return [*items, Heading("Or keep it in a cell"), Row([CopyButton("Copy as Python", code)]), Code(code)]

    def _apply(self) -> str:
        self._move_on(self.draft.apply(self._rewrites))
        return f"Applied to {first_few(each.file.name for each in self._rewrites)}."

    def _read_again(self) -> str:
        with warnings.catch_warnings(record=True, action="always") as said:
            self._move_on(self.draft.read_again())
        if said:
            raise InputError(f"{said[-1].message} The files were read again. Check the preview.")
        return "The files were read again, and your edits are kept."

    def _choose_form(self, suffix: str) -> None:
        self._path = os.path.splitext(self._path)[0] + suffix

    def _type_path(self, path: str) -> None:
        self._path = path

    def _write(self) -> str:
        return self.draft.save(self._path.strip())
