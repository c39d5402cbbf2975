"""`/mcp`: shows the servers, and switches one on or off at a shown price."""

import asyncio
from functools import partial

from agent.conversation import Conversation
from agent.errors import SatchelError
from agent.events import Changed
from agent.tools.mcp.server import Server
from tui.chat.controller import Action, Controller
from tui.chat.setup_price import next_request, price_of_change


async def _mcp(chat: Controller, text: str) -> None:
    from tui.screens.servers import ServersScreen

    servers = {server.name.lower(): server for server in chat.lead.toolbox.mcp.running}
    if not servers:
        raise SatchelError(
            "No MCP server is configured.", "Start Satchel with --mcp FILE, or add [mcp.NAME] to config.toml."
        )
    await chat.startup.libraries()
    match text.lower().split():
        case []:
            ServersScreen(chat.lead, partial(_switch, chat)).open(chat.view.transcript)
        case [name] if name in servers:
            await _switch(chat, servers[name].name)
        case [name, ("on" | "off") as state] | [("on" | "off") as state, name] if name in servers:
            await _switch(chat, servers[name].name, state == "on")
        case _:
            raise SatchelError("Write /mcp NAME on or /mcp NAME off.", f"The servers: {', '.join(servers)}.")


async def _switch(chat: Controller, name: str, is_on: bool | None = None) -> None:
    from tui.screens.dialogs import Confirm

    conversation, offer = chat.lead, chat.lead.toolbox.mcp
    has_changed = offer.has_changed(name)
    is_on = (has_changed or not offer.is_on(name)) if is_on is None else is_on
    state = "on" if is_on else "off"
    if is_on == offer.is_on(name) and not has_changed:
        chat.view.say(f"{name} is {state} already.")
        return
    chat.runner.require_idle()
    if is_on:
        await _require_tools(offer.running[name])
    price = await asyncio.to_thread(_price, conversation, name, is_on)
    question = f"Take the new tools of {name}?" if has_changed and is_on else f"Switch {name} {state}?"
    if await chat.view.ask(Confirm(question, price)):
        chat.runner.require_idle()
        offer.switch(name, is_on)
        conversation.announce(Changed())


async def _require_tools(server: Server) -> None:
    server.start()
    await server.settled()
    if not server.tools:
        raise SatchelError(f"The MCP server {server.name} offers no tools.", server.problem)


def _price(conversation: Conversation, name: str, is_on: bool) -> str:
    setup = conversation.setup_for(conversation.toolbox.switched(name, is_on))
    return price_of_change(conversation, next_request(conversation), setup)


ACTIONS: dict[str, Action] = {"mcp": _mcp}
