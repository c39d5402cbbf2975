"""Actions on whole turns and conversations."""

import asyncio
import re
from pathlib import Path

from agent.errors import SatchelError
from agent.history.entries import Notice
from agent.history.turns import Turn
from agent.loop import resume_turn
from agent.sending.role import Role
from agent.steering.undoing import undo
from store.conversations import Listing
from tui.chat.controller import Controller
from tui.parsing import path_from, whole_number
from tui.safe_text import printable
from tui.saving import form_of, save


def _turn(chat: Controller, number: str = "") -> Turn:
    turns = chat.conversation.log.turns
    if not turns:
        raise SatchelError("This conversation has no turn yet.", "Ask a question first.")
    if number and whole_number(number, 1) > len(turns):
        raise SatchelError(f"There is no turn {number}.", f"This conversation has {len(turns)}.")
    return turns[whole_number(number) - 1 if number else -1]


async def _retry(chat: Controller, _: str) -> None:
    chat.look_at(chat.lead)
    chat.send(_turn(chat).question.text, replace_last=True)


async def _undo(chat: Controller, _: str) -> None:
    chat.runner.require_idle()
    await undo(chat.lead, Notice("This answer is back. /undo again brings back the other."))


async def _continue(chat: Controller, _: str) -> None:
    chat.look_at(chat.lead)
    turn = _turn(chat)
    if turn.steps and turn.steps[-1].reply.ending == "max_tokens" and turn.answer:
        chat.send("Go on from exactly where you stopped.")  # the whole of it would be cut off again
    else:
        chat.run(lambda: resume_turn(Role(chat.lead)))


async def _edit(chat: Controller, _: str) -> None:
    from tui.screens.dialogs import Edit

    chat.runner.require_idle()
    chat.look_at(chat.lead)
    dialog = Edit("Edit the last question", _turn(chat).question.text, "Ask again")
    if text := await chat.view.ask(dialog):
        chat.send(text, replace_last=True)


async def _copy(chat: Controller, number: str) -> None:
    turn = _turn(chat, number)
    if not turn.answer:
        raise SatchelError(f"Turn {turn.number} has no answer to copy.")
    chat.view.app.copy_to_clipboard(printable(turn.answer))
    chat.view.say(f"Copied the answer of turn {turn.number}.")


async def _goto(chat: Controller, number: str) -> None:
    chat.view.transcript.scroll_to_turn(_turn(chat, number).number)


async def _new(chat: Controller, _: str) -> None:
    chat.runner.require_idle()
    chat.open(chat.workspace.start(chat.lead.choices))


async def _open(chat: Controller, listing: Listing) -> None:
    if not chat.workspace.is_open(listing):
        chat.runner.require_idle()
        await chat.startup.libraries()
        chat.open(await chat.workspace.resume(listing, chat.lead.choices))


async def _chats(chat: Controller, _: str) -> None:
    from tui.screens.chats import Chats

    async def before_deleting(listing: Listing) -> None:
        if chat.workspace.is_open(listing):
            await _new(chat, "")

    listing = await chat.view.ask(Chats(chat.workspace, before_deleting))
    if listing:
        await _open(chat, listing)


async def _rename(chat: Controller, title: str) -> None:
    from tui.screens.dialogs import Ask

    journal, workspace = chat.lead.journal, chat.workspace
    if not journal.is_stored:
        raise SatchelError("This conversation has not begun.", "Ask a question first.")
    if wanted := title or await chat.view.ask(Ask("Rename", value=journal.title)):
        await workspace.rename((await workspace.conversations.find(journal.id)).key, wanted)


async def _fork(chat: Controller, number: str) -> None:
    chat.runner.require_idle()
    chat.look_at(chat.lead)
    lead, turn = chat.lead, _turn(chat, number)
    await _open(chat, await chat.workspace.conversations.fork(lead.journal.title, lead.log, turn.number))
    chat.view.say(f"This is a copy, up to turn {turn.number}. Ctrl+L has the original.")


async def _export(chat: Controller, wanted: str) -> None:
    from store.exporting import export

    _turn(chat)
    journal, form = chat.conversation.journal, form_of(wanted or "md")
    if form is None:
        raise SatchelError(
            f"{wanted!r} is not a kind of export.", "Give md, json, csv, or a file that ends so."
        )
    path = path_from(wanted) if "." in wanted else _unused_name(journal.title, form)
    text = await asyncio.to_thread(export, chat.conversation.log, journal.title, journal.created, form)
    chat.view.say(f"Saved {await asyncio.to_thread(save, path, text, overwrite=False)}")


def _unused_name(title: str, ending: str) -> Path:
    stem = "-".join(re.findall(r"\w+", title.lower()))[:48] or "conversation"
    names = (Path(f"{stem}{f'-{number}' * (number > 1)}.{ending}") for number in range(1, 10_000))
    return next(path for path in names if not path.exists())


async def _sources(chat: Controller, _: str) -> None:
    from tui.screens.sources import Sources

    chat.view.app.push_screen(Sources(chat.conversation.log, chat.startup.indexing_report))


ACTIONS = {
    "retry": _retry,
    "edit": _edit,
    "undo": _undo,
    "continue": _continue,
    "copy": _copy,
    "goto": _goto,
    "new": _new,
    "chats": _chats,
    "rename": _rename,
    "fork": _fork,
    "export": _export,
    "sources": _sources,
}
