"""What an empty conversation shows."""

from collections.abc import Mapping

from textual.content import Content

from agent.conversation import Conversation
from tui.commands import key_for
from tui.widgets.rows import MUTED

_KEYS = (
    ("policy", "change what each request carries"),
    ("request", "read exactly what is sent"),
    ("chats", "go back to a conversation"),
    ("help", "see every key and command"),
)
_COMMANDS = (
    ("/library", "add your papers once, for every conversation"),
    ("/table", "ask each paper the same questions"),
    ("/research", "start a longer run that ends in a report"),
)


def welcome(conversation: Conversation, rebound: Mapping[str, str]) -> Content:
    places = [traits.reach for traits in conversation.toolbox.traits.values() if traits.reach]
    *others, last = places or ["the files that you attach"]
    reach = f"{', '.join(others)} and {last}" if others else last
    keys = (
        Content.assemble((f"{key_for(name, rebound):<10}", "$text-primary"), (meaning, MUTED))
        for name, meaning in _KEYS
    )
    opening = Content.assemble(
        ("What shall we look into?\n", "bold"), (f"Satchel can read {reach}.\n", MUTED)
    )
    commands = (
        Content.assemble((f"{name:<10}", "$text-primary"), (meaning, MUTED)) for name, meaning in _COMMANDS
    )
    return Content("\n").join([opening, *keys, Content(), *commands])
