"""Makes a history that any model wrote, or an import brought, acceptable to every API."""

import hashlib
import json
import re

from agent.history.blobs import Image
from agent.history.messages import AssistantMessage, Json, ToolCall
from agent.history.request import Request
from agent.providers.bodies.tool_names import ToolNames
from agent.providers.services import Api, service_of

_PLAIN_ID = re.compile(r"[a-zA-Z0-9_-]{1,64}")


def never_blank(text: str) -> str:
    return "(empty)" if is_blank(text) else text


def is_blank(text: str) -> bool:
    return not text or text.isspace()


def is_silent(message: AssistantMessage) -> bool:
    return not message.calls and is_blank(message.text)


def arguments_object(call: ToolCall) -> Json:
    """Malformed arguments go back wrapped, so that the model sees its mistake and no server chokes on it."""
    parsed = _strictly_parsed(call)
    return {"malformed_arguments": call.arguments} if parsed is None else parsed


def arguments_text(call: ToolCall) -> str:
    if call.arguments and _strictly_parsed(call) is not None:
        return call.arguments
    return json.dumps(arguments_object(call), ensure_ascii=False)


def _strictly_parsed(call: ToolCall) -> Json | None:
    parsed = call.parsed()
    try:
        json.dumps(parsed, allow_nan=False)  # Python reads NaN and 1e999, which JSON cannot carry
    except (ValueError, RecursionError):
        return None
    return parsed


def native_blocks(message: AssistantMessage, api: Api, calls: list[ToolCall]) -> tuple[Json, ...]:
    """The reply as it came, if it came from this API with the ids and names that its `calls` now have."""
    if message.native is None or service_of(message.native.model).api != api:
        return ()
    blocks = message.native.blocks
    written = [
        (block.get("call_id", block.get("id")), block.get("name"))
        for block in blocks
        if block["type"] in ("tool_use", "function_call")
    ]
    return blocks if written == [(call.id, call.name) for call in calls] else ()


class CallIds:
    """Gives the calls of one request valid, unique ids.

    An id depends only on the calls before it, so a request that grows keeps its cached prefix.
    """

    def __init__(self, names: ToolNames) -> None:
        self._names = names
        self._sent: set[str] = set()
        self._latest: dict[str, str] = {}
        self._repeats: dict[str, int] = {}

    def rename(self, message: AssistantMessage, keep: re.Pattern[str] = _PLAIN_ID) -> list[ToolCall]:
        """The message's calls as they go out. Ids that match `keep` stay, unless they are taken."""
        return [
            ToolCall(self._assign(call.id, keep), self._names.sent(call.name), call.arguments)
            for call in message.calls
        ]

    def answering(self, call_id: str) -> str:
        return self._latest[call_id]

    def _assign(self, logged: str, keep: re.Pattern[str]) -> str:
        sent = logged if keep.fullmatch(logged) else ""
        while not sent or sent in self._sent:
            repeat = self._repeats[logged] = self._repeats.get(logged, 0) + 1
            # Nine alphanumerics is the one form that every server takes.
            sent = hashlib.sha256(f"{repeat} {logged!a}".encode()).hexdigest()[:9]
        self._sent.add(sent)
        self._latest[logged] = sent
        return sent


def data_url(image: Image, request: Request) -> str:
    return f"data:{image.media_type};base64,{request.image_data[image.blob.hash]}"
