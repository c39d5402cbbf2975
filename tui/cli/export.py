"""`satchel export`."""

from pathlib import Path
from typing import Any

import click

from tui.cli.config import launch_from
from tui.cli.options import JSON_OPTION, RESUME_OPTIONS
from tui.saving import Form, form_of, save


@click.command(params=[*RESUME_OPTIONS, JSON_OPTION])
@click.argument("conversation", metavar="[ID]", required=False)
@click.option(
    "--format",
    "form",
    type=click.Choice(["md", "markdown", "json", "csv"], case_sensitive=False),
    help="A report, the whole log, or the requests. Default: by the file's ending, or md.",
)
@click.option("-o", "--output", type=click.Path(path_type=Path), help="Write to this file, not to stdout.")
@click.pass_context
def export(
    context: click.Context,
    /,
    conversation: str | None,
    form: str | None,
    output: Path | None,
    as_json: bool,
    **_: Any,
) -> None:
    """Export a conversation as Markdown, JSON or CSV; by default, the latest."""
    import asyncio

    chosen = form_of(form or ("json" if as_json else str(output))) or "md"
    asyncio.run(_export(conversation or launch_from(context).resume, chosen, output))


async def _export(conversation_id: str | None, form: Form, path: Path | None) -> None:
    from store import exporting
    from tui.cli.stored import read_stored
    from tui.output import out, tell

    listing, log = await read_stored(conversation_id)
    text = exporting.export(log, listing.title, listing.created, form)
    if path:
        tell(f"Saved {save(path, text)}")
    else:
        out(text.removesuffix("\n"))
