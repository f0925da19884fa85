"""What councilsim raises for bad input, and the wording that its errors share."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches

from councilsim.core.words import clipped, first_few, printable

MOST_PROBLEMS = 1000
MOST_CHOICES = 12
NEAR_MISS = 0.75


class InputError(ValueError):
    """Bad input. `problems` holds one message for each fault that was found."""

    def __init__(self, *problems: str) -> None:
        super().__init__(*problems)
        self.problems = problems

    def __str__(self) -> str:
        lines = [printable(problem) for problem in self.problems[:MOST_PROBLEMS]]
        if len(self.problems) == 1:
            return lines[0]
        if len(self.problems) > MOST_PROBLEMS:
            lines.append("... and more. Mend these first.")
        return "\n  ".join([f"{len(self.problems):,} problems:", *lines])


class InputWarning(UserWarning):
    """Part of the input was left out, and the rest was used."""


class Problems(list[str]):
    """Collects faults, so that all of them are reported at once."""

    @contextmanager
    def collect(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.extend(error.problems)

    def raise_any(self) -> None:
        if self:
            raise InputError(*dict.fromkeys(self))


def nearest(value: str, choices: Iterable[str], cutoff: float = 0.5) -> str | None:
    folded = {choice.casefold(): choice for choice in choices}
    matches = get_close_matches(clipped(value).casefold(), folded, n=1, cutoff=cutoff)
    return folded[matches[0]] if matches else None


def unknown_name(kind: str, value: object, choices: Collection[str]) -> str:
    """Say that a name is unknown, with the nearest known one or else the choices."""
    problem = f"unknown {kind} {clipped(repr(value))}."
    if guess := nearest(str(value), choices):
        return f"{problem} Did you mean {guess!r}?"
    if not len(choices):
        return f"{problem} There are none."
    return f"{problem} Use one of: {first_few(choices, MOST_CHOICES)}."


def known_name(kind: str, value: str, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise InputError(unknown_name(kind, value, choices))
    return value
