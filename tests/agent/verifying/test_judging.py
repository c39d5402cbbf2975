import json
import re

import pytest

from agent.errors import SatchelError
from agent.history.entries import Notice, Question, Reply
from agent.history.messages import AssistantMessage
from agent.history.runs import Cap
from agent.verifying.job import prepare
from agent.verifying.judging import verify, verify_latest
from tests.agent.evidence.samples import URL, buried, page
from tests.fakes.server import HttpError
from tests.support import CLAUDE, conversing
from tui.cli.claims_json import claims_json

WEIR = page(buried("Ann Moss built it. The weir is 14 metres wide. It never floods.", paragraphs=2))
ANSWER = (
    f"The weir is 14 metres wide [1]. Otters live there [2].\n\n[1] {URL}\n[2] https://example.org/unread"
)
MANY = "The weir is 14 metres wide [1].\n\n" * 12 + f"[1] {URL}"


async def answered(conversation, answer=ANSWER, *caps):
    calls = Reply(AssistantMessage("", (WEIR.call,)))
    await conversation.record(Question("How wide?"), *caps, calls, WEIR, Reply(AssistantMessage(answer)))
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


async def test_verdicts_that_were_paid_for_outlive_a_failure(server):
    server.script = lambda received: (
        agreeing(received) if len(server.received) == 1 else HttpError(400, "No.")
    )
    async with conversing(server) as conversation:
        await answered(conversation, MANY)
        await verify_latest(conversation)
        assert len(conversation.log.turns[-1].verification.verdicts) == 10
        price, outcome, failure = notices(conversation)
    assert "in 2 requests" in price.text
    assert "10 supported, 2 not sent" in outcome.text
    assert failure.level == "warning"


async def test_a_cap_stops_it_before_anything_is_sent(server):
    async with conversing(server, model=CLAUDE, max_cost=0.00001) as conversation:
        await answered(conversation)
        await verify_latest(conversation)
        assert "--max-cost" in notices(conversation)[-1].text
    assert not server.received


async def test_a_runs_cap_binds_the_option_but_not_a_verification_whose_price_was_agreed(server):
    async with conversing(server, model=CLAUDE) as conversation:
        turn = await answered(conversation, ANSWER, Cap(0.00001))
        await verify_latest(conversation)
        assert not server.received
        assert "is left of the cap" in notices(conversation)[-1].text
        await verify(conversation, await prepare(conversation, turn))
    assert len(server.received) == 1


@pytest.mark.parametrize("answer", ["It is wide.", "It is wide (https://example.org/unread)."])
async def test_with_nothing_to_judge_it_says_so(server, answer):
    async with conversing(server) as conversation:
        with pytest.raises(SatchelError, match="nothing to verify"):
            await prepare(conversation, await answered(conversation, answer))
