"""The `research` command."""

import sys
from typing import Any

import click

from tui.cli.config import launch_from
from tui.cli.options import ATTACH_OPTION, JSON_OPTION, RESUME_OPTIONS, TURN_OPTIONS
from tui.cli.textfile import read_text


@click.command(params=[*RESUME_OPTIONS, *TURN_OPTIONS, ATTACH_OPTION, JSON_OPTION])
@click.argument("question", nargs=-1)
@click.pass_context
def research(context: click.Context, /, question: tuple[str, ...], as_json: bool, **_: Any) -> None:
    """A research run, which ends in a report. With -c and no QUESTION, finishes an interrupted one."""
    import asyncio

    from tui.cli import asking

    text = read_text(sys.stdin.buffer, "The input") if question == ("-",) else " ".join(question)
    asyncio.run(asking.research(launch_from(context), text.strip(), as_json=as_json))
