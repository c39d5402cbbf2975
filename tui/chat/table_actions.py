"""`/table`: the plan, the first rows, and the table's screen."""

import re
from collections.abc import Sequence

from agent.errors import SatchelError
from agent.history.tables import Scope, Table
from tui.chat import export_action
from tui.chat.controller import Controller


async def table(chat: Controller, text: str) -> None:
    from tui.screens.dialogs import Ask

    turns, last = chat.lead.log.turns, chat.lead.log.last_table
    if text.isdecimal() and (
        turn := next((each for each in turns if str(each.number) == text and each.table), None)
    ):
        await _open(chat, turn.number)
    elif last and not text:
        await _open(chat, last.number)
    elif typed := text or await chat.view.ask(
        Ask("Table", "What to take from each paper, such as: Sample size; Main limit")
    ):
        try:
            await propose(chat, re.split(r"[;\n]", typed))
        except SatchelError:
            chat.view.give_back(f"/table {typed}")
            raise


async def go_on(chat: Controller, turn: int, table: Table) -> None:
    await propose(
        chat, table.columns, table.scope, replace_last=turn == len(chat.lead.log.turns), model=table.model
    )


async def propose(
    chat: Controller,
    typed: Sequence[str],
    scope: Scope | None = None,
    *,
    replace_last: bool = False,
    afresh: bool = False,
    model: str = "",
) -> None:
    from agent.tables.columns import columns_from
    from agent.tables.filling import fill_table
    from agent.tables.plan import TablePlan, plan_table
    from tui.screens.table_plan import TablePlanDialog
    from tui.tables import documents_in, scopes

    chat.runner.require_idle()
    lead, columns = chat.lead, columns_from(typed)
    if not lead.choices.model:
        raise SatchelError("No model is chosen yet.", "Choose one with /model.")
    if not (possible := scopes(lead)):
        raise SatchelError(
            "There are no documents for a table.", "/docs DIR gives a folder, and /library adds papers."
        )

    async def planned(model: str, columns: tuple[str, ...], scope: Scope) -> TablePlan:
        documents = await documents_in(chat.workspace, lead, scope, chat.view.status.progress)
        return await plan_table(lead, model, columns, scope, documents, afresh=afresh)

    async def run() -> None:
        chat.view.status.say("Pricing the table")
        first = await planned(
            lead.settings.worker_model or model or lead.choices.model, columns, scope or possible[0]
        )
        chat.view.status.say("Waiting for you to start the table", "")
        if approved := await chat.view.ask(TablePlanDialog(lead, first, planned, possible)):
            turn = len(lead.log.turns) + (not replace_last)
            chat.view.app.run_worker(_open(chat, turn, approved.plan.table))
            await fill_table(lead, *approved, replace_last=replace_last)

    chat.run(run)


async def _open(chat: Controller, turn: int, starting: Table | None = None) -> None:
    from tui.screens.table import TableScreen

    lead = chat.lead
    try:
        wanted = await chat.view.ask(TableScreen(chat.workspace, lead, turn, chat.runner, starting))
        if wanted == "fill" and (table := lead.log.turns[turn - 1].table):
            await go_on(chat, turn, table)
        elif wanted:
            await export_action.export(chat, f"{wanted} {turn}")
    except SatchelError as error:
        chat.view.complain(error)
