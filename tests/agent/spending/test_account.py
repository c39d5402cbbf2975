from datetime import UTC, datetime

import pytest

from agent.accounting import prices
from agent.history.request import Usage
from agent.history.runs import Cap
from agent.spending.account import Account

FUNDS = Account(Cap(1.0), 0, str, "5m")


@pytest.mark.parametrize("model", ["anthropic:claude-sonnet-5-6", "openrouter:google/gemini-3.8-flash"])
@pytest.mark.parametrize("written", [0, 15_000])
def test_a_reservation_covers_the_bill_whether_writing_to_the_cache_is_dearer_or_cheaper(model, written):
    assert FUNDS.most(model, 10_000, 100) >= prices.price(model, Usage(15_000, 100, cache_written=written))


def test_a_reservation_covers_a_price_that_rises_before_the_reply_ends(monkeypatch):
    model, monday = "deepseek:deepseek-flash", int(datetime(2026, 12, 21, tzinfo=UTC).timestamp()) // 900
    reserved, billed = [], []
    for quarter_hour in range(monday, monday + 96):
        monkeypatch.setattr(prices, "_this_quarter_hour", lambda now=quarter_hour: now)
        reserved.append(FUNDS.most(model, 10_000, 100))
        billed.append(prices.price(model, Usage(15_000, 100)))
    assert len(set(billed)) > 1
    assert all(most >= later for most, later in zip(reserved, billed[1:], strict=False))
