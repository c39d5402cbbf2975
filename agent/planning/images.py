"""Keeps a request within the images that its model takes. The newest stay."""

from collections.abc import Sequence

from agent.history.turns import Item, Turn

_MOST_BYTES = 14_000_000  # as base64, under the 20 MB that the strictest service takes in a request


def within_limits(turns: dict[int, Sequence[Item]], originals: Sequence[Turn], most: int) -> str:
    """Changes `turns` in place, and returns a warning if it had to."""
    shown = [item for items in turns.values() for item in items if item.images]
    remark = "a request holds no more images" if most else "this model takes no images"
    room, left_out = _MOST_BYTES, []
    for number, item in enumerate(reversed(shown), 1):
        room -= sum(image.size for image in item.images)
        if number > most or room < 0:
            outcome = next(
                each for each in originals[item.turn - 1].outcomes if each.position == item.position
            )
            turns[item.turn] = [outcome.unseen(remark) if each is item else each for each in turns[item.turn]]
            left_out.append(outcome.result.id)
    more = f" and {len(left_out) - 3} more" if left_out[3:] else ""
    return f"The image of {', '.join(left_out[:3])}{more} is left out: {remark}." if left_out else ""
