import json

import pytest

from agent.accounting.prices import price
from tests.fakes.search import FakeSearch
from tests.fakes.server import Call, Raw, Reply
from tests.shared_data import DATA, needs_shared_data
from tests.support import CLAUDE, ask, conversing, launch
from tui.workspace import open_workspace

SEARCH = Reply(calls=[Call("web_search", {"query": "ggplot2"})])


def searched(content):
    events = [
        {"type": "message_start", "message": {"usage": {"input_tokens": 9_000}}},
        {
            "type": "content_block_start",
            "index": 0,
            "content_block": {"type": "web_search_tool_result", "content": content},
        },
        {"type": "message_delta", "delta": {"stop_reason": "pause_turn"}, "usage": {"output_tokens": 9}},
        {"type": "message_stop"},
    ]
    return Raw("".join(f"event: {each['type']}\ndata: {json.dumps(each)}\n\n" for each in events).encode())


FOUND = searched([{"url": "https://a.example/", "title": "Plots", "encrypted_content": "Eo4D"}])


@needs_shared_data
@pytest.mark.parametrize(
    ("model", "recording", "tokens", "hit"),
    [
        (CLAUDE, "anthropic", 19_523, "https://rpkg.net/package/ggplot2\n... 0.5.1 (2007-06-10"),
        ("openai:gpt-6.2-sol", "openai-responses", 17_248, "RDocumentation\nhttps://www.rdocumentation.org"),
    ],
)
async def test_only_the_hits_of_a_recorded_search_are_kept_and_its_fee_is_billed(
    server, model, recording, tokens, hit
):
    server.script = [SEARCH, Raw((DATA / f"services/web-search/{recording}.sse").read_bytes()), "In 2014."]
    async with conversing(server, model=model, search="provider") as conversation:
        await ask(conversation, "When?")
        record = conversation.log.requests[1][1]
        assert (record.purpose, record.model, record.usage.input) == (
            "search",
            conversation.summary_model,
            tokens,
        )
    assert record.cost == pytest.approx(price(record.model, record.usage) + 0.01)
    _, search, last = server.received
    assert search.body["tools"][0]["type"].startswith("web_search") and search.messages == [
        ("user", "ggplot2")
    ]
    assert hit in last.messages[-1][1] and "encrypted" not in str(last.body)


async def test_a_search_that_failed_is_no_empty_result_and_has_no_fee(server):
    server.script = [SEARCH, searched({"error_code": "too_many_requests"})]
    async with conversing(server, model=CLAUDE, search="provider") as conversation:
        await ask(conversation, "When?")
        assert "too_many_requests" in conversation.log.result("r1").text
        assert conversation.log.requests[1][1].searches == 0


async def test_searches_stop_short_of_the_cap_and_leave_enough_to_answer(server):
    many = Reply(calls=[Call("web_search", {"query": f"q{n}"}) for n in range(12)])
    server.script = lambda got: (
        FOUND if "type" in got.body["tools"][0] else "Done." if server.received[1:] else many
    )
    async with conversing(server, model=CLAUDE, search="provider", max_cost=0.12) as conversation:
        await ask(conversation, "When?")
        records = [record for _, record in conversation.log.requests]
        assert 0 < sum(record.searches for record in records) < 12
        assert sum(record.cost for record in records) <= 0.12 and conversation.log.turns[0].answer == "Done."


@pytest.mark.parametrize(("decision", "paid"), [("always", 2), ("no", 0), (None, 0)])
async def test_when_the_free_search_fails_the_paid_one_is_offered_once(
    server, web, monkeypatch, decision, paid
):
    FakeSearch(web, monkeypatch).pages, offers = [], []
    twice = Reply(calls=[Call("web_search", {"query": query}) for query in "ab"])
    server.script = [twice, *[FOUND] * paid]

    async def answer(proposal):
        offers.append(proposal)
        return decision

    async with open_workspace(launch(server, CLAUDE, search="auto"), print) as workspace:
        workspace.servers.consent.ask = answer if decision else None
        await ask(conversation := await workspace.first_conversation(), "When?")
    assert len(server.received) == 2 + paid
    if decision:
        assert len(offers) == 1 and "costs about $0.0" in offers[0].reasons[1]
    else:
        assert "--search provider" in conversation.log.result("r1").text
