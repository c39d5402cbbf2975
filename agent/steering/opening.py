"""The entries that start a turn, or open it again."""

import asyncio
from datetime import date

from agent.accounting.limits import MAX_QUESTION_CHARACTERS
from agent.errors import SatchelError
from agent.evidence.tables import corrections
from agent.history.entries import Entry, Interjection, Notice, Question, Resumption
from agent.history.turns import Turn
from agent.sending.role import Role
from agent.text.unicode import mended

_GO_ON = "Go on: you can call tools again. Finish what is still open, and then give the whole answer."


async def opening_entries(role: Role, text: str) -> list[Entry]:
    if not text.strip():
        raise SatchelError("The question is empty.", "Type one, and send it again.")
    if len(text) > MAX_QUESTION_CHARACTERS:
        raise SatchelError(
            f"The question has {len(text):,} characters; the limit is {MAX_QUESTION_CHARACTERS:,}.",
            "Put long text in a file, and attach that.",
        )
    question = await asyncio.to_thread(Question, mended(text), date.today().isoformat())
    notices = await role.conversation.toolbox.prepare()
    await role.conversation.models.ask_about_images(role.conversation.choices.model)
    conversation, log = role.conversation, role.conversation.log
    now = (role.setup(), log.setup), (conversation.choices, log.choices), (conversation.access, log.access)
    changes = [new for new, old in now if new != old]
    warnings = [
        Notice(each.warning, "warning") for each in conversation.toolbox.traits.values() if each.warning
    ]
    notices += [each for each in warnings if role.answers_the_user and each not in log.entries]
    return [*changes, question, *notices, *corrections(log)]


def is_unfinished(turn: Turn) -> bool:
    """Whether it ended before the model had finished its answer."""
    if turn.table:
        return bool(turn.table.waiting)
    if not turn.steps or any(at > turn.steps[-1].position for at, _ in turn.interjections):
        return True
    reply = turn.steps[-1].reply
    return bool(reply.message.calls) or reply.ending not in ("complete", "refusal") or not turn.answer


def resuming_entries(role: Role) -> list[Entry]:
    log = role.conversation.log
    if not log.turns or not is_unfinished(turn := log.turns[-1]):
        raise SatchelError("There is nothing to go on with.", "The last turn was not stopped or cut short.")
    last = turn.items()[-1].position
    if (
        isinstance(said := log.entries[last], Interjection)
        and said.speaker == "satchel"
        and not (said.makes_room or said.about)
    ):
        return [Resumption(), Interjection(_GO_ON, "satchel")]  # it may have been told to call no tools
    if not turn.steps or isinstance(said, Interjection):
        return [Resumption()]
    if not (outcomes := turn.steps[-1].outcomes):
        return [Resumption(), Interjection(_GO_ON, "satchel")]
    interrupted = [each.result for each in outcomes if each.result.halt == "interrupted"]
    return [Resumption(tuple(result.id for result in interrupted if role.may_repeat(result.call)))]
