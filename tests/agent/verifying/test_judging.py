import asyncio
import json
import re

import pytest

from agent.errors import SatchelError
from agent.history.entries import Notice, Question, Reply
from agent.history.messages import AssistantMessage
from agent.history.runs import Cap
from agent.verifying import judging
from agent.verifying.job import prepare
from agent.verifying.judging import verify, verify_unasked
from tests.agent.evidence.samples import URL, buried, page
from tests.fakes.server import HttpError
from tests.support import CLAUDE, ask, conversing
from tests.tui.driving import chatting
from tui.cli.claims_json import claims_json

WEIR = page(buried("Ann Moss built it. The weir is 14 metres wide. It never floods.", paragraphs=4))
ANSWER = (
    f"The weir is 14 metres wide [1]. Otters live there [2].\n\n[1] {URL}\n[2] https://example.org/unread"
)
MANY = "The weir is 14 metres wide [1].\n\n" * 12 + f"[1] {URL}"


async def answered(conversation, answer=ANSWER, *caps, read=WEIR):
    calls = Reply(AssistantMessage("", (WEIR.call,)))
    await conversation.record(Question("How wide?"), *caps, calls, read, Reply(AssistantMessage(answer)))
    await conversation.close_turn()
    return conversation.log.turns[-1]


def agreeing(received):
    numbers = re.findall(r"^Claim (\d+)", received.messages[-1][1], re.MULTILINE)
    verdict = {"quotation": "weir is 14 metres wide", "reason": "It says so.", "verdict": "supported"}
    return "\n".join(json.dumps({"claim": int(number)} | verdict) for number in numbers)


def notices(conversation):
    return [entry for entry in conversation.log.entries if isinstance(entry, Notice)]


async def test_it_is_priced_first_and_billed_like_any_request(server):
    server.script = agreeing
    async with conversing(server, model=CLAUDE) as conversation:
        job = await prepare(conversation, await answered(conversation))
        assert not server.received
        await verify(conversation, job)
        log = conversation.log
    (_, record), turn = log.requests[-1], log.turns[-1]
    assert (record.purpose, record.model, record.estimate.total) == ("verify", job.model, job.tokens)
    assert record.cost == pytest.approx(job.cost, rel=0.5)
    judged, unread = claims_json(turn.end, log.result, turn.verification)
    assert (judged["verdict"]["model"], judged["verdict"]["judgement"]) == (job.model, "supported")
    assert "verdict" not in unread


async def test_the_judge_sees_the_sentences_around_a_passage_and_not_the_page(server):
    async with conversing(server) as conversation:
        await verify(conversation, await prepare(conversation, await answered(conversation)))
    assert server.received[0].messages[-1][1] == (
        "Claim 1: The weir is 14 metres wide.\n"
        "Passage of Annual report: Ann Moss built it. The weir is 14 metres wide. It never floods."
    )


async def test_the_judge_sees_the_cited_page_first_and_a_table_with_its_heading_and_caption(server):
    rows = "".join(f"| Lock {number} | {number}.5 |\n" for number in range(200))
    table = f"| Site | Width |\n|---|---|\n{rows}| Weir | 14 |\n\nTable 2: Widths in metres."
    paper = page(f"[Page 1]\nThe weir is 14 metres wide. It is old. It is grey.\n\n[Page 2]\n{table}")
    async with conversing(server) as conversation:
        turn = await answered(conversation, f"The weir is 14 metres wide [1, p. 2].\n\n[1] {URL}", read=paper)
        await verify(conversation, await prepare(conversation, turn))
    sent = server.received[0].messages[-1][1]
    assert "page 2" in sent.splitlines()[1]
    assert all(each in sent for each in ("| Site | Width |", "| Weir | 14 |", "Table 2: Widths in metres."))
    assert "Lock 100" not in sent


@pytest.mark.parametrize(
    ("said", "verdict", "mark", "by"),
    [
        ("The barrier never overflows", "supported", "confirmed", "judge"),
        ("The weir is 14 metres wide", "contradicted", "wrong", "judge"),
        ("The weir is 14 metres wide", "partly_supported", "unconfirmed", "judge"),
        ("The weir is 14 metres wide", "nonsense", "confirmed", "words"),
        ("The weir is 41 metres wide", "supported", "wrong", "words"),
    ],
)
async def test_a_verdict_changes_the_mark_unless_code_sees_a_conflict(server, said, verdict, mark, by):
    server.script = lambda _: json.dumps({"claim": 1, "quotation": "It never floods", "verdict": verdict})
    async with conversing(server, verify=True) as conversation:
        await verify_unasked(conversation, await answered(conversation, f"{said} [1].\n\n[1] {URL}"))
        turn = conversation.log.turns[-1]
    (claim,) = claims_json(turn.end, conversation.log.result, turn.verification)
    assert (claim["mark"], claim["marked_by"]) == (mark, by)


@pytest.mark.parametrize(
    ("options", "answer", "is_judged", "is_offered"),
    [
        ({"model": CLAUDE}, ANSWER, True, False),
        ({"model": CLAUDE, "summary_model": CLAUDE}, MANY * 3, False, True),
        ({}, ANSWER, False, False),
    ],
)
async def test_by_default_only_a_cheap_hosted_judge_runs(server, options, answer, is_judged, is_offered):
    server.script = agreeing
    async with conversing(server, verify=None, **options) as conversation:
        await verify_unasked(conversation, await answered(conversation, answer))
        assert bool(server.received) == bool(conversation.log.turns[-1].verification) == is_judged
        assert (
            any("/verify has" in each.text and "$" in each.text for each in notices(conversation))
            == is_offered
        )


@pytest.mark.parametrize("is_retried", [False, True])
async def test_it_holds_up_no_question_and_marks_no_answer_that_replaced_its_own(
    server, monkeypatch, is_retried
):
    release, send = asyncio.Event(), judging.send_side_request

    async def slowly(*arguments):
        completion = await send(*arguments)
        await release.wait()
        return completion

    monkeypatch.setattr(judging, "send_side_request", slowly)
    replies = iter([ANSWER, "Otters."])
    server.script = lambda received: (
        agreeing(received) if "Claim 1" in received.messages[-1][1] else next(replies)
    )
    async with conversing(server, model=CLAUDE, verify=None) as conversation:
        await answered(conversation)
        await ask(conversation, "Again?")
        await ask(conversation, "And?", replace_last=is_retried)
        release.set()
        await conversation.background.finished()
        assert bool(conversation.log.turns[1].verification) != is_retried


async def test_wrong_claims_go_back_with_their_reasons_and_the_answer_is_checked_again(server):
    server.script = lambda _: f"The weir is 14 metres wide [1].\n\n[1] {URL}"
    async with chatting(server, [], model=CLAUDE) as chat:
        await answered(chat.chat.conversation, ANSWER.replace("14", "41"))
        await chat.see("✗ 2 wrong", "Ctrl+F or /mend")
        await chat.press("ctrl+f")
        await chat.see("✓ 1 confirmed")
    assert "the source has “14 metres”, not “41 metres”" in server.received[0].messages[-1][1]


async def test_verdicts_that_were_paid_for_outlive_a_failure(server):
    server.script = lambda received: (
        agreeing(received) if len(server.received) == 1 else HttpError(400, "No.")
    )
    async with conversing(server, verify=True) as conversation:
        await answered(conversation, MANY)
        await verify_unasked(conversation, conversation.log.turns[-1])
        assert len(conversation.log.turns[-1].verification.verdicts) == 10
        price, failure = notices(conversation)
    assert "in 2 requests" in price.text
    assert failure.level == "warning"


async def test_a_cap_stops_it_before_anything_is_sent(server):
    async with conversing(server, model=CLAUDE, max_cost=0.00001) as conversation:
        await answered(conversation)
        await verify_unasked(conversation, conversation.log.turns[-1])
        assert "--max-cost" in notices(conversation)[-1].text
    assert not server.received


async def test_a_runs_cap_binds_the_option_but_not_a_verification_whose_price_was_agreed(server):
    async with conversing(server, model=CLAUDE) as conversation:
        turn = await answered(conversation, ANSWER, Cap(0.00001))
        await verify_unasked(conversation, conversation.log.turns[-1])
        assert not server.received
        assert "is left of the cap" in notices(conversation)[-1].text
        await verify(conversation, await prepare(conversation, turn))
    assert len(server.received) == 1


@pytest.mark.parametrize("answer", ["It is wide.", "It is wide (https://example.org/unread)."])
async def test_with_nothing_to_judge_it_says_so(server, answer):
    async with conversing(server) as conversation:
        with pytest.raises(SatchelError, match="nothing to verify"):
            await prepare(conversation, await answered(conversation, answer))
