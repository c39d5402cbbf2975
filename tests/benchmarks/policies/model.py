"""The scripted model and summariser. They stand behind the fake provider, and see only what is sent."""

import re

from tests.benchmarks.policies.conversations import sentences
from tests.fakes.server import Call, Reply

_TURN = re.compile(r"^Turn (\d+)\. User: (.*?)\n(.*?)(?=^Turn \d+\. User: |^</new_turns>)", re.M | re.S)


class ScriptedModel:
    """Every contender gets the same fetches and answers.

    `look_up(exchange, request)` gives a contender's further reads, which are made until one is enough.
    """

    def __init__(self, exchanges, look_up):
        self._exchanges, self._look_up = exchanges, look_up
        self.further_reads = 0
        self.first_requests = []
        self.answering_requests = []
        self._script = self._play()
        next(self._script)

    def __call__(self, request):
        return self._script.send(request) if request.tools else _said(_summary(request.messages[-1][1]))

    def _play(self):
        request = yield
        for exchange in self._exchanges:
            self.first_requests.append(request)
            if exchange.fetches:
                request = yield Reply(calls=[Call("fetch_page", {"url": exchange.page.url})])
            for call in self._look_up(exchange, request):
                request = yield Reply(calls=[call])
                self.further_reads += 1
                if has_passage(exchange, request):
                    break
            self.answering_requests.append(request)
            request = yield _said(exchange.answer)


def has_passage(exchange, request):
    """In a tool result: the scripted answers copy from the pages, so finding it there would prove nothing."""
    return exchange.is_answered_by("\n".join(text for role, text in request.messages if role == "tool"))


def is_missed(exchange, request):
    """Whether a real question's evidence is absent. The script knows this; a real model must notice it."""
    return bool(exchange.asked) and not has_passage(exchange, request)


def _said(text):
    return Reply(text, chunk=2_000)


def _summary(prompt):
    """A line a turn: the question, the answer's opening and its source. At the limit, the oldest go."""
    so_far = re.search(r"<summary_so_far>\n(.*?)\n</summary_so_far>", prompt, re.S)
    lines = so_far[1].splitlines() if so_far else []
    for number, question, rest in _TURN.findall(prompt):
        answer, _, references = rest.rpartition("Assistant: ")[2].partition("\n\n")
        source = "".join(re.findall(r"http\S+", references)[:1])
        lines.append(f"Turn {number}: {question} {' '.join(sentences(answer)[:2])} {source}")
    words = int(re.search(r"at most (\d+) words\.$", prompt)[1])
    while len(" ".join(lines).split()) > words:
        del lines[0]
    return "\n".join(lines)
