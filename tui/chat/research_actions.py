"""Starting, watching and steering a research run."""

import asyncio
from collections.abc import Awaitable, Callable

from agent.errors import SatchelError
from agent.history.runs import Task
from agent.research.lead import Lead
from agent.research.proposal import Proposal
from tui.chat.controller import Controller
from tui.wording import spent_on


async def start(chat: Controller, question: str, *, replace_last: bool = False) -> None:
    from tui.screens.dialogs import Ask

    chat.runner.require_idle()
    if not chat.lead.choices.model:
        chat.view.give_back(f"/research {question}")
        raise SatchelError("No model is chosen yet.", "Choose one with /model.")
    note = "What should the run find out? You see its plan and its price before any worker starts."
    if not (text := question or await chat.view.ask(Ask("Research", note))):
        return

    async def research(lead: Lead) -> None:
        attached = await chat.attachments.of(text, chat.lead.log.turns[-1] if replace_last else None)
        await lead.research(text, replace_last=replace_last, attached=attached)

    _lead(chat, research, "", f"/research {text}")


def resume(chat: Controller, worker_model: str) -> None:
    _lead(chat, Lead.resume, worker_model)


def _lead(chat: Controller, work: Callable[[Lead], Awaitable[None]], model: str, typed: str = "") -> None:
    async def run() -> None:
        chat.run_lead = await asyncio.to_thread(
            Lead, chat.lead, chat.workspace.worker, lambda proposal: _review(chat, proposal), model
        )
        try:
            await work(chat.run_lead)
        finally:
            chat.run_lead = None

    chat.run(run, typed)


async def _review(chat: Controller, proposal: Proposal) -> Proposal:
    from tui.screens.research_plan import ResearchPlan

    chat.view.status.say("Waiting for you to start the plan", "")
    spent = spent_on(chat.lead.log.requests_of(chat.lead.log.turns[-1]), proposal.cap.unit)
    if approved := await chat.view.ask(ResearchPlan(proposal, chat.workspace.models.label, spent)):
        return approved
    chat.runner.stop()
    return await asyncio.Future[Proposal]()  # the stop falls here


def _tasks(chat: Controller) -> list[Task]:
    return [task for turn in chat.lead.log.turns for task in turn.tasks]


def _worker_named(chat: Controller, text: str) -> str:
    name, names = "w" + text.lower().removeprefix("w"), [task.worker for task in _tasks(chat)]
    if name not in names:
        known = f"This conversation has {', '.join(names)}." if names else "/research starts a run."
        raise SatchelError(f"There is no worker {text[:20]}.".replace(" .", "."), known)
    return name


async def watch(chat: Controller, text: str) -> None:
    """Without a name: the latest run's next worker, and after the last, the lead."""
    if not text:
        latest = next((turn.tasks for turn in reversed(chat.lead.log.turns) if turn.tasks), [])
        names, shown = [task.worker for task in latest], chat.conversation.journal.title
        later = (
            names
            if chat.conversation is chat.lead
            else names[names.index(shown) + 1 :]
            if shown in names
            else []
        )
        text = later[0] if later else "lead" if names else ""
    is_lead = text.lower() == "lead"
    chat.look_at(chat.lead if is_lead else await chat.workspace.worker(chat.lead, _worker_named(chat, text)))


async def stop_worker(chat: Controller, text: str) -> None:
    name = _worker_named(chat, text)
    if not (chat.run_lead and chat.run_lead.crew.stop(name)):
        raise SatchelError(f"Worker {name} is not at work.")
    chat.view.say(f"Stopped worker {name}. The others go on.")


async def write_up(chat: Controller, _: str) -> None:
    if chat.run_lead is None:
        raise SatchelError("No research run is under way.", "/continue goes on with one that was stopped.")
    again = chat.run_lead.is_hurried
    chat.run_lead.write_up()
    chat.view.say(
        "The workers are stopped, and the lead writes the report."
        if again
        else "The workers write their notes now, and then the lead its report. /write-up again stops them."
    )
