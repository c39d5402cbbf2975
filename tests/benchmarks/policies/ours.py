"""Satchel's policies, through the real loop, store, tools and Anthropic adapter."""

from collections import deque

from agent.analysis.replay import recorded, replay
from tests.benchmarks.policies.measure import measure
from tests.fakes.server import Call
from tests.support import CLAUDE, ask, launch
from tui.workspace import open_workspace


def run(policy, exchanges):
    """The figures on the wire, and the conversation as a replay starts from it."""

    async def converse(server, questions, folder):
        options = launch(server, CLAUDE, policy=policy, base_url=None)
        async with open_workspace(options, print, folder) as workspace:
            conversation = await workspace.first_conversation()
            for question in questions:
                await ask(conversation, question)
            return recorded(conversation.log, conversation.choices, conversation.models)

    return measure(exchanges, converse, _recall if policy == "evidence" else None)


def replayed(whole, policy):
    return deque(replay(whole, policy, None), 1)[0]


def _recall(exchange, request):
    return Call("recall", {"query": exchange.question}) if exchange.recalls else None
