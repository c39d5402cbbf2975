"""A turn that is hurried, added to while it runs, or continued."""

import pytest

from agent.errors import SatchelError
from agent.events import Sending
from agent.loop import resume_turn, run_turn
from agent.sending.role import Role
from tests.fakes.server import Reply
from tests.scripted import check_log, fetch, researching
from tests.support import CLAUDE, COMPAT, GPT, ask


@pytest.mark.parametrize("model", [CLAUDE, GPT, COMPAT])
async def test_a_turn_cut_short_is_told_so_in_words_and_goes_on_with_what_it_read(server, model):
    server.script = [Reply(calls=[fetch(3)]), "Half.", Reply(calls=[fetch(4, "wasp")]), "Whole."]
    async with researching(server, model=model, max_steps=2) as chat:
        await ask(chat, "Count them.")
        assert "say what is still open" in server.received[-1].messages[-1][1]
        await resume_turn(Role(chat))
        assert server.received[2].tools_allowed
    assert ([turn.answer for turn in chat.log.turns], list(chat.log.outcomes)) == (["Whole."], ["r1", "r2"])
    assert server.rejections == []
    check_log(chat.log)


async def test_a_finished_turn_has_nothing_to_go_on_with(server):
    async with researching(server) as chat:
        await ask(chat, "Hi")
        with pytest.raises(SatchelError, match="nothing to go on with"):
            await resume_turn(Role(chat))
    assert len(server.received) == 1


@pytest.mark.parametrize("model", [CLAUDE, GPT, COMPAT])
async def test_a_message_typed_during_a_turn_goes_with_its_next_step(server, model):
    async with researching(server, model=model) as chat:
        async for event in run_turn(chat, "moth: 3"):
            if isinstance(event, Sending) and event.plan.step == 1:
                chat.queue("In French, please.")
    assert server.received[1].messages[-1] == ("user", "In French, please.")
    assert (len(chat.log.turns), chat.queued, server.rejections) == (1, (), [])
