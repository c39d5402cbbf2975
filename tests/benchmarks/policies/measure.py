"""Runs one contender against the fake provider, and reads its figures off the requests that arrived."""

import asyncio
import os
import re
import tempfile
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

from agent.accounting.prices import price
from agent.history.request import Usage
from tests.benchmarks.policies.model import ScriptedModel, has_passage
from tests.fakes.server import FakeServer

_NOT_FIGURES = re.compile(r"http\S+|@\d+|\b(?:Turn|turns?|offset) [\d–-]+|\[left out: [^\]]*\]")
_FIGURE = re.compile(r"(?<![\w.,])(?<![A-Za-z]-)\d+(?:[.,]\d+)*")


@dataclass(frozen=True)
class Share:
    found: int
    of: int

    def __str__(self):
        return f"{self.found}/{self.of}"


@dataclass(frozen=True)
class Figures:
    requests: int
    folds: int
    further_reads: int
    first: int
    input: int
    uncached: float
    warm: float
    urls: Share
    cited: Share
    cited_outside_answers: Share
    passages: Share


def measure(exchanges, converse, look_up):
    """`converse(server, questions, folder)` holds the conversation. Returns the figures, and its result."""
    model = ScriptedModel(exchanges, look_up)
    with (
        FakeServer(model) as server,
        patch.dict(os.environ, server.env()),
        tempfile.TemporaryDirectory() as folder,
    ):
        result = asyncio.run(converse(server, [each.question for each in exchanges], Path(folder)))
    if server.rejections or len(model.answering_requests) != len(exchanges):
        raise RuntimeError(f"The conversation did not follow its script. Rejected: {server.rejections}")
    return _figures(exchanges, model, server.received), result


def _figures(exchanges, model, received):
    bills = [(f"anthropic:{each.model}", each.usage) for each in received]
    last = model.answering_requests[-1]
    everything = "\n".join(block.text for block in last.blocks)
    not_answers = "\n".join(text for role, text in last.messages if role != "assistant")
    fetched = [each for each in exchanges if each.fetches]
    asked = [pair for pair in zip(exchanges, model.answering_requests, strict=True) if pair[0].passage]
    return Figures(
        requests=len(received),
        folds=sum(not each.tools for each in received),
        further_reads=model.further_reads,
        first=sum(each.usage.input for each in model.first_requests),
        input=sum(usage.input for _, usage in bills),
        uncached=sum(price(name, Usage(usage.input, usage.output)) for name, usage in bills),
        warm=sum(price(name, usage) for name, usage in bills),
        urls=Share(sum(each.page.url in everything for each in fetched), len(fetched)),
        cited=_cited(exchanges[:-1], everything),
        cited_outside_answers=_cited(fetched, not_answers),
        passages=Share(sum(has_passage(*pair) for pair in asked), len(asked)),
    )


def _cited(exchanges, text):
    cited = _numbers("\n".join(each.answer for each in exchanges))
    return Share(len(cited & _numbers(text)), len(cited))


def _numbers(text):
    """Distinct numbers of two digits or more, found without the code that is being measured."""
    found = _FIGURE.findall(_NOT_FIGURES.sub(" ", text))
    return {number.replace(",", "") for number in found if len(number) > 1}
