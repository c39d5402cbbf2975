"""Turns a screen into a PNG, to look at. Needs `rsvg-convert`, and looks best with JetBrains Mono installed.

python -m tests.screenshot IN.svg OUT.png
python -m tests.screenshot --tmux SOCKET_NAME TARGET OUT.png
"""

import argparse
import html
import io
import re
import subprocess
from pathlib import Path

from rich.cells import split_graphemes
from rich.console import Console
from rich.text import Text

_CELL = 12.2  # the width of a cell in Rich's SVG
_RUN = re.compile(
    r'<text (class="[^"]*") x="([\d.]+)" (y="[\d.]+") textLength="[\d.]+" ([^>]*)>([^<]*)</text>'
)
_FONTS = '"JetBrains Mono", "DejaVu Sans Mono", monospace'


def _on_the_grid(run):
    """librsvg ignores `textLength`, so each character is placed in its own cell."""
    style, x, y, clip, content = run.groups()
    text, left, placed = html.unescape(content), float(x), []
    for start, end, cells in split_graphemes(text)[0]:
        if text[start:end].strip():
            placed.append(f'<text {style} x="{left:.1f}" {y}>{html.escape(text[start:end])}</text>')
        left += cells * _CELL
    return f"<g {clip}>{''.join(placed)}</g>"


def save_png(svg, path):
    svg = re.sub(r"@font-face \{.*?\}", "", svg, flags=re.DOTALL)
    svg = svg.replace("Fira Code, monospace", _FONTS).replace("font-size: 20px", "font-size: 20.4px")
    subprocess.run(["rsvg-convert", "-o", str(path)], input=_RUN.sub(_on_the_grid, svg).encode(), check=True)


def pane_svg(socket_name, target):
    def tmux(command, *arguments):
        line = ["tmux", "-L", socket_name, command, "-p", "-t", target, *arguments]
        return subprocess.check_output(line, text=True)

    width = int(tmux("display-message", "#{pane_width}"))
    console = Console(record=True, width=width, file=io.StringIO(), color_system="truecolor")
    console.print(Text.from_ansi(tmux("capture-pane", "-e", "-N").removesuffix("\n")), no_wrap=True)
    return console.export_svg(title="")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--tmux", metavar="SOCKET_NAME")
    parser.add_argument("source", help="an SVG file or, with --tmux, a pane")
    parser.add_argument("png")
    given = parser.parse_args()
    save_png(
        pane_svg(given.tmux, given.source) if given.tmux else Path(given.source).read_text("utf-8"), given.png
    )
