"""Runs a round's workers side by side. One that fails or is stopped leaves the others alone."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import replace
from pathlib import PurePath

from agent.conversation import Conversation
from agent.events import Event, FromWorker
from agent.evidence.attachments import attached_name
from agent.history.entries import Result
from agent.history.log import Log
from agent.history.runs import MOST_TASKS, Cap, Task
from agent.providers.base import TextDelta, ThinkingDelta
from agent.research.briefs import assignment
from agent.research.sharing import Sharing
from agent.research.worker import Worker
from agent.settings import Choices

OpenWorker = Callable[[Conversation, str], Awaitable[Conversation]]  # the lead's worker of that name


class Crew:
    def __init__(self, lead: Conversation, model: str, open_worker: OpenWorker) -> None:
        self.model = model
        self._lead, self._open_worker = lead, open_worker
        self._sharing = Sharing(lead.log)
        self._places = asyncio.Semaphore(1 if lead.models.is_local(model) else MOST_TASKS)
        self._jobs: dict[str, asyncio.Task[None]] = {}
        self._workers: dict[str, Worker] = {}  # those at work
        self._is_hurried = False

    async def work(self, task: Task, cap: Cap, *, notes_only: bool = False) -> BaseException | None:
        """Returns the error, if the worker failed."""
        job = self._jobs[task.worker] = asyncio.create_task(self._work(task, cap, notes_only))
        try:
            await asyncio.wait([job])
        finally:
            self.stop(task.worker)
            await asyncio.wait([job])  # for it to close its turn
            del self._jobs[task.worker]
            error = None if job.cancelled() else job.exception()
        return error

    async def rested(self) -> None:
        """Waits for those at work now."""
        if self._jobs:
            await asyncio.wait(list(self._jobs.values()))

    def stop(self, name: str) -> bool:
        """Returns whether that worker was at work, or waiting for its place."""
        job = self._jobs.get(name)
        if job and not job.cancelling():  # a second cancellation would interrupt the closing of its turn
            job.cancel()
        return job is not None

    def hurry(self) -> None:
        """Each writes its notes after the step that it is on. Asked again, each stops where it is."""
        for name in self._jobs:
            if self._is_hurried or name not in self._workers:
                self.stop(name)
            else:
                self._workers[name].is_hurried = True
        self._is_hurried = True

    def follow(self, choices: Choices) -> None:
        for worker in self._workers.values():
            worker.conversation.choices = replace(choices, model=self.model)

    async def _work(self, task: Task, cap: Cap, notes_only: bool) -> None:
        def pass_on(event: Event) -> None:
            if not isinstance(event, TextDelta | ThinkingDelta):
                self._lead.announce(FromWorker(task.worker, event))

        async with self._places:
            conversation = await self._open_worker(self._lead, task.worker)
            conversation.choices = replace(self._lead.choices, model=self.model)
            worker = self._workers[task.worker] = Worker(conversation, self._sharing)
            worker.is_hurried = notes_only
            unsubscribe = conversation.subscribe(pass_on)
            try:
                text = assignment(self._lead.log.turns[-1].question.text, task.text)
                await worker.work(text, cap, _files(self._lead.log, text))
            finally:
                unsubscribe()
                del self._workers[task.worker]


def _files(log: Log, assignment: str) -> list[Result]:
    """Those attached to the run's question, and earlier ones that the assignment names."""
    files = {
        attached_name(each): each for turn in log.turns for each in turn.attached if turn.steering != "drop"
    }
    own = [each.id for each in log.turns[-1].attached]
    return [
        result
        for name, result in files.items()
        if log.outcomes[result.id].steering != "drop"
        and (result.id in own or PurePath(name).name in assignment)
    ]
