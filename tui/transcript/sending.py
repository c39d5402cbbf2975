"""Says in what form the model was sent a message, and in what form the next request will carry it."""

from bisect import bisect_right

from agent.accounting.ruler import Ruler
from agent.history.entries import Form, Sent
from agent.history.log import Log
from tui.figures import about

Mark = tuple[Form, int]  # what the model sees of an entry, and the tokens that takes


def first_sent(log: Log, position: int, ruler: Ruler) -> Mark | None:
    """The form in the request that followed the entry. A manifest spells out what is new in it."""
    following = bisect_right(log.requests, position, key=lambda request: request[0])
    records = (log.requests[index][1] for index in range(following, len(log.requests)))
    manifest = next((record.manifest for record in records if record.purpose == "answer"), ())
    sent = next((each for each in manifest if isinstance(each, Sent) and each.position == position), None)
    return (sent.form, ruler.sent(log, sent)) if sent else None


def sent_as(was: Mark | None, will_be: Mark | None) -> str:
    past, future = (_form(mark) if mark else "" for mark in (was, will_be))
    if not (past and future):
        return f"was {past}" if past else future and f"will be {future}"
    if past == future:
        return f"was and will be {past}"
    return f"was {past} · will be {future.removeprefix('sent as ')}"


def _form(mark: Mark) -> str:
    match mark:
        case "whole", _:
            return "sent whole"
        case "summary", _:
            return "in the summary"
        case "dropped", _:
            return "left out"
        case "cut", tokens:
            return f"cut to {about(tokens)}"
    form, tokens = mark
    return f"sent as {'an' if form == 'excerpt' else 'a'} {form} of {about(tokens)}"
