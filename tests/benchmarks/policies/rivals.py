"""LangChain and Pydantic AI agents, with Satchel's instructions and fetch_page, and their own caching."""

import re
from functools import partial
from importlib.util import find_spec

from agent.accounting.limits import Limits
from agent.planning.instructions import research_instructions
from agent.settings import Choices
from agent.tools.fetch.fetch_page import FetchPage
from tests.benchmarks.policies.measure import measure
from tests.benchmarks.policies.model import has_passage, is_missed
from tests.fakes.server import Call
from tests.support import CLAUDE

_MODEL, _BUDGET = CLAUDE.partition(":")[2], Choices(CLAUDE).budget
_INSTRUCTIONS = research_instructions([])


def missing():
    return [
        name for name in ("langchain", "langchain_anthropic", "pydantic_ai_harness") if not find_spec(name)
    ]


async def fetch_page(url: str, query: str = "") -> str:
    """Read the web page or PDF at a URL. Always say in `query` what to look for."""
    return (await FetchPage(["127.0.0.1"]).run({"url": url})).text


def _langchain(middleware, exchanges):
    from langchain.agents import create_agent
    from langchain_anthropic import ChatAnthropic
    from langchain_anthropic.middleware import AnthropicPromptCachingMiddleware

    async def converse(server, questions, folder):
        model = ChatAnthropic(model=_MODEL, base_url=server.url, max_tokens=Limits().answer, streaming=True)
        layers = [middleware, AnthropicPromptCachingMiddleware()]
        agent, messages = (
            create_agent(model, [fetch_page], system_prompt=_INSTRUCTIONS, middleware=layers),
            [],
        )
        for question in questions:
            messages = (await agent.ainvoke({"messages": [*messages, ("user", question)]}))["messages"]
        await model._async_client.close()  # or it would be closed later, on another contender's loop

    return measure(exchanges, converse, _fetch_again)[0]


def _fetch_again(exchange, request):
    if is_missed(exchange, request):
        yield Call("fetch_page", {"url": exchange.page.url})


def _clear_tool_uses(exchanges, **options):
    from langchain.agents.middleware import ClearToolUsesEdit, ContextEditingMiddleware

    return _langchain(ContextEditingMiddleware(edits=[ClearToolUsesEdit(**options)]), exchanges)


def _trim_messages(exchanges):
    from langchain.agents.middleware import wrap_model_call
    from langchain_core.messages import trim_messages

    @wrap_model_call
    async def trim(request, handler):
        """Spares the current turn, as `window` does: one huge result would leave nothing to send."""
        messages = request.messages
        now = max(at for at, message in enumerate(messages) if message.type == "human")
        kept = trim_messages(
            messages[:now], max_tokens=_BUDGET, token_counter="approximate", start_on="human"
        )
        return await handler(request.override(messages=kept + messages[now:]))

    return _langchain(trim, exchanges)


def _spill(exchanges):
    from pydantic_ai import Agent
    from pydantic_ai.capabilities import LocalWorkspace
    from pydantic_ai_harness import ToolOutputLimits

    async def converse(server, questions, folder):
        caching = dict.fromkeys(("anthropic_cache", "anthropic_cache_instructions"), True)
        agent = Agent(
            CLAUDE,
            instructions=_INSTRUCTIONS,
            tools=[fetch_page],
            capabilities=[LocalWorkspace(folder), ToolOutputLimits()],
            model_settings={"max_tokens": Limits().answer, **caching},
        )
        messages = []
        for question in questions:
            done = await agent.run(question, message_history=messages, event_stream_handler=_drain)
            messages = done.all_messages()

    return measure(exchanges, converse, _read_back)[0]


async def _drain(context, events):
    """A handler makes the agent stream, and the fake provider only streams."""
    async for _ in events:
        pass


def _read_back(exchange, request):
    """The best case: one search, only if the passage is missing, for the question's most telling word."""
    if not exchange.passage or has_passage(exchange, request):
        return
    preview = next(
        text for role, text in request.messages if role == "tool" and f"{exchange.page.url}\n" in text
    )
    words, page = re.findall(r"\w+", exchange.question), exchange.page.text
    pattern = min(words, key=lambda word: (word not in exchange.passage, page.count(word)))
    handle = re.search(r"handle '(.*?)'", preview)[1]
    yield Call("grep_tool_result", {"handle": handle, "pattern": pattern})
    if exchange.asked:
        yield Call("read_tool_result", {"handle": handle, "limit": 1_000})


RIVALS = {
    "`ClearToolUsesEdit`, defaults": _clear_tool_uses,
    f"`ClearToolUsesEdit`, trigger {_BUDGET:,}": partial(_clear_tool_uses, trigger=_BUDGET),
    f"`trim_messages`, {_BUDGET:,}": _trim_messages,
    "`ToolOutputLimits`, `Spill`": _spill,
}
