"""A small app around one text view, and a conversation to put in it."""

import json

from textual.app import App
from textual.geometry import Region

from agent.history.checks import Citation, TurnEnd
from agent.history.entries import Notice, Question, Reply, RequestRecord, Result
from agent.history.log import Log
from agent.history.messages import AssistantMessage, ToolCall
from agent.history.request import Composition, Usage
from store.codec import encode
from store.upgrade import read_entry
from themes.catalog import THEMES, variable_defaults

ANSWER = """## What the paper measured

It measured **cost** and *time to first token* over 500 agent runs, with `cache_control` on and off \
([the paper](https://arxiv.org/abs/2601.06007)).

- Caching cut the bill by 41–80%.
  - Most of that came from the instructions.
- A `List<int>` stays as typed.

> An edit to old history forfeits the cache.

| Policy | Tokens | Note |
|---|--:|---|
| keep | 246,221 | everything, whole |
| stub | 9,120 | 日本語のメモ |

```python
def cost(tokens):  # dollars
    return tokens * 3 / 1e6 if tokens else "free"
```
"""


class Stage(App):
    AUTO_FOCUS = None

    def __init__(self, view):
        super().__init__()
        self.view, self.opened, self.chosen = view, [], []
        for theme in THEMES:
            self.register_theme(theme)
        self.theme = "satchel-dark"

    def get_theme_variable_defaults(self):
        return variable_defaults()

    def compose(self):
        yield self.view

    def open_url(self, url, **options):
        self.opened.append(url)

    def on_transcript_result_chosen(self, message):
        self.chosen.append(message)

    on_transcript_steer_chosen = on_transcript_result_chosen
    on_transcript_claim_chosen = on_transcript_result_chosen
    on_transcript_worker_chosen = on_transcript_result_chosen
    on_transcript_copy_chosen = on_transcript_result_chosen
    on_transcript_fork_chosen = on_transcript_result_chosen


def strips(view):
    return view.render_lines(Region(0, 0, *view.outer_size))


def rows(view):
    return [strip.text.rstrip() for strip in strips(view)]


def screen(view):
    return "\n".join(rows(view))


def spot(view, text):
    return next((row.index(text), y) for y, row in enumerate(rows(view)) if text in row)


async def drag(pilot, view, start, end):
    await pilot.mouse_down(view, start)
    await pilot.hover(view, end)
    await pilot.mouse_up(view, end)
    return view.screen.get_selected_text()


def question(text):
    return Question(text, tokens=10)


def reply(text, *calls, ending="complete"):
    return Reply(AssistantMessage(text, calls, tokens=len(text) // 4), ending)


def call(name, **arguments):
    return ToolCall(f"call_{name}", name, json.dumps(arguments))


def chat(turns, answer="Answer {n}."):
    entries = []
    for n in range(1, turns + 1):
        entries += question(f"Question {n}?"), reply(answer.replace("{n}", str(n))), TurnEnd()
    return Log(entries)


def research():
    search = call("web_search", query="prompt caching agents")
    fetch = call("fetch_page", query="cost", url="https://arxiv.org/abs/2601.06007")
    citations = (
        Citation("source", "https://arxiv.org/abs/2601.06007", "read", "r2", 5, 20),
        Citation("figure", "80%", "not_found"),
        Citation("source", "https://example.org/blog", "seen", "r1"),
        Citation("source", "https://example.org/invented", "never_retrieved"),
        Citation("figure", "500", "found", "r2", 0, 3),
    )
    return Log(
        [
            question("What did the paper measure?"),
            RequestRecord(1, 1, "evidence", "m", Composition(6000), Usage(6310, 60), 0.008),
            reply("", search, fetch),
            Result("r1", search, "Search is blocked.", is_error=True, tokens=4),
            Result("r2", fetch, "We ran 500 agent sessions.\n" * 900, tokens=8700),
            RequestRecord(1, 2, "evidence", "m", Composition(9000), Usage(9480, 550), 0.012),
            reply(ANSWER),
            read_entry(*encode(TurnEnd(citations)), 1, Log()),  # as the first release logged it
            Notice("Policy is now stub."),
        ]
    )
