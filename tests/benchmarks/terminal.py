"""A program on a pseudo-terminal, timed from outside. It reads /proc, so it needs Linux."""

import fcntl
import os
import pty
import re
import select
import struct
import subprocess
import sys
import termios
import time
from pathlib import Path

SATCHEL = Path(sys.executable).with_name("satchel")
_ESCAPES = re.compile(rb"\x1b\[[0-9;?<>=]*[ -/]*[@-~]")
_UNFINISHED = re.compile(rb"\x1b(\[[0-9;?<>=]*[ -/]*)?\Z")


class Terminal:
    def __init__(self, arguments, environment, program=SATCHEL):
        self._screen, own_end = pty.openpty()
        fcntl.ioctl(own_end, termios.TIOCSWINSZ, struct.pack("HHHH", 45, 140, 0, 0))
        self.started = time.perf_counter()
        self._process = subprocess.Popen(
            [program, *arguments],
            env=os.environ | environment | {"TERM": "xterm-256color", "COLORTERM": "truecolor"},
            stdin=own_end,
            stdout=own_end,
            stderr=own_end,
            cwd=environment.get("HOME"),
            start_new_session=True,
        )
        os.close(own_end)
        self.drawn = b""  # by the last wait
        self._unfinished = b""  # a read can end inside an escape sequence

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._process.kill()
        self._process.wait()
        os.close(self._screen)

    def type(self, keys):
        """Returns when."""
        now = time.perf_counter()
        os.write(self._screen, keys.encode())
        return now

    def wait_for(self, text):
        """Returns when it was drawn."""
        self.drawn = b""
        while text.encode() not in self.drawn:
            if not select.select([self._screen], [], [], 60)[0]:
                raise TimeoutError(f"{text!r} was never drawn")
            self._read()
        return time.perf_counter()

    def _read(self):
        text = _ESCAPES.sub(b"", self._unfinished + os.read(self._screen, 1 << 20))
        end = cut.start() if (cut := _UNFINISHED.search(text)) else len(text)
        self.drawn, self._unfinished = self.drawn + text[:end], text[end:]

    def rest(self, seconds):
        until = time.perf_counter() + seconds
        while (left := until - time.perf_counter()) > 0:
            if select.select([self._screen], [], [], left)[0]:
                self._read()

    def wait_until_idle(self):
        before = -1.0
        while self.cpu() - before > 0.02:
            before = self.cpu()
            self.rest(0.4)

    def _family(self):
        tasks = Path(f"/proc/{self._process.pid}/task").glob("*/children")
        return [self._process.pid, *(pid for task in tasks for pid in task.read_text().split())]

    def cpu(self):
        """Seconds, with its children's."""
        stats = (Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split() for pid in self._family())
        return sum(int(stat[11]) + int(stat[12]) for stat in stats) / os.sysconf("SC_CLK_TCK")

    def peak_megabytes(self):
        """Resident, since the last call. An upper bound: its peak and its children's need not coincide."""
        kilobytes = 0
        for pid in self._family():
            kilobytes += int(re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[1])
            Path(f"/proc/{pid}/clear_refs").write_text("5")  # starts the peak afresh
        return kilobytes * 1024 / 1e6
