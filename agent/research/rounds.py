"""Turns the lead's `delegate` calls into approved tasks, and those into the calls' results."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from agent.accounting.allowance import spent_in
from agent.accounting.limits import WORKER_HISTORY
from agent.conversation import Conversation
from agent.history.entries import Result
from agent.history.messages import ToolCall
from agent.history.runs import DELEGATE, Cap, Task
from agent.planning.planner import plan_request
from agent.research.briefs import MOST_ROUNDS
from agent.research.crew import Crew
from agent.research.funding import Funding
from agent.research.notes import notes, shortfall
from agent.research.proposal import Proposal, Review, proposed, task_of
from agent.research.status import left_open_notice, worker_status
from agent.research.worker import worker_setup
from agent.sending.caps import allowance, overall_allowance


class Rounds:
    def __init__(self, lead: Conversation, crew: Crew, review: Review) -> None:
        self.are_over = False
        self._lead, self._crew, self._review = lead, crew, review
        self._settling = asyncio.Lock()
        self._caps: dict[int, dict[str, Cap]] = {}  # by the step's position, and then by worker

    async def answer(self, call: ToolCall, result_id: str) -> Result:
        turn = self._lead.log.turns[-1]
        if not task_of(call):
            return Result(result_id, call, 'Give the task as text: {"task": "..."}.', is_error=True)
        rounds = sum(step.tasks is not None for step in turn.steps[:-1])
        if rounds >= MOST_ROUNDS or (self.are_over and turn.steps[-1].tasks is None):
            return Result(result_id, call, "No more tasks can be delegated. Write the report.", is_error=True)
        caps = await self._settle(rounds + 1)
        tasks = [task for task in self._lead.log.turns[-1].steps[-1].tasks or () if task.call_id == call.id]
        async with asyncio.TaskGroup() as group:
            jobs = [group.create_task(self._notes(task, caps.get(task.worker))) for task in tasks]
        removed = ["The user removed this task."] * all(task.origin == "added" for task in tasks)
        text = "\n\n".join([*removed, *(job.result() for job in jobs)])
        return await asyncio.to_thread(Result, result_id, call, text, is_wanted_whole=True)

    async def _settle(self, number: int) -> dict[str, Cap]:
        """The first call of a step has the round reviewed and funded, while the others wait."""
        lead = self._lead
        async with self._settling:
            step = lead.log.turns[-1].steps[-1]
            if step.position not in self._caps:
                funding = await asyncio.to_thread(self._funding)
                if step.tasks is None:
                    calls = [call for call in step.reply.message.calls if call.name == DELEGATE]
                    funding = await self._approve(number, proposed(calls), funding)
                self._caps[step.position] = self._caps_for(lead.log.turns[-1].steps[-1].tasks or (), funding)
            return self._caps[step.position]

    def _funding(self) -> Funding:
        lead, funds = self._lead, allowance(self._lead)
        assert funds, "a run always has a cap"
        plan = plan_request(replace(lead.situation(), may_fold=False, history_cap=WORKER_HISTORY))
        return Funding.of(funds, plan, self._crew.model, worker_setup(lead.fresh_setup))

    async def _approve(self, number: int, tasks: Sequence[Task], funding: Funding) -> Funding:
        overall = overall_allowance(self._lead)
        highest = overall.left + funding.funds.spent if overall else None
        approved = await self._review(Proposal(number, tuple(tasks), funding, tasks[-1].call_id, highest))
        new_cap = [approved.cap] * (approved.cap != funding.funds.cap)
        await self._lead.record(*new_cap, approved.settled(self._lead.log))
        return approved.funding

    def _caps_for(self, tasks: Sequence[Task], funding: Funding) -> dict[str, Cap]:
        """Their shares; or less, if a run is resumed under a lower cap."""
        logs, unit = self._lead.log.workers, funding.funds.cap.unit
        due = [each for each in tasks if each.share and worker_status(logs.get(each.worker)) not in _WRITTEN]
        spent = {
            each.worker: spent_in(logs[each.worker].entries, unit) for each in due if each.worker in logs
        }
        unspent = {each.worker: max(each.share - spent.get(each.worker, 0), 0) for each in due}
        free = max(funding.funds.left - funding.kept_back(len(due)), 0)
        part = min(free / (sum(unspent.values()) or 1), 1)
        return {name: Cap(spent.get(name, 0) + left * part, unit) for name, left in unspent.items()}

    async def _notes(self, task: Task, cap: Cap | None) -> str:
        error = await self._crew.work(task, cap) if cap and not self.are_over else ""
        log = self._lead.log.workers.get(task.worker)
        if unfinished := shortfall(task, log, error):
            await self._lead.record(left_open_notice(task, unfinished))
        return await asyncio.to_thread(notes, task, log, unfinished)


_WRITTEN = ("done", "cut short")
