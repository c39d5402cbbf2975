"""Whole turns, through the real adapters and the store."""

import asyncio
import json

import pytest

from agent.history.entries import Result, Setup
from agent.loop import resume_turn
from agent.policies import POLICIES
from agent.research.lead import Lead
from agent.sending.role import Role
from tests.fakes.mcp_server import WEIR, entry, recorded
from tests.fakes.server import Call, Reply
from tests.scripted import SUMMARY, entries, notices, tool_texts
from tests.scripted_run import is_worker, running
from tests.support import CLAUDE, GPT, ask, conversing


def caller(received):
    """A question is a tool's name and its arguments."""
    if not received.tools:
        return SUMMARY
    role, text = received.messages[-1]
    name, _, arguments = text.partition("\n")[0].partition(" ")
    if role == "user" and arguments.startswith("{"):
        return Reply(calls=[Call(name, json.JSONDecoder().raw_decode(arguments)[0])])
    return f"{WEIR[:-1]} [1].\n\n[1] rivers/weir.md"


@pytest.mark.parametrize("model", [CLAUDE, GPT])
async def test_a_result_is_excerpted_cited_recalled_and_opens_without_its_server(server, rig, model):
    server.script = caller
    async with conversing(server, model=model, mcp_tables={"notes": rig.notes(), "bad": {}}) as chat:
        await ask(chat, 'notes__read_note {"path": "rivers/weir.md"} How wide is the weir at Marlow?')
        (sent,), result = tool_texts(server.received[-1]), chat.log.outcomes["r1"].result
        assert WEIR in sent and len(sent) < len(result.text) / 5
        assert [claim.status for claim in chat.log.turns[0].end.claims] == ["matched"]
        assert "bad is not running" in notices(chat)
    async with conversing(server, model=model, resume="") as after:
        assert [each.name for each in after.log.setup.servers] == ["notes"]
        await ask(after, 'recall {"query": "Marlow weir"}')
        assert WEIR in after.log.outcomes["r2"].result.text
        assert "notes is not configured now" in notices(after)
    assert server.rejections == []


@pytest.mark.parametrize("policy", POLICIES)
async def test_a_found_tool_works_in_later_turns_and_the_tool_list_never_changes(server, rig, policy):
    server.script = caller
    tables = {"notes": rig.notes(100)}
    async with conversing(
        server, model=CLAUDE, policy=policy, budget=400, keep_turns=0, mcp_tables=tables
    ) as chat:
        await ask(chat, 'find_tools {"query": "count moths"}')
        await ask(chat, "Thanks.")
        await ask(chat, 'call_tool {"name": "notes__survey_7", "arguments": {"text": "a"}}')
        assert chat.log.outcomes["r2"].result.text == "Done: a"
        assert len(entries(chat, Setup)) == 1
    assert server.rejections == []


async def test_a_retry_does_not_write_again(server, rig):
    server.script = caller
    async with conversing(server, mcp_tables={"notes": rig.notes()}, allow_tool=("notes__add_note",)) as chat:
        await ask(chat, 'notes__add_note {"text": "a"}')
        for _ in range(2):
            await ask(chat, 'notes__add_note {"text": "a"}', replace_last=True)
            text = entries(chat, Result)[-1].text
            assert text.count("Not run again") == 1 and text.endswith("Done: a")
        await ask(chat, 'notes__add_note {"text": "a, reworded"}', replace_last=True)
        assert "may have run notes__add_note already" in entries(chat, Result)[-1].text
        assert len(rig.recorded("call")) == 1
        await ask(chat, 'notes__add_note {"text": "a"}')  # a new question is the user's own wish
        assert len(rig.recorded("call")) == 2


async def test_a_resumed_turn_does_not_write_again_even_if_the_model_asks(server, rig):
    write = Reply(calls=[Call("notes__add_slowly", {"text": "a"})])
    server.script = [write, write, "Done."]
    options = {"mcp_tables": {"notes": rig.notes()}, "allow_tool": ("notes__add_slowly",)}
    async with conversing(server, **options) as chat:
        turn = asyncio.create_task(ask(chat, "Note it."))
        await rig.until(lambda: rig.recorded("call"))
        turn.cancel()
        await asyncio.wait([turn])
    async with conversing(server, resume="", **options) as after:
        await resume_turn(Role(after))
        assert "may have run" in entries(after, Result)[-1].text
    assert len(rig.recorded("call")) == 1


async def test_a_retried_run_does_not_repeat_what_its_worker_did(server, tmp_path):
    def script(received):
        if len(received.messages) > 1:
            return "Done."
        call = (
            Call("notes__add_note", {"text": "a"})
            if is_worker(received)
            else Call("delegate", {"task": "Note"})
        )
        return Reply(calls=[call])

    server.script, record = script, tmp_path / "record"
    async with running(server, mcp_tables={"notes": entry(record)}, allow_tool=("notes__add_note",)) as run:
        await run.research("Note it.")
        await Lead(run.conversation, run.workspace.worker).research("Note it.", replace_last=True)
    assert len(recorded(record, "call")) == 1
    assert run.log.workers["w2"].outcomes["r1"].result.is_repeat
