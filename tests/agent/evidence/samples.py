"""Pages and conversations to test with."""

import json
import random

from agent.claims.checking import check_latest
from agent.history.entries import Question, Reply, Result
from agent.history.log import Log
from agent.history.messages import AssistantMessage, ToolCall
from agent.history.sources import Source
from store.upgrade import with_facts

URL = "https://example.org/report"
_WORDS = "river stone market winter garden letter bridge harvest valley window copper meadow lantern road"


def filler(paragraphs, seed=0):
    pick, words = random.Random(seed), _WORDS.split()

    def sentence():
        return " ".join(pick.choices(words, k=12)).capitalize() + "."

    return "\n\n".join(" ".join(sentence() for _ in range(6)) for _ in range(paragraphs))


def buried(*needles, paragraphs=40):
    return "\n\n".join([filler(paragraphs), *(f"{each}\n\n{filler(paragraphs, each)}" for each in needles)])


def result(text, sources=(), id="r1", tool="fetch_page", is_error=False, **arguments):
    """Its pages and quotes are read from its text, as a released log's are."""
    call = ToolCall(f"call-{id}", tool, json.dumps(arguments))
    return with_facts(Result(id, call, text, tuple(sources), is_error))


def page(text, url=URL, id="r1", **arguments):
    return result(text, [Source(url, "Annual report")], id, url=url, **arguments)


def hits(urls, id="r1"):
    text = "\n\n".join(f"{number}. Hit\n{url}\n{filler(1, number)}" for number, url in enumerate(urls, 1))
    return result(text, [Source(url, "Hit", read=False) for url in urls], id, "web_search", query="hits")


def add_turn(log, question, results=(), answer="Done."):
    log.append(Question(question))
    if results:
        log.append(Reply(AssistantMessage("", tuple(each.call for each in results))))
    for each in results:
        log.append(each)
    log.append(Reply(AssistantMessage(answer)))
    log.append(check_latest(log))
    return log


def ended(answer, *results, question="Well?"):
    return add_turn(Log(), question, results, answer).turns[-1].end


def checked(answer, *results, question="Well?"):
    return ended(answer, *results, question=question).citations
