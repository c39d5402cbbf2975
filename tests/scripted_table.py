"""Papers, and a model that fills a table's rows from them."""

import re
from contextlib import asynccontextmanager

from agent.history.runs import Cap
from agent.history.tables import Scope
from agent.tables.filling import fill_table
from agent.tables.plan import plan_table
from tests.fakes.server import Call, Reply
from tests.support import launch, prose
from tui.tables import documents_in
from tui.workspace import open_workspace

_FINDS = {"Sample size": r"We enrolled (\d+) adults\.", "Place": r"The trial ran in (\w+)\."}


def papers(folder, number, sentences=5):
    folder.mkdir(exist_ok=True)
    for at in range(number):
        facts = f"We enrolled {400 + at} adults. The trial ran in Oslo."
        (folder / f"p{at}.txt").write_text(f"Trial {at}\n\n{prose('moth', sentences)}\n\n{facts}\n")
    return folder


def name_in(received):
    return re.search(r"ocument: (\S+)", received.messages[0][1])[1]


def columns_in(received):
    return re.findall(r"^- (.+)", received.messages[0][1].rpartition("</document>")[2], re.MULTILINE)


def row(*cells):
    cells = [dict(zip(("column", "value", "quote"), each, strict=True)) for each in cells]
    return Reply(calls=[Call("fill_row", {"cells": cells})], chunk=400)


def reader(received):
    if "fill_row" not in received.tools:
        return "Done."
    found = {
        each: re.search(_FINDS.get(each, "(?!)"), received.messages[0][1]) for each in columns_in(received)
    }
    return row(*((column, *(each.group(1, 0) if each else ("", ""))) for column, each in found.items()))


class Tabulating:
    def __init__(self, workspace, conversation, folder):
        self.workspace, self.conversation, self.log = workspace, conversation, conversation.log
        self.scope = Scope((str(folder),))

    @property
    def table(self):
        return self.log.last_table.table

    async def plan(self, *columns):
        documents = await documents_in(self.workspace, self.conversation, self.scope, lambda progress: None)
        return await plan_table(
            self.conversation, self.conversation.choices.model, columns, self.scope, documents
        )

    async def fill(self, *columns, cap=None, **options):
        plan = await self.plan(*columns)
        cap = Cap(*cap) if cap else plan.price(self.conversation).most
        await fill_table(self.conversation, plan, cap, **options)
        return [
            [cell and (cell.value, cell.mark) for cell in map(each.cell, columns)] for each in self.table.rows
        ]


@asynccontextmanager
async def tabulating(server, folder, **options):
    async with open_workspace(launch(server, **options), print) as workspace:
        yield Tabulating(workspace, await workspace.first_conversation(), folder)
