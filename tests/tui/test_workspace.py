import asyncio

import pytest

from agent.errors import SatchelError
from tests.fakes.server import Reply
from tests.support import ask, launch
from tui.workspace import open_workspace


async def test_conversations_live_side_by_side_each_with_its_own_journal_and_lock(server):
    server.script = lambda received: Reply(f"Of {received.messages[0][1][:4]}.", delay=0.01)
    async with open_workspace(launch(server), print) as ours, open_workspace(launch(server), print) as theirs:
        choices = ours.launch.choices
        moth, wasp = ours.start(choices), ours.start(choices)
        await asyncio.gather(ask(moth, "moth"), ask(wasp, "wasp"))
        listings = [await theirs.conversations.find(each.journal.id) for each in (moth, wasp)]
        for listing in listings:
            with pytest.raises(SatchelError, match="another Satchel"):
                await theirs.resume(listing, choices)
        ours.close(moth)
        assert (await theirs.resume(listings[0], choices)).log.turns[0].answer == "Of moth."
        await ask(wasp, "And?")
        assert [turn.answer for turn in (await theirs.conversations.read(listings[1])).turns] == [
            "Of wasp."
        ] * 2
