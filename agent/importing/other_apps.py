"""Recognises the logs that Satchel cannot read, so that they are refused by name rather than misread."""

from collections.abc import Iterable, Iterator

from agent.errors import SatchelError
from agent.history.messages import Json

WHAT_IS_READ = (
    "Satchel reads only its own exports, and JSON with `messages` in OpenAI's or Anthropic's API form."
)
_CODEX_KINDS = ("session_meta", "response_item", "event_msg", "turn_context", "compacted")
_CODEX_EVENTS = ("thread.started", "turn.started", "item.completed")  # of `codex exec --json`
_CLAUDE_CODE_FIELDS = {"parentUuid", "leafUuid", "isSidechain", "parent_tool_use_id", "pastedContents"}


def refuse_other_apps(values: Iterable[object]) -> None:
    """`values` are a file's JSON values: one, or one a line. `jq -s .` may have put them in a list."""
    if app := next(filter(None, map(_app, _records(values))), None):
        raise SatchelError(f"This is a log of {app}, in a format of its own.", WHAT_IS_READ)


def _records(values: Iterable[object]) -> Iterator[Json]:
    for value in values:
        if isinstance(value, list):
            yield from _records(value)
        elif isinstance(value, dict):
            yield value


def _app(record: Json) -> str | None:
    kind = record.get("type")
    if "messages" in record or "role" in record:
        return None
    if isinstance(record.get("mapping"), dict):
        return "ChatGPT"
    if "chat_messages" in record:
        return "Claude.ai"
    if (kind in _CODEX_KINDS and "payload" in record) or kind in _CODEX_EVENTS or "record_type" in record:
        return "Codex"
    if _CLAUDE_CODE_FIELDS & record.keys() or (kind in ("user", "assistant") and "message" in record):
        return "Claude Code"
    return None
