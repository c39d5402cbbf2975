"""A page or a search that one worker has, or is getting, is not fetched again for another."""

import asyncio
from collections import defaultdict

from agent.conversation import Conversation
from agent.history.entries import Result
from agent.history.log import Log
from agent.history.messages import ToolCall
from agent.tools.base import Traits


class Sharing:
    def __init__(self, lead: Log) -> None:
        self._lead = lead
        self._got: dict[str, Result] = {}  # a moment before it is in a log
        self._getting: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def run(self, worker: Conversation, call: ToolCall, result_id: str) -> Result:
        traits = worker.toolbox.traits.get(call.name, Traits())
        key = _key(call, traits)
        if not (traits.is_shared and call.parsed()) or _find(key, traits, worker.log):
            return await worker.toolbox.run(call, result_id)
        async with self._getting[key]:
            if known := self._got.get(key) or self._logged(key, traits):
                is_whole = str((call.parsed() or {}).get("full")).lower() == "true"
                return known.named(result_id, call=call, is_wanted_whole=is_whole)
            result = await worker.toolbox.run(call, result_id)
            if not result.is_error:
                self._got[key] = result
            return result

    def _logged(self, key: str, traits: Traits) -> Result | None:
        """Only this run's: an earlier run's copy may be out of date."""
        logs = (self._lead.workers.get(task.worker) for task in self._lead.turns[-1].tasks)
        return next((result for log in logs if log and (result := _find(key, traits, log))), None)


def _find(key: str, traits: Traits, log: Log) -> Result | None:
    results = (outcome.result for outcome in log.outcomes.values())
    return next((each for each in results if not each.is_error and _key(each.call, traits) == key), None)


def _key(call: ToolCall, traits: Traits) -> str:
    arguments = (call.parsed() or {}).items()
    got = sorted((name, str(value).strip()) for name, value in arguments if name not in traits.view_arguments)
    return repr([call.name, *got])
