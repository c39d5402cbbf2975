"""The transcript: draws a log and the reply on its way, and reports what the reader chose."""

import asyncio
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.message import Message

from agent.accounting.ruler import Ruler
from agent.history.checks import TurnEnd
from agent.history.entries import Question, Reply, Resumption, Steering, Withdrawal
from agent.history.log import Log
from agent.text.markdown import parser
from tui.transcript.blocks import Gap, QuestionBlock, Target, Thought
from tui.transcript.calls import CallBlock, TaskBlock
from tui.transcript.checks import ClaimLink, ClaimsBlock, ReferenceBlock
from tui.transcript.cursor import CursorView, Stop
from tui.transcript.document import Block, Position, Row
from tui.transcript.highlight import load_lexers, take_wanted
from tui.transcript.inline import Link
from tui.transcript.layout import Forms, Layout
from tui.transcript.splitter import Splitter

_FRAME, _LONG_FRAME = 1 / 15, 1 / 8  # seconds
_TOO_FAST_TO_READ = 400  # characters a second; such a stream gets the long frames


class Transcript(CursorView):
    COMPONENT_CLASSES: ClassVar[set[str]] = {"text--warning", "text--cursor", "text--question"}
    DEFAULT_CSS = """
    Transcript {
        & > .text--cursor { color: $text-primary; }
        & > .text--warning { color: $text-warning; }
        & > .text--question { background: $foreground 8%; }
    }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "move(-1)", "Previous", id="transcript.previous", show=False),
        Binding("down", "move(1)", "Next", id="transcript.next", show=False),
        Binding("shift+up,k", "scroll_up", "Scroll up", id="transcript.scroll_up", show=False),
        Binding("shift+down,j", "scroll_down", "Scroll down", id="transcript.scroll_down", show=False),
        Binding("enter", "toggle_row", "Expand", id="transcript.toggle"),
        Binding("o", "open", "Open", id="transcript.open"),
        Binding("b", "browse", "Open in browser", id="transcript.browse", show=False),
        Binding("p", "steer('pin')", "Pin", id="transcript.pin"),
        Binding("d", "steer('drop')", "Drop", id="transcript.drop"),
        Binding("c", "copy", "Copy answer", id="transcript.copy"),
        Binding("f", "fork", "Fork", id="transcript.fork"),
    ]
    MAX_TEXT_WIDTH = 120

    @dataclass
    class ResultChosen(Message):
        result_id: str
        start: int = 0
        end: int = 0

    @dataclass
    class ClaimChosen(Message):
        turn: int
        claim: int

    @dataclass
    class WorkerChosen(Message):
        name: str

    @dataclass
    class SteerChosen(Message):
        turn: int
        result_id: str | None
        action: Steering

    @dataclass
    class CopyChosen(Message):
        turn: int

    @dataclass
    class ForkChosen(Message):
        turn: int

    def __init__(
        self, keys: Mapping[str, str] | None = None, *, id: str | None = None, classes: str | None = None
    ) -> None:
        super().__init__(id=id, classes=classes)
        self._keys = keys or {}  # those that the user has rebound
        self._conversation = Layout(Log(), self._keys)
        self._document.heights = [0]
        self._arrived: list[str] = []
        self._streamed = Splitter()
        self._thought = ""
        self._frame_length = _FRAME
        self._next_frame: asyncio.TimerHandle | None = None

    def show(self, log: Log) -> None:
        """Starts on another conversation, at its end."""
        self._conversation, self._cursor, self._at_end = Layout(log, self._keys), None, True
        self._document.heights = [0]
        self._document.lay_out_again(self._document.width)  # lets go of the old conversation's results
        self._forget_stream()
        if self.is_attached and self.text_selection:
            self.screen.clear_selection()
        self.sync()

    def sync(self) -> None:
        """Draws the entries appended since the last call."""
        new = {type(entry) for entry in self._conversation.catch_up()}
        if new & {Question, Reply, TurnEnd, Withdrawal}:
            self._forget_stream()
        self._at_end |= bool(new & {Question, Resumption})
        heights = self._document.heights[: len(self._conversation.turns) + 1]
        self._document.heights = heights + self._conversation.estimates(len(heights) - 1)
        self._rebuild()

    def stream(self, text: str) -> None:
        self._arrived.append(text)
        self._ask_for_frame()

    def think(self, text: str) -> None:
        self._thought += text
        self._ask_for_frame()

    def discard_stream(self) -> None:
        self._forget_stream()
        self._rebuild()

    def mark(self, forms: Forms, ruler: Ruler | None = None) -> None:
        """Shows what the model will see of each entry. `forms` is asked only about turns that are in view."""
        self._conversation.forms = forms
        self._conversation.ruler = ruler or self._conversation.ruler
        self._rebuild()

    def scroll_to_turn(self, number: int) -> None:
        self._cursor = Target(number, self._conversation.turns[number - 1].position)
        self._go_to(Position(number, 1), rows_above=1)

    @property
    def cursor_target(self) -> tuple[int, str | None] | None:
        """The turn under the cursor and, on a tool call or a reference, its result."""
        match self._under_cursor():
            case None:
                return None
            case CallBlock(target=target, result=result) if result:
                return target.turn, result.id
            case ReferenceBlock(target=target, passage=passage) if passage:
                return target.turn, passage.result_id
            case stop:
                return stop.target.turn, None

    # Drawing

    def on_mount(self) -> None:
        # Loaded once the app is up and before the first answer, so that neither waits for it.
        self.set_timer(0.5, lambda: self.run_worker(parser, thread=True))

    def _build(self, section: int) -> Sequence[Block]:
        blocks = self._conversation.blocks(section)
        if section < len(self._conversation.turns) or not (blocks or section):
            return blocks
        # The streamed chunks stand where the reply's will, so the reader's place survives its arrival.
        thought = [Thought(" ".join(self._thought.split()))] if self._thought.strip() else []
        return [*blocks, *(self._streamed.chunks or thought), Gap()]

    def _rebuild(self) -> None:
        self._document.rebuild()
        self._draw()

    def _forget_stream(self) -> None:
        self._arrived, self._streamed, self._thought = [], Splitter(), ""

    def _ask_for_frame(self) -> None:
        if self._next_frame is None:
            loop = asyncio.get_running_loop()
            self._next_frame = loop.call_later(self._frame_length, self.call_next, self._frame)

    def _frame(self) -> None:
        self._next_frame = None
        text = "".join(self._arrived)
        self._frame_length = _LONG_FRAME if len(text) / self._frame_length > _TOO_FAST_TO_READ else _FRAME
        self._streamed.feed(text)
        self._arrived.clear()
        if len(self._thought) > 2_000:
            self._thought = self._thought[-500:]
        self._document.rebuild(len(self._conversation.turns))
        self._draw()

    def _draw(self) -> None:
        super()._draw()
        if self.is_attached and (languages := take_wanted()):
            self.run_worker(self._colour(languages))

    async def _colour(self, languages: list[str]) -> None:
        await asyncio.to_thread(load_lexers, languages)
        self._document.lay_out_again(self._document.width)
        self._draw()

    # What the reader can choose

    def _clicked(self, row: Row, action: Hashable) -> None:
        if isinstance(row.block, Stop):
            self._cursor = row.block.target
            self._draw()
        match action:
            case Link(url):
                self.app.open_url(url)
            case ClaimLink(turn, claim):
                self.post_message(self.ClaimChosen(turn, claim))
            case "toggle":
                self.action_toggle_row()
            case "open":
                self.action_open()
            case "pin":
                self.action_steer("pin")
            case "drop":
                self.action_steer("drop")

    def action_toggle_row(self) -> None:
        stop = self._under_cursor()
        if isinstance(stop, TaskBlock | ClaimsBlock | ReferenceBlock):
            self.action_open()
        elif stop and stop.expandable(self._document.width):
            self._conversation.expanded ^= {stop.target}
            self._at_end = False  # the row stays where it is, and opens downwards
            self._rebuild()
            self._reveal(
                *next(each for each in self._stops(stop.target.turn) if each[1].target == stop.target)
            )

    def action_open(self) -> None:
        match self._under_cursor():
            case CallBlock(result=result) if result:
                self.post_message(self.ResultChosen(result.id))
            case TaskBlock(task=task):
                self.post_message(self.WorkerChosen(task.worker))
            case ClaimsBlock(target=target, first=claim):
                self.post_message(self.ClaimChosen(target.turn, claim))
            case ReferenceBlock(passage=passage) if passage:
                self.post_message(self.ResultChosen(passage.result_id, passage.start, passage.end))
            case ReferenceBlock():
                self.action_browse()

    def action_browse(self) -> None:
        if isinstance(stop := self._under_cursor(), ReferenceBlock) and stop.link:
            self.app.open_url(stop.link.url)

    def action_steer(self, action: Steering) -> None:
        # A running call or an unknown source has no result, and must not stand for its whole turn.
        target = self.cursor_target
        if target and (target[1] or isinstance(self._under_cursor(), QuestionBlock)):
            self.post_message(self.SteerChosen(*target, action))

    def action_copy(self) -> None:
        if target := self.cursor_target:
            self.post_message(self.CopyChosen(target[0]))

    def action_fork(self) -> None:
        if target := self.cursor_target:
            self.post_message(self.ForkChosen(target[0]))
