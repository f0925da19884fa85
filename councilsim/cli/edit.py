"""The command that makes what-if edits, and writes them out."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import click

from councilsim.core.command import Takes, command, switch
from councilsim.core.errors import InputError
from councilsim.core.file import suffix_of
from councilsim.core.options import Options
lazy from councilsim.cli.call import CommandCall
lazy from councilsim.cli.output import terminal
lazy from councilsim.loading import kind_of
lazy from councilsim.project.drafts import draft_of_inputs
lazy from councilsim.render.terminal import as_text
lazy from councilsim.review.draft import PATCH_SUFFIXES


@command(
    Takes.POLICY | Takes.OVERRIDES | Takes.EXPECT | Takes.AS_OF,
    click.Option(["-o", "--output"], metavar="FILE", help="Write a .patch, or a copy of the policy (.yaml, .json)."),
    switch("--apply", "Make the edits in the files themselves."),
    writes=("output",),
)
def edit(call: CommandCall, output: str | None, apply: bool) -> None:
    """Make what-if edits, and show what they do. With neither -o nor --apply, nothing is written."""
    if apply and output is not None:
        raise InputError("give -o or --apply, not both.")
    if call.options().get("retire") and call.options().get("override_set"):
        raise InputError("--retire moves a model in every set. Leave out --set.")
    is_a_copy = output is not None and suffix_of(output) not in PATCH_SUFFIXES
    draft = _edited(draft_of_inputs(call.inputs), call.options(), is_a_copy)
    if not draft.edits and not is_a_copy:
        raise InputError("no edit was asked for, or none changes anything. See councilsim edit --help.")

    # The review comes first, so that an edit which cannot be judged writes nothing.
    review = as_text(draft.blocks(), terminal()) if draft.edits else ""
    if apply:
        rewrites = draft.rewrites()
        draft.apply(rewrites)
        news = f"Edited {', '.join(rewrite.file.name for rewrite in rewrites)}."
    elif output is None:
        news = f"Nothing was written. {_what_could_be(draft)}"
    elif is_a_copy:
        news = draft.write_copy(output)
    else:
        news = draft.write_patch(output)
    click.echo(review, nl=False)
    call.say(news)
    if apply and not draft.diff.ok:
        call.fail()


def _edited(draft: Any, options: Options, is_a_copy: bool) -> Any:
    make_edits = kind_of(draft.policy).edit
    assert make_edits is not None
    try:
        return make_edits(draft, options)
    except InputError:
        # A copy in councilsim's own format can hold what the policy's own files cannot.
        if is_a_copy:
            with suppress(InputError):
                return make_edits(draft.of(replace(draft.start, files=())), options)
        raise


def _what_could_be(draft: Any) -> str:
    try:
        draft.refuse_if_unwritable()
    except InputError as error:
        return f"The files cannot take it: {error} -o FILE.yaml writes a copy."
    return "Add -o FILE.patch, or --apply."


COMMANDS = (edit,)
