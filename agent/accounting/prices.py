"""What a model costs and how much it takes, from the data that ships with genai-prices."""

import ipaddress
import re
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from agent.history.request import CacheLifetime, Usage

if TYPE_CHECKING:
    from genai_prices.types import ModelInfo, ModelPrice

# Models that genai-prices lacks, each with a model that it has and that has the same prices and window.
_PRICED_AS = {"claude-sonnet-5-6": "claude-sonnet-5-5", "claude-opus-5-6": "claude-opus-5-5"}
# OpenAI's larger windows include 128,000 tokens that only the answer can use.
_OPENAI_INPUT_LIMITS = {400_000: 272_000, 1_050_000: 922_000}
# The first pattern to match gives the shortest prefix that is cached; any other model needs 1,024 tokens.
_CACHE_MINIMUMS = (
    (r"claude-(haiku-4|opus-4-[56])", 4_096),
    (r"claude-(3.*haiku|opus-4-7)", 2_048),
    (r"claude-[a-z]+-(5-[5-9]\b|[6-9])", 512),
)
_ONLY_HOSTED = re.compile(r"[:/](claude-|gpt-[5-9])")  # older GPT names are common aliases for local models
_OPENAI_WITH_LIFETIMES = re.compile(r"gpt-(5\.[6-9]|[6-9])")
_PRIVATE_NAME = re.compile(r"[^.]*|.*\.(localhost|local|lan|internal|home\.arpa|ts\.net)")


@dataclass(frozen=True, slots=True)
class _Rates:
    """Dollars a million tokens, for a request with more than `above` tokens of input."""

    above: int
    input: float
    output: float
    cache_read: float
    cache_write: float
    long_cache_write: float


def listed(model: str, base_url: str | None) -> str:
    """The name to look a model up by. On a private server it has none, unless that must be a gateway."""
    is_own = model.startswith("compat:") and _is_private(base_url or "") and not _ONLY_HOSTED.search(model)
    return "" if is_own else model


def price(model: str, usage: Usage, cache: CacheLifetime = "5m") -> float | None:
    """Dollars, or None if unknown. The first call imports genai-prices: keep it off the UI loop."""
    if model.startswith(("local", "ollama:")):
        return 0.0
    for rates in _tiers(model):
        if usage.input > rates.above:
            return (
                max(usage.input - usage.cached - usage.cache_written, 0) * rates.input
                + usage.cached * rates.cache_read
                + usage.cache_written * (rates.long_cache_write if cache == "1h" else rates.cache_write)
                + usage.output * rates.output
            ) / 1_000_000
    return None


def known_window(model: str) -> int | None:
    """The most input that the model takes."""
    info = _look_up(model)
    if info is None or info.context_window is None:
        return None
    limits = _OPENAI_INPUT_LIMITS if "gpt-" in info.id else {}
    return limits.get(info.context_window, info.context_window)


def price_tier(model: str) -> int | None:
    """The input size above which the whole request is repriced."""
    return min((rates.above for rates in _tiers(model) if rates.above > 0), default=None)


@cache
def cache_minimum(model: str) -> int:
    """A shorter prefix than this silently goes uncached."""
    name = model.replace(".", "-")
    return next((tokens for pattern, tokens in _CACHE_MINIMUMS if re.search(pattern, name)), 1_024)


def cache_seconds(model: str, cache: CacheLifetime) -> int:
    """How long a cached prefix outlives its last use."""
    if cache == "off":
        return 0
    if model.startswith("anthropic:"):
        return 3_600 if cache == "1h" else 300
    if model.startswith("openai:") and _OPENAI_WITH_LIFETIMES.search(model):
        return 12 * 3_600 if cache == "1h" else 1_800
    return 300


@cache
def _is_private(url: str) -> bool:
    try:
        host = urlsplit(url.strip()).hostname or ""
    except ValueError:
        return True
    try:
        return not ipaddress.ip_address(host).is_global
    except ValueError:
        return bool(url and _PRIVATE_NAME.fullmatch(host.rstrip(".")))


@cache
def _look_up(model: str) -> "ModelInfo | None":
    provider, _, name = model.lower().partition(":")
    if provider not in ("anthropic", "openai", "compat"):
        return None
    from genai_prices.data_snapshot import get_snapshot

    # Without a provider, genai-prices goes by the name. `maker/model` is how OpenRouter writes one.
    provider_id = provider if provider != "compat" else "openrouter" if "/" in name else None
    undated = re.sub(r"-(\d{8}|\d{4}-\d\d-\d\d)$", "", name)
    try:
        _, info = get_snapshot().find_provider_model(_PRICED_AS.get(undated, name), None, provider_id, None)
    except LookupError:
        return None
    # Some names are matched by their start, which would price a self-hosted variant as the hosted model.
    is_guess = info.id not in (undated, _PRICED_AS.get(undated)) and info.is_match(f"{name}-variant")
    return None if is_guess and provider == "compat" else info


@cache
def _tiers(model: str) -> tuple[_Rates, ...]:
    """Highest first. As floats, because `calc_price` is too slow for the thousands of calls in a replay."""
    if (info := _look_up(model)) is None:
        return ()
    prices = info.get_prices(datetime.now(UTC))
    if prices.input_mtok is None:
        return ()
    starts = {tier.start for each in vars(prices).values() for tier in getattr(each, "tiers", ())}
    return tuple(_rates_above(start, prices) for start in sorted({-1, *starts}, reverse=True))


def _rates_above(start: int, prices: "ModelPrice") -> _Rates:
    from genai_prices.types import TieredPrices

    def rate(name: str, otherwise: float = 0.0) -> float:
        listed = getattr(prices, name)
        if isinstance(listed, TieredPrices):
            listed = next((tier.price for tier in reversed(listed.tiers) if tier.start <= start), listed.base)
        return otherwise if listed is None else float(listed)

    plain = rate("input_mtok")
    write = rate("cache_write_mtok", plain)
    # OpenAI's long lifetime is not in the data. Where writes are charged, it doubles the input price.
    long_write = rate("cache_write_1h_mtok", 2 * plain if write > plain else plain)
    return _Rates(start, plain, rate("output_mtok"), rate("cache_read_mtok", plain), write, long_write)
