"""One worker: a turn in a conversation of its own, under its share of the cap."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from agent.accounting.limits import WORKER_HISTORY
from agent.conversation import Conversation
from agent.history.entries import Interjection, Result, Setup
from agent.history.messages import ToolCall, ToolOutput
from agent.history.runs import Cap
from agent.loop import resume_turn, take_turn
from agent.planning.planner import plan_request
from agent.research import briefs
from agent.research.sharing import Sharing
from agent.research.status import is_written
from agent.sending.role import Role
from agent.spending.run_funds import NOTES

_FULL = 0.55  # of the room: with more results than this, the next step's might be cut


class Worker(Role):
    answers_the_user = False
    answer_tokens = NOTES
    longest_reply = 18_000  # with room to think
    largest_history = WORKER_HISTORY
    answer_now = briefs.WRITE_NOTES

    def __init__(self, conversation: Conversation, sharing: Sharing) -> None:
        super().__init__(conversation)
        self._sharing = sharing

    def setup(self) -> Setup:
        return worker_setup(self.conversation.fresh_setup)

    async def run(self, call: ToolCall, result_id: str) -> Result:
        return await self._sharing.run(self.conversation, call, result_id)

    async def reminder(self) -> Interjection | None:
        return await asyncio.to_thread(self._make_room)

    def _make_room(self) -> Interjection | None:
        """The ceiling would cut all results alike, and lose evidence, and the cache at each step."""
        situation = self.conversation.situation()
        turn, room = situation.turns[-1], min(WORKER_HISTORY, situation.limits.ceiling)
        if not isinstance(turn.items()[-1].message, ToolOutput):
            return None
        is_full = plan_request(situation).estimate.tool_results > _FULL * room
        return Interjection(briefs.MAKE_ROOM, "satchel", makes_room=True) if is_full else None

    async def work(self, assignment: str, cap: Cap, attached: Sequence[Result]) -> None:
        """Starts, or goes on from where it was interrupted."""
        turns = self.conversation.log.turns
        if not turns:
            await take_turn(self, assignment, then=[cap], attached=attached)
        elif not is_written(turns[-1]):
            await resume_turn(self, cap)


def worker_setup(setup: Setup) -> Setup:
    return replace(setup, instructions=f"{setup.instructions}\n{briefs.WORKER}")
