"""`satchel doctor`: checks the set-up, and gives a remedy for each problem."""

import asyncio
import os
import platform
import shutil
import sqlite3
import sys
from collections.abc import Callable
from contextlib import closing
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path

from agent.accounting.prices import price
from agent.errors import SatchelError
from agent.history.request import Usage
from agent.providers.endpoint import locate
from agent.providers.keys import find_key
from agent.providers.listing import served_models
from agent.providers.local.server import require
from agent.providers.local.weights import is_downloaded
from agent.providers.names import split
from agent.providers.services import EMBEDDED, HOSTED, service_of
from agent.tools.mcp.health import check_servers
from store.conversations import Conversations
from store.database import open_database
from store.documents.library import KEPT, Library
from tui.cli.config import config_path
from tui.cli.finding import Caution, Check, Finding
from tui.cli.live_check import converse, model_alone
from tui.cli.web_check import WebCheck, check_network
from tui.figures import counted
from tui.launch import Launch
from tui.output import out, out_json, tell
from tui.workspace import NO_MODEL, open_workspace


async def examine(read_launch: Callable[[], Launch], is_live: bool, as_json: bool) -> None:
    launch, findings = Launch(), []

    async def settings() -> str:
        nonlocal launch
        launch = read_launch()
        return f"{config_path()}{'' if config_path().exists() else ' does not exist, so the defaults apply'}"

    web = WebCheck(is_live)
    checks: dict[str, Check] = {
        "version": _version,
        "settings": settings,
        "store": _store,
        "library": _library,
        "keys": _keys,
        "model": lambda: _model(launch),
        "network": check_network,
        "search": lambda: web.search(launch),
        "mcp": lambda: check_servers(launch.settings),
        "terminal": _terminal,
    }
    if is_live:
        checks |= {
            "papers": lambda: web.papers(launch.settings),
            "fetch": lambda: web.fetch(launch.settings),
            "live": lambda: converse(launch),
        }
    for topic, check in checks.items():
        findings.append(await Finding.of(topic, check))
        if not as_json:
            out(str(findings[-1]))
    if is_live and not as_json:
        tell("This report holds no key and none of your conversations, so it can go into a bug report.")
    if as_json:
        out_json([asdict(finding) for finding in findings])
    if problems := sum(finding.status == "problem" for finding in findings):
        raise SatchelError(f"Found {counted(problems, 'problem')}.")


async def _version() -> str:
    packages = ", ".join(f"{name} {version(name)}" for name in ("satchel", "anthropic", "openai", "textual"))
    return f"{packages}; Python {platform.python_version()} on {platform.system()} {platform.machine()}"


async def _keys() -> str:
    keyed = [service.title for service in HOSTED if await asyncio.to_thread(find_key, service.prefix)]
    return ", ".join(keyed) or "none for a hosted model"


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


async def _library() -> str:
    async with open_database(tell) as database:
        roots = await Library(database).roots()
    if gone := [root for root in roots if root != KEPT and not Path(root).exists()]:
        raise Caution(
            f"{counted(len(gone), 'path')} of it cannot be found.", "`satchel library list` names them."
        )
    return (
        f"follows {counted(len(roots), 'collection')}"
        if roots
        else "empty; `satchel library add FOLDER` fills it"
    )


async def _model(launch: Launch) -> str:
    async with open_workspace(model_alone(launch), tell) as workspace:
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
        is_priced = price(workspace.models.listed(model), Usage(1, 1)) is not None
        if window is None and not (service.is_hosted and is_priced):
            raise Caution(f"The window of {model} is unknown.", "Check its name, or give --context-window.")
        sized = f", with a window of {window:,} tokens" if window else ""
        unpriced = "" if is_priced else "; its price is unknown"
        untried = "; the key is set, and --live tries it" if service.is_hosted else ""
        return f"{model} at {endpoint.host}{sized}{unpriced}{untried}"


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
