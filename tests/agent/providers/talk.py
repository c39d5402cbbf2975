"""Short ways to ask a provider something."""

import pytest

from agent.history.messages import ToolOutput, ToolSchema, UserMessage
from agent.history.request import Request
from agent.providers.base import ProviderError

CLAUDE, GPT, COMPAT = "anthropic:claude-sonnet-5-6", "openai:gpt-6.2-sol", "compat:fake"
every_api = pytest.mark.parametrize("model", [CLAUDE, GPT, COMPAT])
SEARCH = ToolSchema("search", "Searches.", {"type": "object", "properties": {"query": {"type": "string"}}})


def request(*messages, instructions="Cite sources.", **options):
    messages = tuple(UserMessage(each) if isinstance(each, str) else each for each in messages or ["Hello"])
    return Request(instructions, (SEARCH,), messages, **options)


def answered(message, text="A result."):
    return [message, *(ToolOutput(call.id, text) for call in message.calls)]


async def events(provider, asked=None):
    return [event async for event in provider.stream(asked or request())]


async def completion(provider, asked=None):
    return (await events(provider, asked))[-1]


async def failure(provider, asked=None):
    with pytest.raises(ProviderError) as raised:
        await events(provider, asked)
    return raised.value


def joined(stream, kind):
    return "".join(event.text for event in stream if isinstance(event, kind))
