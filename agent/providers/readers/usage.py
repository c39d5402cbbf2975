"""Reads the token counts of OpenAI's two APIs, under every name that compatible servers give them."""

from contextlib import suppress
from typing import Any

from agent.history.messages import Json
from agent.history.request import Usage

_INPUT = ("prompt_tokens", "input_tokens")
_OUTPUT = ("completion_tokens", "output_tokens")
_CACHED = ("cached_tokens", "prompt_cache_hit_tokens", "cache_read_input_tokens", "num_cached_tokens")
_WRITTEN = ("cache_write_tokens", "cache_creation_input_tokens", "cache_creation_tokens")
_DETAILS = (
    *("prompt_tokens_details", "input_tokens_details", "prompt_token_details"),
    *("completion_tokens_details", "output_tokens_details"),
)


def counts_in(usage: object) -> dict[str, int]:
    """Its credible counts, with the details among them. Some servers send zeros or -1 for "unknown"."""
    fields: Json = usage if isinstance(usage, dict) else {}
    counts: dict[str, int] = {}
    for name, value in fields.items():
        if name in _DETAILS:
            counts |= counts_in(value)
        with suppress(TypeError, ValueError, OverflowError):
            if 0 < int(value) < 10**9:
                counts[name] = int(value)
    return counts


def usage_from(counts: dict[str, int]) -> Usage | None:
    prompt, output, cached, written = (
        next((counts[name] for name in names if name in counts), 0)
        for names in (_INPUT, _OUTPUT, _CACHED, _WRITTEN)
    )
    if cached + written > prompt:  # a gateway passed on Anthropic's count, which leaves the cache out
        prompt += cached + written
    # Gemini and Grok bill their thinking, but count it only in the total.
    unseen = max(counts.get("total_tokens", 0) - prompt - output, 0)
    thinking = counts.get("reasoning_tokens", unseen)
    return Usage(prompt, output + unseen, cached, written, thinking) if prompt else None


def stated_cost(usage: Json) -> float | None:
    """OpenRouter's charge. With the user's own key for the upstream, that one charges apart."""
    details = usage.get("cost_details") if usage.get("is_byok") else None
    upstream = details.get("upstream_inference_cost") if isinstance(details, dict) else None
    parts: list[Any] = [usage.get("cost"), upstream or 0]
    return sum(parts) if all(type(each) in (int, float) and 0 <= each < 10**6 for each in parts) else None
