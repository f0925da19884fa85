"""What a model is for. A call for one purpose fails on a model that has another."""

import re
from functools import lru_cache

from councilsim.models.facts import listed
from councilsim.models.identity import identity_of

CHAT = "chat"
# Names tell this better than LiteLLM's table does, which has some embedding and image models down as chat.
PURPOSE_OF_NAME = {
    re.compile(r"rerank"): "reranking",
    re.compile(r"embed"): "embeddings",
    re.compile(r"^(gpt-image|dall-e|imagen|flux|stable-diffusion)"): "images",
    re.compile(r"^(sora|veo)\b"): "video",
    re.compile(r"whisper|transcribe"): "transcription",
    re.compile(r"\btts\b"): "speech",
    re.compile(r"^(omni|text)-moderation"): "moderation",
}


@lru_cache(maxsize=4096)
def purpose_of(name: str) -> str | None:
    """Such as `chat` or `embeddings`, or None if it is not known."""
    model = identity_of(name).model
    for pattern, purpose in PURPOSE_OF_NAME.items():
        if pattern.search(model):
            return purpose
    return CHAT if any(facts.tools for facts in listed(model).values()) else None
