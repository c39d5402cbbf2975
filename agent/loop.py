"""A turn: save the question, then alternate replies and tool calls until the model answers."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Sequence
from contextlib import asynccontextmanager
from itertools import count

from agent.conversation import Conversation
from agent.errors import SatchelError
from agent.events import Event
from agent.evidence.attachments import attached_name, attaching
from agent.evidence.step_excerpts import matched_excerpts
from agent.evidence.turn_end import unanswered_calls
from agent.history.entries import Entry, Interjection, Notice, Reply, Result, Resumption, Withdrawal
from agent.history.messages import AssistantMessage, ToolCall
from agent.planning.planner import QuestionTooLarge
from agent.sending.role import Role
from agent.spending.account import OutOfMoney
from agent.steering.opening import opening_entries, resuming_entries
from agent.steering.undoing import undo
from agent.step import Stepper
from agent.tools.fitting import fitted


class EmptyAnswer(SatchelError):
    pass


def run_turn(
    conversation: Conversation, text: str, *, replace_last: bool = False, attached: Sequence[Result] = ()
) -> AsyncGenerator[Event, None]:
    """Yields the turn's events. However it ends, the log is left valid; a failure is logged, then raised."""
    return conversation.narrate(
        take_turn(Role(conversation), text, replace_last=replace_last, attached=attached)
    )


async def take_turn(
    role: Role,
    text: str,
    *,
    replace_last: bool = False,
    attached: Sequence[Result] = (),
    then: Sequence[Entry] = (),
) -> None:
    """The `attached` files and the entries of `then` are logged with the question."""
    conversation, log = role.conversation, role.conversation.log
    await conversation.close_turn()
    if (toolbox := conversation.toolbox.given(attached)) is not conversation.toolbox:
        conversation.toolbox = toolbox
    opening = await opening_entries(role, text)
    entries = [*opening, *then, *attaching(log, await _as_sent(role, attached))]
    if replace_last := replace_last and bool(log.turns):
        await Stepper(conversation, role).check_replacement(text)
        entries.insert(0, Withdrawal())
    start = len(log.entries)
    try:
        await _answer_and_close(role, entries)
    except (SatchelError, asyncio.CancelledError) as error:
        turn = log.turns[-1] if log.turns and log.turns[-1].position >= start else None
        if turn and not turn.answer and replace_last and log.withdrawn and log.withdrawn.answer:
            await undo(conversation, Notice("No new answer came, so the earlier one stays."))
        elif turn and len(turn.steps) == bool(attached) and isinstance(error, QuestionTooLarge):
            await conversation.record(Withdrawal())  # or it would weigh on every later turn
        raise


async def _as_sent(role: Role, attached: Sequence[Result]) -> list[Result]:
    model = role.conversation.choices.model
    pictures = [attached_name(each) for each in attached if each.images]
    if pictures and role.answers_the_user and not role.conversation.models.takes_images(model):
        raise SatchelError(
            f"{pictures[0]} is a picture, and {model} takes no images. Nothing was sent.",
            "Choose another model, or use --images on if this one does take them.",
        )
    return [await fitted(each, model) for each in attached]


async def resume_turn(role: Role, *then: Entry) -> None:
    """Goes on with the latest turn, which was stopped or cut short. What it had done is kept."""
    await role.conversation.close_turn()
    await _reopen(role, await asyncio.to_thread(resuming_entries, role), then)


async def send_back(role: Role, objection: str) -> None:
    """Opens the latest turn again, for the model to correct its answer."""
    said = await asyncio.to_thread(Interjection, objection, "satchel", is_objection=True)
    await _reopen(role, [Resumption(), said])


async def _reopen(role: Role, entries: Sequence[Entry], then: Sequence[Entry] = ()) -> None:
    conversation = role.conversation
    notices = await conversation.toolbox.prepare()
    access = [conversation.access] if conversation.access != conversation.log.access else []
    await _answer_and_close(role, [*access, *entries, *notices, *then])


@asynccontextmanager
async def closing(conversation: Conversation) -> AsyncIterator[None]:
    """However the block ends, the turn is closed, and says why."""
    try:
        yield
    except asyncio.CancelledError:
        await conversation.close_turn(Notice("Stopped."))
        raise
    except SatchelError as error:
        await conversation.close_turn(Notice(str(error), "error"))
        raise
    except Exception:  # a bug: the turn must not be left looking as if it still ran
        await conversation.close_turn()
        raise
    await conversation.close_turn()


async def _answer_and_close(role: Role, opening: Sequence[Entry]) -> None:
    conversation = role.conversation
    async with closing(conversation):
        await _answer(role, opening)
    turn = conversation.log.turns[-1]
    if conversation.settings.verify is not False and role.answers_the_user and turn.end and turn.end.claims:
        from agent.verifying.judging import verify_unasked  # its patterns would slow a plain chat

        conversation.background.start(verify_unasked(conversation, turn))


async def _answer(role: Role, opening: Sequence[Entry]) -> None:
    conversation = role.conversation
    await conversation.record(*opening)
    stepper = Stepper(conversation, role)
    for number in count(1):
        await _run_tools(role)
        if queued := conversation.take_queued():
            await conversation.record(await asyncio.to_thread(Interjection, queued))
        is_last = number >= conversation.settings.max_steps or role.is_hurried
        if not is_last and (reminder := await role.reminder()):
            await conversation.record(reminder)
        await conversation.record(*await conversation.lookups.news())
        try:
            reply = await stepper.take(is_last)
            if reply.message.calls:
                continue
            if not reply.message.text.strip():
                raise _empty(reply)
        except (OutOfMoney, EmptyAnswer) as error:
            if not (text := role.last_resort()):
                raise
            message = await asyncio.to_thread(AssistantMessage, text)
            await conversation.record(Notice(error.cause, "warning"), Reply(message, "cut_short"))
            return
        if not (objection := await role.objection()):
            return
        await conversation.record(
            await asyncio.to_thread(Interjection, objection, "satchel", is_objection=True)
        )


async def _run_tools(role: Role) -> None:
    """Each result is stored as it arrives, so a stop keeps the ones that finished."""
    conversation = role.conversation

    async def run(result_id: str, call: ToolCall) -> None:
        result, model = await role.run(call, result_id), conversation.choices.model
        if result.images and not conversation.models.takes_images(model):
            result = Result(result_id, call, "It is an image, and this model takes no images.", is_error=True)
        await conversation.record(await fitted(result, model))

    try:
        async with asyncio.TaskGroup() as calls:
            for result_id, call in unanswered_calls(conversation.log).items():
                calls.create_task(run(result_id, call))
    except ExceptionGroup as failures:  # tools never raise, so it was the store
        raise failures.exceptions[0] from None
    turn = conversation.log.turns[-1]
    await conversation.record(*await matched_excerpts(turn, conversation.limits, conversation.embedder))


def _empty(reply: Reply) -> EmptyAnswer:
    cause = {
        "max_tokens": "The model's answer was empty: it used all of its output on thinking.",
        "refusal": "The model's answer was empty: it declined to answer.",
    }.get(reply.ending, "The model's answer was empty.")
    return EmptyAnswer(cause, "Ask again, or choose another model.")
