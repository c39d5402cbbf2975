"""What a request is planned from, and what comes of planning it."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from agent.accounting.limits import Limits
from agent.accounting.ruler import Ruler
from agent.history.entries import Form, RequestRecord, Setup, Summary
from agent.history.manifests import Trace
from agent.history.request import Composition, Request
from agent.history.turns import Item, Turn
from agent.policies.base import Fold
from agent.settings import CacheLifetime, Choices


@dataclass(frozen=True, slots=True)
class Situation:
    """An immutable picture of a conversation, so that planning can run on another thread."""

    setup: Setup
    turns: Sequence[Turn]  # the current one is last
    choices: Choices
    limits: Limits
    summary: Summary | None = None
    summary_position: int = -1
    summary_is_wanted: bool = False
    steered: frozenset[int] = frozenset()
    native_from: int = 0
    scale: float = 1.0  # this model's billed tokens over the estimate's
    cache: CacheLifetime = "off"
    cache_key: str = ""
    base_url: str | None = None
    has_images: bool = True  # if not, planning need not look for them
    may_fold: bool = True
    tools_allowed: bool = True
    history_cap: int | None = None  # after a server said that the request was too large

    @property
    def ruler(self) -> Ruler:
        return Ruler(self.choices.model, self.scale)


@dataclass(frozen=True)
class Plan:
    situation: Situation
    items: Sequence[Item]  # one for each of the request's messages
    request: Request
    estimate: Composition
    summary: Summary | None = None  # if the request carries one
    fold: Fold | None = None  # if set, this is only a preview: the summary's size is modelled
    warnings: tuple[str, ...] = ()

    @property
    def summarised(self) -> int:
        """The last turn that the summary in this request stands for."""
        return self.summary.through if self.summary else 0

    @property
    def turn(self) -> int:
        return self.situation.turns[-1].number

    @property
    def step(self) -> int:
        turn = self.situation.turns[-1]
        return len(turn.steps) + 1 - bool(turn.attached)  # attaching takes no request

    @cached_property
    def trace(self) -> Trace:
        choices, request = self.situation.choices, self.request
        record = RequestRecord(
            self.turn,
            self.step,
            choices.policy,
            choices.model,
            self.estimate,
            cache=request.cache,
            tools_allowed=request.tools_allowed,
            breakpoints=request.breakpoints,
            effort=request.effort,
        )
        return Trace(record, tuple([item.reference for item in self.items]))

    def form_of(self, position: int) -> tuple[Form, int] | None:
        """What the model sees of the message logged at `position`, and in how many tokens."""
        if item := self._by_position.get(position):
            return item.form, self.situation.ruler.message(item.message)
        turns = self.situation.turns
        if position > turns[-1].position:
            return None  # logged since this plan was made
        turn = turns[bisect_right(turns, position, key=lambda turn: turn.position) - 1]
        unseen = {result_id for number, result_id in self._omitted if number == turn.number}
        is_unseen = any(each.position == position and each.result.id in unseen for each in turn.outcomes)
        return "summary" if turn.is_in(self.summary) and not is_unseen else "dropped", 0

    @property
    def _omitted(self) -> tuple[tuple[int, str], ...]:
        return (self.summary and self.summary.omitted) or ()

    @cached_property
    def _by_position(self) -> dict[int, Item]:
        return {item.position: item for item in reversed(self.items)}
