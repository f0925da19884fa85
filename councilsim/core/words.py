"""Names, counts, chances and sums of money, as messages and views write them."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal

CENT = 0.01
# A number this near to 0 or 1 differs from it only through floating-point arithmetic.
ROUNDING_ERROR = 1e-12


def printable(text: str) -> str:
    """Spell out whatever cannot be seen: control characters, which would act on a terminal, and unusual spaces."""
    if text.isprintable():
        return text
    return "".join(character if character.isprintable() else repr(character).strip("'") for character in text)


def for_a_log(text: str) -> str:
    """Text in which GitHub Actions finds no command: none starts a line with `::`, and none has `##[` anywhere."""
    return re.sub(r"(?m)^(\s*):(?=:)", r"\1: ", text).replace("##[", "## [")


def clipped(text: str, width: int = 80) -> str:
    """Text that is at most `width` long, with an ellipsis where it was cut."""
    return text if len(text) <= width else text[: width - 1] + "…"


def first_few(names: Iterable[str], most: int = 3) -> str:
    """The first few names, and how many more there are."""
    names = list(names)
    shown = ", ".join(names[:most])
    if len(names) <= most:
        return shown
    return f"{shown} and {len(names) - most:,} more"


def with_and(names: Sequence[str]) -> str:
    """Names as a sentence lists them, such as `a, b and c`."""
    return f"{', '.join(names[:-1])} and {names[-1]}" if len(names) > 1 else "".join(names)


def counted(count: int, noun: str) -> str:
    """A count and its noun, such as `1 row` or `2,000 rows`."""
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def percent(chance: float) -> str:
    """A chance from 0 to 1 as a percentage. It is never 0% or 100% for what is only nearly so."""
    if ROUNDING_ERROR < chance < 0.0005:
        return "<0.1%"
    if 0.9995 <= chance < 1 - ROUNDING_ERROR:
        return ">99.9%"
    return f"{chance:.1%}".replace(".0%", "%")


def uptime(chance: float) -> str:
    """A chance as a percentage with enough decimals to count its nines, such as `99.9975%`."""
    if chance > 1 - 1e-9:
        return "100%" if chance == 1 else ">99.9999999%"
    nines = math.floor(-math.log10(1 - chance))
    return f"{chance * 100:.{max(nines, 1)}f}".rstrip("0").rstrip(".") + "%"


def dollars(cost: float | None) -> str:
    """A sum of money to the cent, or to three significant digits if it is less than a cent."""
    if cost is None or math.isnan(cost):
        return "unknown"
    if cost < -ROUNDING_ERROR:
        return f"-{dollars(-cost)}"
    if ROUNDING_ERROR < cost < CENT:
        # A Decimal can be written with no exponent, however small it is.
        rounded = Decimal(f"{cost:.3g}")
        return f"${rounded:f}"
    return f"${abs(cost):,.2f}"


def round_dollars(cost: float) -> str:
    """A sum as people say it: to the dollar from $100, and below that as `dollars` gives it."""
    return f"${cost:,.0f}" if cost >= 100 else dollars(cost)


def rough_count(count: float) -> str:
    """A count that may have a fraction, as a share of some calls has. Only a small one keeps it."""
    return f"{count:,.0f}" if count >= 10 else f"{count:.2g}"


def pick_text(model: str | None, effort: str | None) -> str:
    """A model and its effort if it has one, such as `haiku low`."""
    if not model:
        return "no model"
    return f"{model} {effort}" if effort else model


def left_out(total: int, shown: int, noun: str = "row") -> str:
    """The note under a list that is cut short, or "" if all of it is shown."""
    if total <= shown:
        return ""
    return f"{counted(total - shown, f'more {noun}')} left out. JSON output and .frame() have them all."


def in_words(context: Mapping[str, str | list[str]]) -> str:
    """Names and their values, such as `phase=draft, skill=docs|tests`."""
    pairs = []
    for name, value in context.items():
        text = value if isinstance(value, str) else "|".join(value)
        pairs.append(f"{name}={text}")
    return ", ".join(pairs) or "an empty context"
