import pytest

from agent.errors import SatchelError
from agent.planning.planner import plan_request
from agent.policies import POLICIES
from agent.steering.actions import choose, toggle
from tests.scripted import notices, researching, tool_texts
from tests.support import ask, prose

TOPICS = ("moth", "wasp", "newt")


async def three_turns(chat):
    for topic in TOPICS:
        await ask(chat, f"{topic}: 100")


def preview(chat, **choices):
    choose(chat, **choices)
    return plan_request(chat.situation("And?"))


def forms(chat, **choices):
    plan = preview(chat, **choices)
    return [plan.form_of(outcome.position)[0] for outcome in chat.log.outcomes.values()]


async def test_each_policy_sends_what_it_says_and_switching_back_restores_everything(server):
    async with researching(server, policy="all") as chat:
        await three_turns(chat)
        whole, stored, asked = (
            preview(chat, policy="all").request,
            list(chat.log.entries),
            len(server.received),
        )
        assert forms(chat, policy="window", budget=4_000) == ["dropped", "whole", "whole"]
        assert forms(chat, policy="stub") == ["stub", "stub", "whole"]
        assert forms(chat, policy="stub", keep_turns=2) == ["stub", "whole", "whole"]
        assert forms(chat, policy="summary") == ["summary", "summary", "whole"]
        assert forms(chat, policy="evidence") == ["receipt"] * 3
        assert "drops r3" in preview(chat, policy="window", budget=500).warnings[0]
        assert preview(chat, policy="all").request == whole
        assert (chat.log.entries, len(server.received)) == (stored, asked)


@pytest.mark.parametrize("policy", POLICIES)
async def test_pins_go_whole_and_drops_stay_out_under_every_policy(server, policy):
    async with researching(server, policy="all", budget=300, keep_turns=0) as chat:
        await three_turns(chat)
        await toggle(chat, "pin", 0, "r1")
        await toggle(chat, "drop", 2, None)
        await toggle(chat, "drop", 0, "r3")
        choose(chat, policy=policy)
        server.received.clear()
        await ask(chat, "And?")
        assert prose("moth", 100) in tool_texts(server.received[-1])
        everything = str([each.messages for each in server.received])  # the summariser's request too
        assert "wasp" not in everything
        assert "The newt survey" not in everything

        await toggle(chat, "drop", 2, None)
        await toggle(chat, "drop", 0, "r3")
        assert forms(chat, policy="all") == ["whole"] * 3
    assert server.rejections == []


async def test_a_pin_that_cannot_fit_is_explained_and_the_turn_is_answered(server):
    async with researching(server, ceiling=3_000) as chat:
        await ask(chat, "moth: 400")
        await toggle(chat, "pin", 1, None)
        await ask(chat, "And?")
    assert "The pin on turn 1 cannot hold" in notices(chat)
    assert server.received[-1].usage.input <= 3_000


async def test_dropping_what_the_summary_covers_says_that_it_is_still_there(server):
    async with researching(server, policy="summary", budget=1_000) as chat:
        await three_turns(chat)
        await toggle(chat, "drop", 1, None)
    assert "The summary already covers turn 1" in notices(chat)


@pytest.mark.parametrize(("turn", "result_id"), [(0, None), (2, None), (1, "r9")])
async def test_only_what_exists_can_be_pinned(server, turn, result_id):
    async with researching(server) as chat:
        await ask(chat, "moth: 1")
        with pytest.raises(SatchelError, match="There is no"):
            await toggle(chat, "pin", turn, result_id)
