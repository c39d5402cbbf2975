"""A turn: save the question, then alternate replies and tool calls until the model answers."""

import asyncio
from collections.abc import AsyncGenerator
from datetime import date

from agent.accounting.limits import MAX_QUESTION_CHARACTERS
from agent.conversation import Conversation
from agent.errors import SatchelError
from agent.events import Event
from agent.evidence.step_excerpts import excerpts
from agent.evidence.turn_end import unanswered_calls
from agent.history.entries import Entry, Notice, Question, Withdrawal
from agent.history.messages import ToolCall
from agent.planning.planner import QuestionTooLarge
from agent.step import Stepper


def run_turn(
    conversation: Conversation, text: str, *, replace_last: bool = False
) -> AsyncGenerator[Event, None]:
    """Yields the turn's events. However it ends, the log is left valid; a failure is logged, then raised."""
    return conversation.narrate(_turn(conversation, text, replace_last))


async def _turn(conversation: Conversation, text: str, replace_last: bool) -> None:
    await conversation.close_turn()
    try:
        await _open(conversation, text, replace_last)
        await _answer(conversation)
    except asyncio.CancelledError:
        await conversation.close_turn(Notice("Stopped."))
        raise
    except SatchelError as error:
        await conversation.close_turn(Notice(str(error), "error"))
        if isinstance(error, QuestionTooLarge) and not conversation.log.turns[-1].steps:
            await conversation.record(Withdrawal())  # or it would weigh on every later turn
        raise
    await conversation.close_turn()


async def _open(conversation: Conversation, text: str, replace_last: bool) -> None:
    if not text.strip():
        raise SatchelError("The question is empty.", "Type one, and send it again.")
    if len(text) > MAX_QUESTION_CHARACTERS:
        raise SatchelError(
            f"The question has {len(text):,} characters; the limit is {MAX_QUESTION_CHARACTERS:,}.",
            "Put long text in a folder, and pass that with --docs.",
        )
    question = await asyncio.to_thread(Question, text, date.today().isoformat())
    log, setup = conversation.log, conversation.setup
    entries: list[Entry] = [Withdrawal()] if replace_last and log.turns else []
    if setup != log.setup:
        entries.append(setup)
    if conversation.choices != log.choices:
        entries.append(conversation.choices)
    await conversation.record(*entries, question)


async def _answer(conversation: Conversation) -> None:
    stepper, steps = Stepper(conversation), conversation.settings.max_steps
    for number in range(1, steps + 1):
        reply = await stepper.take(is_last=number == steps)
        if not reply.message.calls:
            break
        await _run_tools(conversation)
    if not reply.message.text.strip() and reply.ending == "complete":
        await conversation.record(Notice("The model's answer was empty.", "warning"))


async def _run_tools(conversation: Conversation) -> None:
    """Each result is stored as it arrives, so a stop keeps the ones that finished."""

    async def run(result_id: str, call: ToolCall) -> None:
        await conversation.record(await conversation.toolbox.run(call, result_id))

    try:
        async with asyncio.TaskGroup() as calls:
            for result_id, call in unanswered_calls(conversation.log).items():
                calls.create_task(run(result_id, call))
    except ExceptionGroup as failures:  # tools never raise, so it was the store
        raise failures.exceptions[0] from None
    turn = conversation.log.turns[-1]
    await conversation.record(*await asyncio.to_thread(excerpts, turn, turn.steps[-1], conversation.limits))
