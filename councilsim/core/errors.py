"""What councilsim raises for bad input, and the wording that its errors share."""

import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches

from councilsim.core.words import clipped, first_few, printable

MOST_PROBLEMS = 1000
MOST_CHOICES = 12
# How alike two names must be, from 0 to 1, for one to be a misspelling of the other. `cheap` and `heavy` score 0.6.
NEAR_MISS = 0.75
# Any name that is shorter is a slip, or the start, of too many others.
SHORTEST_GUESSED = 3
WORD_BREAK = re.compile(r"[\s_/:-]+")


class InputError(ValueError):
    """Bad input: a file, a frame or an argument that councilsim cannot use.

    Args:
        problems: One message for each fault that was found, with its place and a remedy. They are kept as `problems`.
    """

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
    """A list of faults, kept so that all of them are reported at once."""

    @contextmanager
    def collect(self) -> Iterator[None]:
        """Add the problems of any `InputError` that the block raises, and carry on after the block."""
        try:
            yield
        except InputError as error:
            self.extend(error.problems)

    def raise_any(self) -> None:
        """Raise one `InputError` with each distinct problem, if there are any."""
        if self:
            raise InputError(*dict.fromkeys(self))


def unknown_name(kind: str, value: object, choices: Collection[str]) -> str:
    """Say that a name is unknown, with the one that was likely meant or else the choices."""
    problem = f"unknown {kind} {clipped(repr(value))}."
    if len(choices) == 0:
        return f"{problem} There are none."
    guess = likely_meant(str(value), choices)
    if guess:
        return f"{problem} Did you mean {guess!r}?"
    return f"{problem} Use one of: {first_few(choices, MOST_CHOICES)}."


def known_name(kind: str, value: str, choices: Collection[str]) -> str:
    """The value, which must be one of the choices. `kind` says what they are, such as `model`."""
    if not isinstance(value, str) or value not in choices:
        raise InputError(unknown_name(kind, value, choices))
    return value


def nearest(value: str, choices: Iterable[str], cutoff: float = NEAR_MISS) -> str | None:
    """The choice that is spelt most like the value, whatever its letter case, if it scores at least `cutoff`."""
    by_folded = {choice.casefold(): choice for choice in choices}
    matches = get_close_matches(clipped(value).casefold(), by_folded, n=1, cutoff=cutoff)
    return by_folded[matches[0]] if matches else None


def likely_meant(value: str, choices: Iterable[str]) -> str | None:
    """The choice that the value misspells, shortens or adds words to. None if there is none, or no single one."""
    typed = _as_words(value)
    by_words = {_as_words(choice): choice for choice in choices}
    if typed in by_words:
        return by_words[typed]

    # `opus` is short for `opus-4.8`. But `gpt` is short for several models, and to name one would mislead.
    starting = [choice for words, choice in by_words.items() if words.startswith(f"{typed} ")]
    containing = [choice for words, choice in by_words.items() if _has_words(words, typed)]
    if containing:
        return _only(starting or containing)

    misspelt = nearest(value, by_words.values())
    if misspelt is not None or len(typed) < SHORTEST_GUESSED:
        return misspelt
    related = [
        choice
        for words, choice in by_words.items()
        if _is_one_slip(typed, words) or words.startswith(typed) or _has_words(typed, words)
    ]
    return _only(related)


def _as_words(name: str) -> str:
    """A name in lower case, with one space between its words."""
    return WORD_BREAK.sub(" ", clipped(name).casefold()).strip()


def _has_words(whole: str, part: str) -> bool:
    return f" {part} " in f" {whole} "


def _is_one_slip(typed: str, name: str) -> bool:
    """Whether one letter is wrong or two are swapped. In a short name, that alone scores under `NEAR_MISS`."""
    if len(typed) != len(name):
        return False
    wrong_letters = sum(one != other for one, other in zip(typed, name))
    return wrong_letters == 1 or (wrong_letters == 2 and sorted(typed) == sorted(name))


def _only(names: list[str]) -> str | None:
    return names[0] if len(names) == 1 else None
