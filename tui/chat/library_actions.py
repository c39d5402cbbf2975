"""`/library` and `/keep`."""

from dataclasses import replace

from agent.errors import SatchelError
from tui.chat.controller import Action, Controller
from tui.figures import counted
from tui.mentions import mention
from tui.parsing import path_from, whole_number
from tui.safe_text import one_line


async def _library(chat: Controller, typed: str) -> None:
    from store.documents.editing import add_paths
    from tui.screens.library import LibraryScreen

    if path := typed.removeprefix("add ").strip():
        await add_paths(chat.workspace.library, [path_from(path)])
    await chat.startup.libraries()
    had_documents = chat.lead.access.has_library
    if entry := await chat.view.ask(LibraryScreen(chat.workspace)):
        chat.view.give_back(f"{mention(entry.item.path)} ")
    if chat.workspace.has_documents and chat.workspace.launch.settings.library and not had_documents:
        if chat.lead.log.turns:
            chat.view.say("A new conversation (Ctrl+N) can search the library.")
        else:
            chat.workspace.change_access(chat.lead, replace(chat.lead.access, has_library=True))


async def _keep(chat: Controller, typed: str) -> None:
    """Without an argument: what the transcript's cursor is on, or else the last answer."""
    from store.documents.keeping import keep_answer, keep_result

    log, library = chat.conversation.log.snapshot(), chat.workspace.library
    typed, corpus = typed.lower().removeprefix("turn").strip(), chat.workspace.documents(chat.lead)
    number, result_id = chat.view.transcript.cursor_target or (len(log.turns), None)
    if typed:
        number, result_id = (0, typed) if typed[0] in "rw" else (whole_number(typed), None)
    if result_id:
        kept = await keep_result(library, corpus, log, result_id)
        what = one_line(kept[0].title or kept[0].url, 80) if len(kept) == 1 else counted(len(kept), "source")
    elif 1 <= number <= len(log.turns):
        kept = await keep_answer(library, corpus, log, log.turns[number - 1])
        what = f"the answer of turn {number}, with {counted(len(kept) - 1, 'source')}"
    else:
        raise SatchelError(f"There is no turn {number}." if typed else "There is nothing to keep yet.")
    await chat.workspace.recount_library()
    chat.view.say(f"Kept in the library, for later conversations: {what}.")


ACTIONS: dict[str, Action] = {"library": _library, "keep": _keep}
