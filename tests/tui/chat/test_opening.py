from contextlib import asynccontextmanager

from textual import events

from tests.support import launch
from tests.tui.driving import Driver
from tui.chat.app import Satchel
from tui.chat.screen import Chat
from tui.workspace import open_workspace


@asynccontextmanager
async def opening(server, size=(140, 45), **remembered):
    """The app on its first screen, and a function that opens the chat."""
    async with open_workspace(launch(server), print) as workspace:
        workspace.remembered |= remembered
        app = Satchel(None, "compat:small")
        app.chat = chat = Chat(workspace, await workspace.first_conversation())
        async with app.run_test(size=size) as pilot:
            try:
                yield Driver(pilot), lambda: app.open(chat)
            finally:
                await chat.close()


async def test_typing_shows_at_once_and_the_stored_draft_waits_its_turn(server):
    async with opening(server, draft="Weirs: ") as (chat, open_chat):
        await chat.press(*"[b]whyy", "backspace")
        await chat.see("small", "[b]why ")
        await open_chat()
        await chat.press("?")
        await chat.see("[b]why?")
        assert "Weirs" not in chat.text


async def test_the_prompt_does_not_move_when_the_chat_opens(server):
    for size in ((140, 45), (80, 24)):
        async with opening(server, size) as (chat, open_chat):
            before = chat.app.opening.query_one("#first-prompt").region
            await open_chat()
            await chat.see("What shall we look into?")
            assert chat.chat.composer.region == before


async def test_other_keys_wait_for_the_chat_and_keep_their_order(server):
    server.script = ["Because."]
    async with opening(server) as (chat, open_chat):
        await chat.press(*"Wy", "left", "h", "end")
        chat.app.post_message(events.Paste(" weirs?"))
        await chat.press("enter", *"And")
        await open_chat()
        await chat.see("Because.")
        assert chat.log.turns[0].question.text == "Why weirs?"
        assert chat.chat.composer.text == "And"


async def test_quitting_does_not_wait_for_the_chat(server):
    async with opening(server) as (chat, _):
        await chat.press(*"Why", "f1", *"?", "ctrl+q")
        assert chat.app.return_code == 0
        assert chat.app.opening.unsent == "Why?"


async def test_quitting_before_the_chat_shows_keeps_the_stored_draft(server):
    async with open_workspace(launch(server), print) as workspace:
        await workspace.preferences.set("draft", "Weirs")
    async with opening(server) as (chat, _):
        await chat.press("ctrl+c")
        assert chat.app.return_code == 0
    async with open_workspace(launch(server), print) as workspace:
        assert workspace.remembered["draft"] == "Weirs"
