"""The tour's turns: what is asked, what the scripted model calls, and what to look at meanwhile."""

from dataclasses import dataclass

from agent.history.messages import Json
from tui.demo.library import SITE


@dataclass(frozen=True, slots=True)
class Scene:
    question: str
    steps: tuple[tuple[tuple[str, Json], ...], ...]  # the calls of each step
    caption: str = ""
    tasks: tuple["Scene", ...] = ()  # makes it a research run


def _fetch(*topics: str) -> tuple[tuple[str, Json], ...]:
    return tuple(("fetch_page", {"url": SITE + topic}) for topic in topics)


def _search(query: str) -> tuple[tuple[str, Json], ...]:
    return (("web_search", {"query": query}),)


SCENES = (
    Scene(
        "When does the finally clause of a try statement run?",
        (_search("try statement exception handlers"), _fetch("try")),
        "A scripted model reads Python's reference. Two tool calls make three requests, each with its bar.",
    ),
    Scene(
        "How does a context manager suppress an exception in a with statement?",
        (_fetch("with", "context-managers"),),
        "Of turn 1's page, only the sentences that its answer used are still sent. F2 would send it all.",
    ),
    Scene(
        "What do __slots__ save, and which attributes do they prevent?",
        (_fetch("specialnames"),),
        "Of a long page, only the passages that match the question are sent.",
    ),
    Scene(
        "How does a format specification ask for a thousands separator?",
        (_search("format string syntax"), _fetch("formatstrings")),
        "F2 to F6 switch policy at any moment. Nothing is spent until the next request.",
    ),
    Scene(
        "Are default parameter values evaluated once, or on every function call?",
        (_fetch("function"),),
        "Ctrl+R opens the next request, down to its exact text.",
    ),
    Scene(
        "In the whole reference: how do I set a temporary breakpoint in the debugger?",
        (_fetch("everything"),),
        "A huge result. Look at what it does to each policy's price.",
    ),
    Scene(
        "Do dictionaries preserve insertion order when keys are updated?",
        (_fetch("typesmapping"),),
        "The tour's budget is small, so its oldest turns are folded into a summary.",
    ),
    Scene(
        "How are chained comparisons evaluated?",
        (_fetch("comparisons"),),
        "Ctrl+O shows the summary, and the audit of what it kept.",
    ),
    Scene(
        "Back to the debugger: which command continues execution until the current function returns?",
        ((("recall", {"query": "debugger continue execution until the current function returns"}),),),
        "Nothing is forgotten: recall searches all that was read, with no new fetch.",
    ),
    Scene("List the sources that we have used.", (), "No tool call: the sources are still in the request."),
    Scene(
        "How does a Python program leave a loop or a function early?",
        (),
        "/research shows its plan and its price first. Then workers read, and the lead writes a report.",
        (
            Scene("What does the break statement terminate?", (_fetch("break"),)),
            Scene("How does continue go on with the next cycle of a loop?", (_fetch("continue"),)),
            Scene("What does return leave, and with which value?", (_search("return"), _fetch("return"))),
        ),
    ),
)
ENDING = "That was the tour. Ctrl+G compares all five policies on it, F1 has the rest, and Ctrl+Q leaves."
