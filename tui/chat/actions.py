"""Finds the action behind a command, and holds the ones that concern the app itself."""

import difflib

from agent.errors import SatchelError
from tui import commands
from tui.chat import (
    context_actions,
    conversation_actions,
    docs_action,
    export_action,
    library_actions,
    mcp_actions,
    model_actions,
    research_actions,
    table_actions,
    verify_action,
)
from tui.chat.controller import Action, Controller


async def perform(chat: Controller, text: str) -> None:
    name, argument = commands.parse(text) or ("", "")
    if name not in ACTIONS:
        starts = [each for each in ACTIONS if each.startswith(name)]
        if name and len(starts) != 1:
            chat.view.give_back(text)
            close = starts or difflib.get_close_matches(name, ACTIONS, 1)
            raise SatchelError(
                f"There is no command /{name}.", f"Did you mean /{close[0]}?" if close else "F1 lists them."
            )
        name = starts[0] if name else "help"
    await ACTIONS[name](chat, argument)


async def _help(chat: Controller, _: str) -> None:
    from tui.screens.help import Help

    Help(chat.workspace.launch.keys).open(chat.view.transcript)


async def _stop(chat: Controller, worker: str) -> None:
    if worker:
        await research_actions.stop_worker(chat, worker)
    elif chat.conversation is chat.lead and chat.lead.background.is_busy and not chat.runner.is_busy:
        await chat.lead.background.stop()
        chat.view.say("Stopped the judge.")
    elif chat.conversation is chat.lead:
        await chat.stop()
    else:
        chat.look_at(chat.lead)


async def _theme(chat: Controller, name: str) -> None:
    if not name:
        chat.view.app.search_themes()
    elif name.lower() in chat.view.app.available_themes:
        chat.view.app.theme = name.lower()
    else:
        raise SatchelError(f"There is no theme named {name!r}.", "/theme alone lists them.")


async def _sidebar(chat: Controller, _: str) -> None:
    chat.view.toggle_sidebar()


async def _quit(chat: Controller, _: str) -> None:
    chat.view.app.exit()


ACTIONS: dict[str, Action] = {
    "help": _help,
    "stop": _stop,
    "theme": _theme,
    "sidebar": _sidebar,
    "quit": _quit,
    "model": model_actions.choose_model,
    "effort": model_actions.choose_effort,
    "docs": docs_action.add_folder,
    "export": export_action.export,
    "verify": verify_action.verify,
    "mend": verify_action.mend,
    "research": research_actions.start,
    "table": table_actions.table,
    "worker": research_actions.watch,
    "write-up": research_actions.write_up,
    **context_actions.ACTIONS,
    **conversation_actions.ACTIONS,
    **library_actions.ACTIONS,
    **mcp_actions.ACTIONS,
}
