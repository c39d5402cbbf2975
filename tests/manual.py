"""Makes the manual's tables from the code, and its screenshot from the tour: `make docs`."""

import asyncio
import os
import re
import tempfile
from pathlib import Path

import click

from tests.screenshot import save_png
from tests.tui.driving import driving
from tui.cli.main import satchel
from tui.cli.options import RESUME_OPTIONS, TURN_OPTIONS
from tui.commands import COMMANDS, key_for
from tui.demo.script import SCENES
from tui.demo.tour import Tour, open_tour
from tui.launch import Launch
from tui.transcript.view import Transcript

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
_GENERATED = re.compile(r"(<!-- generated: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)


def table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "".join("| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |\n" for line in lines)


def keys():
    rows = [[key_for(each.name, {}), f"`{each.usage}`", each.meaning] for each in COMMANDS]
    return table(["Key", "Command", "Does"], rows)


def transcript_keys():
    rows = [[f"`{each.key}`", each.description, f"`{each.id}`"] for each in Transcript.BINDINGS]
    return table(["Key", "Does", "Name in `[keys]`"], rows)


def commands():
    rows = []
    for name, command in satchel.commands.items():
        context = click.Context(command)
        own = [each for each in command.params if each not in (*TURN_OPTIONS, *RESUME_OPTIONS)]
        words = [
            each.make_metavar(context) if isinstance(each, click.Argument) else f"[{each.opts[-1]}]"
            for each in own
        ]
        rows.append(
            [f"`{' '.join(['satchel', name, *sorted(words, key=lambda word: '--' in word)])}`", command.help]
        )
    return table(["Command", "Does"], rows)


def options():
    records = (option.get_help_record(click.Context(satchel)) for option in (*RESUME_OPTIONS, *TURN_OPTIONS))
    return table(["Option", "Meaning"], [[f"`{usage}`", meaning] for usage, meaning in records])


def regenerated(text):
    makers = {each.__name__: each for each in (keys, transcript_keys, commands, options)}
    return _GENERATED.sub(lambda found: found[1] + makers[found[2]]() + found[3], text)


async def take_screenshot():
    Tour.READING_TIME, Tour.CHUNK_TIME = 1, 0
    async with open_tour(Launch()) as tour, driving(tour, (136, 38)) as chat:
        for scene in SCENES[:7]:
            await chat.until(
                lambda asked=scene.question: any(asked == turn.question.text for turn in chat.log.turns)
            )
        await chat.until(lambda: not tour.runner.is_busy)
        await chat.forecast()
        await chat.pilot.pause()
        save_png(chat.app.export_screenshot(title="satchel demo"), ROOT / "docs/screenshot.png")


if __name__ == "__main__":
    for page in PAGES:
        page.write_text(regenerated(page.read_text("utf-8")), "utf-8")
    with tempfile.TemporaryDirectory() as home:
        os.environ["SATCHEL_HOME"] = home
        asyncio.run(take_screenshot())
