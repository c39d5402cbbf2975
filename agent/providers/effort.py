"""How hard a model thinks: the levels that each service has, and the room that thinking takes."""

import re

from agent.providers.names import is_openai_reasoner, version
from agent.providers.services import Service
from agent.settings import Effort

LEVELS = ("none", "minimal", "low", "medium", "high", "xhigh", "max")  # of all services together
# Tokens that a limit on output leaves for thinking. No service publishes figures, so these are allowances.
_ROOM: dict[Effort, int] = {"low": 2_000, "medium": 4_000, "default": 8_000, "high": 8_000, "max": 16_000}
_OTHER_THINKERS = re.compile(r"gemini-(2\.5|[3-9])|gpt-oss|deepseek|magistral")


def thinks(model: str) -> bool:
    """Whether it is known to think unasked. What it thinks is billed, and mostly not shown."""
    name = re.split("[:/]", model.lower(), maxsplit=1)[-1].rpartition("/")[2]
    return version("claude", name) >= (4, 6) or is_openai_reasoner(name) or bool(_OTHER_THINKERS.search(name))


def thinking_room(model: str, effort: Effort) -> int:
    return _ROOM[effort] if effort != "default" or thinks(model) else 0


def effort_within(model: str, wanted: Effort, room: int) -> Effort:
    """That effort, or a lower one if its thinking might not fit in `room` tokens."""
    if thinking_room(model, wanted) <= max(room, 0):
        return wanted
    lower: tuple[Effort, ...] = ("high", "medium")
    return next((each for each in lower if _ROOM[each] <= room), "low")


def expected_levels(service: Service, name: str) -> tuple[str, ...]:
    """Until the server says otherwise, or refuses one."""
    if service.api == "messages":
        return service.efforts if version("claude", name) >= (4, 6) else ()
    if service.api == "responses":
        newer = [
            level for level, since in (("xhigh", (5, 2)), ("max", (6, 0))) if version("gpt", name) >= since
        ]
        return (*service.efforts, *newer) if is_openai_reasoner(name) else ()
    return service.efforts


def nearest_level(effort: Effort, levels: tuple[str, ...]) -> str:
    """Empty for the default, and where there are none. Of two that are as near, the lower."""
    if effort == "default":
        return ""
    return min(levels, key=lambda level: abs(LEVELS.index(level) - LEVELS.index(effort)), default="")
