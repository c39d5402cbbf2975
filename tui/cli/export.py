"""`satchel export`."""

from pathlib import Path
from typing import Any

import click

from store.forms import NAMES, Form, form_of
from tui.cli.config import launch_from
from tui.cli.options import JSON_OPTION, RESUME_OPTIONS


@click.command(params=[*RESUME_OPTIONS, JSON_OPTION])
@click.argument("conversation", metavar="[ID]", required=False)
@click.option(
    "--format",
    "form",
    type=click.Choice(list(NAMES), case_sensitive=False),
    help="md or html: a report. bib or csl: its sources. json: the whole log. csv: the requests. "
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
    """Export a report, its sources, the log or the requests; by default, of the latest conversation."""
    import asyncio

    chosen = form_of(form or ("json" if as_json else str(output))) or "md"
    asyncio.run(_export(conversation or launch_from(context).resume, chosen, output, turns, title))


async def _export(conversation_id: str | None, form: Form, path: Path | None, turns: str, title: str) -> None:
    from store import blobs, exporting
    from store.database import open_database
    from store.documents.library import Library
    from tui.cli.stored import read_stored
    from tui.output import out, tell
    from tui.saving import save

    listing, log = await read_stored(conversation_id)
    async with open_database(tell) as database:
        log = log.snapshot((await Library(database).records()).describe)
        kept = await blobs.all_of(database, log) if form == "json" else None
    text = exporting.export(
        log, listing.title, listing.created, form, turns=turns, own_title=title.strip(), blobs=kept
    )
    if path:
        tell(f"Saved {save(path, text)}")
    else:
        out(text.removesuffix("\n"))
