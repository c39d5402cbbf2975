"""`satchel library` and its commands."""

from collections.abc import Coroutine
from pathlib import Path
from typing import Any

import click

from tui.cli.config import launch_from
from tui.cli.options import JSON_OPTION, option_named

_COLLECTION = option_named("collection")


@click.group()
def library() -> None:
    """Add your papers once, and every conversation can search them."""


@library.command(params=[JSON_OPTION])
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.pass_context
def add(context: click.Context, /, paths: tuple[Path, ...], as_json: bool) -> None:
    """Add a folder, a file, a Zotero data folder, or a .bib or .ris file. It is followed as it changes."""
    from tui.cli import library_commands

    _run(library_commands.add(launch_from(context), paths, as_json))


@library.command("list", params=[_COLLECTION, JSON_OPTION])
@click.argument("words", nargs=-1)
@click.pass_context
def list_(context: click.Context, /, words: tuple[str, ...], as_json: bool, **_: Any) -> None:
    """List the documents, or those whose name, title, authors or year hold WORDS."""
    from tui.cli import library_commands

    _run(library_commands.list_documents(launch_from(context), " ".join(words), as_json))


@library.command(params=[_COLLECTION, option_named("match"), JSON_OPTION])
@click.argument("words", nargs=-1, required=True)
@click.option("--exact", is_flag=True, help="List every document that has these very words.")
@click.pass_context
def search(context: click.Context, /, words: tuple[str, ...], exact: bool, as_json: bool, **_: Any) -> None:
    """Find passages, without a model."""
    from tui.cli import library_commands

    _run(library_commands.search(launch_from(context), " ".join(words), exact, as_json))


@library.command(params=[JSON_OPTION])
@click.argument("names", metavar="PATH|NAME...", nargs=-1, required=True)
@click.pass_context
def remove(context: click.Context, /, names: tuple[str, ...], as_json: bool) -> None:
    """Remove what was added, or one document, and its text. Your files are not touched."""
    from tui.cli import library_commands

    _run(library_commands.remove(launch_from(context), names, as_json))


@library.command(params=[_COLLECTION, JSON_OPTION])
@click.pass_context
def check(context: click.Context, /, as_json: bool, **_: Any) -> None:
    """Complete the records, and list retracted works. It sends each document's DOI to public catalogues."""
    from tui.cli import library_check

    _run(library_check.check(launch_from(context), as_json))


def _run(command: Coroutine[Any, Any, None]) -> None:
    import asyncio

    asyncio.run(command)
