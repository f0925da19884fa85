"""A model's name, taken apart. Only its form is judged here; `identity` also asks which snapshots exist."""

import re
from functools import lru_cache
from typing import NamedTuple

from councilsim.core import limits
from councilsim.core.errors import InputError

# Lemon writes `codex:gpt-5.5`. Other colons are part of a name, as in `llama3:8b`.
COLON_PREFIX = re.compile(r"^(anthropic|bedrock|azure|claude|codex|gemini|google|kimi|openai|openai-codex|xai|zai):")
# Bedrock's ids have a region and a maker in front, and a version behind: `us.anthropic.NAME-v1:0`.
BEDROCK_MAKER = re.compile(r"^([a-z-]+\.)?(ai21|amazon|anthropic|cohere|meta|mistral|openai|qwen|zai)\.(?=[a-z])")
BEDROCK_VERSION = re.compile(r"-(v1(:0)?|1:0)$|(?<=\d{8})-v\d(:\d)?$")
# Other clouds' habits: `databricks-NAME`, and Vertex's `NAME@default` and `NAME-v2@20241022`.
CLOUD_MARKS = re.compile(r"^databricks-|@(default|latest)$|-v2(?=@\d{8}$)")
# People write the maker in front, as in `OpenAI GPT-5`, and where it runs in front or behind: `GPT-5 (Azure)`.
MAKER_IN_FRONT = re.compile(r"^(?:anthropic|openai|google|xai) +(?=[a-z])")
CLOUD = r"azure(?: openai)?|(?:aws |amazon )?bedrock|vertex(?: ai)?|openrouter|groq"
CLOUD_IN_WORDS = re.compile(rf"^({CLOUD}) +(?=[a-z])| *\(({CLOUD})\)$| (?:on|via) ({CLOUD})$", re.IGNORECASE)
# Text that is pasted from a web page has dashes and spaces that only look like the plain ones.
PASTED_MARKS = str.maketrans("\u2010\u2011\u2012\u2013\u2212", "-----", "\u200b\u200c\u200d\u2060\ufeff")

DATE = re.compile(r"[-@](20\d\d)-?(0[1-9]|1[0-2])-?(0[1-9]|[12]\d|3[01])$")
# `gpt-4-0613` and `gemini-2.0-flash-001`.
SHORT_SNAPSHOT = re.compile(r"^(?:gpt-3\.?5-turbo|gpt-4)(?:-\d+k)?(-[01]\d[0-3]\d)$|^gemini-.*(-00\d)$")
POINT_IN_A_VERSION = re.compile(r"(?<=\d)\.(?=\d)")
# Claude's version may come before its size or after it, and `claude-` is often left out.
CLAUDE = re.compile(r"(?:claude-)?(?:(\d(?:-\d)?)-)?(opus|sonnet|haiku|fable|mythos)(?:-(\d(?:-\d)?))?")


class Spelling(NamedTuple):
    """The parts of a name such as `bedrock/us.anthropic.claude-haiku-4-5-20251001-v1:0`.

    Attributes:
        prefix: What stands before its first slash, `bedrock`, or "".
        model: The model, in the one form that all its spellings share: `claude-haiku-4-5`.
        snapshot: The release of that model which it names, `20251001`, or "".
    """

    prefix: str
    model: str
    snapshot: str


@lru_cache(maxsize=16_384)
def spelling_of(name: str) -> Spelling:
    """Take a name apart. Nothing is guessed, so a misspelt name stays a name of its own."""
    plain = CLOUD_IN_WORDS.sub("", name.translate(PASTED_MARKS).strip()).casefold()
    path = COLON_PREFIX.sub(r"\1/", plain)
    prefix = path.partition("/")[0].strip() if "/" in path else ""

    model = re.sub(r"[\s_]+", "-", MAKER_IN_FRONT.sub("", without_prefix(path).strip()))
    if BEDROCK_MAKER.match(model):
        model = BEDROCK_VERSION.sub("", BEDROCK_MAKER.sub("", model))
    model = CLOUD_MARKS.sub("", model)
    # Without a version, as in `gemini-pro-latest`, the word tells two models apart.
    if any(character.isdigit() for character in model):
        model = model.removesuffix("-latest")

    model, snapshot = _without_snapshot(model)
    return Spelling(prefix, _with_one_form_of_version(model), snapshot)


@lru_cache(maxsize=4096)
def cloud_in(name: str) -> str | None:
    """The cloud that a name such as `Claude Haiku 4.5 on Bedrock` says it runs on, if it does."""
    match = CLOUD_IN_WORDS.search(name.strip())
    return None if match is None else match[1] or match[2] or match[3]


def on_the_cloud_of(old: str, new: str) -> str:
    """A new name, with the words by which an old one such as `GPT-5 (Azure)` says where it runs, if it does."""
    match = None if cloud_in(new) else CLOUD_IN_WORDS.search(old.strip())
    if match is None:
        return new
    return match.group() + new if match[1] else new + match.group()


def without_prefix(name: str) -> str:
    """A model's name as it is written, less all that stands before its last slash."""
    return name.rpartition("/")[2]


def is_a_clouds_id(name: str) -> bool:
    """Whether a name is one that only Bedrock or Databricks knows, so that no other name can be made from it."""
    model = without_prefix(name.casefold())
    return bool(BEDROCK_MAKER.match(model)) or model.startswith("databricks-")


def checked_name(name: object) -> str:
    """A model's name as a person typed it, if it can be one."""
    if not isinstance(name, str) or not name.strip(" /") or not name.isprintable():
        raise InputError(f"{name!r} is not a model's name. Give one such as gpt-5.6-terra.")
    limits.within(len(name), limits.MODEL_NAME, "characters in a model's name", "Give a shorter one.")
    return name.strip()


def _without_snapshot(model: str) -> tuple[str, str]:
    if dated := DATE.search(model):
        return model[: dated.start()], "".join(dated.groups())
    if numbered := SHORT_SNAPSHOT.match(model):
        ending = numbered[1] or numbered[2]
        return model.removesuffix(ending), ending.removeprefix("-")
    return model, ""


def _with_one_form_of_version(model: str) -> str:
    # Azure writes GPT-3.5 with no point.
    model = POINT_IN_A_VERSION.sub("-", model).replace("gpt-35-", "gpt-3-5-")
    claude = CLAUDE.fullmatch(model)
    if claude is None:
        return model
    version_before, size, version_after = claude.groups()
    if bool(version_before) == bool(version_after):
        return model
    return f"claude-{size}-{(version_before or version_after).removesuffix('-0')}"
