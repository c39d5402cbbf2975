"""What a model costs and how much it takes, from the data that ships with genai-prices."""

import re
import time
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from agent.history.request import Usage
from agent.providers.endpoint import is_private, runs_locally
from agent.providers.names import is_only_hosted
from agent.providers.services import COMPAT, OPENROUTER, service_at, service_of
from agent.settings import CacheLifetime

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
_OPENAI_WITH_LIFETIMES = re.compile(r"gpt-(5\.[6-9]|[6-9])")
SEARCH_FEE = 0.01  # dollars, at Anthropic and at OpenAI, beside the tokens of the results
_QUARTER_HOUR = 900  # seconds
_AT = " at "  # in a listed name, between a model and the address of the server that sets its price


@dataclass(frozen=True, slots=True)
class _Rates:
    """Dollars a million tokens, for a request with more than `above` tokens of input."""

    above: int
    input: float
    output: float
    cache_read: float
    cache_write: float
    long_cache_write: float
    fee: float  # dollars a request


@cache
def listed(model: str, base_url: str | None) -> str:
    """The name to look a model up by. On a private server it has none, unless that must be a gateway."""
    url = (base_url or "").strip()
    if service_of(model) is not COMPAT or not url:
        return model
    try:
        if is_private(url):
            return "" if runs_locally(model, url) else model
    except ValueError:
        return ""
    owner = service_at(url)
    return (
        f"{model}{_AT}{url}"
        if owner is COMPAT or owner.api != "chat"
        else model.replace(COMPAT.prefix, owner.prefix, 1)
    )


def price(model: str, usage: Usage, cache: CacheLifetime = "5m") -> float | None:
    """Dollars, or None if unknown. The first call imports genai-prices: keep it off the UI loop."""
    return _price_at(_this_quarter_hour(), model, usage, cache)


def worst_price(model: str, tokens: int, output: int, cache: CacheLifetime) -> float | None:
    """The most that a request can cost: written to the cache or not, and now or in a quarter of an hour."""
    may_write = cache != "off" or service_of(model).api == "chat"  # where caching cannot be switched off
    usages, now = (Usage(tokens, output), Usage(tokens, output, 0, tokens * may_write)), _this_quarter_hour()
    costs = [_price_at(when, model, usage, cache) for when in (now, now + 1) for usage in usages]
    return max((cost for cost in costs if cost is not None), default=None)


def _price_at(quarter_hour: int, model: str, usage: Usage, cache: CacheLifetime) -> float | None:
    if service_of(model).is_free:
        return 0.0
    for rates in _tiers(model, quarter_hour):
        if usage.input > rates.above:
            return (
                rates.fee
                + (
                    max(usage.input - usage.cached - usage.cache_written, 0) * rates.input
                    + usage.cached * rates.cache_read
                    + usage.cache_written * (rates.long_cache_write if cache == "1h" else rates.cache_write)
                    + usage.output * rates.output
                )
                / 1_000_000
            )
    return None


def _this_quarter_hour() -> int:
    """Some prices depend on the time of day."""
    return int(time.time() // _QUARTER_HOUR)


def known_window(model: str) -> int | None:
    """The most input that the model takes."""
    info = _look_up(model)
    if info is None or info.context_window is None:
        return None
    limits = _OPENAI_INPUT_LIMITS if "gpt-" in info.id else {}
    return limits.get(info.context_window, info.context_window)


def price_tier(model: str) -> int | None:
    """The input size above which the whole request is repriced."""
    return min(
        (rates.above for rates in _tiers(model, _this_quarter_hour()) if rates.above > 0), default=None
    )


@cache
def cache_minimum(model: str) -> int:
    """A shorter prefix than this silently goes uncached."""
    name = model.replace(".", "-")
    return next((tokens for pattern, tokens in _CACHE_MINIMUMS if re.search(pattern, name)), 1_024)


def cache_seconds(model: str, cache: CacheLifetime) -> int:
    """How long a cached prefix outlives its last use."""
    if cache == "off":
        return 0
    if service_of(model).api == "messages" or "claude" in model:
        return 3_600 if cache == "1h" else 300
    if service_of(model).api == "responses" and _OPENAI_WITH_LIFETIMES.search(model):
        return 12 * 3_600 if cache == "1h" else 1_800
    return 300


@cache
def _look_up(model: str) -> "ModelInfo | None":
    model, _, url = model.lower().partition(_AT)
    service, name = service_of(model), model.partition(":")[2].removeprefix("models/")  # as Gemini lists them
    if service.is_free or not name:
        return None
    from genai_prices.data_snapshot import get_snapshot

    seller = service.price_source or next(
        (each.id for each in get_snapshot().providers if re.match(each.api_pattern, url)), None
    )
    if seller is None and url and "/" in name and not is_only_hosted(model):
        return None  # each host has its own price for an open model
    if seller is None and "/" in name:  # `maker/model` is how OpenRouter writes one
        seller = OPENROUTER.price_source
    undated = re.sub(r"-(\d{8}|\d{4}-\d\d-\d\d)$", "", name)
    try:  # without a seller, genai-prices goes by the name
        _, info = get_snapshot().find_provider_model(_PRICED_AS.get(undated, name), None, seller, None)
    except LookupError:
        return None
    # Some names are matched by their start, which would price a self-hosted variant as the hosted model.
    is_guess = info.id not in (undated, _PRICED_AS.get(undated)) and info.is_match(f"{name}-variant")
    return None if is_guess and service is COMPAT else info


@lru_cache(maxsize=256)
def _tiers(model: str, quarter_hour: int) -> tuple[_Rates, ...]:
    """Highest first. As floats, because `calc_price` is too slow for the thousands of calls in a replay."""
    if (info := _look_up(model)) is None:
        return ()
    prices = info.get_prices(datetime.fromtimestamp(quarter_hour * _QUARTER_HOUR, UTC))
    if prices.input_mtok is None:
        return ()
    # The price of the longer cache lifetime, over that of input. The data lacks OpenAI's, or has it too low.
    long_write = 2.5 if service_of(model).api == "responses" else 2.0 if "claude" in model else 0.0
    starts = {tier.start for each in vars(prices).values() for tier in getattr(each, "tiers", ())}
    return tuple(_rates_above(start, prices, long_write) for start in sorted({-1, *starts}, reverse=True))


def _rates_above(start: int, prices: "ModelPrice", long_write: float) -> _Rates:
    from genai_prices.types import TieredPrices

    def rate(name: str, otherwise: float = 0.0) -> float:
        listed = getattr(prices, name)
        if isinstance(listed, TieredPrices):
            listed = next((tier.price for tier in reversed(listed.tiers) if tier.start <= start), listed.base)
        return otherwise if listed is None else float(listed)

    plain = rate("input_mtok")
    write = rate("cache_write_mtok", plain)
    longer = max(write, long_write * plain) if write > plain else write
    read, fee = rate("cache_read_mtok", plain), rate("requests_kcount") / 1_000
    return _Rates(start, plain, rate("output_mtok"), read, write, longer, fee)
