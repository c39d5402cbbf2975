"""A scripted model. It can only quote the request that it gets, so a policy's losses show in its answers."""

import asyncio
import json
import re
from collections.abc import AsyncGenerator, Mapping, Sequence
from itertools import accumulate, pairwise

from agent.history.messages import AssistantMessage, Message, ToolCall, ToolOutput, UserMessage
from agent.history.request import Request
from agent.history.runs import DELEGATE
from agent.providers.base import Completion, ServerFacts, StreamEvent, TextDelta
from agent.research.briefs import YOUR_TASK
from agent.text.passages import Span
from agent.text.ranking import best_first
from tui.demo.library import SITE
from tui.demo.script import SCENES

_ADDRESS = re.compile(re.escape(SITE) + r"[\w-]+")
_SENTENCE = re.compile(r"[A-Z](?:[^.\n]|\.(?=\S)){30,300}\.")
_QUOTE = re.compile(r"^> (.+) \[(\d+)\]$", re.MULTILINE)
_REFERENCE = re.compile(r"^\[(\d+)\] (\S+)$", re.MULTILINE)
_CHUNK = 6
_DATE = "\n\n(Today"  # which follows each question


class ScriptedModel:
    def __init__(self, seconds_per_chunk: float) -> None:
        self._pace = seconds_per_chunk

    async def stream(self, request: Request) -> AsyncGenerator[StreamEvent, None]:
        message = await asyncio.to_thread(_reply, request)
        for at in range(0, len(message.text), _CHUNK):
            await asyncio.sleep(self._pace if request.tools else 0)
            yield TextDelta(message.text[at : at + _CHUNK])
        # Nothing is billed, so every figure stays an estimate.
        yield Completion(message, "complete", None, hides_nothing=True)

    async def facts(self) -> ServerFacts:
        return ServerFacts()

    async def aclose(self) -> None:
        pass


def _reply(request: Request) -> AssistantMessage:
    messages = request.messages
    if not request.tools:
        return AssistantMessage(_summary(messages[-1].text))
    start = max(
        at
        for at, message in enumerate(messages)
        if isinstance(message, UserMessage) and _DATE in message.text
    )
    question, turn = messages[start].text.rpartition(_DATE)[0], messages[start + 1 :]
    taken = sum(isinstance(message, AssistantMessage) for message in turn)
    unscripted = ((("web_search", {"query": question[:300]}),),)
    question = question.rpartition(YOUR_TASK)[2]
    if any(tool.name == DELEGATE for tool in request.tools):
        return _lead(question, turn, may_delegate=request.tools_allowed and not taken)
    scenes = (each for scene in SCENES for each in (scene, *scene.tasks) if not each.tasks)
    steps = next((scene.steps for scene in scenes if scene.question == question), unscripted)
    if taken < len(steps) and request.tools_allowed:
        calls = (
            ToolCall(f"call{at}", name, json.dumps(given)) for at, (name, given) in enumerate(steps[taken])
        )
        return AssistantMessage("", tuple(calls))
    return AssistantMessage(_answer(question, turn) if steps else _sources(messages))


def _lead(question: str, turn: Sequence[Message], *, may_delegate: bool) -> AssistantMessage:
    if may_delegate:
        tasks = [task.question for scene in SCENES if scene.question == question for task in scene.tasks]
        arguments = (json.dumps({"task": task}) for task in tasks or [question])
        return AssistantMessage(
            "", tuple(ToolCall(f"call{at}", DELEGATE, each) for at, each in enumerate(arguments))
        )
    quoted = {
        quote: dict(_REFERENCE.findall(notes.text))[number]
        for notes in turn
        if isinstance(notes, ToolOutput)
        for quote, number in _QUOTE.findall(notes.text)
    }
    return AssistantMessage(f"# {question}\n\n{_quoting(quoted)}")


def _answer(question: str, turn: Sequence[Message]) -> str:
    last_call = max(
        (at for at, message in enumerate(turn) if isinstance(message, AssistantMessage)), default=0
    )
    quotable = {
        sentence: _ADDRESS.findall(output.text[: found.start()])[-1]
        for output in turn[last_call:]
        if isinstance(output, ToolOutput)
        for found in _SENTENCE.finditer(output.text)
        if "://" not in (sentence := found[0]) and _ADDRESS.search(output.text[: found.start()])
    }
    edges = [0, *accumulate(len(sentence) + 1 for sentence in quotable)]
    text, spans = " ".join(quotable), [Span(start, end - 1) for start, end in pairwise(edges)]
    best = [span.of(text) for span in best_first(text, spans, question)[:2]]
    return _quoting({_escaped(sentence): quotable[sentence] for sentence in best})


def _quoting(addresses: Mapping[str, str]) -> str:
    """`addresses` says where each sentence is from."""
    if not addresses:
        return "I am only a script, and this request holds nothing that I can quote."
    cited = list(dict.fromkeys(addresses.values()))
    quotes = (f"> {sentence} [{cited.index(url) + 1}]" for sentence, url in addresses.items())
    references = "\n".join(f"[{number}] {url}" for number, url in enumerate(cited, 1))
    return "\n\n".join(["The reference says:", *quotes, references])


def _escaped(sentence: str) -> str:
    """The reference writes code in straight quotes, where Markdown has backticks."""
    return re.sub(r'"([^"]+)"', r"`\1`", " ".join(sentence.split()))


def _sources(messages: Sequence[Message]) -> str:
    cited = (each.text for each in messages if not isinstance(each, ToolOutput))
    found = dict.fromkeys(url for text in cited for url in _ADDRESS.findall(text))
    return "These are the ones that this request still names:\n\n" + "\n".join(f"- {url}" for url in found)


def _summary(prompt: str) -> str:
    """Careless on purpose: it keeps no address, so the audit has work to show."""
    earlier = re.findall(r"^- Turn \d+: .*", prompt, re.MULTILINE)
    new = [
        f"- Turn {number}: {asked}" for number, asked in re.findall(r"^Turn (\d+)\. User: (.*)", prompt, re.M)
    ]
    return "\n".join(["The user is reading up on Python, and has had answers to:", *earlier, *new])
