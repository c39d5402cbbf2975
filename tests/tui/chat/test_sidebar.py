from dataclasses import replace

from hypothesis import given
from hypothesis import strategies as st

from agent.accounting.limits import Limits
from agent.history.entries import RequestRecord, Sent
from agent.history.request import Composition
from tests.fakes import web as pages
from tests.fakes.server import Call, Reply
from tests.support import CLAUDE, prose, research
from tests.tui.driving import chatting
from tui.sidebar import panels
from tui.sidebar.bars import PARTS, stacked_bar


@given(st.tuples(*[st.integers(1, 10**6)] * 4), st.integers(1, 60))
def test_a_bar_is_as_wide_as_asked_and_a_wide_one_shows_every_part_without_colour(sizes, width):
    bar = stacked_bar(Composition(*sizes), width).plain
    assert len(bar) == width
    assert width < 20 or len(set(bar)) == len(PARTS)


def test_it_warns_as_the_window_or_a_price_tier_nears():
    limits = Limits(200_000)
    assert not panels.warnings(50_000, limits, 100_000, ())
    assert "Near a price tier" in panels.warnings(90_000, limits, 100_000, ())[0]
    assert "Nearly full" in panels.warnings(170_000, limits, None, ())[0]


async def test_the_next_request_follows_the_draft_and_is_what_gets_sent(server):
    async with chatting(server, research(50), model=CLAUDE) as chat:
        idle = (await chat.forecast()).estimate().total
        await chat.see(f"~{idle:,}")
        chat.chat.composer.fill("tides " * 200)
        await chat.until(lambda: chat.chat.forecaster.figures.draft > 200)
        shown = idle + chat.chat.forecaster.figures.draft
        await chat.see(f"~{shown:,}")
        await chat.ask(chat.chat.composer.text)
        assert abs(chat.log.requests[0][1].estimate.total - shown) <= shown / 100


async def test_a_switch_changes_the_figures_and_marks_spends_nothing_and_can_be_undone(server):
    async with chatting(server, research(400, 400, 400), model=CLAUDE, budget=9_000) as chat:
        totals = []
        for key, policy, mark in [
            ("f2", "all", "sent whole"),
            ("f3", "window", "will be left out"),
            ("f4", "stub", "stub"),
            ("f5", "summary", "in the summary"),
            ("f6", "evidence", "receipt"),
            ("ctrl+t", "all", "sent whole"),
        ]:
            await chat.press(key)
            await chat.see(f"→ {policy}")
            totals.append((await chat.forecast()).estimate().total)
            await chat.see(f"~{totals[-1]:,}")
            await chat.until(
                lambda mark=mark: any(" tokens · " in line and mark in line[:90] for line in chat.lines)
            )
    assert len(set(totals)) == 5
    assert totals[0] == totals[-1]
    assert not server.received


async def test_a_switch_during_a_turn_holds_from_its_next_request_and_after_a_restart(server, web):
    web.routes["/a"] = pages.Reply(prose("tide", 900).encode(), "text/plain")
    server.script = [
        Reply("Looking " * 20, [Call("fetch_page", {"url": web.url("/a")})], delay=0.08),
        "Found.",
    ]
    async with chatting(server, policy="all") as chat:
        await chat.enter("Tides?")
        await chat.see("Sending request 1.1")
        await chat.press("f6")
        await chat.see("Found.", "2 requests")
        assert [record.policy for _, record in chat.log.requests] == ["all", "evidence"]
        await chat.press("f4")
        await chat.see("→ stub")
    async with chatting(server, resume="") as chat:
        await chat.see("▶ F4 stub", "Found.", "1.2 ")


async def test_policy_and_budget_can_be_changed_in_place(server):
    async with chatting(server, research(400, 400)) as chat:
        await chat.click("F3 window")
        await chat.see("▶ F3 window")
        await chat.click("30,000")
        await chat.press("ctrl+shift+a", *"2k", "enter")
        await chat.see("Budget: 30,000 → 2,000", "⚠ loses 1 turn", "The window drops r2")
        assert chat.app.focused is chat.chat.composer


async def test_a_result_pinned_from_the_transcript_is_sent_whole(server):
    async with chatting(server, research(400)) as chat:
        await chat.click("fetch_page")
        await chat.press("p")
        await chat.see("pinned")
        await chat.press("escape")
        await chat.ask("And?")
    assert ("tool", prose("number 1", 400)) in server.received[0].messages


async def test_a_judges_request_opens_in_the_inspector_with_its_own_instructions(server):
    asked = (Sent(-1, note="Claim 1", tokens=3),)
    judged = RequestRecord(1, 1, "evidence", CLAUDE, Composition(9, 0, 3), purpose="verify", manifest=asked)
    async with chatting(server, [*research(5), judged, replace(judged, purpose="summary")]) as chat:
        await chat.click("judge")
        await chat.see("A request to the judge of claims", "1 of 3", "← Earlier", "esc Close")
        assert "f1 Help" not in chat.text
        await chat.press("down")
        await chat.see("You check claims")
