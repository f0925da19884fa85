"""Configs that several test files use."""

from tests.support import DATA, policy_from, rows_of

CHAIN = DATA / "chain"

SECRET = "sk-very-secret"


def chain_of(text):
    return policy_from(text, "config.toml")


def answers(frame, *columns):
    return [tuple(row.values()) for row in rows_of(frame[list(columns)])]
