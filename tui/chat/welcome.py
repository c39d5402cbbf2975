"""What an empty conversation shows."""

from textual.content import Content

from agent.conversation import Conversation
from tui.widgets.rows import MUTED

_REACH = {
    "search_docs": "your documents",
    "web_search": "the web",
    "sql_query": "your database",
    "fetch_page": "any page that you name",
}
_KEYS = (
    ("F2–F6", "choose what each request carries"),
    ("Ctrl+R", "read exactly what is sent"),
    ("Ctrl+L", "go back to a conversation"),
    ("F1", "see every key and command"),
)


def welcome(conversation: Conversation) -> Content:
    tools = {schema.name for schema in conversation.toolbox.schemas}
    *others, last = (place for tool, place in _REACH.items() if tool in tools)
    reach = f"{', '.join(others)} and {last}" if others else last
    keys = (Content.assemble((f"{key:<8}", "$text-primary"), (meaning, MUTED)) for key, meaning in _KEYS)
    opening = Content.assemble(
        ("What shall we look into?\n", "bold"), (f"Satchel can read {reach}.\n", MUTED)
    )
    return Content("\n").join([opening, *keys])
