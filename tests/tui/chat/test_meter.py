"""Random conversations, after which every screen must give the same figure for the same thing."""

import re
from dataclasses import replace
from random import Random

import pytest

from agent.accounting.ledger import Ledger
from agent.analysis.recording import recorded
from agent.analysis.replay import replay
from agent.text.money import dollars
from agent.tools.toolbox import Toolbox
from tests.fakes.server import Reply
from tests.scripted import Pages, researcher
from tests.scripted_run import crew
from tests.support import CLAUDE, GPT
from tests.tui.driving import chatting
from tui.cli.turn_json import report_json
from tui.figures import compact


def figures(pattern, text):
    return [int(each.replace(",", "")) for each in re.findall(pattern, text)]


@pytest.mark.parametrize("seed", range(4))
async def test_every_screen_agrees(server, seed):
    random, has_usage = Random(seed), seed % 2 == 0
    model = random.choice([CLAUDE, GPT] if seed < 3 else ["openai:gpt-4o"])

    def script(received):
        reply = crew(received) if "delegate" in received.tools else researcher(received)
        return replace(Reply(reply) if isinstance(reply, str) else reply, usage=has_usage)

    server.script = script
    async with chatting(
        server, model=model, size=(150, 90), policy=random.choice(["evidence", "stub"])
    ) as ui:
        chat = ui.chat.conversation
        chat.toolbox = Toolbox([Pages()])
        await ui.ask(f"moth: {random.randint(5, 60)} {random.randint(5, 60)}")
        await ui.forecast()
        assert "all would be" not in ui.lines[0], "nothing was cut"
        await ui.press(random.choice(["f2", "f3", "f4", "f6"]))
        await ui.ask(f"wasp: {random.randint(5, 400)}")
        await ui.press("f2")
        plan = (await ui.forecast()).plan
        await ui.see("Next request")

        records, screen = [record for _, record in chat.log.requests], ui.text
        printed = report_json(chat, chat.log.turns, chat.log.all_requests, None)["requests"]
        assert Ledger.of(records).shown() in ui.lines[0]
        assert dollars(sum(each["cost"] for each in printed)) in ui.lines[0]
        for number in (1, 2):
            own = [each for each in printed if each["turn"] == number]
            sent = [each["usage"]["input"] if has_usage else each["estimate"]["total"] for each in own]
            assert f"{sum(sent):,} in" in screen and all(f"{tokens:,}" in screen for tokens in sent)
            assert Ledger.of(each for each in records if each.turn == number).shown() in screen
        results = figures(r"r\d · ~([\d,]+) tokens", screen)
        assert figures(r"Tool results +~([\d,]+)", screen) == [pytest.approx(sum(results), abs=len(results))]

        await ui.press("ctrl+r")
        await ui.see(f"~{plan.estimate.total:,} estimated", *(f"~{compact(tokens)}" for tokens in results))
        await ui.press("escape", "ctrl+g")
        await ui.see("The header's figure for all")
        *_, under_all = replay(recorded(chat.log, chat.choices, chat.models), "all", None)
        assert ui.chat.forecaster.under_all.cost == pytest.approx(under_all.warm, rel=0.15)
        await ui.press("escape")

        await ui.enter("/new")
        await ui.see("What shall we look into?")
        await ui.enter("/research toad 5")
        await ui.see("Spent so far")
        await ui.forecast()
        spent = Ledger.of(record for _, record in ui.log.requests).shown()
        assert f"Spent so far: {spent}." in ui.text
