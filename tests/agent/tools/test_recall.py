import re

import pytest

from agent.errors import ToolError
from agent.history.entries import Question, Steer, Withdrawal
from agent.history.log import Log
from agent.research.lead import Lead
from agent.text.tokens import count
from agent.tools.attachment import read_attachment
from agent.tools.recall import Recall
from store import passages
from store.database import Database
from tests.agent.embedding.thesaurus import Thesaurus, english
from tests.agent.evidence.samples import URL, add_turn, buried, filler, page, result
from tests.agent.retrieval.listening import reader
from tests.fakes.server import Call, Reply
from tests.fakes.web import Reply as Page
from tests.support import ask, conversing, launch
from tui.workspace import open_workspace

NEEDLE = "The lighthouse keeper earned 412 crowns."


@pytest.fixture
async def recall_of(tmp_path):
    database = await Database.open(tmp_path / "test.db")

    async def build(log, limit=1500, **fields):
        async with database.transaction() as connection:
            for position, entry in enumerate(log.entries):
                await passages.insert(connection, 1, passages.prepare(position, entry))
        tool = Recall(reader(log, limit, **fields), passages.Passages(database, lambda: 1))

        async def recall(**arguments):
            text = (await tool.run(arguments)).text
            assert count(text) <= limit
            return text

        return recall

    yield build
    await database.close()


@pytest.mark.parametrize("limit", [150, 1500])
async def test_a_passage_comes_with_its_id_source_and_offset(recall_of, limit):
    whole = buried(NEEDLE)
    recall = await recall_of(add_turn(Log(), "Read", [page(whole)]), limit)
    found = await recall(query="lighthouse keepers by the river")
    assert found.startswith(f"[r1, offset {whole.index(NEEDLE)}: Annual report {URL}]\n{NEEDLE}")


async def test_dialogue_and_text_without_spaces_are_found(recall_of):
    recall = await recall_of(add_turn(Log(), "My cat is Biscuit", answer="万里长城有两万公里。"))
    assert "turn 1, the user" in await recall(query="cat")
    assert "两万公里" in await recall(query="长城有多长？")


async def test_what_was_withdrawn_dropped_recalled_or_just_asked_is_not_found(recall_of):
    log = add_turn(Log(), "One", [page("zebra"), result("zebra", id="r2", tool="recall")])
    log.append(Steer(1, "r1", "drop"))
    add_turn(log, "zebra", [page("zebra", id="r3")], "zebra").append(Steer(2, None, "drop"))
    add_turn(log, "zebra", [page("zebra", id="r4")], "zebra").append(Withdrawal())
    log.append(Question("zebra"))
    recall = await recall_of(log)
    assert "zebra" not in await recall(query="zebra")
    for result_id in ("r1", "r3", "r4"):
        with pytest.raises(ToolError, match=result_id):
            await recall(id=result_id)


async def test_an_id_confines_the_search(recall_of):
    recall = await recall_of(add_turn(Log(), "Read", [page("red zebra"), page("blue zebra", id="r2")]))
    found = await recall(query="zebra", id="R2")
    assert "blue" in found and "red" not in found


async def test_paging_returns_every_character_once(recall_of):
    whole = filler(12) + "长城" * 400
    recall = await recall_of(add_turn(Log(), "Read", [page(whole)]), 300)
    read, offset = "", ["0"]
    while offset:
        body, _, last = (await recall(id="r1", offset=int(offset[0]))).partition("\n")[2].rpartition("\n")
        read, offset = read + body, re.findall(r"offset (\d+)", last)
    assert read == whole


@pytest.mark.parametrize(
    "arguments", [{}, {"id": "r1", "offset": 99}, {"id": "r1", "offset": -1}, {"id": "r9"}]
)
async def test_a_bad_call_is_explained(recall_of, arguments):
    recall = await recall_of(add_turn(Log(), "Read", [page("Text.")]))
    with pytest.raises(ToolError, match=r"query|5 characters|ids: r1"):
        await recall(**arguments)


@pytest.mark.parametrize("within", [{}, {"id": "r1"}])
async def test_a_passage_is_found_by_its_meaning(recall_of, within):
    log = add_turn(Log(), "Read", [page(english(40, NEEDLE)), page(english(9), id="r2")])
    found = await (await recall_of(log, embedder=Thesaurus()))(query="beacon wages", **within)
    assert found.partition("\n")[2].startswith(NEEDLE)


async def test_a_query_that_repeats_an_earlier_question_still_finds_its_source(recall_of):
    question, needle = "What are the wages of the man at the beacon?", "The keeper earned 412 crowns."
    log = add_turn(Log(), question, [page(english(40, needle))])
    found = await (await recall_of(log, embedder=Thesaurus()))(query=question)
    assert question in found and needle in found


@pytest.mark.parametrize("within", [{}, {"id": "r1"}])
async def test_a_weak_match_is_said_to_be_weak(recall_of, within):
    recall = await recall_of(add_turn(Log(), "Read", [page(buried(NEEDLE))]))
    assert "weakly" in await recall(query="dialects spoken among Baltic amber traders, crowns", **within)
    assert "weakly" not in await recall(query="lighthouse keeper", **within)


async def test_an_attached_file_is_reached_in_a_later_turn(server, tmp_path):
    (path := tmp_path / "notes.md").write_text(buried(NEEDLE))
    server.script = ["Read.", Reply(calls=[Call("recall", {"query": "lighthouse"})]), "412."]
    async with conversing(server) as conversation:
        await ask(conversation, "Keep this", attached=[await read_attachment(path, path.name)])
        await ask(conversation, "And the keeper?")
    assert re.match(rf"\[r1, offset \d+: .*notes\.md\]\n{NEEDLE}", server.received[-1].messages[-1][1])


async def test_a_workers_page_is_reached_after_the_run_is_reopened(server, web):
    web.routes["/"] = Page(buried(NEEDLE).encode(), "text/plain")
    server.script = [
        Reply(calls=[Call("delegate", {"task": "Read it"})]),
        Reply(calls=[Call("fetch_page", {"url": web.url("/")})]),
        "Notes.",
        "Report.",
        Reply(calls=[Call("recall", {"query": "lighthouse"})]),
        Reply(calls=[Call("recall", {"id": "w1.r1", "offset": 0})]),
        "412.",
    ]
    async with open_workspace(launch(server), print) as workspace:
        await Lead(await workspace.first_conversation(), workspace.worker).research("What is there?")
    async with conversing(server, resume="") as conversation:
        await ask(conversation, "And the keeper?")
    found, opening = [text for role, text in server.received[-1].messages if role == "tool"][-2:]
    assert found.startswith("[w1.r1, offset ") and NEEDLE in found
    assert opening.startswith("[w1.r1, offset 0")
