"""Names, counts, chances and sums of money, as messages and views write them."""

from collections.abc import Iterable, Mapping


def printable(text: str) -> str:
    """Spell out control characters, which would otherwise act on a terminal."""
    return text if text.isprintable() else "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def clipped(text: str, width: int = 80) -> str:
    return text if len(text) <= width else text[: width - 1] + "…"


def first_few(names: Iterable[str], most: int = 3) -> str:
    """The first few names, and how many more there are."""
    names = list(names)
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def percent(chance: float) -> str:
    """Never 0% or 100% for what is only nearly so."""
    if 1e-12 < chance < 0.0005 or 0.9995 <= chance < 1 - 1e-12:
        return "<0.1%" if chance < 0.5 else ">99.9%"
    return f"{chance:.1%}".replace(".0%", "%")


def dollars(cost: float | None) -> str:
    if cost is None or cost != cost:
        return "unknown"
    return "<$0.01" if 0 < cost < 0.005 else f"${cost:,.2f}"


def pick_text(model: str | None, effort: str | None) -> str:
    return f"{model} {effort}" if model else "no model"


def left_out(total: int, shown: int, noun: str = "row") -> str:
    return f"{counted(total - shown, f'more {noun}')} left out. JSON output and .frame() have them all." * (
        total > shown
    )


def in_words(context: Mapping[str, str | list[str]]) -> str:
    pairs = (f"{key}={value if isinstance(value, str) else '|'.join(value)}" for key, value in context.items())
    return ", ".join(pairs) or "an empty context"
