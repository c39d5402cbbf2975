"""Keeps a request sendable under every policy, and says what that took."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from agent.accounting.ruler import Ruler
from agent.history.messages import AssistantMessage, ToolOutput, UserMessage
from agent.history.turns import Item, Outcome, Turn
from agent.planning.pins import Pins
from agent.policies.base import Size
from agent.text.tokens import clip

_SMALLEST_CUT = 150  # below this, a stub says as much
_CUT_OVERHEAD = 60  # the note that ends a cut, and the message's framing


@dataclass(slots=True)
class Ceiling:
    """Shrinks `turns` and `summary` in place, giving up the least valuable things first."""

    turns: dict[int, Sequence[Item]]
    summary: list[Item]
    originals: Sequence[Turn]  # turn n is at n - 1, and the current one is last
    pins: Pins
    room: int
    size: Size
    ruler: Ruler
    _over: int = 0
    _cut: dict[str, int] = field(default_factory=dict)
    _left_out: list[str] = field(default_factory=list)

    def enforce(self) -> str:
        """Returns what was cut, in words; nothing if it all fitted."""
        self._over = self.size(self.summary) + sum(map(self.size, self.turns.values())) - self.room
        if self._over <= 0:
            return ""
        # New results may push out old history, but not all of it.
        self._cut_current(min(self._over, self.size(self.turns[self._current]) - self.room * 2 // 3))
        self._stub_earlier_results()
        self._drop_earlier_turns()
        self._cut_current(self._over)
        self._cut_current(
            self._over
        )  # a result's start can be denser than the whole, so a cut can fall short
        self._drop_summary()
        self._drop_earlier_steps()
        return self._report()

    @property
    def _current(self) -> int:
        return len(self.originals)

    def _set(self, number: int, items: Sequence[Item]) -> None:
        self._over += self.size(items) - self.size(self.turns[number])
        self.turns[number] = items

    def _swap(self, old: Item, new: Item) -> None:
        if new.message.tokens < old.message.tokens or old.images:
            self._set(old.turn, [new if item is old else item for item in self.turns[old.turn]])
            result = self._outcome(old).result
            self._cut[result.id] = self.ruler.message(result.message)

    def _outcome(self, item: Item) -> Outcome:
        return next(each for each in self.originals[item.turn - 1].outcomes if each.position == item.position)

    def _results(self, number: int) -> list[Item]:
        return [
            item
            for item in self.turns[number]
            if isinstance(item.message, ToolOutput) and item.position not in self.pins.positions
        ]

    def _stub(self, item: Item) -> Item:
        stubs = self.originals[item.turn - 1].items(Outcome.stub)
        return next(stub for stub in stubs if stub.position == item.position)

    def _cut_current(self, excess: int) -> None:
        """Cuts the largest results to one length. Lengths come from a fixed ladder, so a cut stays stable."""
        if excess <= 0:
            return
        # An image cannot be shortened, so they go last, and only as many as must.
        results = sorted(self._results(self._current), key=lambda item: bool(item.images))
        enough = self._over - excess
        sizes = [self.size([item]) for item in results]
        cap = 2**22
        while cap >= _SMALLEST_CUT and sum(max(size - cap, 0) for size in sizes) < excess:
            cap = cap * 7 // 8
        for item, size in zip(results, sizes, strict=True):
            if item.images and self._over <= enough:
                return
            if size > cap or cap < _SMALLEST_CUT:
                self._swap(
                    item,
                    self._stub(item) if cap < _SMALLEST_CUT or item.images else self._head(item, cap, size),
                )

    def _head(self, item: Item, cap: int, size: int) -> Item:
        result = self._outcome(item).result
        is_start = item.form in ("whole", "cut")  # rather than an excerpt
        tokens = (cap - _CUT_OVERHEAD) * item.message.tokens // size
        head = _clip(result.text if is_start else item.message.text, tokens)
        offset = len(head) if is_start else 0
        note = f'\n[Cut to fit. For the rest, call recall with id "{result.id}" and offset {offset}.]'
        output = ToolOutput(result.call.id, head + note, result.is_error)
        return Item(item.position, item.turn, "cut", output, offset)

    def _stub_earlier_results(self) -> None:
        results = [item for number in self.turns if number != self._current for item in self._results(number)]
        for item in sorted(results, key=lambda item: -item.reference.weight):
            if self._over <= 0:
                return
            self._swap(item, self._stub(item))

    def _drop_earlier_turns(self) -> None:
        dropped = []
        for number in list(self.turns)[:-1]:
            if self._over <= 0:
                break
            self._set(number, self.pins.minimum.get(number, ()))
            if number not in self.pins.minimum:
                dropped.append(number)
        if dropped:
            first, last = dropped[0], dropped[-1]
            self._left_out.append(f"turn {first}" if first == last else f"turns {first}–{last}")

    def _drop_summary(self) -> None:
        if self._over > 0 and self.summary:
            self._over -= self.size([self.summary.pop()])
            self._left_out.append("the summary")

    def _drop_earlier_steps(self) -> None:
        """What was said to the model stays: it may be the order to answer now."""
        items = self.turns[self._current]
        replies = [item for item in items if isinstance(item.message, AssistantMessage)]
        if self._over > 0 and replies:
            self._left_out.append("this turn's first steps")
        for first_kept in [*(reply.position for reply in replies[1:]), math.inf]:
            if self._over <= 0:
                return
            kept = [i for i in items if i.position >= first_kept or isinstance(i.message, UserMessage)]
            self._set(self._current, kept)

    def _report(self) -> str:
        names = [f"{result_id} (~{tokens:,} tokens)" for result_id, tokens in self._cut.items()]
        if len(names) > 3:
            names[3:] = [f"{len(names) - 3} more"]
        cut = [f"cut {', '.join(names)}"] if names else []
        left_out = [f"left out {', '.join(self._left_out)}"] if self._left_out else []
        return " and ".join(cut + left_out)


# Every preview of an oversized result asks for the same cut.
_clip = lru_cache(maxsize=64)(clip)
