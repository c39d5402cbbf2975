"""The last check: every API rejects a call without a result, or a result without its call."""

from collections.abc import Iterable, Iterator

from agent.history.messages import AssistantMessage, ToolOutput
from agent.history.turns import Item

NO_RESULT = "[No result.]"


def paired(items: Iterable[Item]) -> Iterator[Item]:
    """Leaves out orphaned results, and stands in for missing ones, as when a preview meets a running call."""
    waiting: dict[str, Item] = {}
    for item in items:
        message = item.message
        if isinstance(message, ToolOutput):
            if waiting.pop(message.call_id, None):
                yield item
            continue
        yield from _stand_ins(waiting)
        waiting = {call.id: item for call in message.calls} if isinstance(message, AssistantMessage) else {}
        yield item
    yield from _stand_ins(waiting)


def _stand_ins(waiting: dict[str, Item]) -> Iterator[Item]:
    for call_id, reply in waiting.items():
        yield Item(reply.position, reply.turn, "stub", ToolOutput(call_id, NO_RESULT, is_error=True))
