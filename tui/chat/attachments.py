"""The files that the prompt names. Each is read as soon as it is named, so that its price can be shown."""

import asyncio
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress

from agent.errors import SatchelError
from agent.evidence.attachments import attached_name
from agent.history.entries import Result
from agent.history.turns import Turn
from agent.text.file_names import on_disk
from tui.mentions import MOST_FILES, mention, mentioned
from tui.parsing import path_from


class Attachments:
    def __init__(self, on_read: Callable[[], None]) -> None:
        self.pasted = Counter[str]()  # how often each name stands in the prompt without being typed
        self._pasted_in: dict[str, Counter[str]] = {}  # the same, of earlier texts
        self._on_read = on_read
        self._reading: dict[str, tuple[object, asyncio.Task[Result]]] = {}  # each with its file's version

    def note_paste(self, text: str) -> None:
        """Pasted text attaches nothing, unless it is only a path."""
        if len(names := mentioned(text)) != 1 or text.strip() not in (f"@{names[0]}", mention(names[0])):
            self.pasted += Counter(names)

    def remember(self, text: str, pasted: Iterable[str] | None = None) -> None:
        """So that the same words attach the same files when they come back into the prompt."""
        if names := Counter(mentioned(text)) & (self.pasted if pasted is None else Counter(pasted)):
            self._pasted_in[text] = names

    def remember_turn(self, turn: Turn) -> None:
        attached = set(map(attached_name, turn.attached))
        self.remember(
            turn.question.text, (name for name in mentioned(turn.question.text) if name not in attached)
        )

    def named(self, text: str) -> list[str]:
        return list(Counter(mentioned(text)) - (self.pasted | self._pasted_in.get(text, Counter())))

    def follow(self, draft: str) -> None:
        """An empty prompt forgets nothing, because it empties just before the question is sent."""
        if draft:
            self.pasted = (self.pasted | self._pasted_in.get(draft, Counter())) & Counter(mentioned(draft))
        names = self.named(draft)[:MOST_FILES]
        for name in names:
            self._read(name)
        for name in [name for name in self._reading if draft and name not in names]:
            del self._reading[name]

    def states(self, draft: str) -> dict[str, Result | BaseException | None]:
        """None while it is being read."""
        tasks = {name: self._reading[name][1] for name in self.named(draft) if name in self._reading}
        return {
            name: (task.exception() or task.result()) if task.done() and not task.cancelled() else None
            for name, task in tasks.items()
        }

    async def of(self, question: str, replaced: Turn | None = None) -> list[Result]:
        """A retry or an edit keeps the files as they were then, but for one whose name was taken out."""
        if replaced:
            self.remember_turn(replaced)
            self.pasted |= self._pasted_in.get(replaced.question.text, Counter())
        names = self.named(question)
        self.remember(question)
        self.pasted.clear()
        if len(names) > MOST_FILES:
            raise SatchelError(
                f"A question takes {MOST_FILES} files at most.", "/docs DIR takes a whole folder."
            )
        removed = set(mentioned(replaced.question.text)) - set(names) if replaced else set()
        kept = {attached_name(each): each for each in (replaced.attached if replaced else ())}
        reading = [self._read(name) for name in names if name not in kept]
        return [
            *(each for name, each in kept.items() if name not in removed),
            *[await task for task in reading],
        ]

    def _read(self, name: str) -> asyncio.Task[Result]:
        version: object = None
        with suppress(OSError, SatchelError, ValueError):
            status = on_disk(path_from(name)).stat()
            version = status.st_mtime_ns, status.st_size
        known = self._reading.get(name)
        if known is None or known[0] != version or known[1].cancelled():
            known = self._reading[name] = version, asyncio.create_task(_read(name))
            known[1].add_done_callback(self._finish)
        return known[1]

    def _finish(self, task: asyncio.Task[Result]) -> None:
        if not task.cancelled():
            task.exception()  # it is shown if the name is still in the prompt
            self._on_read()


async def _read(name: str) -> Result:
    from agent.tools.attachment import read_attachment

    return await read_attachment(path_from(name), name)
