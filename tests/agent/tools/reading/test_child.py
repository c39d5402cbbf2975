import asyncio
import os
from functools import partial

import pytest

from agent.errors import ToolError
from agent.tools.reading.child import run_in_child


async def test_a_crash_becomes_a_tool_error():
    with pytest.raises(ToolError, match="crashed"):
        await run_in_child(partial(os._exit, 3))


async def test_a_package_in_the_working_directory_is_not_imported(tmp_path, monkeypatch):
    (tmp_path / "agent.py").write_text("raise SystemExit(1)")
    monkeypatch.chdir(tmp_path)
    assert await run_in_child(partial(abs, -2)) == 2


async def test_cancelling_ends_the_process(tmp_path):
    note = tmp_path / "pid"
    code = f"import os, time; print(os.getpid(), file=open({str(note)!r}, 'w'), flush=True); time.sleep(30)"
    task = asyncio.create_task(run_in_child(partial(exec, code)))
    while not (task.done() or (note.exists() and note.read_text())):
        await asyncio.sleep(0.01)
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task
    with pytest.raises(ProcessLookupError):
        os.kill(int(note.read_text()), 0)
