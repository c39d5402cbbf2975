"""Works out a Chat Completions server's habits: from its row, its address, its model, and its refusals."""

import re
from dataclasses import replace
from typing import Any

from agent.providers.names import is_openai_reasoner, split
from agent.providers.services import COMPAT, DEEPSEEK, GEMINI, Habits, service_at, service_of

# What a refusal says, and the habit that it shows. The first that changes anything is taken.
_LESSONS: tuple[tuple[str, dict[str, Any]], ...] = (
    (r"stream_options|include_usage", {"asks_for_usage": False}),
    (r"use .?max_completion_tokens", {"output_limit": "max_completion_tokens"}),
    (r"max_completion_tokens.*(extra|unsupported|unknown)|(unrecognized|unknown).*max_completion_tokens",
     {"output_limit": "max_tokens"}),
    (r"missing .*thought.signature|thought.signature.* (missing|required)", {"demands_signatures": True}),
    (r"missing .?reasoning_content|reasoning_content.* (passed back|missing)", {"demands_reasoning": True}),
    (r"reasoning.*(unsupported|not permitted|not allowed)|(unknown|unrecognized|extra).*reasoning",
     {"takes_reasoning_back": False, "demands_reasoning": False}),
    (r"roles must alternate|role .user. after role .tool", {"needs_reply_before_images": True}),
    (r"tool.choice", {"obeys_tool_choice": False}),
    (r"cache_control", {"takes_cache_marks": False}),
    (r"function_declarations|invalid (tool )?schema|schema conversion|grammar",
     {"wants_plain_schemas": True}),
)  # fmt: skip
_MOST_OUTPUT = re.compile(r"max_(?:completion_)?tokens.*?(?:equal to|at most|<=|\[1,) ?`?(\d+)")


def expected_habits(model: str, url: str = "") -> Habits:
    service, name = service_of(model), split(model)[1].lower()
    if service is COMPAT:
        service = service_at(url)
    if service is COMPAT:  # these two models make their demands through any gateway
        service = next((each for each in (GEMINI, DEEPSEEK) if re.search(each.family, name)), COMPAT)
    habits = replace(service.habits, takes_cache_marks="claude" in name and not service.is_free)
    return replace(habits, output_limit="max_completion_tokens") if is_openai_reasoner(name) else habits


def habits_after(complaint: str, habits: Habits) -> Habits:
    """The same habits, if the complaint teaches nothing new."""
    if (most := _MOST_OUTPUT.search(complaint)) and 0 < int(most[1]) < (habits.most_output or 10**9):
        return replace(habits, most_output=int(most[1]))
    taught = (replace(habits, **change) for pattern, change in _LESSONS if re.search(pattern, complaint))
    return next((each for each in taught if each != habits), habits)
