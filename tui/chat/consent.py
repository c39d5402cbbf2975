"""Puts a tool's request to run before the user, and takes it away again if the turn is stopped."""

from agent.tools.consent import Decision, Proposal
from tui.chat.view import View


async def ask_consent(view: View, proposal: Proposal) -> Decision:
    from tui.screens.consent import AskConsent

    return await view.ask(AskConsent(proposal)) or "no"
