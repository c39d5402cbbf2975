"""The Markdown export: each question and answer, with its references as they were checked."""

import re
from collections.abc import Iterator
from datetime import datetime
from urllib.parse import quote

from agent.history.checks import Citation
from agent.history.log import Log
from agent.history.turns import Turn

_STATUSES = {"read": "read", "seen": "seen in search results only", "never_retrieved": "never retrieved"}
_ENDINGS = {
    "max_tokens": "This answer stopped at the model's output limit.",
    "refusal": "The model declined to go on.",
    "cut_short": "The step budget ran out before the research was finished.",
    "partial": "This answer was interrupted.",
}
_MARKUP = re.compile(r"[\\`*_\[\]<>#|~&]")
_FENCE = re.compile(r"^ {0,3}(`{3,}(?!.*`)|~{3,})(.*)", re.MULTILINE)
_HEADING_LENGTH = 120


def report(log: Log, title: str, created: float) -> str:
    sources = [source for outcome in log.outcomes.values() for source in outcome.result.sources]
    titles = {source.url: source.title for source in sources if source.title}
    models = dict.fromkeys(record.model for _, record in log.requests if record.purpose == "answer")
    byline = [f"{datetime.fromtimestamp(created):%Y-%m-%d}", *filter(None, models or [log.choices.model])]
    blocks = [f"# {_literal(title)}", _literal(" · ".join(byline))]
    for turn in log.turns:
        blocks += [*_question(turn), *_answer(turn), *_checks(turn, titles)]
    return "\n\n".join(blocks) + "\n"


def _question(turn: Turn) -> Iterator[str]:
    lines = turn.question.text.strip().splitlines() or [""]
    is_whole = len(lines) == 1 and len(lines[0]) <= _HEADING_LENGTH
    yield f"## {turn.number}. {_literal(lines[0][:_HEADING_LENGTH])}{'' if is_whole else '…'}"
    if not is_whole:
        yield "\n".join(f"> {_literal(line)}  " for line in lines)


def _answer(turn: Turn) -> Iterator[str]:
    yield _with_fence_closed(turn.answer.rstrip()) or "*No answer.*"
    if turn.steps and (note := _ENDINGS.get(turn.steps[-1].reply.ending)):
        yield f"*{note}*"


def _checks(turn: Turn, titles: dict[str, str]) -> Iterator[str]:
    citations = turn.end.citations if turn.end else ()
    read = dict.fromkeys(
        each.url for outcome in turn.outcomes for each in outcome.result.sources if each.read
    )
    if sources := [each for each in citations if each.kind == "source"]:
        yield "### References"
        yield "\n".join(f"{number}. {_reference(each, titles)}" for number, each in enumerate(sources, 1))
    elif read:
        yield "### Read, but not cited"
        yield "\n".join(f"- {_named(address, titles)}" for address in read)
    if missing := [each for each in citations if each.status == "not_found"]:
        yield "### Not found in the retrieved sources"
        yield "These may be paraphrased, calculated or from elsewhere. Check them before relying on them."
        yield "\n".join(f"- {each.kind.capitalize()}: {_literal(each.text)}" for each in missing)


def _reference(source: Citation, titles: dict[str, str]) -> str:
    return f"{_named(source.text, titles)} — {_STATUSES.get(source.status, 'unchecked')}"


def _named(address: str, titles: dict[str, str]) -> str:
    is_web = address.lower().startswith(("http://", "https://"))
    safe = "".join(quote(each) if each in "<>" or each.isspace() else each for each in address)
    shown = f"<{safe}>" if is_web else _literal(address)
    title = titles.get(address, address)
    return shown if title == address else f"{_literal(title)}, {shown}"


def _literal(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))


def _with_fence_closed(text: str) -> str:
    """An answer that stopped inside a code block would swallow the rest of the report."""
    opened = ""
    for fence, rest in _FENCE.findall(text):
        if not opened:
            opened = fence
        elif fence.startswith(opened) and not rest.strip():
            opened = ""
    return f"{text}\n{opened}" if opened else text
