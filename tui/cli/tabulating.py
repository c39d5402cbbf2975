"""`satchel table`: prices the table, fills it within the cap, and prints or saves what there is."""

import asyncio
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from agent.conversation import Conversation
from agent.errors import SatchelError
from agent.evidence.tables import as_markdown, tally
from agent.history.runs import Cap
from agent.history.tables import Scope, Table, column_key
from agent.providers.names import cheapest_model
from agent.spending.account import CAP_OPTIONS, Account, spent_in_turn
from agent.spending.run_funds import default_cap
from agent.tables.columns import columns_from
from agent.tables.filling import fill_table
from agent.tables.plan import Price, TablePlan, plan_table
from store import exporting
from store.documents.roots import root_at
from store.forms import Form, form_of
from tui.cli.asking import follow, reported
from tui.figures import counted
from tui.launch import Launch
from tui.output import ProgressLine, out, tell
from tui.safe_text import one_line
from tui.saving import save, saved
from tui.tables import documents_in, price_words, scope_name, scopes

_FORMS: dict[Form | None, Form] = {"csv": "table", "xlsx": "xlsx", "html": "html", "md": "md"}


async def tabulate(
    launch: Launch, paths: Sequence[Path], typed: Sequence[str], output: Path | None, *, as_json: bool
) -> None:
    if output:
        _check(output)
    if launch.resume is None:
        columns_from(typed)
    roots = tuple(dict.fromkeys(await asyncio.to_thread(lambda: [*map(_root, (*paths, *launch.attach))])))
    launch = replace(launch, attach=())
    if len(roots) == 1 and Path(roots[0]).is_dir() and launch.resume is None:  # for the talk that may follow
        launch = replace(launch, settings=replace(launch.settings, docs=Path(roots[0])))
    async with reported(launch, as_json=as_json, is_table=True) as (workspace, conversation, _):
        log, settings = conversation.log, launch.settings
        last = log.last_table.table if log.last_table else None
        columns, scope = _columns(typed, last), Scope(roots) if roots else _scope(launch, conversation)
        model = settings.worker_model or (
            last.model if last and "model" not in launch.given else conversation.choices.model
        )
        documents = await documents_in(workspace, conversation, scope, ProgressLine())
        documents = [each for each in documents if not _is_output(each.source.url, scope.paths, output)]
        plan = await plan_table(conversation, model, columns, scope, documents)
        is_resumed = bool(last and log.turns[-1].table and (last.waiting or last.columns == columns))
        cap = await asyncio.to_thread(_announced_cap, conversation, plan, launch, is_resumed)
        try:
            await follow(
                conversation, fill_table(conversation, plan, cap, replace_last=is_resumed), is_quiet=True
            )
        finally:
            if log.turns and (table := log.turns[-1].table):
                _deliver(conversation, table, output, as_json)


def _root(path: Path) -> str:
    """A file that cannot be read keeps its row, with the reason."""
    return os.path.realpath(path) if path.is_file() and path.suffix != ".sqlite" else root_at(path)


def _is_output(name: str, roots: Sequence[str], output: Path | None) -> bool:
    return output is not None and any(Path(root, name) == output.resolve() for root in roots)


def _check(output: Path) -> None:
    """Before anything is spent."""
    if form_of(output.suffix) not in _FORMS:
        raise SatchelError(
            f"A table cannot be saved as {output.name}.", "End the name in .xlsx, .csv, .html or .md."
        )
    if output.is_dir() or not os.access(output.absolute().parent, os.W_OK):
        raise SatchelError(f"Cannot write {output}.", "Choose another name or folder.")


def _columns(typed: Sequence[str], last: Table | None) -> tuple[str, ...]:
    """Columns that are all new join those of the table that is gone on with."""
    earlier = last.columns if last else ()
    are_new = {*map(column_key, earlier)}.isdisjoint(map(column_key, typed))
    return columns_from([*earlier, *typed] if are_new else typed)


def _scope(launch: Launch, conversation: Conversation) -> Scope:
    if "collection" in launch.given:
        return Scope(collection=conversation.access.collection)
    if not (possible := scopes(conversation)):
        raise SatchelError(
            "There are no documents.", "Give a folder of papers, or add some with `satchel library add`."
        )
    return possible[0]


def _announced_cap(conversation: Conversation, plan: TablePlan, launch: Launch, is_resumed: bool) -> Cap:
    table, price = plan.table, plan.price(conversation)
    cap = _cap(conversation, plan, price, launch, is_resumed)
    tell(f"{counted(len(table.rows), 'document')} in {scope_name(table.scope)}.")
    tell(f"Columns: {'; '.join(table.columns)}")
    tell(f"{counted(len(plan.sizes), 'row')} to fill with {one_line(table.model)}: {price_words(price)}.")
    if (cheapest := cheapest_model(table.model)) != table.model and plan.sizes:
        tell(f"With --worker-model {cheapest}: {price_words(plan.by(cheapest).price(conversation))}.")
    if (price.tokens if price.likely is None else price.likely) > cap.amount:
        tell(f"The cap will not pay for every row. {CAP_OPTIONS[cap.unit]} raises it.")
    return cap


def _cap(conversation: Conversation, plan: TablePlan, price: Price, launch: Launch, is_resumed: bool) -> Cap:
    """A research run's. A table that was interrupted has what is left of its own, unless one is given now."""
    log, cap = conversation.log, default_cap(conversation, plan.table.model)
    if overall := Account.overall(conversation):
        overall.most(plan.table.model, 1, 1)  # refuses a model whose price is unknown
    elif is_resumed and "token_cap" not in launch.given:
        turn = log.turns[-1]
        if turn.table and turn.table.waiting and turn.cap and turn.cap.unit == cap.unit:
            cap = replace(cap, amount=max(cap.amount - spent_in_turn(log, turn, cap.unit), 0))
    return replace(cap, amount=min(cap.amount, price.most.amount)) if cap.unit == price.most.unit else cap


def _deliver(conversation: Conversation, table: Table, output: Path | None, as_json: bool) -> None:
    journal, log = conversation.journal, conversation.log
    if output and any(row.cells for row in table.rows):
        form = _FORMS[form_of(output.suffix)]
        tell(tally(table))
        tell(
            saved(
                form, save(output, exporting.export(log, journal.title, journal.created, form, turns="last"))
            )
        )
    elif not as_json:
        out(as_markdown(table))
    if table.waiting:
        tell(f"`satchel table --resume {journal.id}` fills the other {counted(table.waiting, 'row')}.")
