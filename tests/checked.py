"""Conversations whose answers are already checked, for the tests of how checks are shown and exported."""

import json

from agent.history.checks import Claim, Passage, Reason, Reference, TurnEnd, Verdict, Verification
from agent.history.entries import Interjection, Question, Reply, RequestRecord, Result, Sent
from agent.history.log import Log
from agent.history.messages import AssistantMessage, ToolCall
from agent.history.records import Name, Record
from agent.history.request import Composition, Usage
from agent.history.runs import Delegation, Research, Task
from agent.history.sources import Source
from agent.research.status import left_open_notice

PAPER = Source(
    "https://a.example/weir",
    "The weir",
    record=Record(authors=(Name("Webb", "Ann"),), year=2017, doi="10.1234/weir"),
)
BLOG = Source("https://b.example/fish", "Fish of the river")
PAGE = "The weir is 14 metres wide. It was built in 1902."
ANSWER = """# Weirs

The weir is 14 metres wide [2]. It was built in 1920 [2, p. 3]. Salmon pass it [7].

## References
[2] Webb (2017), https://a.example/weir
[7] Smith (2016), doi:10.9999/made.up
"""


def calling(name, **arguments):
    return ToolCall(f"{name}-{len(str(arguments))}", name, json.dumps(arguments))


def saying(text, *calls, ending="complete"):
    return Reply(AssistantMessage(text, calls, tokens=len(text) // 4), ending)


def claim(answer, text, mark, references, status="matched", passages=(), missing=(), reasons=()):
    start = answer.index(text)
    at = answer.index(mark, start + len(text))
    span = (start, at + len(mark))
    return Claim(text, span, ((at, at + len(mark)),), references, status, passages, missing, reasons)


def weir_end(result_id="r1"):
    width, year = (Passage(result_id, 0, 27),), (Passage(result_id, 28, 49, 3),)
    return TurnEnd(
        claims=(
            claim(ANSWER, "The weir is 14 metres wide", "[2]", (0,), passages=width),
            claim(
                ANSWER,
                "It was built in 1920",
                "[2, p. 3]",
                (0,),
                "unmatched",
                year,
                ("1920",),
                (Reason("figure", "1920", "1902"),),
            ),
            claim(ANSWER, "Salmon pass it", "[7]", (1,), "unmatched", reasons=(Reason("unread"),)),
        ),
        references=(
            Reference("2", PAPER.url, "read", f"Webb (2017), {PAPER.url}", PAPER, (result_id,)),
            Reference("7", "doi:10.9999/made.up", "never_retrieved", "Smith (2016), doi:10.9999/made.up"),
        ),
        reference_list=(ANSWER.index("## References"), len(ANSWER)),
    )


def reading(question="How wide is the weir?", source=PAPER, text=PAGE):
    """The first entries of a log: a page is read, and sent whole."""
    fetch = calling("fetch_page", url=source.url)
    return [
        Question(question, "2026-01-02", tokens=8),
        saying("", fetch),
        Result("r1", fetch, text, (source,), tokens=12),
        RequestRecord(
            1, 2, "all", "m", Composition(90), Usage(100, 20), 0.01, manifest=(Sent(2, tokens=12),)
        ),
    ]


def weir():
    return Log([*reading(), saying(ANSWER), weir_end()])


def verified():
    verdicts = Verdict(0, "contradicted", "That is the lock.", "14 metres wide"), Verdict(1, "supported")
    return Log([*weir().entries, Verification(1, "small-model", verdicts)])


def run():
    """A research run with an attachment. Of two tasks, the user edited one and removed one, and added one."""
    attach = calling("attach", file="notes.pdf")
    kept, removed = calling("delegate", task="Width"), calling("delegate", task="Otters")
    tasks = Task("w1", kept.id, "Width and age", 0.1, "edited"), Task("w2", kept.id, "Salmon", 0.1, "added")
    log = Log(
        [
            Question("Tell me of the weir.", "2026-01-02", tokens=8),
            Research("m"),
            saying("", attach),
            Result("r1", attach, "My notes.", (Source("notes.pdf"),), tokens=3),
            RequestRecord(1, 1, "all", "m", Composition(90), Usage(200, 30), 0.02),
            saying("", kept, removed),
            Delegation(tasks),
            Result("r2", kept, "Notes on the width.", tokens=5),
            Result("r3", removed, "The user removed this task.", tokens=5),
            Interjection("Mention <b>salmon</b>.", tokens=5),
            Interjection("Answer now.", "satchel", tokens=3),
            saying(ANSWER),
            left_open_notice(tasks[1], "<eels> ate the budget"),
            weir_end("w1.r1"),
        ]
    )
    log.add_worker("w1", Log([*reading("Width and age"), saying("It is wide."), TurnEnd()]))
    return log
