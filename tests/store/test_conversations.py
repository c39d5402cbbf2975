import json

import pytest

from agent.accounting.ledger import Ledger
from agent.analysis.under_all import UnderAll
from agent.errors import SatchelError
from agent.history.entries import Summary
from agent.history.manifests import traces
from agent.providers.base import TextDelta
from agent.settings import Access, Choices
from agent.steering.actions import choose, toggle
from store.conversations import Conversations
from store.database import StoreError, open_database
from store.exporting import export
from store.importing import read_conversation
from tests.fakes.server import Reply
from tests.scripted import ask_until, check_log, entries, researcher, researching
from tests.support import CLAUDE, GPT, ask


@pytest.fixture
async def stored():
    async with open_database(print) as database:
        yield Conversations(database)


async def test_a_live_conversation_reads_back_equal_from_its_export(server, stored, tmp_path):
    async with researching(server, model=CLAUDE, policy="summary", budget=1_000, ceiling=4_000) as chat:
        await ask(chat, "moth: 400 30")
        await ask(chat, "wasp: 80")
        await ask(chat, "newt: 80", replace_last=True)
        await toggle(chat, "pin", 0, "r2")
        await toggle(chat, "drop", 0, "r4")
        server.script = [Reply("Half an", ending="hang")]
        await ask_until(chat, "Stop", lambda event: isinstance(event, TextDelta))
        server.script = researcher
        choose(chat, policy="stub", model=GPT)
        await ask(chat, "toad: 10")
    forms = {sent.form for trace in traces(chat.log.requests) for sent in trace.sent}
    assert forms >= {"cut", "stub", "summary", "dropped"}
    path = tmp_path / "export.json"
    path.write_text(export(chat.log, "Title", 1.0, "json"), encoding="utf-8")
    listing = await stored.add("Copy", read_conversation(path).entries)
    assert (await stored.read(listing)).entries == [
        e.stripped() if isinstance(e, Access) else e for e in chat.log.entries
    ]
    assert listing.turns == 4

    path.write_text(path.read_text().replace(json.dumps(entries(chat, Choices)[0].policy), '"psychic"'))
    with pytest.raises(SatchelError, match="policy 'psychic'"):
        read_conversation(path)


async def test_the_database_grows_with_content_and_not_with_requests(server):
    async def bytes_in_use():
        [(size,)] = await chat.journal._database.rows(
            "SELECT (page_count - freelist_count) * page_size"
            " FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
        )
        return size

    async with researching(server, policy="all") as chat:
        await ask(chat, "moth: 3000")
        size = await bytes_in_use()
        for _ in range(20):
            await ask(chat, "And?")
        assert await bytes_in_use() - size < 20 * 2_000 < size / 5
    assert len(chat.log.requests[-1][1].manifest) == 3


async def test_a_fork_goes_its_own_way_and_has_cost_nothing_yet(server, stored):
    async with researching(server, model=GPT, policy="summary", budget=1_000) as original:
        for topic in ("moth", "wasp", "newt"):
            await ask(original, f"{topic}: 80")
    listing = await stored.fork("Title", original.log, 2)
    assert (listing.turns, listing.cost) == (2, 0)
    async with researching(server, resume=listing.id) as fork:
        ledger, under_all = Ledger(), UnderAll()
        ledger.catch_up(fork.log)
        under_all.catch_up(fork.log)
        assert (ledger.spent, under_all.cost) == (0, 0)
        assert [summary.through for summary in entries(fork, Summary)] == [1]
        await ask(fork, "toad: 1")
    check_log(fork.log)
    assert "newt" not in str(server.received[-1].messages)
    assert (await stored.read(await stored.find(original.journal.id))).entries == original.log.entries


async def test_deleting_leaves_no_trace_of_the_text_in_any_file(server, stored, own_home):
    async with researching(server) as kept:
        await ask(kept, "moth: 300")
    async with researching(server, policy="summary", budget=1_000) as chat:
        await ask(chat, "zyzzyvaqux: 300")
        await ask(chat, "And?")
        listing = await stored.find()
        with pytest.raises(StoreError, match="open in another"):
            await stored.delete(listing)

    def files_that_hold_it():
        return [path for path in own_home.rglob("*") if path.is_file() and b"zyvaqux" in path.read_bytes()]

    assert [each.id for each in await stored.search("zyzzyvaqux")] == [listing.id]
    await stored.delete(listing)
    assert [each.id for each in await stored.search("survey")] == [kept.journal.id]
    assert files_that_hold_it() == []
