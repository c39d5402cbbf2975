"""The embedded model on real questions: `python -m tests.benchmarks.embedded [MODEL]`.

It downloads the model if need be, and takes many minutes on a CPU, so `make bench` leaves it out.
"""

import asyncio
import json
import random
import re
import sys
import tempfile
import time
from pathlib import Path

from agent.settings import Choices, Settings
from tests.shared_data import DATA
from tests.support import ask
from tui.launch import Launch
from tui.workspace import open_workspace

QUESTIONS = 10


def plain(text):
    return " ".join(word for word in re.findall(r"\w+", text.lower()) if word not in ("a", "an", "the"))


def holds(text, answers):
    return any(f" {plain(answer)} " in f" {plain(text)} " for answer in answers)


async def converse(model, policy, folder, questions):
    launch = Launch(Settings(docs=folder / "docs", search="off", max_steps=3), Choices(model, policy))
    async with open_workspace(
        launch, lambda text: print(text, file=sys.stderr), folder / policy
    ) as workspace:
        conversation = await workspace.first_conversation()
        await workspace.documents(conversation).refresh(lambda done, due: None)
        await workspace.models.provider(model)
        started = time.monotonic()
        for question in questions:
            await ask(conversation, question["question"])
            turn = conversation.log.turns[-1]
            calls = [f"{each.result.call.name} {each.result.call.arguments}" for each in turn.outcomes]
            print(
                policy,
                question["question"],
                calls,
                repr(turn.answer),
                question["answers"][0],
                file=sys.stderr,
            )
        seconds, log = time.monotonic() - started, conversation.log
    pairs = list(zip(log.turns, (question["answers"] for question in questions), strict=True))
    searched = sum(any(not each.result.is_error for each in turn.outcomes) for turn in log.turns)
    found = sum(any(holds(each.result.text, answers) for each in turn.outcomes) for turn, answers in pairs)
    right = sum(holds(turn.answer, answers) for turn, answers in pairs)
    bills = [record.usage for _, record in log.requests if record.usage]
    tokens = [sum(getattr(bill, name) for bill in bills) for name in ("input", "cached", "output")]
    figures = (searched, found, right, len(log.requests), *tokens, round(seconds))
    print(f"| {policy} | " + " | ".join(f"{figure:,}" for figure in figures) + " |", flush=True)


def main(model="local:HuggingFaceTB/SmolLM2-1.7B-Instruct"):
    if not DATA.is_dir():
        sys.exit("Third-party data (../shared/data) is absent.")
    articles = [json.loads(line) for line in (DATA / "qa/articles.jsonl").read_text("utf-8").splitlines()]
    chance = random.Random(0)
    questions = [chance.choice(article["questions"]) for article in chance.sample(articles, QUESTIONS)]
    print(
        "| Policy | Searched | Answer retrieved | Answered | Requests | Input | Cached | Output | Seconds |"
    )
    print("|---|" + "--:|" * 8)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "docs").mkdir()
        for article in articles:
            (folder / "docs" / f"{article['title']}.md").write_text(article["text"], "utf-8")
        for policy in ("evidence", "stub"):
            asyncio.run(converse(model, policy, folder, questions))


if __name__ == "__main__":
    main(*sys.argv[1:])
