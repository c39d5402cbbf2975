"""The kill test's table, and what must hold when it is gone on with."""

import os
from dataclasses import replace
from pathlib import Path

from agent.events import Logged
from agent.history.tables import RowChange, Table
from tests.scripted import check_log
from tests.scripted_table import name_in, papers, reader, tabulating

_PAPERS = 20


def _folder():
    return Path(os.environ["SATCHEL_HOME"], "papers")


def slow_reader(received):
    return replace(reader(received), delay=0.002)


async def fill(server, model, report):
    def watch(event):
        match event:
            case Logged(entry=Table()):
                report("phase", "table")
            case Logged(entry=RowChange(row=row)):
                report("row", row.source.url)

    async with tabulating(server, papers(_folder(), _PAPERS), model=model) as run:
        run.conversation.subscribe(watch)
        await run.fill("Sample size")
        report("phase", "other")


async def check(server, model, reports):
    server.script = reader
    async with tabulating(server, _folder(), model=model, resume="") as run:
        assert server.received == [], "something was sent unasked"
        cells = await run.fill("Sample size", replace_last=True)
    finished = {name for _, kind, name in reports if kind == "row"}
    assert finished.isdisjoint(map(name_in, server.received)), "a row was bought twice"
    assert sorted(cells) == [[(str(400 + at), "confirmed")] for at in range(_PAPERS)]
    check_log(run.log)
