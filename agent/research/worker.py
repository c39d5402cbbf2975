"""One worker: a turn in a conversation of its own, under its share of the cap."""

from dataclasses import replace

from agent.conversation import Conversation
from agent.history.entries import Result, Setup
from agent.history.messages import ToolCall
from agent.history.runs import Cap
from agent.loop import resume_turn, take_turn
from agent.research import briefs
from agent.research.funding import NOTES
from agent.research.sharing import Sharing
from agent.research.standing import is_written
from agent.sending.role import Role

LARGEST_HISTORY = 32_000  # tokens: past this, a long request costs more than a recall would


class Worker(Role):
    answers_the_user = False
    answer_tokens = NOTES
    longest_reply = 6_000  # with room to think
    largest_history = LARGEST_HISTORY
    answer_now = briefs.WRITE_NOTES

    def __init__(self, conversation: Conversation, sharing: Sharing) -> None:
        super().__init__(conversation)
        self._sharing = sharing

    def setup(self) -> Setup:
        return worker_setup(self.conversation.fresh_setup)

    async def run(self, call: ToolCall, result_id: str) -> Result:
        return await self._sharing.run(self.conversation, call, result_id)

    async def work(self, assignment: str, cap: Cap) -> None:
        """Starts, or goes on from where it was interrupted."""
        turns = self.conversation.log.turns
        if not turns:
            await take_turn(self, assignment, then=[cap])
        elif not is_written(turns[-1]):
            await resume_turn(self, cap)


def worker_setup(setup: Setup) -> Setup:
    return replace(setup, instructions=f"{setup.instructions}\n{briefs.WORKER}")
