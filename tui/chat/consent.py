"""Puts a tool's request to run before the user, and takes it away again if the turn is stopped."""

import asyncio

from agent.tools.mcp.consent import Decision, Proposal
from tui.chat.view import View


async def ask_consent(view: View, proposal: Proposal) -> Decision:
    from tui.screens.consent import AskConsent

    dialog = AskConsent(proposal)
    answer: asyncio.Future[Decision | None] = asyncio.Future()
    view.app.push_screen(dialog, lambda decision: None if answer.done() else answer.set_result(decision))
    try:
        return await answer or "no"
    except asyncio.CancelledError:
        if view.app.is_running and dialog.is_active:
            dialog.dismiss(None)
        raise
