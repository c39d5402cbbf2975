"""The two tools that stand for a large set of MCP tools, as they appear in a log."""

import json

from agent.history.messages import ToolCall
from agent.text.unicode import mended

FIND_TOOLS = "find_tools"
CALL_TOOL = "call_tool"


def unwrapped(call: ToolCall) -> ToolCall:
    """The call that a `call_tool` stands for. Any other call is itself."""
    given = call.parsed() if call.name == CALL_TOOL else None
    if not given or not isinstance(name := given.pop("name", None), str):
        return call
    arguments = given.get("arguments", given) or {}  # a small model writes them beside the name, or as text
    text = arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False)
    return ToolCall(call.id, mended(name.strip()), mended(text))
