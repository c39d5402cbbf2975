"""The marks of words and a judge together, on 100 held-out claims, half of which people found supported.

    python -m tests.benchmarks.judge MODEL [BASE_URL]

It sends that model ten requests, with no label in them, so `make bench` leaves it out.
"""

import asyncio
import os
import random
import sys
import tempfile
from collections import Counter

from agent.claims.legend import SYMBOLS
from agent.claims.marking import marked, marked_in
from agent.history.entries import Question, Reply
from agent.history.messages import AssistantMessage
from agent.settings import Choices, Settings
from agent.verifying.job import prepare
from agent.verifying.judging import verify
from tests.benchmarks.claims import cited, listed, page
from tests.benchmarks.claims_data import attributions
from tui.launch import Launch
from tui.workspace import open_workspace

CLAIMS, IN_AN_ANSWER = 100, 10


def sample():
    pick, cases = random.Random(0), [each for each in attributions(True) if each["set"] != "ExpertQA"]
    halves = (
        pick.sample([each for each in cases if each["supported"] == label], CLAIMS // 2) for label in (1, 0)
    )
    return pick.sample([each for half in halves for each in half], CLAIMS)


async def judged(conversation, cases, first):
    """Each case's label, with who gave a mark and which."""
    numbers = range(first, first + len(cases))
    pages = [page(case["source"], number) for number, case in zip(numbers, cases, strict=True)]
    answer = "\n\n".join(cited(case["claim"], number) for number, case in zip(numbers, cases, strict=True))
    calls = Reply(AssistantMessage("", tuple(each.call for each in pages)))
    await conversation.record(
        Question("Well?"), calls, *pages, Reply(AssistantMessage(answer + listed(numbers)))
    )
    await conversation.close_turn()
    await verify(conversation, await prepare(conversation, conversation.log.turns[-1]))
    turn = conversation.log.turns[-1]
    ways = {"Words alone": marked(turn.end), "Words and the judge": marked_in(turn)}
    return [
        (way, cases[reference]["supported"], mark)
        for way, claims in ways.items()
        for reference, mark in {each.claim.references[-1]: each.mark for each in claims}.items()
    ]


async def main(model, base_url=None):
    settings = Settings(model, base_url, model, 128_000, stall_timeout=3_600, match="words", search="off")
    counts, cases = Counter(), sample()
    async with open_workspace(Launch(settings, Choices(model)), print) as workspace:
        conversation = await workspace.first_conversation()
        for start in range(0, CLAIMS, IN_AN_ANSWER):
            counts.update(await judged(conversation, cases[start : start + IN_AN_ANSWER], start + 1))
        verdicts = (each for turn in conversation.log.turns for each in turn.verification.verdicts)
        unusable = sum(each.judgement == "unconfirmed" for each in verdicts)
    print(f"| Of {CLAIMS // 2} | People said | {' | '.join(SYMBOLS.values())} |\n|---|---|--:|--:|--:|")
    for way in dict.fromkeys(way for way, _, _ in counts):
        for label, name in ((True, "supported"), (False, "unsupported")):
            print(f"| {way} | {name} | {' | '.join(str(counts[way, label, mark]) for mark in SYMBOLS)} |")
    print(f"\n{unusable} claims got no usable verdict.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as os.environ["SATCHEL_HOME"]:
        asyncio.run(main(*sys.argv[1:]))
