"""Pinned turns and results go whole under every policy, as long as there is room."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from agent.history.turns import Item, Outcome, Turn
from agent.policies.base import Size


@dataclass(slots=True)
class Pins:
    positions: set[int] = field(default_factory=set)  # of the messages that are pinned
    # For each turn with a pin, the least that can be sent of it: a result needs its question and its call.
    minimum: dict[int, Sequence[Item]] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)


def honour(turns: Iterable[Turn], room: int, size: Size) -> Pins:
    """Takes the pins oldest first, and explains each that does not fit in `room`."""
    pins = Pins()
    for turn in turns:
        for name, positions in _pinned(turn):
            before = pins.minimum.get(turn.number, ())
            after = _with_companions(turn, pins.positions | positions)
            needed = size(after) - size(before)
            if needed > room:
                pins.warnings.append(
                    f"The pin on {name} cannot hold: it needs ~{needed:,} tokens, and the ceiling leaves "
                    f"{max(room, 0):,}. Unpin something, raise --ceiling, or choose a larger model."
                )
                continue
            room -= needed
            pins.positions |= positions
            pins.minimum[turn.number] = after
    return pins


def merged(turn: Turn, viewed: Sequence[Item], pins: Pins) -> list[Item]:
    """What the policy sends of the turn, with what is pinned put back whole."""
    pinned = pins.minimum[turn.number]
    chosen = {item.position: item for item in (*pinned, *viewed)}
    chosen |= {item.position: item for item in pinned if item.position in pins.positions}
    return [chosen[item.position] for item in turn.items() if item.position in chosen]


def _pinned(turn: Turn) -> Iterator[tuple[str, set[int]]]:
    if turn.steering == "pin":
        yield f"turn {turn.number}", turn.positions
    for outcome in turn.outcomes:
        if outcome.steering == "pin":
            yield outcome.result.id, {outcome.position}


def _with_companions(turn: Turn, pinned: set[int]) -> list[Item]:
    needed = {turn.position}
    for step in turn.steps:
        positions = {step.position, *(outcome.position for outcome in step.outcomes)}
        if positions & pinned:
            needed |= positions
    pairs = zip(turn.items(), turn.items(Outcome.stub), strict=True)
    return [whole if whole.position in pinned else stub for whole, stub in pairs if whole.position in needed]
