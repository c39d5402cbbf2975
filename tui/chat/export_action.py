"""/export [FORM|FILE] [TURNS]"""

import asyncio
import re
from pathlib import Path

from agent.errors import SatchelError
from store.forms import NAMES, ending_of
from tui.chat.controller import Controller
from tui.parsing import path_from
from tui.saving import save, saved

# A file's name may hold spaces, so it is known by its ending.
_TARGET = re.compile(
    rf"""["']?((?:.*\.)?(?:{"|".join(NAMES)}))["']?(?:\s+|$)(.*)""", re.IGNORECASE | re.DOTALL
)
_TURNS_ALONE = re.compile(r"(?:[\d\s,;–—-]|\.\.|last|all)*", re.IGNORECASE)


async def export(chat: Controller, argument: str) -> None:
    from store import blobs, exporting
    from tui.screens.dialogs import Confirm

    log, journal = chat.conversation.log, chat.conversation.journal
    if not log.turns:
        raise SatchelError("This conversation has no turn yet.", "Ask a question first.")
    target, turns = _read(argument)
    form = await asyncio.to_thread(exporting.form_for, log, target, turns)
    log = log.snapshot((await chat.workspace.corpus().records()).describe)  # a turn may be running
    kept = await blobs.all_of(chat.workspace.database, log) if form == "json" else None
    text = await asyncio.to_thread(
        exporting.export, log, journal.title, journal.created, form, turns=turns, blobs=kept
    )
    path = path_from(target) if "." in target else _unused_name(journal.title, ending_of(form))
    is_taken = path.is_file()
    if not is_taken or await chat.view.ask(Confirm("Export", f"{path} exists. Replace it?")):
        chat.view.say(saved(form, await asyncio.to_thread(save, path, text, overwrite=is_taken)))


def _read(argument: str) -> tuple[str, str]:
    """The form or the file, and the turns."""
    if found := _TARGET.fullmatch(argument):
        return found[1], found[2]
    if _TURNS_ALONE.fullmatch(argument):
        return "md", argument
    raise SatchelError(
        f"{argument!r} is not a kind of export.",
        "Give md, html, bib, csl, json, csv, table or xlsx, or a file with such an ending. "
        "Then give the turns, such as 2-4.",
    )


def _unused_name(title: str, ending: str) -> Path:
    stem = "-".join(re.findall(r"\w+", title.lower()))[:48] or "conversation"
    names = (Path(f"{stem}{f'-{number}' if number > 1 else ''}.{ending}") for number in range(1, 10_000))
    return next(path for path in names if not path.exists())
