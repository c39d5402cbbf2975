"""Satchel's policies, through the real loop, store, tools and Anthropic adapter."""

from collections import deque

from agent.analysis.recording import recorded
from agent.analysis.replay import replay
from agent.events import Logged
from agent.history.entries import Result
from tests.benchmarks.policies.measure import measure
from tests.benchmarks.policies.model import is_missed
from tests.fakes.server import Call
from tests.support import CLAUDE, ask, launch
from tui.workspace import open_workspace


def run(policy, exchanges):
    """The figures on the wire, and the conversation as a replay starts from it."""
    ids = {}  # of the results, by their pages' addresses

    def note(event):
        if isinstance(event, Logged) and isinstance(result := event.entry, Result):
            ids.update((source.url, result.id) for source in result.sources)

    async def converse(server, questions, folder):
        options = launch(server, CLAUDE, policy=policy, base_url=None, match="meaning")
        async with open_workspace(options, print, folder) as workspace:
            conversation = await workspace.first_conversation()
            conversation.subscribe(note)
            for question in questions:
                await ask(conversation, question)
            return recorded(conversation.log, conversation.choices, conversation.models)

    def look_up(exchange, request):
        if exchange.recalls and policy == "evidence":
            yield Call("recall", {"query": exchange.question})
        elif is_missed(exchange, request):
            yield Call("recall", {"id": ids[exchange.page.url], "query": exchange.question})
            yield Call("recall", {"id": ids[exchange.page.url], "full": True})

    return measure(exchanges, converse, look_up)


def replayed(whole, policy):
    return deque(replay(whole, policy, None), 1)[0]
