"""Actions on whole turns and conversations."""

import asyncio
import re
from pathlib import Path

from agent.errors import SatchelError
from agent.history.turns import Turn
from store.conversations import Listing
from tui.chat.screen import Chat
from tui.parsing import path_from, whole_number
from tui.safe_text import printable
from tui.saving import form_of, save


def _turn(chat: Chat, number: str = "") -> Turn:
    turns = chat.conversation.log.turns
    if not turns:
        raise SatchelError("This conversation has no turn yet.", "Ask a question first.")
    if number and whole_number(number, 1) > len(turns):
        raise SatchelError(f"There is no turn {number}.", f"This conversation has {len(turns)}.")
    return turns[whole_number(number) - 1 if number else -1]


async def _retry(chat: Chat, _: str) -> None:
    chat.send(_turn(chat).question.text, replace_last=True)


async def _edit(chat: Chat, _: str) -> None:
    from tui.screens.dialogs import Edit

    chat.runner.require_idle()
    dialog = Edit("Edit the last question", _turn(chat).question.text, "Ask again")
    if text := await dialog.answer(chat):
        chat.send(text, replace_last=True)


async def _copy(chat: Chat, number: str) -> None:
    turn = _turn(chat, number)
    if not turn.answer:
        raise SatchelError(f"Turn {turn.number} has no answer to copy.")
    chat.app.copy_to_clipboard(printable(turn.answer))
    chat.say(f"Copied the answer of turn {turn.number}.")


async def _goto(chat: Chat, number: str) -> None:
    chat.transcript.scroll_to_turn(_turn(chat, number).number)


async def _new(chat: Chat, _: str) -> None:
    chat.runner.require_idle()
    chat.open(chat.workspace.start(chat.conversation.choices))


async def _open(chat: Chat, listing: Listing) -> None:
    if listing.key != chat.workspace.journal.key:
        chat.runner.require_idle()
        await chat.startup.libraries()
        chat.open(await chat.workspace.resume(listing, chat.conversation.choices))


async def _chats(chat: Chat, _: str) -> None:
    from tui.screens.chats import Chats

    async def before_deleting(listing: Listing) -> None:
        if listing.key == chat.workspace.journal.key:
            await _new(chat, "")

    listing = await Chats(chat.workspace, before_deleting).answer(chat)
    chat.show_figures()  # the title may have changed
    if listing:
        await _open(chat, listing)


async def _rename(chat: Chat, title: str) -> None:
    from tui.screens.dialogs import Ask

    journal = chat.workspace.journal
    if journal.key is None:
        raise SatchelError("This conversation has not begun.", "Ask a question first.")
    if wanted := title or await Ask("Rename", value=journal.title).answer(chat):
        await chat.workspace.rename(journal.key, wanted)
        chat.show_figures()


async def _fork(chat: Chat, number: str) -> None:
    chat.runner.require_idle()
    workspace, turn = chat.workspace, _turn(chat, number)
    await _open(
        chat, await workspace.conversations.fork(workspace.journal.title, chat.conversation.log, turn.number)
    )
    chat.say(f"This is a copy, up to turn {turn.number}. Ctrl+L has the original.")


async def _export(chat: Chat, wanted: str) -> None:
    from store.exporting import export

    _turn(chat)
    journal, form = chat.workspace.journal, form_of(wanted or "md")
    if form is None:
        raise SatchelError(
            f"{wanted!r} is not a kind of export.", "Give md, json, csv, or a file that ends so."
        )
    path = path_from(wanted) if "." in wanted else _unused_name(journal.title, form)
    text = await asyncio.to_thread(export, chat.conversation.log, journal.title, journal.created, form)
    chat.say(f"Saved {await asyncio.to_thread(save, path, text, overwrite=False)}")


def _unused_name(title: str, ending: str) -> Path:
    stem = "-".join(re.findall(r"\w+", title.lower()))[:48] or "conversation"
    names = (Path(f"{stem}{f'-{number}' * (number > 1)}.{ending}") for number in range(1, 10_000))
    return next(path for path in names if not path.exists())


async def _sources(chat: Chat, _: str) -> None:
    from tui.screens.sources import Sources

    chat.app.push_screen(Sources(chat.conversation.log, chat.startup.indexing_report))


ACTIONS = {
    "retry": _retry,
    "edit": _edit,
    "copy": _copy,
    "goto": _goto,
    "new": _new,
    "chats": _chats,
    "rename": _rename,
    "fork": _fork,
    "export": _export,
    "sources": _sources,
}
