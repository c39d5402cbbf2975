"""`/docs`: adds a folder of documents without a restart."""

import asyncio
from dataclasses import replace
from pathlib import Path

from agent.errors import SatchelError
from tui.access import resolved
from tui.chat.controller import Controller
from tui.chat.setup_price import next_request, price_of_change
from tui.parsing import path_from


async def add_folder(chat: Controller, text: str) -> None:
    conversation, library = chat.lead, chat.workspace.documents(chat.lead)
    if not text:
        known = ", ".join([*library.folders, *(["your library"] if library.library else [])]) or "no folder"
        chat.view.say(f"The model can search {known}. /docs DIR adds one.")
        return
    if not (folder := path_from(text)).is_dir():
        remedy = "Write @ before a file's path to attach it." if folder.exists() else ""
        raise SatchelError(f"{text} is not a folder.", remedy)

    if any(Path(resolved(folder)).is_relative_to(each) for each in library.folders):
        chat.view.say(f"The model could search {text} already.")
        return

    async def add() -> None:
        before = await asyncio.to_thread(next_request, conversation) if conversation.choices.model else None
        access = conversation.access
        chat.workspace.change_access(
            conversation, replace(access, folders=(*access.folders, resolved(folder)))
        )
        chat.startup.index(anew=True)
        await chat.startup.ready()  # the instructions name the documents
        setup = conversation.fresh_setup
        if conversation.log.turns:
            await conversation.record(conversation.access, setup)
        price = await asyncio.to_thread(price_of_change, conversation, before, setup) if before else ""
        chat.view.say(f"The model can now search {text}.\n{price}".strip())

    chat.run(add)
