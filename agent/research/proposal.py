"""A round of tasks as the user sees it, and may change it, before any worker starts."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace

from agent.errors import SatchelError
from agent.history.log import Log
from agent.history.messages import ToolCall
from agent.history.runs import MOST_TASKS, Cap, Delegation, Task
from agent.spending.account import shown
from agent.spending.run_funds import RunFunds
from agent.text.unicode import mended


@dataclass(frozen=True, slots=True)
class Proposal:
    round: int
    tasks: tuple[Task, ...]  # not named or funded yet
    funding: RunFunds
    last_call_id: str  # its result carries the notes of tasks that the user adds
    highest_cap: float | None  # what --max-cost allows

    @property
    def cap(self) -> Cap:
        return self.funding.account.cap

    @property
    def funded(self) -> int:
        return self.funding.affordable(len(self.tasks))

    def edited(self, index: int, text: str) -> "Proposal":
        task, text = self.tasks[index], mended(text).strip()
        if text != task.text:
            task = replace(task, text=text, origin="edited" if task.origin == "lead" else task.origin)
        return replace(self, tasks=(*self.tasks[:index], task, *self.tasks[index + 1 :]))

    def without(self, index: int) -> "Proposal":
        return replace(self, tasks=(*self.tasks[:index], *self.tasks[index + 1 :]))

    def with_task(self, text: str) -> "Proposal":
        if len(self.tasks) >= MOST_TASKS:
            raise SatchelError(f"A round has at most {MOST_TASKS} tasks.", "Remove one first.")
        return replace(
            self, tasks=(*self.tasks, Task("", self.last_call_id, mended(text).strip(), 0, "added"))
        )

    def capped(self, amount: float) -> "Proposal":
        unit, funding = self.cap.unit, self.funding.under(amount)
        if self.highest_cap is not None and amount > self.highest_cap:
            raise SatchelError(f"--max-cost leaves this run {shown(self.highest_cap, unit)} at most.")
        if not funding.affordable(1) and amount < self.cap.amount:
            raise SatchelError(f"{shown(amount, unit)} would not pay for one worker and the report.")
        return replace(self, funding=funding)

    def settled(self, log: Log) -> Delegation:
        """A task that the cap cannot pay for has no share. A name is never used twice, even after a retry."""
        earlier = {
            task.worker for entry in log.entries if isinstance(entry, Delegation) for task in entry.tasks
        }
        funded = self.funded
        share = self.funding.share(funded) if funded else 0
        return Delegation(
            tuple(
                replace(task, worker=f"w{len(earlier) + at + 1}", share=share if at < funded else 0)
                for at, task in enumerate(self.tasks)
            )
        )


Review = Callable[[Proposal], Awaitable[Proposal]]


async def as_proposed(proposal: Proposal) -> Proposal:
    return proposal


def task_of(call: ToolCall) -> str:
    task = (call.parsed() or {}).get("task")
    return mended(task).strip() if isinstance(task, str) else ""


def proposed(calls: Sequence[ToolCall]) -> tuple[Task, ...]:
    return tuple(Task("", call.id, text, 0) for call in calls if (text := task_of(call)))
