"""What the model gets when it asks for more, through the real loop."""

import pytest

from agent.policies import POLICIES
from tests.fakes.server import Call, Reply
from tests.fakes.web import Reply as Page
from tests.support import ask, conversing, launch
from tui.workspace import open_workspace

TITLES = ("Methods", "Results", "Limitations", "References")


def fact(page, line):
    return f"Station {page}x{line} counted {page * 100 + line} herons by the weir in that year's survey."


def page_of(number):
    facts = "\n\n".join(" ".join(fact(number, line + at) for at in range(4)) for line in range(0, 40, 4))
    return f"[Page {number}]\n{f'## {TITLES[(number - 1) // 2]}' * (number % 2)}\n\n{facts}"


PAPER = "\n\n".join(map(page_of, range(1, 9)))
FACTS = [fact(page, line) for page in range(1, 9) for line in range(40)]


@pytest.fixture
def converse(server, web):
    """Fetches the paper, makes each step's calls, and returns the results in the last request."""
    web.routes["/"] = Page(PAPER.encode(), "text/plain")

    async def run(*steps, full=False, **options):
        fetch = Call("fetch_page", {"url": web.url("/"), "full": full})
        recalls = [Reply(calls=[Call("recall", {"id": "r1", **each}) for each in step]) for step in steps]
        server.script = [Reply(calls=[fetch]), *recalls, "Done."]
        async with conversing(server, **options) as conversation:
            await ask(conversation, "What about station 1x8?")
        assert not server.rejections
        return [text for role, text in server.received[-1].messages if role == "tool"]

    return run


def times_sent(results):
    return {"\n".join(results).count(each) for each in FACTS}


@pytest.mark.parametrize("policy", POLICIES)
async def test_a_page_that_is_wanted_in_full_is_sent_whole(converse, policy):
    assert times_sent(await converse(full=True, policy=policy)) == {1}


async def test_reading_in_full_after_an_excerpt_repeats_nothing(converse):
    excerpt, rest = await converse([{"full": True}])
    assert fact(1, 8) in excerpt and "[Sent before: r1 " in rest
    assert times_sent([excerpt, rest]) == {1}


async def test_parallel_reads_that_overlap_repeat_nothing(converse):
    assert times_sent(await converse([{"pages": "1-5"}, {"pages": "4-"}])) == {1}


@pytest.mark.parametrize("wanted", [{"section": "limitations"}, {"pages": "5–6"}, {"pages": "6, 5"}])
async def test_a_section_or_its_pages_can_be_read(converse, wanted):
    excerpt, found = await converse([wanted])
    assert "Limitations p.5" in excerpt
    assert found.startswith("[r1, pages 5-6, offset ")
    assert [each for each in FACTS if each in found] == FACTS[160:240]


async def test_a_document_that_was_read_whole_is_searched_by_recall_and_not_sent_again(server, tmp_path):
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs/herons.md").write_text(PAPER)
    recalls = [Call("recall", {"id": "r1", **each}) for each in ({"query": "station 7x12"}, {"pages": "3"})]
    read = Call("search_docs", {"file": "herons.md", "full": True})
    server.script = [Reply(calls=[read]), "Read.", Reply(calls=recalls), "Done."]
    async with open_workspace(launch(server, docs=tmp_path / "docs"), print) as workspace:
        conversation = await workspace.first_conversation()
        await workspace.documents(conversation).refresh(lambda done, total: None)
        await ask(conversation, "Read it.")
        await ask(conversation, "And the seventh?")
    _, found, refusal = (text for role, text in server.received[-1].messages if role == "tool")
    assert fact(7, 12) in found
    assert len(found) < len(PAPER) / 3
    assert "r1 only quotes herons.md. Ask search_docs" in refusal


async def test_a_section_ends_by_naming_the_next(converse):
    _, found = await converse([{"section": "Results"}])
    assert found.endswith("after the part that you asked for, with 'Limitations'.]")


@pytest.mark.parametrize(
    ("wanted", "remedy"), [({"section": "Budget"}, "Results p.3"), ({"pages": "12"}, "pages 1-8")]
)
async def test_a_part_that_is_not_there_is_answered_with_those_that_are(converse, wanted, remedy):
    assert remedy in (await converse([wanted]))[1]


async def test_a_full_read_stops_under_the_ceiling_and_says_where_to_go_on(converse):
    _, found = await converse([{"full": True}], ceiling=6_000)
    assert "[Continues at offset " in found.splitlines()[-1]


async def test_a_passage_that_was_sent_is_only_pointed_to(converse):
    _, found = await converse([{"query": "station 1x8"}])
    assert found.startswith("[Sent before: r1 @") and fact(1, 11) not in found


async def test_a_document_that_looks_like_our_own_wording_is_quoted_whole(server, tmp_path):
    (tmp_path / "log.md").write_text(
        "The run stopped.\n[End.]\n[Sent before: x]\nThe weir is 14 metres wide."
    )
    answer = "The weir is 14 metres wide [1].\n\n[1] log.md"
    server.script = [Reply(calls=[Call("search_docs", {"file": "log.md", "full": True})]), answer]
    async with open_workspace(launch(server, docs=tmp_path), print) as workspace:
        conversation = await workspace.first_conversation()
        await workspace.documents(conversation).refresh(lambda done, total: None)
        await ask(conversation, "How wide?")
    assert [claim.status for claim in conversation.log.turns[0].end.claims] == ["matched"]
