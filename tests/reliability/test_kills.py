import subprocess
import sys
from pathlib import Path


def test_a_kill_in_any_phase_loses_no_finished_message():
    """In a process of its own, because forking is only safe without the test runner's threads."""
    command = [sys.executable, "-m", "tests.reliability.kills", "6"]
    run = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True, timeout=300)
    assert run.returncode == 0, run.stderr
    assert "All 6 recovered" in run.stdout
