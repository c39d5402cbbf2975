import io
import json
import sys
from dataclasses import dataclass

import pytest

from tui.cli.main import main


@dataclass
class Ran:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def satchel(monkeypatch, capsys):
    """Runs the command as a shell would, short of starting a process."""

    def run(*arguments, stdin=b""):
        monkeypatch.setattr(sys, "argv", ["satchel", *map(str, arguments)])
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        with pytest.raises(SystemExit) as exited:
            main()
        (out, err), code = capsys.readouterr(), exited.value.code
        return Ran(1, out, err + code) if isinstance(code, str) else Ran(code, out, err)

    return run
