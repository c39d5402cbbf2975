"""What it costs to change a conversation's tools or instructions."""

from dataclasses import replace

from agent.accounting.cache import PromptCache
from agent.analysis.forecast import Forecast, forecast
from agent.conversation import Conversation
from agent.history.entries import Setup
from agent.text.money import dollars


def next_request(conversation: Conversation) -> Forecast:
    now = conversation.situation()
    return forecast(now, now.choices.policy, conversation.prompt_cache, conversation.summary_model)


def price_of_change(conversation: Conversation, before: Forecast, setup: Setup) -> str:
    """Tools and instructions come first in a request, so a change to them leaves nothing of it cached."""
    changed = replace(conversation.situation(), setup=setup)
    after = forecast(changed, changed.choices.policy, PromptCache(), conversation.summary_model)
    old, new = before.estimate(), after.estimate()
    parts = ("Schemas", old.schemas, new.schemas), ("Instructions", old.instructions, new.instructions)
    lines = [f"{name} in each request: ~{was:,} → ~{now:,} tokens." for name, was, now in parts if was != now]
    return "\n".join([*lines, *price_lines(before, after)])


def price_lines(before: Forecast, after: Forecast) -> list[str]:
    lines = []
    if before.cost() and after.cost():
        lines.append(f"The next request: ~{dollars(before.cost())} → ~{dollars(after.cost())}.")
    if (lost := before.usage.cached - after.usage.cached) > 0:
        lines.append(f"It loses the ~{lost:,} tokens that are cached now.")
    return lines
