"""What a turn is for. An ordinary turn has this role; a research run's lead and workers extend it."""

from agent.conversation import Conversation
from agent.history.entries import Interjection, Result, Setup
from agent.history.messages import ToolCall


class Role:
    answers_the_user = True
    answer_tokens = 2_000  # what a cap keeps back for the answer, if it is large enough
    longest_reply: int | None = None
    largest_history: int | None = None
    answer_now = (
        "Answer now, from what you have read: you can call no more tools. Then say what is still open."
    )

    def __init__(self, conversation: Conversation) -> None:
        self.conversation = conversation
        self.is_hurried = False  # the user wants the answer now

    def setup(self) -> Setup:
        return self.conversation.setup

    async def run(self, call: ToolCall, result_id: str) -> Result:
        return await self.conversation.toolbox.run(call, result_id)

    def may_repeat(self, call: ToolCall) -> bool:
        """A tool that does more than read may have done its work before it was interrupted."""
        traits = self.conversation.toolbox.traits.get(call.name)
        return traits is not None and traits.is_safe_to_repeat

    async def reminder(self) -> Interjection | None:
        """What to tell the model before its next step."""
        return None

    async def objection(self) -> str:
        """What to tell the model about its answer, if it should have another go."""
        return ""

    def last_resort(self) -> str:
        """An answer that needs no model, for when the model gives none."""
        return ""
