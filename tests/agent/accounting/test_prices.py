import genai_prices
import pytest

from agent.accounting.prices import cache_minimum, cache_seconds, known_window, listed, price, price_tier
from agent.history.request import Usage
from agent.providers.services import GROQ, HOSTED


@pytest.mark.parametrize(
    "model",
    ["anthropic:claude-haiku-5-5", "anthropic:claude-sonnet-4-6", "openai:gpt-6.2-sol", "openai:gpt-4o"],
)
@pytest.mark.parametrize("size", [5_000, 100_000, 100_001, 272_000, 272_001])
def test_prices_agree_with_genai_prices_on_both_sides_of_a_tier(model, size):
    provider, name = model.split(":")
    usage = genai_prices.Usage(
        input_tokens=size, output_tokens=700, cache_read_tokens=3_000, cache_write_tokens=900
    )
    expected = genai_prices.calc_price(usage, name, provider_id=provider).total_price
    assert price(model, Usage(size, 700, 3_000, 900)) == pytest.approx(float(expected))


@pytest.mark.parametrize(
    ("model", "longer"), [("anthropic:claude-sonnet-5-6", 0.4), ("openai:gpt-6.2-sol", 0.5)]
)
def test_a_cache_write_is_priced_by_its_lifetime(model, longer):
    written = Usage(100_000, 0, cache_written=100_000)
    assert [price(model, written, cache) for cache in ("5m", "1h")] == pytest.approx([0.25, longer])


def test_models_that_genai_prices_lacks_are_priced():
    assert price("anthropic:claude-opus-5-6", Usage(1_000_000, 1_000_000)) == pytest.approx(24)
    assert known_window("anthropic:claude-sonnet-5-6-20261201") == 1_000_000


@pytest.mark.parametrize(
    "model", ["", "scripted", "anthropic:", "openai:gpt-99", "compat:my-own-model", "compat:deepseek-r1:7b"]
)
def test_an_unknown_model_has_no_price_window_or_tier(model):
    assert (price(model, Usage(10, 10)), known_window(model), price_tier(model)) == (None, None, None)


@pytest.mark.parametrize("model", ["local", "local:/models/a.gguf", "ollama:gpt-4o"])
def test_a_local_model_is_free(model):
    assert price(model, Usage(10_000, 10)) == 0


def test_a_compatible_server_is_priced_by_the_name_of_its_model():
    assert price("compat:gpt-4o", Usage(1_000_000, 0)) == pytest.approx(2.5)
    assert price("compat:openai/gpt-4o", Usage(1_000_000, 0)) == pytest.approx(2.5)


def test_windows_are_input_limits():
    assert (known_window("openai:gpt-6.2-sol"), known_window("openai:gpt-5")) == (922_000, 272_000)


def test_tiers():
    models = ["anthropic:claude-haiku-5-5", "openai:gpt-6-luna", "anthropic:claude-sonnet-5-6"]
    assert list(map(price_tier, models)) == [100_000, 272_000, None]


def test_cache_rules_follow_the_model():
    names = ["claude-sonnet-5-6", "claude-sonnet-5", "claude-sonnet-4-6", "claude-haiku-4-5-20251001"]
    assert [cache_minimum(f"anthropic:{name}") for name in names] == [512, 1_024, 1_024, 4_096]
    assert [cache_seconds("anthropic:claude-sonnet-5", cache) for cache in ("off", "5m", "1h")] == [
        0,
        300,
        3_600,
    ]
    assert cache_seconds("openai:gpt-6.2-sol", "5m") == 1_800


def test_an_open_model_has_the_price_of_whoever_serves_it():
    def priced(model, url=None):
        return price(listed(model, url), Usage(1_000_000, 0))

    name = "openai/gpt-oss-120b"
    assert priced(f"compat:{name}", GROQ.address) == priced(f"groq:{name}") != priced(f"openrouter:{name}")
    assert priced(f"compat:{name}", "https://models.example/v1") is None


def test_every_suggested_model_has_a_price():
    assert all(price(model, Usage(1, 1)) for service in HOSTED for model in service.suggested)
