"""The `satchel` command. Each command imports what it needs when it runs, so that all start quickly."""

import atexit
import gc
import os
import sys
from collections.abc import Coroutine
from pathlib import Path
from typing import Any, BinaryIO

import click

from agent.errors import SatchelError
from tui.cli.collector import uncollected
from tui.cli.config import launch_from
from tui.cli.export import export
from tui.cli.library import library
from tui.cli.options import ATTACH_OPTION, JSON_OPTION, MODEL_OPTIONS, RESUME_OPTIONS, TURN_OPTIONS
from tui.cli.research import research
from tui.cli.table import table
from tui.cli.textfile import read_text
from tui.output import give_up_unwritten, prepare_streams
from tui.safe_text import printable

_FILE = click.Path(path_type=Path)


@click.group(
    invoke_without_command=True,
    params=[*RESUME_OPTIONS, *TURN_OPTIONS, ATTACH_OPTION],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    epilog="Every option is also a variable (SATCHEL_BUDGET) and a key of config.toml (budget).",
)
@click.version_option(package_name="satchel", message="satchel %(version)s")
@click.pass_context
def satchel(context: click.Context, /, **_: Any) -> None:
    """A research chat that shows what every request carries. With no command, opens the chat."""
    if context.invoked_subcommand is None:
        launch = launch_from(context)
        _need_terminal()
        with uncollected():
            from tui.cli.interactive import run_chat

        run_chat(launch)


@satchel.command(params=[*RESUME_OPTIONS, *TURN_OPTIONS, ATTACH_OPTION, JSON_OPTION])
@click.argument("question", nargs=-1, required=True)
@click.pass_context
def ask(context: click.Context, /, question: tuple[str, ...], as_json: bool, **_: Any) -> None:
    """One turn: the answer on stdout, progress on stderr. A QUESTION of - is read from stdin."""
    with uncollected():
        from tui.cli import asking

    text = read_text(sys.stdin.buffer, "The input") if question == ("-",) else " ".join(question)
    _run(asking.ask(launch_from(context), [text.strip()], as_json=as_json, with_table=False))


@satchel.command(params=[*RESUME_OPTIONS, *TURN_OPTIONS, ATTACH_OPTION, JSON_OPTION])
@click.argument("file", type=click.File("rb"))
@click.pass_context
def run(context: click.Context, /, file: BinaryIO, as_json: bool, **_: Any) -> None:
    """One turn for each line of FILE, in one conversation, then a table of what each sent."""
    from tui.cli import asking

    name = getattr(file, "name", "The input")
    questions = [line.strip() for line in read_text(file, name).split("\n") if line.strip()]
    if not questions:
        raise SatchelError(f"{name} holds no question.", "Write one on each line.")
    _run(asking.ask(launch_from(context), questions, as_json=as_json, with_table=True))


@satchel.command(params=[*MODEL_OPTIONS, JSON_OPTION])
@click.argument("source", metavar="[ID|FILE]", required=False)
@click.pass_context
def replay(context: click.Context, /, source: str | None, as_json: bool, **_: Any) -> None:
    """Compare every policy on one conversation, without calling a model."""
    from tui.cli import stored

    stored.replay_conversation(launch_from(context), source, as_json)


@satchel.command(params=[JSON_OPTION])
@click.argument("file", type=_FILE)
def inspect(file: Path, as_json: bool) -> None:
    """Show the composition of a request body captured from any of the three APIs."""
    from tui.cli import stored

    stored.inspect(file, as_json)


@satchel.command("import", params=[JSON_OPTION])
@click.argument("file", type=_FILE)
def import_(file: Path, as_json: bool) -> None:
    """Store an export, or JSON with `messages` in OpenAI's or Anthropic's form. Prints the id."""
    from tui.cli import stored

    _run(stored.import_conversation(file, as_json))


@satchel.command("list", params=[JSON_OPTION])
@click.argument("words", nargs=-1)
def list_(words: tuple[str, ...], as_json: bool) -> None:
    """List the conversations, or those that hold WORDS."""
    from tui.cli.listing import list_conversations

    _run(list_conversations(" ".join(words), as_json))


@satchel.command(params=[*RESUME_OPTIONS, JSON_OPTION])
@click.argument("conversation", metavar="[ID]", required=False)
@click.pass_context
def summary(context: click.Context, /, conversation: str | None, as_json: bool, **_: Any) -> None:
    """Print a conversation's stored summary; by default, the latest conversation's."""
    from tui.cli import stored

    _run(stored.show_summary(conversation or launch_from(context).resume, as_json))


satchel.add_command(research)
satchel.add_command(table)
satchel.add_command(library)
satchel.add_command(export)


@satchel.command()
@click.pass_context
def demo(context: click.Context) -> None:
    """Take the tour: a scripted conversation that needs no key, network or download."""
    launch = launch_from(context)
    _need_terminal()
    from tui.cli.interactive import run_demo

    run_demo(launch)


@satchel.command(params=[*TURN_OPTIONS, JSON_OPTION])
@click.option(
    "--live",
    is_flag=True,
    help="Also try one search, one fetch and one small conversation. A hosted model bills it.",
)
@click.pass_context
def doctor(context: click.Context, /, live: bool, as_json: bool, **_: Any) -> None:
    """Check the model, network, search, MCP servers, store and terminal, and say how to fix each problem."""
    from tui.cli.doctor import examine

    _run(examine(lambda: launch_from(context), live, as_json))


@satchel.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"], case_sensitive=False))
def completion(shell: str) -> None:
    """Print the completion script for a shell."""
    from click.shell_completion import shell_complete

    shell_complete(satchel, {}, "satchel", "_SATCHEL_COMPLETE", f"{shell}_source")


def _run(command: Coroutine[Any, Any, None]) -> None:
    import asyncio

    asyncio.run(command)


def _need_terminal() -> None:
    if not (sys.stdin.isatty() and os.isatty(2)):
        raise SatchelError("The chat needs a terminal.", "In a script, use `satchel ask` or `satchel run`.")


def main() -> None:
    gc.set_threshold(50_000, 20, 100)  # starting up makes many objects and almost no garbage
    atexit.register(gc.freeze)  # spares the last collection, which would visit every module's objects
    # httpx would load Rich and Pygments for a command line of its own. None marks a module as absent.
    sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]
    # Halves a key's wait behind a streamed frame. The price is 10 ms at Enter, which draws first.
    os.environ.setdefault("TEXTUAL_FPS", "240")
    try:
        prepare_streams()
        satchel(prog_name="satchel")
    except (SatchelError, OSError) as error:
        sys.exit(printable(f"Error: {error}"))
    finally:
        give_up_unwritten()
