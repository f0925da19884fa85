"""A council's edits, made in its own file."""

from collections.abc import Mapping
from dataclasses import replace

from councilsim.core.file import File
from councilsim.io.editing.document import Document
from councilsim.io.editing.rewrite import Rewrite
from councilsim.policies.council.council import Council
from councilsim.policies.council.rules.succession import heirs
lazy from councilsim.policies.council.typescript.patch import patched


def council_rewrite(file: File, before: Council, after: Council) -> Rewrite:
    """The file that holds `before`, edited to hold `after`."""
    if after.typescript is not None:
        # The file's comments may have changed since it was read.
        return Rewrite(file, patched(replace(after, typescript=after.typescript._replace(text=file.data))))

    document = Document(file)
    heir_of = heirs(before, after)
    document.respell("model", heir_of)
    _list_models(document, before, after, heir_of)
    if after.default != before.default:
        document.set(("default",), after.default._asdict())
    for (scenario, job), pick in after.picks.items():
        if before.picks.get((scenario, job)) != pick:
            place = ("jobs", job, "picks") if job in after.jobs else ("stray_picks", job)
            document.set((*place, scenario), pick._asdict())
    return Rewrite(file, document.data)


def _list_models(document: Document, before: Council, after: Council, heir_of: Mapping[str, str]) -> None:
    """A new model takes the place of the one that it follows, where they have one provider."""
    waiting = {model: provider for model, provider in after.models.items() if model not in before.models}
    for model, provider in before.models.items():
        if model in after.models:
            continue
        own = ("providers", provider)
        listed = document.get(*own, "models") or []
        heir = heir_of.get(model, "")
        if model not in listed:
            # It was written once, under an anchor, and has its heir's name by now.
            waiting.pop(heir, None)
        elif waiting.get(heir) == provider:
            document.set((*own, "models", listed.index(model)), heir)
            del waiting[heir]
        else:
            document.remove((*own, "models", listed.index(model)))
        if vendor_ids := document.get(*own, "vendor_ids"):
            document.remove((*own, "vendor_ids") if list(vendor_ids) == [model] else (*own, "vendor_ids", model))
    for model, provider in waiting.items():
        listed = document.get("providers", provider, "models") or []
        document.set(("providers", provider, "models"), [*listed, model])
