"""/verify, which prices a judge's verdicts and then gets them; and /mend, which sends wrong claims back."""

from agent.claims.marking import marked_in
from agent.errors import SatchelError
from agent.history.turns import Turn
from tui.chat.controller import Controller
from tui.figures import counted
from tui.parsing import whole_number


async def verify(chat: Controller, text: str) -> None:
    from agent.verifying import judging
    from agent.verifying.job import prepare
    from tui.screens.dialogs import Confirm

    chat.runner.require_idle()
    await chat.lead.background.finished()
    conversation, turn = chat.lead, _turn(chat, text)
    await chat.startup.libraries()
    job = await prepare(conversation, turn)
    again = " It replaces the verdicts that are there." if turn.verification else ""
    question = (
        f"Have {job.model} judge {counted(job.claims, 'claim')} of turn {turn.number}?\n\n{job.price}.{again}"
    )

    def tell(number: int) -> None:
        chat.view.status.say(f"Verifying turn {turn.number}, request {number} of {len(job.batches)}")

    if await chat.view.ask(Confirm("Verify", question)) and conversation is chat.lead:
        chat.run(lambda: judging.verify(conversation, job, tell))


async def mend(chat: Controller, _: str) -> None:
    from agent.loop import send_back
    from agent.research.briefs import objection
    from agent.research.lead import Lead
    from agent.sending.role import Role

    chat.runner.require_idle()
    await chat.lead.background.finished()  # the judge may find more
    conversation, turns = chat.lead, chat.lead.log.turns
    if not (wrong := [each for turn in turns[-1:] for each in marked_in(turn) if each.mark == "wrong"]):
        raise SatchelError("The last answer has no claim that is marked ✗.")
    if run := turns[-1].research:
        chat.run(
            lambda: Lead(conversation, chat.workspace.worker, model=run.worker_model).mend(objection(wrong))
        )
    else:
        chat.run(lambda: send_back(Role(conversation), objection(wrong)))


def _turn(chat: Controller, text: str) -> Turn:
    """Without a number, the last one."""
    turns = chat.lead.log.turns
    if not turns:
        raise SatchelError("There is no answer to verify yet.")
    number = whole_number(text.lower().removeprefix("turn").strip()) if text else len(turns)
    if not 1 <= number <= len(turns):
        raise SatchelError(
            f"There is no turn {number}.", f"This conversation has {counted(len(turns), 'turn')}."
        )
    return turns[number - 1]
