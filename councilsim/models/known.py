"""Everything that is known of models on one day: what ships with councilsim, under what the project file states."""

import math
from collections.abc import Iterable, Mapping
from datetime import date
from typing import Any

from councilsim.core import dates
from councilsim.core.kind import ProjectTable
from councilsim.core.nodes import Node
from councilsim.core.offers import Offer
from councilsim.core.stated import Stated
from councilsim.core.tokens import Rates, Tokens, cost_at, read_rates
from councilsim.core.words import first_few
from councilsim.models.efforts import EFFORTS
from councilsim.models.facts import Facts
from councilsim.models.identity import covers, identity_of, listed_facts
from councilsim.models.prices import list_price
from councilsim.models.sellers import seller_named, seller_of
from councilsim.models.spelling import spelling_of, without_prefix


def _retirement(node: Node) -> date | bool | None:
    """A day, or false for a model that is not retiring after all."""
    return False if node.value is False else node.day()


def _efforts(node: Node) -> tuple[str, ...]:
    return tuple(item.name().strip() for item in node.items())


MODELS_TABLE = ProjectTable(
    "models",
    {
        "same_as": Node.name,
        "retires": _retirement,
        "successor": Node.name,
        "efforts": _efforts,
        "context": lambda node: node.number(None, low=1, whole=True),
        "tools": lambda node: node.flag(None),
        "images": lambda node: node.flag(None),
        "price": read_rates,
    },
    was_always_so=True,
)


class Known:
    """The facts and prices of offers.

    Attributes:
        day: The day that they are for.
        statements: What the project file's `[models]` says, by the name that it gives each model.
    """

    def __init__(self, stated: Stated) -> None:
        self.day: date = stated.as_of or dates.today()
        self.statements: Mapping[str, Mapping[str, Any]] = stated.tables.get(MODELS_TABLE.name, {})

    def names_for(self, offer: Offer) -> list[str]:
        """The names in the project file that are about an offer. The most particular comes last."""
        names = [name for name in self.statements if is_about(name, offer)]
        return sorted(names, key=lambda name: (bool(spelling_of(name).prefix), bool(identity_of(name).snapshot)))

    def stated_of(self, offer: Offer) -> dict[str, Any]:
        """What the project file states about an offer, by key."""
        return {key: value for name in self.names_for(offer) for key, value in self.statements[name].items()}

    def as_sold(self, offer: Offer) -> tuple[str, str | None]:
        """The name and the seller that an offer's listed facts and prices go by."""
        same_as = self.stated_of(offer).get("same_as")
        if same_as is None:
            return offer.vendor_id or offer.model, offer.seller
        has_own_seller = offer.seller is not None and not spelling_of(same_as).prefix
        return same_as, offer.seller if has_own_seller else seller_of(same_as)

    def spellings(self, offer: Offer) -> list[str]:
        """The names by which a ledger may know an offer."""
        name, _ = self.as_sold(offer)
        return list(dict.fromkeys([offer.model, offer.vendor_id or offer.model, name]))

    def facts(self, offer: Offer) -> Facts:
        """An offer's facts. Each that the project file states replaces the listed one."""
        stated = {key: value for key, value in self.stated_of(offer).items() if key in Facts._fields}
        if "efforts" in stated:
            stated["rejects"] = ()
        if stated.get("retires") is False:
            stated["retires"] = None
        return listed_facts(*self.as_sold(offer))._replace(**stated)

    def is_retired(self, offer: Offer) -> bool:
        """Whether an offer's retirement date has come."""
        retires = self.facts(offer).retires
        return retires is not None and retires <= self.day

    def rejects(self, offer: Offer, effort: str | None) -> bool:
        """Whether an offer is known not to take an effort."""
        if effort is None:
            return False
        facts = self.facts(offer)
        # A team's own word, such as `careful`, reaches a vendor as one of the vendor's.
        can_be_judged = effort.casefold() in EFFORTS or "efforts" in self.stated_of(offer)
        if facts.efforts is None or not can_be_judged:
            return effort.casefold() in facts.rejects
        return effort.casefold() not in map(str.casefold, facts.efforts)

    def own_rates(self, offer: Offer) -> Rates | None:
        """The price that the project file gives an offer, or else the one that its policy does."""
        rates: Rates | None = self.stated_of(offer).get("price", offer.rates)
        return rates

    def own_prices_in_words(self, offers: Iterable[Offer]) -> list[str]:
        """A sentence that names those of the offers which have a price of the team's own, if any has."""
        names = {f"{offer.model} on {offer.provider}": None for offer in offers if self.own_rates(offer) is not None}
        return [f"Your own prices are used for {first_few(names, 8)}."] if names else []

    def price(self, offer: Offer, tokens: Tokens | None, day: date | None = None) -> float:
        """One call's dollars, or NaN. A team's own price beats the list price, which may be of another `day`."""
        rates = self.own_rates(offer)
        if rates is not None:
            return cost_at(rates, tokens)
        name, seller = self.as_sold(offer)
        if seller is None or tokens is None:
            return math.nan
        return list_price(name, seller, tokens, day or self.day)

    def why_unpriced(self, offer: Offer) -> str:
        """Why an offer has no price, and how to give it one."""
        name, seller = self.as_sold(offer)
        if "same_as" in self.stated_of(offer):
            return f"no list price is known for {name}, which {offer.model} is said to be the same_as. Check that name."
        if seller is not None:
            cause = f"no list price is known for {offer.model} on {seller}"
        else:
            cause = f"it is not known who sells {offer.model}" + (f" on {offer.provider}" if offer.provider else "")
        return f'{cause}. In councilsim.toml, give [models."{offer.model}"] a price, or a model that it is the same_as.'


def is_about(name: str, offer: Offer) -> bool:
    """Whether a name that a person wrote means an offer. A prefix, as in `azure/gpt-5`, must fit too."""
    written = (offer.model, offer.vendor_id or offer.model)
    if name in written:
        return True
    prefix = spelling_of(name).prefix
    if prefix:
        providers = (offer.seller, (offer.provider or "").casefold().partition("/")[0])
        if (seller_named(prefix) or prefix) not in providers and prefix not in providers:
            return False
    return any(covers(without_prefix(name), model) for model in written)
