"""A page or a search that one worker has, or is getting, is not fetched again for another."""

import asyncio
from collections import defaultdict

from agent.conversation import Conversation
from agent.history.entries import Result
from agent.history.log import Log
from agent.history.messages import ToolCall

_SHARED = ("fetch_page", "web_search")


class Sharing:
    def __init__(self, lead: Log) -> None:
        self._lead = lead
        self._got: dict[str, Result] = {}  # a moment before it is in a log
        self._getting: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def run(self, worker: Conversation, call: ToolCall, result_id: str) -> Result:
        if (key := _key(call)) is None or _find(key, worker.log):
            return await worker.toolbox.run(call, result_id)
        async with self._getting[key]:
            if known := self._got.get(key) or self._logged(key):
                is_whole = str((call.parsed() or {}).get("full")).lower() == "true"
                return known.named(result_id, call=call, is_wanted_whole=is_whole)
            result = await worker.toolbox.run(call, result_id)
            if not result.is_error:
                self._got[key] = result
            return result

    def _logged(self, key: str) -> Result | None:
        """Only this run's: an earlier run's copy may be out of date."""
        logs = (self._lead.workers.get(task.worker) for task in self._lead.turns[-1].tasks)
        return next((result for log in logs if log and (result := _find(key, log))), None)


def _find(key: str, log: Log) -> Result | None:
    results = (outcome.result for outcome in log.outcomes.values())
    return next((result for result in results if not result.is_error and _key(result.call) == key), None)


def _key(call: ToolCall) -> str | None:
    """What to look for in a page, and how much of it to show, do not change what is fetched."""
    if call.name not in _SHARED or not (arguments := call.parsed()):
        return None
    ignored = ("query", "full") if call.name == "fetch_page" else ()
    return repr([call.name, *sorted((k, str(v).strip()) for k, v in arguments.items() if k not in ignored)])
