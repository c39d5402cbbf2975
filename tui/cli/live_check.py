"""`satchel doctor --live`: one small real conversation, with a tool call and a policy switch."""

import secrets
import tempfile
from dataclasses import replace
from pathlib import Path

from agent.accounting.ledger import total
from agent.errors import SatchelError
from agent.loop import run_turn
from agent.steering import actions as steering
from agent.text.money import dollars
from tui.figures import counted
from tui.launch import Launch
from tui.output import ProgressLine, tell
from tui.workspace import NO_MODEL, open_workspace

_FILLER = "The harbour office is open on weekdays, and the tide tables are posted by the door. " * 8


def model_alone(launch: Launch) -> Launch:
    """Without the user's files, database and servers, which a check of the model must not touch."""
    off = replace(
        launch.settings,
        search="off",
        docs=None,
        library=False,
        sql=None,
        mcp=(),
        mcp_tables={},
        allow_tool=(),
    )
    return replace(launch, settings=off)


async def converse(launch: Launch) -> str:
    """The switch rewrites a result that the model has thought about, which providers are strictest about."""
    async with open_workspace(model_alone(launch), tell) as own:
        model, settings = await own.default_model(), own.models.settings
    if not model:
        raise NO_MODEL
    code = str(secrets.randbelow(900_000) + 100_000)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "notes").mkdir()
        (folder / "notes" / "harbour.txt").write_text(
            f"The lighthouse code is {code}. {_FILLER}", encoding="utf-8"
        )
        # Matching by words needs no download.
        settings = replace(
            settings, docs=folder / "notes", match="words", max_steps=4, max_retry_wait=10, verify=False
        )
        async with open_workspace(Launch(settings), tell, folder) as workspace:
            workspace.models.on_progress = ProgressLine()
            conversation = workspace.start(replace(launch.choices, model=model, policy="all", keep_turns=0))
            await workspace.documents(conversation).refresh(lambda done, due: None)
            async for _ in run_turn(conversation, "Search my documents: what is the lighthouse code?"):
                pass
            first = conversation.log.turns[0]
            if not first.outcomes or code not in first.answer.replace(",", ""):
                what = "did not answer from its tool's result" if first.outcomes else "called no tool"
                raise SatchelError(f"{model} {what}.", "Choose a model that is better at calling tools.")
            steering.choose(conversation, policy="stub")
            async for _ in run_turn(conversation, "Thank you. Now say goodbye."):
                pass
    records = [record for _, record in conversation.log.requests]
    billed = sum(record.usage.input for record in records if record.usage)
    return (
        f"a tool call and a policy switch worked: {counted(len(records), 'request')}, "
        f"~{sum(record.estimate.total for record in records):,} tokens estimated, {billed:,} billed, "
        f"{dollars(total(record.cost for record in records))}"
    )
