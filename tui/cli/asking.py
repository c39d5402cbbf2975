"""`ask` and `run`: turns without the interface."""

import sys
from collections.abc import Sequence
from contextlib import aclosing
from dataclasses import asdict, astuple, replace

from agent.accounting.ledger import total
from agent.conversation import Conversation
from agent.errors import SatchelError
from agent.events import Event, Folding, Logged, Retrying, Sending, Stalled
from agent.evidence.claims_json import claims_json
from agent.history.checks import TurnEnd
from agent.history.entries import Notice, Reply, RequestRecord, Result
from agent.history.log import Log
from agent.history.messages import Json
from agent.history.request import Composition
from agent.history.turns import Turn
from agent.loop import run_turn
from agent.progress import Progress
from agent.providers.base import TextDelta
from tui.figures import dollars
from tui.launch import Launch
from tui.output import ProgressLine, out, out_json, table, tell
from tui.safe_text import one_line
from tui.wording import DOUBTS, ENDINGS, folding, indexed, request_name, retrying, stalled
from tui.workspace import NO_MODEL, open_workspace

_MAX_RETRY_WAIT = 60.0  # a script should fail rather than hang for an hour


async def ask(launch: Launch, questions: Sequence[str], *, as_json: bool, with_table: bool) -> None:
    """Stops at the first turn that fails, after reporting the ones before it."""
    launch = replace(launch, settings=replace(launch.settings, max_retry_wait=_MAX_RETRY_WAIT))
    async with open_workspace(launch, tell) as workspace:
        conversation = await workspace.first_conversation()
        if not conversation.choices.model:
            raise NO_MODEL
        show = workspace.models.on_progress = ProgressLine()
        await workspace.models.provider(conversation.choices.model)
        if workspace.documents.folders:
            refreshed = await workspace.documents.refresh(
                lambda done, due: show(Progress("Indexing documents", done, due)) if due else None
            )
            tell(indexed(refreshed))
        log, failure = conversation.log, None
        first_turn, first_request = len(log.turns), len(log.requests)
        try:
            for question in questions:
                if with_table and not as_json:
                    out(f"> {one_line(question)}\n")
                await _take_turn(conversation, question, is_quiet=as_json, gap="\n" * with_table)
        except SatchelError as error:
            failure = error
        turns, records = log.turns[first_turn:], [record for _, record in log.requests[first_request:]]
        if as_json and turns:
            out_json(_report(conversation, turns, records, failure))
        elif with_table and records:
            out(_table(records))
        if failure:
            raise failure
        tell(f"Conversation {conversation.journal.id} · {dollars(total(record.cost for record in records))}")


async def _take_turn(conversation: Conversation, question: str, *, is_quiet: bool, gap: str) -> None:
    """A terminal sees text as it comes. A pipe gets the answer alone, with nothing of a failed attempt."""
    is_live, is_mid_line = sys.stdout.isatty() and not is_quiet, False
    async with aclosing(run_turn(conversation, question)) as events:
        async for event in events:
            if isinstance(event, TextDelta) and is_live:
                out(event.text, end="")
                is_mid_line = True
            elif is_mid_line and isinstance(event, Logged | Retrying):
                out(gap)
                is_mid_line = False
            for line in _progress(event):
                tell(line)
    if not (is_live or is_quiet):
        out(conversation.log.turns[-1].answer + gap)


def _progress(event: Event) -> list[str]:
    match event:
        case Sending(plan=plan):
            return [f"Request {plan.turn}.{plan.step}: ~{plan.estimate.total:,} tokens"]
        case Retrying():
            return [retrying(event, event.seconds)]
        case Stalled(seconds=seconds) if seconds:
            return [stalled(event)]
        case Folding():
            return [folding(event)]
        case Logged(entry=Result() as result):
            outcome = f"failed: {one_line(result.text)}" if result.is_error else f"{result.tokens:,} tokens"
            return [f"{result.id} {result.call.name} {one_line(result.call.arguments, 100)}: {outcome}"]
        case Logged(entry=Reply(ending=ending)) if ending in ENDINGS:
            return [ENDINGS[ending]]
        case Logged(entry=Notice(text=text, level=level)) if level != "error":  # an error is raised as well
            return [f"Warning: {text}" if level == "warning" else text]
        case Logged(entry=TurnEnd(citations=citations)):
            return [
                f"{one_line(each.text)}: {DOUBTS[each.status]}" for each in citations if each.status in DOUBTS
            ]
    return []


def estimate_json(estimate: Composition) -> Json:
    return asdict(estimate) | {"total": estimate.total}


def _report(
    conversation: Conversation,
    turns: Sequence[Turn],
    records: Sequence[RequestRecord],
    failure: SatchelError | None,
) -> Json:
    return {
        "conversation": conversation.journal.id,
        "answer": turns[-1].answer,
        "requests": [_request_json(record) for record in records],
        "turns": [_turn_json(conversation.log, turn) for turn in turns],
        "error": failure and str(failure),
    }


def _request_json(record: RequestRecord) -> Json:
    usage = record.usage
    return {
        "turn": record.turn,
        "step": record.step,
        "policy": record.policy,
        "model": record.model,
        "purpose": record.purpose,
        "estimate": estimate_json(record.estimate),
        "usage": usage and {"input": usage.input, "cached": usage.cached, "output": usage.output},
        "cost": record.cost,
    }


def _turn_json(log: Log, turn: Turn) -> Json:
    citations = turn.end.citations if turn.end else ()
    return {
        "turn": turn.number,
        "question": turn.question.text,
        "answer": turn.answer,
        "ending": turn.steps[-1].reply.ending if turn.steps else None,
        "citations": [{"kind": each.kind, "text": each.text, "status": each.status} for each in citations],
        "claims": claims_json(turn.end, log.result, turn.verification),
    }


def _table(records: Sequence[RequestRecord]) -> str:
    def row(name: str, policy: str, some: Sequence[RequestRecord]) -> list[str]:
        parts = [sum(each) for each in zip(*(astuple(record.estimate) for record in some), strict=True)]
        bills = [(usage.input, usage.cached, usage.output) for record in some if (usage := record.usage)]
        billed = (
            [f"{sum(each):,}" for each in zip(*bills, strict=True)] if len(bills) == len(some) else ["?"] * 3
        )
        estimates = [f"~{part:,}" for part in (*parts, sum(parts))]
        return [name, policy, *estimates, *billed, dollars(total(record.cost for record in some))]

    estimated = ("Instructions", "Schemas", "History", "Results", "Estimate")
    header = ("Request", "Policy", *estimated, "Billed", "Cached", "Output", "Cost")
    rows = [row(request_name(record), record.policy, [record]) for record in records]
    return table(header, [*rows, row("Total", "", records)], left=(0, 1))
