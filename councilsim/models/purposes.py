"""What a model is for. A call for one purpose fails on a model that has another."""

import re
from functools import lru_cache

from councilsim.models.facts import listed
from councilsim.models.identity import identity_of

CHAT = "chat"
# Names tell this better than LiteLLM's table does, which has some embedding and image models down as chat.
PURPOSE_OF_NAME = {
    re.compile(r"rerank"): "reranking",
    re.compile(r"embed|^(bge|voyage|all-minilm|(multilingual-)?e5)-"): "embeddings",
    re.compile(r"^(gpt-image|dall-e|imagen|flux|stable-diffusion)"): "images",
    re.compile(r"^(sora|veo)\b"): "video",
    re.compile(r"whisper|transcribe"): "transcription",
    re.compile(r"\btts\b"): "speech",
    re.compile(r"^(omni|text)-moderation"): "moderation",
}
# What LiteLLM calls them in a deployment's `mode`.
PURPOSE_OF_MODE = {
    "chat": CHAT,
    "rerank": "reranking",
    "embedding": "embeddings",
    "image_generation": "images",
    "video_generation": "video",
    "audio_transcription": "transcription",
    "audio_speech": "speech",
    "moderation": "moderation",
}


@lru_cache(maxsize=4096)
def purpose_of(name: str) -> str | None:
    """Such as `chat` or `embeddings`, or None if it is not known."""
    model = identity_of(name).model
    if name.startswith("deepgram/nova"):
        return "transcription"
    for pattern, purpose in PURPOSE_OF_NAME.items():
        if pattern.search(model):
            return purpose
    return CHAT if any(facts.tools for facts in listed(model).values()) else None
