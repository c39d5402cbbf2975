"""`ask`, `run` and `research`: turns without the interface."""

import sys
from collections.abc import AsyncIterator, Coroutine, Sequence
from contextlib import aclosing, asynccontextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from agent.accounting.ledger import Ledger
from agent.conversation import Conversation
from agent.errors import SatchelError
from agent.events import Logged, Retrying
from agent.history.entries import RequestRecord, Result
from agent.history.log import Log
from agent.loop import take_turn
from agent.progress import Progress
from agent.providers.base import TextDelta
from agent.research.status import is_written, left_open
from agent.sending.role import Role
from agent.text.money import places_for
from tui.cli.progress_lines import progress_lines, verdict_lines
from tui.cli.turn_json import cautions_json, report_json
from tui.launch import Launch
from tui.mentions import MOST_FILES, mentioned
from tui.output import ProgressLine, out, out_json, table, tell
from tui.safe_text import one_line
from tui.wording import indexed, request_name
from tui.workspace import NO_MODEL, Workspace, open_workspace

_MAX_RETRY_WAIT = 60.0  # a script should fail rather than hang for an hour
_LOOKUP_SECONDS = 4  # for the catalogues' word on what the last answer cites


async def ask(launch: Launch, questions: Sequence[str], *, as_json: bool, with_table: bool) -> None:
    """Stops at the first turn that fails, after reporting the ones before it."""
    async with reported(launch, as_json=as_json, with_table=with_table) as (_, conversation, attached):
        for at, question in enumerate(questions):
            _warn_of_mentions(question, launch)
            if with_table and not as_json:
                out(f"> {one_line(question)}\n")
            turn = take_turn(Role(conversation), question, attached=() if at else attached)
            await follow(conversation, turn, is_quiet=as_json, gap="\n" if with_table else "")


async def research(launch: Launch, question: str, *, as_json: bool) -> None:
    """With no question, finishes the run that was interrupted."""
    from agent.research.lead import Lead  # `ask` starts sooner without it

    if not question and (launch.resume is None or launch.attach):
        raise SatchelError("There is no question.", "Give one, or -c alone to finish an interrupted run.")
    async with reported(launch, as_json=as_json, is_resumed=not question) as (workspace, lead, attached):
        log = lead.log
        last = log.turns[-1].research if log.turns and not question else None
        role = Lead(lead, workspace.worker, model=last.worker_model if last else "")
        if question:
            _warn_of_mentions(question, launch)
            await follow(lead, role.research(question, attached=attached), is_quiet=True)
        elif not (last and is_written(log.turns[-1])):  # a run that has its report only prints it again
            await follow(lead, role.resume(), is_quiet=True)
        if not as_json:  # only now, because a report may be sent back for correction
            out("\n\n".join([log.turns[-1].answer, *left_open(log, log.turns[-1])]))


@asynccontextmanager
async def reported(
    launch: Launch,
    *,
    as_json: bool,
    with_table: bool = False,
    is_resumed: bool = False,
    is_table: bool = False,
) -> AsyncIterator[tuple[Workspace, Conversation, list[Result]]]:
    """Makes a conversation ready, and then reports the turns that the block took, even if one failed."""
    if len(set(launch.attach)) > MOST_FILES:
        raise SatchelError(f"A question takes {MOST_FILES} files at most.", "--docs takes a whole folder.")
    launch = replace(launch, settings=replace(launch.settings, max_retry_wait=_MAX_RETRY_WAIT))
    async with open_workspace(launch, tell) as workspace:
        conversation = await workspace.first_conversation()
        if not conversation.choices.model:
            raise NO_MODEL
        attached = [await _attachment(path) for path in dict.fromkeys(launch.attach)]
        workspace.models.on_progress = ProgressLine()
        if not is_table:
            await _prepare(workspace, conversation)
        log, failure = conversation.log, None
        first_turn, start = max(len(log.turns) - is_resumed, 0), len(log.entries)
        earlier = {id(record) for _, record in log.all_requests if not is_resumed}
        try:
            yield workspace, conversation, attached
        except SatchelError as error:
            failure = error
        if log.turns and log.turns[-1].position >= start:  # a table that is gone on with replaces its turn
            first_turn = min(first_turn, len(log.turns) - 1)
        await _await_judge(conversation, first_turn)
        await conversation.lookups.settle(_LOOKUP_SECONDS)
        for caution in (each for turn in log.turns[first_turn:] for each in cautions_json(log, turn)):
            tell(f"{one_line(caution['source'])}: {one_line(caution['text'], 300)}")
        records = (
            _run_requests(log) if is_resumed else [r for r in log.all_requests if id(r[1]) not in earlier]
        )
        if as_json and (turns := log.turns[first_turn:]):
            out_json(report_json(conversation, turns, records, failure))
        elif with_table and records:
            out(_table([record for _, record in records]))
        if failure:
            raise failure
        tell(f"Conversation {conversation.journal.id} · {Ledger.of(record for _, record in records).shown()}")


async def _attachment(path: Path) -> Result:
    from agent.tools.attachment import read_attachment

    return await read_attachment(path, str(path))


async def _await_judge(conversation: Conversation, first_turn: int) -> None:
    """The answers are printed already. The JSON and the cost must include the verdicts."""
    async with aclosing(conversation.narrate(conversation.background.finished())) as events:
        async for event in events:
            for line in progress_lines(event, conversation.ruler):
                tell(line)
    for turn in conversation.log.turns[first_turn:]:
        for line in verdict_lines(turn):
            tell(line)


def _warn_of_mentions(question: str, launch: Launch) -> None:
    """A script's question may come from anywhere, so its words never attach a file."""
    attached = {path.resolve() for path in launch.attach}
    for name in dict.fromkeys(mentioned(question)):
        if Path(name).resolve() not in attached:
            tell(f"Warning: @{one_line(name)} is not attached. Give it with --attach.")


def _run_requests(log: Log) -> list[tuple[str, RequestRecord]]:
    """All of the last turn's, those from before it was interrupted too."""
    names = {task.worker for turn in log.turns[-1:] for task in turn.tasks}
    return [
        (name, record)
        for name, record in log.all_requests
        if (name in names if name else record.turn == len(log.turns))
    ]


async def _prepare(workspace: Workspace, conversation: Conversation) -> None:
    show = workspace.models.on_progress
    await workspace.models.provider(conversation.choices.model)
    if (documents := workspace.documents(conversation)).folders:
        refreshed = await documents.refresh(
            lambda done, due: show(Progress("Indexing documents", done, due)) if due else None
        )
        tell(indexed(refreshed))


async def follow(
    conversation: Conversation, turn: Coroutine[Any, Any, None], *, is_quiet: bool, gap: str = ""
) -> None:
    """A terminal sees text as it comes. A pipe gets the answer alone, with nothing of a failed attempt."""
    is_live, is_mid_line = sys.stdout.isatty() and not is_quiet, False
    async with aclosing(conversation.narrate(turn)) as events:
        async for event in events:
            if isinstance(event, TextDelta) and is_live:
                out(event.text, end="")
                is_mid_line = True
            elif is_mid_line and isinstance(event, Logged | Retrying):
                out(gap)
                is_mid_line = False
            for line in progress_lines(event, conversation.ruler):
                tell(line)
    if not (is_live or is_quiet):
        out(conversation.log.turns[-1].answer + gap)


def _table(records: Sequence[RequestRecord]) -> str:
    def row(name: str, policy: str, some: Sequence[RequestRecord]) -> list[str]:
        parts = [sum(each) for each in zip(*(record.estimate.parts for record in some), strict=True)]
        bills = [(usage.input, usage.cached, usage.output) for record in some if (usage := record.usage)]
        billed = (
            [f"{sum(each):,}" for each in zip(*bills, strict=True)] if len(bills) == len(some) else ["?"] * 3
        )
        estimates = [f"~{part:,}" for part in (*parts, sum(parts))]
        return [name, policy, *estimates, *billed, Ledger.of(some).shown(places)]

    places = places_for(record.cost for record in records)
    estimated = ("Instructions", "Schemas", "History", "Results", "Estimate")
    header = ("Request", "Policy", *estimated, "Billed", "Cached", "Output", "Cost")
    rows = [row(request_name(record), record.policy, [record]) for record in records]
    return table(header, [*rows, row("Total", "", records)], left=(0, 1))
