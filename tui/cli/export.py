"""`satchel export`."""

from pathlib import Path
from typing import Any

import click

from agent.errors import SatchelError
from store.forms import NAMES
from tui.cli.config import launch_from
from tui.cli.options import JSON_OPTION, RESUME_OPTIONS


@click.command(params=[*RESUME_OPTIONS, JSON_OPTION])
@click.argument("conversation", metavar="[ID]", required=False)
@click.option(
    "--format",
    "form",
    type=click.Choice(list(NAMES), case_sensitive=False),
    help="md or html: a report. bib or csl: its sources. json: the whole log. csv: the requests. "
    "table or xlsx: the latest table. "
    "Default: by the file's ending, or md.",
    metavar="FORM",
)
@click.option("-o", "--output", type=click.Path(path_type=Path), help="Write to this file, not to stdout.")
@click.option("--turns", default="", metavar="TURNS", help="Report on these: 3, 2-4, 1,3, last or all.")
@click.option("--title", default="", help="The report's title.")
@click.pass_context
def export(
    context: click.Context,
    /,
    conversation: str | None,
    form: str | None,
    output: Path | None,
    turns: str,
    title: str,
    as_json: bool,
    **_: Any,
) -> None:
    """Export a report, its sources, a table, the log or the requests; by default, the latest one's."""
    import asyncio

    target = form or ("json" if as_json else output.name if output and output.suffix else "md")
    asyncio.run(_export(conversation or launch_from(context).resume, target, output, turns, title))


async def _export(
    conversation_id: str | None, target: str, path: Path | None, turns: str, title: str
) -> None:
    from agent.embedding.embedder import Embedder
    from store import blobs, exporting
    from store.database import open_database
    from store.documents.corpus import Corpus
    from store.documents.library import Library
    from tui.cli.stored import read_stored
    from tui.output import out, tell
    from tui.saving import save, saved

    listing, log = await read_stored(conversation_id)
    form = exporting.form_for(log, target, turns)
    async with open_database(tell) as database:
        library = Corpus(Embedder(), library=Library(database))
        try:
            log = log.snapshot((await library.records()).describe)
        finally:
            await library.close()
        kept = await blobs.all_of(database, log) if form == "json" else None
    text = exporting.export(
        log, listing.title, listing.created, form, turns=turns, own_title=title.strip(), blobs=kept
    )
    if path:
        tell(saved(form, save(path, text)))
    elif isinstance(text, bytes):
        raise SatchelError("A workbook needs a file.", "Name one with -o.")
    else:
        out(text.removesuffix("\n"))
