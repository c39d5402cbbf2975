"""`satchel doctor`: checks the set-up, and gives a remedy for each problem."""

import asyncio
import os
import shutil
import sqlite3
import sys
from collections.abc import Awaitable, Callable
from contextlib import closing
from dataclasses import asdict, dataclass, replace

from agent.accounting.prices import price
from agent.errors import SatchelError, ToolError
from agent.history.request import Usage
from agent.providers.endpoint import locate
from agent.providers.listing import served_models
from agent.providers.local.server import require
from agent.providers.local.weights import is_downloaded
from agent.providers.names import split
from agent.providers.services import EMBEDDED, service_of
from agent.tools.search_setup import build_search
from store.conversations import Conversations
from store.database import open_database
from tui.cli.config import config_path
from tui.cli.live_check import converse
from tui.figures import counted
from tui.launch import Launch
from tui.output import out, out_json, tell
from tui.workspace import NO_MODEL, open_workspace


@dataclass(frozen=True, slots=True)
class Finding:
    topic: str
    status: str  # ok, warning or problem
    detail: str
    remedy: str = ""


class Caution(SatchelError):
    """Satchel works, but not as well as it could."""


async def examine(read_launch: Callable[[], Launch], is_live: bool, as_json: bool) -> None:
    launch, findings = Launch(), []

    async def settings() -> str:
        nonlocal launch
        launch = read_launch()
        return f"{config_path()}{'' if config_path().exists() else ' does not exist, so the defaults apply'}"

    checks: dict[str, Callable[[], Awaitable[str]]] = {
        "settings": settings,
        "store": _store,
        "model": lambda: _model(launch),
        "search": lambda: _search(launch, is_live),
        "terminal": _terminal,
    }
    for topic, check in (checks | {"live": lambda: converse(launch)} if is_live else checks).items():
        try:
            finding = Finding(topic, "ok", await check())
        except SatchelError as error:
            finding = Finding(
                topic, "warning" if isinstance(error, Caution) else "problem", error.cause, error.remedy
            )
        findings.append(finding)
        if not as_json:
            mark = {"ok": "✓", "warning": "!", "problem": "✗"}[finding.status]
            out(
                f"{mark} {topic:<9}{finding.detail}"
                + (f"\n{'':11}{finding.remedy}" if finding.remedy else "")
            )
    if as_json:
        out_json([asdict(finding) for finding in findings])
    if problems := sum(finding.status == "problem" for finding in findings):
        raise SatchelError(f"Found {counted(problems, 'problem')}.")


async def _store() -> str:
    try:
        with closing(sqlite3.connect(":memory:")) as probe:
            probe.execute("CREATE VIRTUAL TABLE probe USING fts5 (text)")
    except sqlite3.Error:
        raise SatchelError(
            "This Python's SQLite lacks FTS5.", "Install Satchel with another Python."
        ) from None
    async with open_database(tell) as database:
        [(health,)] = await database.rows("PRAGMA quick_check(1)")
        if health != "ok":
            raise SatchelError(
                f"{database.path} is damaged: {health}", "Export what still opens, then move it aside."
            )
        if os.name == "posix" and database.path.stat().st_mode & 0o077:
            raise Caution(f"Other users can read {database.path}.", "Run chmod 600 on it.")
        return f"{database.path}: {counted(len(await Conversations(database).search()), 'conversation')}"


async def _model(launch: Launch) -> str:
    async with open_workspace(
        replace(launch, settings=replace(launch.settings, search="off")), tell
    ) as workspace:
        if not (model := await workspace.default_model()):
            raise NO_MODEL
        service, name = service_of(model), split(model)[1]
        if service is EMBEDDED:
            require()
            if not is_downloaded(name):
                raise Caution(f"{model} is not downloaded yet.", "The first question downloads it.")
            return f"{model}, downloaded"
        endpoint = await asyncio.to_thread(locate, model, workspace.models.base_url(model), None)
        if not service.is_hosted:
            await served_models(endpoint)
            await workspace.models.provider(model)
        window = workspace.models.limits(model).known_window
        if window is None:
            raise Caution(f"The window of {model} is unknown.", "Check its name, or give --context-window.")
        unpriced = (
            "; its price is unknown" if price(workspace.models.listed(model), Usage(1, 1)) is None else ""
        )
        untried = "; the key is set, and --live tries it" if service.is_hosted else ""
        return f"{model} at {endpoint.host}, with a window of {window:,} tokens{unpriced}{untried}"


async def _search(launch: Launch, is_live: bool) -> str:
    if launch.settings.search == "off":
        return "off"
    search = build_search(launch.settings.search, launch.settings.searxng_url)
    services = ", then ".join(search.service_names)
    if not is_live:
        return f"{services}; --live tries a search"
    try:
        findings = await search.run({"query": "SQLite documentation"})
    except ToolError as error:
        raise SatchelError(
            str(error), "Check the network and the key, or choose another with --search."
        ) from None
    return f"{services}; a search gave {counted(len(findings.sources), 'result')}"


async def _terminal() -> str:
    columns, lines = shutil.get_terminal_size()
    if not sys.stdin.isatty() or os.environ.get("TERM") == "dumb":
        raise Caution("This is not an interactive terminal.", "The chat needs one; `ask` and `run` do not.")
    if columns < 80 or lines < 24:
        raise Caution(f"It is {columns}×{lines}.", "Make it at least 80×24; the sidebar needs 100 columns.")
    if "NO_COLOR" in os.environ:
        return f"{columns}×{lines}, without colour (NO_COLOR)"
    if os.environ.get("COLORTERM") not in ("truecolor", "24bit"):
        raise Caution(
            f"{columns}×{lines}, with few colours.", "If it has true colour, set COLORTERM=truecolor."
        )
    return f"{columns}×{lines}, true colour"
