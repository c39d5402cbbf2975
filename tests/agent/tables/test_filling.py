import asyncio
from dataclasses import replace
from random import Random

import pytest

from agent.accounting.prices import price
from agent.analysis.recording import recorded
from agent.analysis.replay import replay
from agent.errors import SatchelError
from agent.history.forking import forked
from agent.history.log import Log
from agent.history.tables import RowChange, Scope
from agent.spending.account import OutOfMoney
from agent.steering.undoing import undo
from agent.tables.filling import correct
from tests.fakes import web as fake_web
from tests.fakes.server import Call, HttpError, Reply, rate_limit
from tests.scripted import check_log
from tests.scripted_table import columns_in, name_in, papers, reader, row, tabulating
from tests.support import CLAUDE, GPT, ask

SIZE, PLACE = "Sample size", "Place"


async def test_each_document_gets_one_request_and_only_new_cells_are_bought(server, tmp_path):
    server.script, folder = reader, papers(tmp_path / "papers", 2)
    async with tabulating(server, folder) as run:
        assert await run.fill(SIZE, "Funder") == [
            [("400", "confirmed"), ("", "not_reported")],
            [("401", "confirmed"), ("", "not_reported")],
        ]
        assert [each.messages[0][1].count("We enrolled") for each in server.received] == [1, 1]
        (folder / "p0.txt").rename(folder / "a.txt")
        (folder / "p1.txt").write_text("We enrolled 9 adults.")
        assert [cells[0][0] for cells in await run.fill("sample SIZE", PLACE)] == ["400", ""]
        asked = {name_in(each): columns_in(each) for each in server.received[2:]}
        assert asked == {"a.txt": [PLACE], "p1.txt": ["sample SIZE", PLACE]}
    check_log(run.log)


async def test_a_failed_cell_is_asked_for_once_more_and_a_failed_document_keeps_its_row(server, tmp_path):
    def script(received):
        is_again = "failed its check" in received.messages[0][1]
        return {
            "p0.txt": reader(received) if is_again else row((SIZE, "999", "We enrolled 400 adults.")),
            "p1.txt": row((SIZE, "7", "We enrolled 7 adults.")),
            "p2.txt": HttpError(400, "Blocked."),
            "p3.txt": "I would rather talk.",
        }[name_in(received)]

    server.script, folder = script, papers(tmp_path / "papers", 4, sentences=400)
    (folder / "q.pdf").write_text("%PDF-1.4 broken")
    (folder / "program.exe").write_bytes(b"\0\1")
    async with tabulating(server, folder) as run:
        assert await run.fill(SIZE) == [[("400", "confirmed")], [("7", "wrong")], [None], [None], [None]]
        assert sorted(map(name_in, server.received)) == [f"p{at}.txt" for at in (0, 0, 1, 1, 2, 3, 3)]
        assert [bool(each.failure) for each in run.table.rows] == [False, False, True, True, True]
        first, again = (each.usage.input for each in server.received if name_in(each) == "p0.txt")
        assert again < first / 2
        server.script = reader
        assert [cells[0] for cells in await run.fill(SIZE)][1:4] == [
            ("7", "wrong"),
            ("402", "confirmed"),
            ("403", "confirmed"),
        ]


async def test_a_document_that_does_not_fit_goes_as_excerpts_and_its_silence_says_so(server, tmp_path):
    server.script, server.window = reader, 8_000
    async with tabulating(server, papers(tmp_path / "papers", 1, sentences=900)) as run:
        assert (await run.fill(PLACE, "Trial funder"))[0][0] == ("Oslo", "confirmed")
        assert "Not reported in the part that was read" in run.log.turns[-1].answer
    assert server.rejections == []


async def test_a_stop_keeps_the_finished_rows_and_a_rate_limit_loses_none(server, tmp_path):
    server.script = lambda got: reader(got) if name_in(got) < "p2" else Reply("…", ending="hang")
    async with tabulating(server, papers(tmp_path / "papers", 4)) as run:
        filling = asyncio.create_task(run.fill(SIZE))
        while sum(isinstance(each, RowChange) for each in run.log.entries) < 2:
            await asyncio.sleep(0.01)
        filling.cancel()
        await asyncio.wait([filling])
        assert run.table.waiting == 2
        refusals, server.received = [rate_limit(0)] * 7, []
        server.script = lambda got: refusals.pop() if refusals else reader(got)
        await run.fill(SIZE, replace_last=True)
        assert ({*map(name_in, server.received)}, run.table.waiting) == ({"p2.txt", "p3.txt"}, 0)
        await undo(run.conversation)
        assert run.table.waiting == 2
    check_log(run.log)


async def test_a_fault_of_the_service_ends_the_table_early(server, tmp_path):
    server.script = lambda got: HttpError(401, "Bad key.")
    async with tabulating(server, papers(tmp_path / "papers", 12)) as run:
        with pytest.raises(SatchelError, match="key"):
            await run.fill(SIZE)
    assert run.table.waiting > 0


async def test_the_chat_cites_through_a_table_and_hears_of_corrections_without_the_papers(server, tmp_path):
    server.script = lambda got: (
        reader(got) if name_in(got) == "p0.txt" else row((SIZE, "77", "We enrolled 401 adults."))
    )
    async with tabulating(server, papers(tmp_path / "papers", 2), model=CLAUDE) as run:
        await run.fill(SIZE)
        server.script = [
            "They enrolled 400 adults [1]. They enrolled 77 adults [2].\n\n[1] p0.txt\n[2] p1.txt"
        ]
        await ask(run.conversation, "Which is larger?")
        assert [each.status for each in run.log.turns[-1].end.claims] == ["matched", "unmatched"]
        await correct(run.conversation, 1, 1, SIZE, "401")
        await ask(run.conversation, "And now?")
        sent = str(server.received[-1].messages)
        assert "400 ✓" in sent and "p1.txt, Sample size: 401" in sent and "moth" not in sent
        assert Log(forked(run.log, 1)[0]).turns[0].table == run.table
        *_, replayed = replay(
            recorded(run.log, run.conversation.choices, run.conversation.models), "stub", None
        )
        assert len(replayed.first_requests) == 3
        assert (await run.fill(SIZE))[1] == [("401", "corrected")]
    assert server.rejections == []


async def test_a_table_can_be_of_what_the_conversation_has_read(server, web, tmp_path):
    web.routes["/a"] = fake_web.Reply(b"We enrolled 52 adults.", "text/plain")
    server.script = [Reply(calls=[Call("fetch_page", {"url": web.url("/a")})]), "Read."]
    async with tabulating(server, tmp_path) as run:
        await ask(run.conversation, f"Read {web.url('/a')}")
        server.script, run.scope = reader, Scope()
        assert await run.fill(SIZE) == await run.fill(SIZE) == [[("52", "confirmed")]]
    assert len(server.received) == 3


@pytest.mark.parametrize("seed", range(3))
async def test_no_table_passes_its_cap_by_the_fakes_own_ledger(server, tmp_path, monkeypatch, seed):
    monkeypatch.setattr("agent.sending.billed_request.FIRST_BACKOFF", 0)
    random, model = Random(seed), (CLAUDE, GPT)[seed % 2]
    server.thirst, cap = random.uniform(1, 1.4), random.uniform(0.1, 0.4)

    def script(received):
        reply = random.choice([reader(received), row((SIZE, "1", "Made up."))])
        ending = random.choice(["complete", "complete", "broken", "error"])
        return replace(
            reply, unseen=random.choice([0, 3_000, 50_000]), ending=ending, usage=random.random() < 0.8
        )

    server.script = script
    async with tabulating(server, papers(tmp_path / "papers", 25, sentences=100), model=model) as run:
        with pytest.raises(OutOfMoney, match="no finished row is bought again"):
            await run.fill(SIZE, cap=[cap])
    assert 0 < sum(price(model, each.usage) for each in server.received if each.usage) <= cap
    check_log(run.log)
