"""The command as a shell starts it: with streams that are full or closed, and signals."""

import os
import pty
import select
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.support import COMPAT

pytestmark = pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs Linux's /dev/full")
START = "from tui.cli.main import main; main()"
ALTERNATE_SCREEN, USUAL_SCREEN = b"\x1b[?1049h", b"\x1b[?1049l"


def in_shell(line):
    command = ["sh", "-c", f'"$0" -c "$1" {line}', sys.executable, START]
    return subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("list --json >/dev/full", "No space left"),
        ("--help >/dev/full", "No space left"),
        ("ask Hi >&-", "Standard output is closed"),
        ("run - <&-", "holds no question"),
    ],
)
def test_a_stream_that_is_full_or_closed_gets_one_line(line, cause):
    ran = in_shell(line)
    assert (ran.returncode, len(ran.stderr.splitlines())) == (1, 1), ran.stderr
    assert cause in ran.stderr


@pytest.mark.parametrize("command", [["ask", "Hi"], ["ask", "Hi", "--json"], ["export"]], ids=" ".join)
def test_an_answer_that_cannot_be_written_is_an_error_and_is_kept(satchel, server, monkeypatch, command):
    server.script = lambda received: "Hello."
    satchel("ask", "Hi")
    with Path("/dev/full").open("w") as full, monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", full)
        ran = satchel(*command)
    assert ran.status == 1
    assert "Cannot write the output: No space left on device." in ran.err
    assert "Hello." in satchel("export").out


def chat_until_it_ends(start, act, *options, once=b"sk a question"):
    """The exit status, and all that reached the terminal."""
    screen, own_end = pty.openpty()
    process = subprocess.Popen(
        [
            sys.executable,
            "-c",
            start,
            "--model",
            COMPAT,
            "--base-url",
            "http://127.0.0.1:9",
            "--search",
            "off",
            *options,
        ],
        env=os.environ | {"TERM": "xterm", "COLUMNS": "80", "LINES": "24"},
        stdin=own_end,
        stdout=own_end,
        stderr=own_end,
    )
    drawn, has_acted, deadline = b"", False, time.monotonic() + 60
    try:
        while (is_ready := select.select([screen], [], [], 0.1)[0]) or process.poll() is None:
            assert time.monotonic() < deadline, drawn
            drawn += os.read(screen, 1 << 16) if is_ready else b""
            if once in drawn and not has_acted:
                has_acted = True
                act(process, screen)
    finally:
        process.kill()
        os.close(screen)
        os.close(own_end)
    return process.wait(), drawn


def test_sigterm_restores_the_terminal():
    status, drawn = chat_until_it_ends(START, lambda process, _: process.terminate())
    assert status == 128 + signal.SIGTERM
    assert drawn.rindex(USUAL_SCREEN) > drawn.rindex(ALTERNATE_SCREEN)


def test_a_crash_is_not_a_success():
    start = f"from tui.chat.screen import Chat; Chat.on_composer_submitted = lambda self: 1 / 0; {START}"
    status, drawn = chat_until_it_ends(start, lambda _, screen: os.write(screen, b"\r"))
    assert status == 1
    assert b"ZeroDivisionError" in drawn


def test_a_chat_that_cannot_open_says_why_and_gives_back_what_was_typed():
    slowly = "import importlib, time; real = importlib.import_module; import tui.cli.interactive as it"
    start = f"{slowly}; it.import_module = lambda name: (time.sleep(1), real(name)); {START}"
    status, drawn = chat_until_it_ends(
        start, lambda _, screen: os.write(screen, b"Why weirs?"), "--resume", "nosuch", once=b"opening"
    )
    afterwards = drawn.rpartition(USUAL_SCREEN)[2]
    assert status == 1
    assert b"Why weirs?" in afterwards
    assert b"Error: " in afterwards and b"nosuch" in afterwards and b"Traceback" not in afterwards


def test_the_first_screen_needs_nothing_of_the_agent_but_its_settings():
    check = "import sys, tui.cli.main, tui.cli.interactive; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", check], capture_output=True, text=True).stdout.split()
    assert "tui.chat.opening" in loaded
    assert not [name for name in loaded if name.startswith(("agent.history", "agent.policies", "httpx"))]
