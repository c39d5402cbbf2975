"""A turn as the policies read it: an immutable arrangement of log entries, with the user's pins and drops."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from agent.history.blobs import Image
from agent.history.checks import TurnEnd, Verification
from agent.history.entries import (
    ATTACH,
    Form,
    Interjection,
    Question,
    Rendition,
    Reply,
    Result,
    Sent,
    Steering,
    Summary,
)
from agent.history.messages import Message, ToolOutput
from agent.history.packing import held_text
from agent.history.runs import Cap, Research, Task
from agent.history.tables import Table


@dataclass(frozen=True)
class Item:
    """A message on its way into a request, and the log entry that it stands for."""

    position: int
    turn: int
    form: Form
    message: Message
    head: int = 0  # for a cut: how many characters of the original it starts with
    # By model. A turn keeps its items, so a long history is not measured again for each request.
    sizes: dict[str, int] = field(default_factory=dict, init=False, compare=False, repr=False)

    @cached_property
    def reference(self) -> Sent:
        is_logged = self.form in ("whole", "excerpt", "receipt", "summary") and self.position >= 0
        note = "" if is_logged else self.message.text[self.head :]
        return Sent(self.position, self.form, self.head, note, self.message.tokens, len(self.images))

    @property
    def images(self) -> tuple[Image, ...]:
        return self.message.images if isinstance(self.message, ToolOutput) else ()


@dataclass(frozen=True, slots=True)
class Outcome:
    """A result, with the shorter forms that have been made of it."""

    position: int
    turn: int
    result: Result
    excerpt: Rendition | None = None
    receipt: Rendition | None = None
    steering: Steering | None = None

    def whole(self) -> Item:
        return Item(self.position, self.turn, "whole", self.result.message)

    def rendered(self, rendition: Rendition | None) -> Item:
        """As that rendition. A result that was too small to need one stays whole."""
        if rendition is None:
            return self.whole()
        output = ToolOutput(self.result.call.id, held_text(rendition), self.result.is_error, rendition.tokens)
        return Item(self.position, self.turn, rendition.form, output)

    def stub(self) -> Item:
        """As one line that names the call, unless the result is shorter than that line."""
        call = self.result.call
        arguments = " ".join(call.arguments[:200].split())
        if self.result.images:
            return self.unseen(f'recall id "{self.result.id}" shows it again')
        line = self._as("stub", f'[{call.name} {arguments}: result left out; recall id "{self.result.id}"]')
        return line if line.message.tokens < self.result.tokens else self.whole()

    def unseen(self, remark: str) -> Item:
        """As the line that describes its image."""
        return self._as("stub", f"[{self.result.text[:300]} The image is left out: {remark}.]")

    def dropped(self) -> Item:
        return self._as("dropped", "[The user removed this result.]")

    def _as(self, form: Form, text: str) -> Item:
        return Item(
            self.position, self.turn, form, ToolOutput(self.result.call.id, text, self.result.is_error)
        )


Shape = Callable[[Outcome], Item]


@dataclass(frozen=True, slots=True)
class Step:
    """A reply, and the results of its calls so far."""

    position: int
    reply: Reply
    outcomes: tuple[Outcome, ...] = ()
    tasks: tuple[Task, ...] | None = None  # what its calls were delegated as, once that is settled


@dataclass(frozen=True, slots=True)
class Turn:
    number: int
    position: int
    question: Question
    steps: tuple[Step, ...] = ()
    end: TurnEnd | None = None
    steering: Steering | None = None
    interjections: tuple[tuple[int, Interjection], ...] = ()  # each with its position
    verification: Verification | None = None
    research: Research | None = None
    table: Table | None = None
    cap: Cap | None = None
    _shaped: dict[Shape, tuple[Item, ...]] = field(
        default_factory=dict, init=False, compare=False, repr=False
    )

    @property
    def outcomes(self) -> list[Outcome]:
        return [outcome for step in self.steps for outcome in step.outcomes]

    @property
    def attached(self) -> list[Result]:
        """The user's files. A model that calls `attach` itself gets an error."""
        results = (outcome.result for step in self.steps[:1] for outcome in step.outcomes)
        return [result for result in results if result.call.name == ATTACH and not result.is_error]

    @property
    def positions(self) -> set[int]:
        return {item.position for item in self.items()}

    @property
    def is_answered(self) -> bool:
        """Whether it needs no further request."""
        if self.end or not self.steps:
            return self.end is not None
        last = self.steps[-1]
        return not last.reply.message.calls and all(at < last.position for at, _ in self.interjections)

    @property
    def noted_until(self) -> int:
        """The results before this position have given way to notes. A reply with no words holds none."""
        asked = (at for at, each in self.interjections if each.makes_room)
        replies = (next((step for step in self.steps if step.position > at), None) for at in asked)
        return max((step.position for step in replies if step and step.reply.message.text.strip()), default=0)

    @property
    def tasks(self) -> list[Task]:
        return [task for step in self.steps for task in step.tasks or ()]

    @property
    def dropped(self) -> tuple[tuple[int, str], ...]:
        """What the user has dropped of it, as `Summary.omitted` lists it."""
        if self.steering == "drop":
            return ((self.number, ""),)
        return tuple((self.number, each.result.id) for each in self.outcomes if each.steering == "drop")

    def is_in(self, summary: Summary | None) -> bool:
        """Whether the summary stands for it. It does not for what was dropped then, and is back now."""
        if summary is None or self.number > summary.through:
            return False
        omitted = (part for part in summary.omitted if part[0] == self.number)
        return all(part[1] and part in self.dropped for part in omitted)

    @property
    def answer(self) -> str:
        """The last thing that the model said."""
        return next((text for step in reversed(self.steps) if (text := step.reply.message.text).strip()), "")

    def items(self, shape: Shape = Outcome.whole) -> tuple[Item, ...]:
        """The turn's messages, with each result in the given shape. Remembered, so pass a named function."""
        if shape not in self._shaped:
            self._shaped[shape] = tuple(self._build(shape))
        return self._shaped[shape]

    def _build(self, shape: Shape) -> Iterator[Item]:
        yield Item(self.position, self.number, "whole", self.question.message)
        said = [Item(at, self.number, "whole", each.message) for at, each in self.interjections]
        for step in self.steps:
            while said and said[0].position < step.position:
                yield said.pop(0)
            yield Item(step.position, self.number, "whole", step.reply.message)
            for outcome in step.outcomes:
                yield outcome.dropped() if outcome.steering == "drop" else shape(outcome)
        yield from said
