"""Actions on whole turns and conversations."""

from agent.errors import SatchelError
from agent.history.entries import Notice
from agent.history.turns import Turn
from agent.loop import resume_turn
from agent.sending.role import Role
from agent.steering.undoing import undo
from store.conversations import Listing
from tui.chat import research_actions, table_actions
from tui.chat.controller import Controller
from tui.parsing import whole_number
from tui.safe_text import printable


def _turn(chat: Controller, number: str = "") -> Turn:
    turns = chat.conversation.log.turns
    if not turns:
        raise SatchelError("This conversation has no turn yet.", "Ask a question first.")
    if number and whole_number(number, 1) > len(turns):
        raise SatchelError(f"There is no turn {number}.", f"This conversation has {len(turns)}.")
    return turns[whole_number(number) - 1 if number else -1]


async def _retry(chat: Controller, _: str) -> None:
    chat.look_at(chat.lead)
    if table := _turn(chat).table:
        await table_actions.propose(chat, table.columns, table.scope, replace_last=True, afresh=True)
    else:
        await _ask_again(chat, _turn(chat).question.text)


async def _ask_again(chat: Controller, text: str) -> None:
    if _turn(chat).research:
        await research_actions.start(chat, text, replace_last=True)
    else:
        chat.send(text, replace_last=True)


async def _undo(chat: Controller, _: str) -> None:
    chat.runner.require_idle()
    await undo(chat.lead, Notice("This answer is back. /undo again brings back the other."))


async def _continue(chat: Controller, _: str) -> None:
    chat.look_at(chat.lead)
    turn = _turn(chat)
    if turn.steps and turn.steps[-1].reply.ending == "max_tokens" and turn.answer:
        chat.send("Go on from exactly where you stopped.")  # the whole of it would be cut off again
    elif turn.table:
        await table_actions.go_on(chat, turn.number, turn.table)
    elif turn.research:
        research_actions.resume(chat, turn.research.worker_model)
    else:
        chat.run(lambda: resume_turn(Role(chat.lead)))


async def _edit(chat: Controller, _: str) -> None:
    from tui.screens.dialogs import Edit

    chat.runner.require_idle()
    chat.look_at(chat.lead)
    turn = _turn(chat)
    if turn.table:
        await table_actions.go_on(chat, turn.number, turn.table)
    elif text := await chat.view.ask(Edit("Edit the last question", turn.question.text, "Ask again")):
        await _ask_again(chat, text)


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


async def _claims(chat: Controller, number: str) -> None:
    from tui.screens.claims import Claims

    turn = _turn(chat, number)
    if not (turn.end and turn.end.claims):
        raise SatchelError(f"The answer of turn {turn.number} cites nothing.", "F8 lists what was read.")
    Claims(chat.conversation.log, turn.number).open(chat.view.transcript)


async def _open_result(chat: Controller, name: str) -> None:
    from tui.screens.reader import result_reader
    from tui.viewing import open_images

    log = chat.conversation.log
    if not (result := log.result(name.lower() or next(reversed(log.outcomes), ""))):
        raise SatchelError(
            f"There is no result {name[:20]}".strip() + ".", "Each tool call shows its result's id."
        )
    if result.images:
        await open_images(chat.view.app, chat.conversation, result)
    else:
        result_reader(result).open(chat.view.transcript)


async def _sources(chat: Controller, _: str) -> None:
    from tui.screens.sources import Sources

    Sources(chat.conversation.log, chat.startup.indexing_report).open(chat.view.transcript)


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
    "claims": _claims,
    "open": _open_result,
    "sources": _sources,
}
