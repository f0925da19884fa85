"""Which model follows which, when one is retired."""

from collections import Counter

from councilsim.core.errors import InputError, known_name
from councilsim.models.identity import covers, refuse_a_slip
from councilsim.models.sellers import maker_of
from councilsim.models.spelling import checked_name
from councilsim.policies.council.rules.spec import Spec


def succession(council: Spec, model: str, successor: str) -> tuple[str, str]:
    """The council's own names for a model and its successor, which may be given in a vendor's spelling."""
    old = known_name("model", _own_name(council, model), council.models)
    given = checked_name(successor)
    if given.casefold() == old.casefold():
        raise InputError(f"{old} cannot be its own successor. Name another model.")
    new = _own_name(council, given)
    if new not in council.models:
        refuse_a_slip(new, council.models)
    # Another spelling of the same model renames it.
    return old, given if new == old else new


def _own_name(council: Spec, name: str) -> str:
    if not isinstance(name, str) or name in council.models:
        return name
    alike = [own for own in council.models if covers(name, own) or covers(name, council.vendor_ids.get(own, own))]
    return alike[0] if len(alike) == 1 else name


def provider_for(council: Spec, model: str, successor: str) -> str:
    """The provider of a new model: the old model's, unless only others have models of the new one's maker."""
    maker = maker_of(successor)
    with_that_maker = [
        provider for name, provider in council.models.items() if maker_of(council.vendor_ids.get(name, name)) == maker
    ]
    own = council.models[model]
    return own if maker is None or own in with_that_maker else next(iter(with_that_maker), own)


def heirs(before: Spec, after: Spec) -> dict[str, str]:
    """For each model that has gone, the one that has most of its picks, or else the new one in its place."""
    found = {old: new for old, new in zip(before.models, after.models) if new not in before.models}
    pairs = [(pick.model, after.picks.get(cell, after.default).model) for cell, pick in before.picks.items()]
    counts = Counter([*pairs, (before.default.model, after.default.model)])
    # The commonest comes last, and so stays.
    found.update(sorted(counts, key=counts.__getitem__))
    return {old: new for old, new in found.items() if old not in after.models}
