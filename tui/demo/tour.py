"""Plays the script in the real chat, in a folder that is thrown away afterwards."""

import asyncio
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from textual.content import Content
from textual.widgets import Static, TextArea

from agent.providers.names import DEFAULT_MODEL
from agent.settings import Choices, Settings
from tui.chat.screen import Chat
from tui.commands import parse
from tui.demo import library
from tui.demo.model import ScriptedModel
from tui.demo.script import ENDING, SCENES
from tui.launch import Launch
from tui.output import tell
from tui.screens.research_plan import ResearchPlan
from tui.widgets.rows import MUTED
from tui.workspace import open_workspace

_PRICED_AS = DEFAULT_MODEL
_BUDGET = 4_800  # small, so that ten short turns reach a fold


class Tour(Chat):
    READING_TIME = 3.0  # seconds between turns
    CHUNK_TIME = 0.015

    def on_mount(self) -> None:
        self._caption, self._said, self._is_paused = Static(id="caption"), "", False
        self.query_one("#talk").mount(self._caption, before=self.status)
        self.run_worker(self._play())

    async def _play(self) -> None:
        self._tell("The sidebar (F9) shows what each request holds and costs. F2 to F6 choose its history.")
        for scene in SCENES:
            await asyncio.sleep(self.READING_TIME)
            while self._is_paused or self.runner.is_busy or not self.is_active:
                await asyncio.sleep(0.2)
            self._tell(scene.caption)
            if scene.tasks:
                await self.perform(f"/research {scene.question}")
                await self._start_the_plan()
            else:
                self.controller.send(scene.question)
            await self.runner.finished()
        self._tell(ENDING)

    async def _start_the_plan(self) -> None:
        """For a user who only watches."""
        while self.runner.is_busy and not isinstance(self.app.screen, ResearchPlan):
            await asyncio.sleep(0.1)
        plan = self.app.screen
        await asyncio.sleep(2 * self.READING_TIME)
        if isinstance(plan, ResearchPlan) and plan.is_active:
            plan.action_start()

    def _tell(self, text: str) -> None:
        self._said = text
        title, hint = ("Paused", "Space goes on.") if self._is_paused else ("Tour", "Space pauses.")
        self._caption.update(
            Content.assemble(
                (f"{title}  ", "bold $text-primary"), f"{text} ", ("" if text == ENDING else hint, MUTED)
            )
        )

    def on_text_area_changed(self, event: TextArea.Changed) -> None:
        """The prompt takes every printable key, so Space arrives as its text."""
        if self.composer.text == " ":
            self.composer.clear()
            self._is_paused = not self._is_paused
            self._tell(self._said)

    async def perform(self, command: str) -> None:
        name = (parse(command) or ("",))[0]
        if name and "model".startswith(name):
            self.say("The tour has only its scripted model. Ctrl+Q leaves it.")
        else:
            await super().perform(command)


@asynccontextmanager
async def open_tour(own: Launch) -> AsyncIterator[Tour]:
    launch = Launch(
        Settings(summary_model=_PRICED_AS, search="off", match="words", verify=False), keys=own.keys
    )
    with tempfile.TemporaryDirectory() as folder:
        async with open_workspace(launch, tell, Path(folder)) as workspace:
            workspace.tools = library.tools()
            workspace.models.add(_PRICED_AS, ScriptedModel(Tour.CHUNK_TIME))
            workspace.models.labels[_PRICED_AS] = f"scripted model, priced as {_PRICED_AS.partition(':')[2]}"
            yield Tour(workspace, workspace.start(Choices(_PRICED_AS, budget=_BUDGET)))
