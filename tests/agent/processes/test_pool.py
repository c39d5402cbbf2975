import asyncio
import os
import re
import subprocess
import sys
import time
from functools import partial

import pytest

from agent.errors import ToolError
from agent.processes.child import Child
from agent.processes.pool import POOL_SIZE, run_in_child
from agent.reading.reader import read_document

run = partial(run_in_child, seconds=30)


def waiting(note):
    """Work that writes its process id to the note, and lasts until the note is deleted."""
    code = f"import os, time\nprint(os.getpid(), file=open({str(note)!r}, 'w'), flush=True)\n"
    return partial(exec, code + f"while os.path.exists({str(note)!r}): time.sleep(0.01)")


async def pid_in(note):
    async with asyncio.timeout(30):
        while not (note.exists() and note.read_text()):
            await asyncio.sleep(0.01)
    return int(note.read_text())


async def test_a_crash_becomes_a_tool_error_and_the_pool_goes_on():
    with pytest.raises(ToolError, match="crashed"):
        await run(partial(os._exit, 3))
    assert await run(partial(abs, -2)) == 2


async def test_a_fault_in_the_work_is_named():
    with pytest.raises(ToolError, match="ValueError"):
        await run(partial(int, "x"))


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the limit")
async def test_work_that_needs_too_much_memory_is_refused():
    with pytest.raises(ToolError, match="more than 3 GB"):
        await run(partial(bytes, 4 * 10**9))


async def test_what_the_work_prints_is_not_its_reply():
    assert await run(partial(os.write, 1, b"noise")) == 5


def test_a_package_in_the_working_directory_is_not_imported(tmp_path, monkeypatch):
    (tmp_path / "agent.py").write_text("raise SystemExit(1)")
    monkeypatch.chdir(tmp_path)
    child = Child()
    assert child.run(partial(abs, -2), 30) == 2
    child.close()


async def test_cancelling_ends_its_own_process_and_no_other(tmp_path):
    cancelled, spared = (asyncio.create_task(run(waiting(tmp_path / name))) for name in "ab")
    pid, _ = await pid_in(tmp_path / "a"), await pid_in(tmp_path / "b")
    cancelled.cancel()
    with pytest.raises(asyncio.CancelledError):
        await cancelled
    with pytest.raises(ProcessLookupError):
        os.kill(pid, 0)
    (tmp_path / "b").unlink()
    assert await spared is None


def test_many_jobs_in_several_event_loops_share_a_few_processes():
    async def pids():
        return await asyncio.gather(*(run(os.getpid) for _ in range(50)))

    assert len({*asyncio.run(pids()), *asyncio.run(pids())}) <= POOL_SIZE


async def test_a_child_that_is_not_to_be_reused_ends():
    with pytest.raises(ProcessLookupError):
        os.kill(await run(os.getpid, reuse=False), 0)


async def test_time_in_the_queue_is_no_part_of_the_deadline():
    busy = [run(partial(time.sleep, 0.6)) for _ in range(POOL_SIZE)]
    *_, last = await asyncio.gather(*busy, run(partial(abs, -2), seconds=0.4))
    assert last == 2


async def test_the_deadline_stops_work_that_never_lets_go_of_the_interpreter():
    with pytest.raises(TimeoutError):
        await run(partial(re.match, "(a+)+b", "a" * 60), seconds=0.05)


async def test_a_busy_child_ends_when_its_parent_is_killed(tmp_path):
    fifo, note = tmp_path / "fifo", tmp_path / "pid"
    os.mkfifo(fifo)
    held = os.open(fifo, os.O_RDONLY | os.O_NONBLOCK)
    code = f"held = open({str(fifo)!r}, 'w')\n{waiting(note).args[0]}"
    script = "from functools import partial; from agent.processes.child import Child\n"
    with subprocess.Popen(
        [sys.executable, "-c", f"{script}Child().run(partial(exec, {code!r}), 60)"]
    ) as parent:
        await pid_in(note)
        parent.kill()
    os.set_blocking(held, True)
    async with asyncio.timeout(10):  # the pipe reaches its end when the child that holds it open has gone
        assert await asyncio.to_thread(os.read, held, 1) == b""
    os.close(held)


async def test_a_document_and_its_refusal_both_come_back():
    assert (await read_document(b"Plain words.", name="a.txt")).text == "Plain words."
    with pytest.raises(ToolError, match="empty"):
        await read_document(b" ")


async def test_no_thread_of_a_child_waits_on_stdin_which_would_hang_an_import_on_windows():
    assert await run(partial(os.read, 0, 1)) == b""
