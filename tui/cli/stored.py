"""The commands that work on stored conversations and files. None of them calls a model."""

import asyncio
from collections import deque
from dataclasses import replace
from pathlib import Path

from agent.accounting.ruler import Ruler
from agent.analysis.best_policy import Comparison, compare
from agent.analysis.recording import recorded
from agent.analysis.replay import MODELLED, replay
from agent.errors import SatchelError
from agent.history.entries import Entry
from agent.history.log import Log
from agent.importing.request import inspect_body
from agent.importing.sealing import sealed
from agent.model_pool import ModelPool
from agent.policies import POLICIES
from agent.progress import Progress
from store.conversations import Conversations, Listing
from store.database import open_database
from store.importing import Imported, read_conversation, read_json
from tui import comparison as lines
from tui.cli.turn_json import estimate_json
from tui.figures import compact, share
from tui.launch import Launch
from tui.output import ProgressLine, out, out_json, table, tell
from tui.safe_text import one_line
from tui.wording import audit_totals, no_summary, summary_facts

_WORTH_A_BAR = 25  # results, which take about a second


async def read_stored(conversation_id: str | None) -> tuple[Listing, Log]:
    async with open_database(tell) as database:
        conversations = Conversations(database)
        listing = await conversations.find(conversation_id)
        return listing, await conversations.read(listing)


async def show_summary(conversation_id: str | None, as_json: bool) -> None:
    listing, log = await read_stored(conversation_id)
    summary = log.summary
    if as_json:
        described = summary and {
            "text": summary.text,
            "first_turn": 1,
            "last_turn": summary.through,
            "tokens": summary.tokens,
            "replaced_tokens": summary.replaced_tokens,
            "cost": summary.cost,
            "audit": [{"kind": fact.kind, "text": fact.text, "fate": fact.fate} for fact in summary.audit],
        }
        out_json({"conversation": listing.id, "summary": described})
    elif summary:
        out(
            "\n".join(filter(None, [summary_facts(summary, Ruler(log.choices.model)), audit_totals(summary)]))
            + f"\n\n{summary.text}"
        )
    else:
        out(no_summary(log, log.choices.policy, log.choices.budget))


def _entries(imported: Imported) -> list[Entry]:
    if imported.sealed:
        return imported.entries
    show = ProgressLine()

    def advance(done: int, total: int) -> None:
        if total >= _WORTH_A_BAR:
            show(Progress(f"Making excerpts and receipts of {total:,} results", done, total))

    return sealed(imported.entries, advance)


async def import_conversation(path: Path, as_json: bool) -> None:
    imported = read_conversation(path)
    entries = _entries(imported)
    async with open_database(tell) as database:
        listing = await Conversations(database).add(
            imported.title, entries, imported.created, imported.workers
        )
    if as_json:
        out_json({"conversation": listing.id, "title": listing.title, "turns": listing.turns})
    else:
        out(listing.id)


def inspect(path: Path, as_json: bool) -> None:
    body = read_json(path)
    if not isinstance(body, dict):
        raise SatchelError(f"{path.name} is not a request body.", "Give the JSON object that was sent.")
    model, estimate = inspect_body(body)
    if as_json:
        out_json({"model": model, "estimate": estimate_json(estimate)})
        return
    rows = [
        [
            name.replace("images", "of which images").replace("_", " ").capitalize(),
            f"~{tokens:,}",
            share(tokens, estimate.total),
        ]
        for name, tokens in estimate_json(estimate).items()
        if tokens or name != "images"
    ]
    out(table([one_line(model or "Unnamed model"), "Tokens", "Share"], rows))


def replay_conversation(launch: Launch, source: str | None, as_json: bool) -> None:
    if source and (Path(source).is_file() or not source.isalnum()):
        imported = read_conversation(Path(source))
        log = Log(_entries(imported), {name: Log(entries) for name, entries in imported.workers.items()})
    else:
        log = asyncio.run(read_stored(source))[1]
    choices = (
        log.choices
        if log.requests
        else replace(launch.choices, model=log.choices.model or launch.choices.model)
    )
    whole = recorded(log, replace(choices, **launch.insisted), ModelPool(launch.settings))
    summariser = launch.settings.summary_model
    result = compare(whole, [deque(replay(whole, policy, summariser), 1)[0] for policy in POLICIES])
    if as_json:
        out_json(_comparison_json(result))
    else:
        out(_comparison_text(result))


def _comparison_json(result: Comparison) -> dict[str, object]:
    policies = {
        run.policy: {
            "first_request_tokens": sum(run.first_requests),
            "first_requests": run.first_requests,
            "input_tokens": run.input,
            "cost": {"no_cache": run.uncached, "warm_cache": run.warm, "expired_cache": run.expired},
            "sources": run.sources,
            "folds": run.folds,
            "spared_calls": run.spared,
        }
        for run in result.runs
    }
    about = {"model": result.model, "sources": result.sources, "best": result.best, "reason": result.reason}
    return about | {"policies": policies, "modelled": MODELLED}


def _comparison_text(result: Comparison) -> str:
    largest = max(max(run.first_requests) for run in result.runs)
    bars = [
        [str(turn), *(f"{lines.bar(tokens, largest, 7)} {compact(tokens)}" for tokens in sizes)]
        for turn, sizes in lines.by_turn(result)
    ]
    return "\n\n".join(
        [
            "Each turn's first request, in tokens",
            table(["Turn", *POLICIES], bars, left=range(1, len(POLICIES) + 1)),
            f"Totals, priced as {result.model}",
            table(lines.HEADER, lines.totals(result)),
            f"Best here: {result.best}. {result.reason}",
            MODELLED,
        ]
    )
