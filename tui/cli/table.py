"""The `table` command."""

from pathlib import Path
from typing import Any

import click

from tui.cli.config import launch_from
from tui.cli.options import ATTACH_OPTION, JSON_OPTION, RESUME_OPTIONS, TURN_OPTIONS


@click.command(params=[*RESUME_OPTIONS, *TURN_OPTIONS, ATTACH_OPTION, JSON_OPTION])
@click.argument("paths", metavar="[PATH]...", nargs=-1, type=click.Path(path_type=Path))
@click.option("--column", "columns", metavar="TEXT", multiple=True, help="What to take from each document.")
@click.option("-o", "--output", type=click.Path(path_type=Path), help="Save it as .xlsx, .csv, .html or .md.")
@click.pass_context
def table(
    context: click.Context,
    /,
    paths: tuple[Path, ...],
    columns: tuple[str, ...],
    output: Path | None,
    as_json: bool,
    **_: Any,
) -> None:
    """A table with a row for each document: in PATH, or else in the library. -c goes on with the last one."""
    import asyncio

    from tui.cli.tabulating import tabulate

    asyncio.run(tabulate(launch_from(context), paths, columns, output, as_json=as_json))
