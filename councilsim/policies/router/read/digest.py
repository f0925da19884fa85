"""How a setting that is not modelled is compared without being kept."""

import json

from councilsim.core.file import short_digest

SECRET_ENDINGS = ("key", "secret", "password", "token", "credentials")


def digest_of(value: object) -> str:
    """A short stand-in for some values, which tells only whether they changed. A new API key is no change."""
    return short_digest(json.dumps(_without_secrets(value), sort_keys=True))


def _without_secrets(value: object) -> object:
    if isinstance(value, dict):
        return {key: _without_secrets(each) for key, each in value.items() if not key.endswith(SECRET_ENDINGS)}
    if isinstance(value, list | tuple):
        return [_without_secrets(each) for each in value]
    return value
