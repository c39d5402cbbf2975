"""The real embedding model, from its download to what the chat model is sent."""

import asyncio

import pytest

from tests.fakes.server import Call, Reply
from tests.fakes.web import Reply as Page
from tests.support import ask, launch
from tui.workspace import open_workspace

pytestmark = pytest.mark.real_model

QUESTION = "How much money do physicians make?"
ANSWER = (
    "A surgeon at the clinic is paid a salary of 412,000 crowns a year, and a family doctor is paid half."
)
_SUBJECTS = ("granite bridge", "apple harvest", "chess club", "winter storm", "church organ", "night train")


def almanac():
    """The answer has none of the question's words."""
    notes = [
        f"The {subject} was described in the record of {year}, and it was the talk of the parish. " * 3
        for year in range(1900, 1940)
        for subject in _SUBJECTS
    ]
    return "\n\n".join([*notes[:70], f"{ANSWER} {ANSWER}", *notes[70:]])


async def test_a_paraphrase_is_found_in_an_excerpt_a_recall_and_a_document(server, web, tmp_path):
    (docs := tmp_path / "docs").mkdir()
    (docs / "almanac.md").write_text(almanac())
    web.routes["/"] = Page(almanac().encode(), "text/plain")
    calls = [
        Call("fetch_page", {"url": web.url("/")}),
        Call("recall", {"query": QUESTION}),
        Call("search_docs", {"query": QUESTION}),
    ]
    server.script = [step for call in calls for step in (Reply(calls=[call]), "Done.")]
    warnings, progress = [], []
    async with open_workspace(launch(server, match="meaning", docs=docs), warnings.append) as workspace:
        workspace.models.on_progress = progress.append
        conversation = await workspace.first_conversation()
        await workspace.documents(conversation).refresh(lambda done, due: None)
        await asyncio.wait_for(workspace.documents(conversation).learned(), 300)
        for _ in calls:
            await ask(conversation, QUESTION)
            newest = server.received[-1].messages[-1][1]
            assert ANSWER in newest and len(newest) < len(almanac()) / 3
    assert not warnings and progress[-1].done == progress[-1].total > 20_000_000
