import pytest

from agent.errors import SatchelError
from agent.events import Folding
from agent.history.entries import RequestRecord
from agent.steering.actions import choose, edit_summary, fold_earlier, restore_summary
from tests.fakes.server import HttpError, Reply, rate_limit
from tests.scripted import SUMMARY, entries, notices, researcher, researching, tool_texts
from tests.support import CLAUDE, ask, prose


def summarising(server, reply):
    server.script = lambda received: researcher(received) if received.tools else reply


def fold_requests(server):
    return [each.messages[0][1] for each in server.received if not each.tools]


async def test_a_fold_is_written_by_the_cheapest_model_and_is_paid_for(server):
    async with researching(server, model=CLAUDE, policy="summary", budget=2_000) as chat:
        await ask(chat, "moth: 100")
        assert chat.log.summary is None
        await ask(chat, "And?")
    [record] = [each for each in entries(chat, RequestRecord) if each.purpose == "summary"]
    assert (record.model, record.cost) == ("anthropic:claude-haiku-5-5", chat.log.summary.cost)
    assert record.cost > 0
    assert SUMMARY in server.received[-1].messages[0][1]
    assert tool_texts(server.received[-1]) == []


@pytest.mark.parametrize(
    "failure",
    [rate_limit(0), rate_limit(3_600), "", " \n", Reply("No.", ending="refusal"), HttpError(413)],
    ids=["429", "long wait", "empty", "blank", "refusal", "overflow"],
)
async def test_a_failed_fold_changes_nothing_is_shown_and_the_turn_is_answered(server, failure):
    async with researching(server, policy="summary", budget=1_000) as chat:
        await ask(chat, "moth: 100")
        await ask(chat, "wasp: 100")
        summary = chat.log.summary
        summarising(server, failure)
        await ask(chat, "newt: 1")
        assert chat.log.summary is summary
        assert notices(chat).count("The fold failed") == 1
        assert chat.log.turns[-1].answer
        server.script = researcher
        await ask(chat, "And?")
        assert chat.log.summary.through >= 2


async def test_a_summary_longer_than_what_it_replaces_is_not_applied(server):
    summarising(server, Reply(prose("endless", 200), chunk=5_000))
    async with researching(server, policy="summary", budget=500) as chat:
        await ask(chat, "moth: 40")
        await ask(chat, "And?")
    assert chat.log.summary is None
    assert "not applied" in notices(chat)
    assert "Folded" not in notices(chat)


@pytest.mark.parametrize("sentences", [3, 110], ids=["brief", "wordy"])
async def test_three_times_the_summarisers_window_is_folded_in_pieces(server, sentences):
    server.window = 4_096
    summarising(server, Reply(prose("summed", sentences), chunk=5_000))
    async with researching(server, policy="all") as chat:
        for number in range(7):
            await ask(chat, prose(f"topic{number}", 110))
        choose(chat, policy="summary")
        events = await ask(chat, "And?")
    assert sum(isinstance(event, Folding) for event in events) > 3
    assert all(f"topic{number}" in "".join(fold_requests(server)) for number in range(7))
    assert (server.rejections, chat.log.summary.through) == ([], 7)


async def test_sources_and_figures_outlive_a_summariser_that_drops_everything(server):
    summarising(server, "Things were said.")
    async with researching(server, policy="summary", budget=1_000) as chat:
        for question in ("moth: 100", "wasp: 100", "And?"):
            await ask(chat, question)
    sent = server.received[-1].messages[0][1]
    assert all(fact in sent for fact in ("example.org/moth/100", "example.org/wasp/100", "1001"))


async def test_an_edited_summary_is_sent_then_extended_and_can_be_undone(server):
    async with researching(server, policy="summary", budget=1_000) as chat:
        await ask(chat, "moth: 100")
        await ask(chat, "And?")
        original = chat.log.summary
        await edit_summary(chat, original, "Only Cornish moths matter.")
        await ask(chat, "wasp: 100")
        assert "Only Cornish moths matter." in server.received[-1].messages[0][1]
        await ask(chat, "And?")
        assert "Only Cornish moths matter." in fold_requests(server)[-1]
        assert "moth: 100" not in fold_requests(server)[-1]
        await restore_summary(chat, original)
        assert (chat.log.summary.text, chat.log.summary.through) == (original.text, 1)


async def test_a_summary_larger_than_the_summarisers_window_is_folded_too(server):
    server.window = 4_096
    async with researching(server, policy="summary") as chat:
        for topic in ("moth", "wasp"):
            await ask(chat, f"{topic}: 100")
        await edit_summary(chat, chat.log.summary, prose("edited", 300))
        await ask(chat, "And?")
    assert "station 299" in "".join(fold_requests(server))
    assert (server.rejections, chat.log.summary.through) == ([], 2)


async def test_a_fold_that_breaks_off_is_still_paid_for(server, monkeypatch):
    monkeypatch.setattr("agent.sending.billed_request.FIRST_BACKOFF", 0)
    summarising(server, Reply("The user", ending="broken"))
    async with researching(server, model=CLAUDE, policy="summary", budget=1_000) as chat:
        await ask(chat, "moth: 100")
        await ask(chat, "And?")
    assert [each.cost > 0 for each in entries(chat, RequestRecord) if each.purpose == "summary"] == [True] * 2


async def test_a_requested_fold_takes_a_focus_and_needs_something_to_fold(server):
    async with researching(server, policy="summary") as chat:
        await ask(chat, "moth: 100")
        assert [event async for event in chat.narrate(fold_earlier(chat, "the stations"))]
        assert "the stations" in fold_requests(server)[0]
        assert chat.log.summary.origin == "requested"
        with pytest.raises(SatchelError, match="nothing to fold"):
            chat.narrate(fold_earlier(chat))


async def test_withdrawing_a_turn_withdraws_the_summary_of_it(server):
    async with researching(server, policy="summary") as chat:
        await ask(chat, "moth: 100")
        assert [event async for event in chat.narrate(fold_earlier(chat))]
        await ask(chat, "Something else", replace_last=True)
    assert "moth" not in str(server.received[-1].messages)
