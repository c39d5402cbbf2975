import asyncio
from functools import partial
from importlib.util import find_spec

import pytest

from agent.embedding.embedder import Embedder


async def test_without_the_model_the_user_is_told_once_that_words_are_matched():
    warnings = []
    embedder = Embedder(is_wanted=True, on_warning=warnings.append)
    for _ in range(2):
        await embedder.ready()
    assert not embedder.is_usable and embedder.embed([("", "text")]) == []
    cause = "HF_HUB_OFFLINE" if find_spec("onnxruntime") else "ONNX Runtime"
    assert len(warnings) == 1 and cause in warnings[0] and "words alone" in warnings[0]


async def test_matching_words_fetches_nothing_and_says_nothing(own_home):
    warnings = []
    await Embedder(is_wanted=False, on_warning=warnings.append).ready()
    assert not warnings and not own_home.exists()


async def test_a_slow_download_holds_up_no_search_and_goes_on_after_a_pause(monkeypatch):
    attempts, warnings = [], []

    async def obtain(advance):
        attempts.append(advance)
        await asyncio.Event().wait()

    monkeypatch.setattr("agent.embedding.embedder.obtain", obtain)
    monkeypatch.setattr("agent.embedding.embedder._PATIENCE", 0.01)
    embedder = Embedder(is_wanted=True, on_warning=warnings.append)
    await embedder.ready()
    embedder.pause()
    await embedder.ready()
    await embedder.aclose()
    assert len(attempts) == 2 and "until the embedding model has arrived" in warnings[0]


async def test_a_model_that_cannot_run_gives_way_to_words(monkeypatch, tmp_path):
    async def obtain(advance):
        return tmp_path

    monkeypatch.setattr("agent.embedding.embedder.obtain", obtain)
    warnings = asyncio.Queue()
    embedder = Embedder(is_wanted=True, on_warning=warnings.put_nowait)
    await embedder.ready()
    assert await asyncio.to_thread(embedder.embed, [("", "text")]) == []
    assert "stopped running" in await warnings.get() and not embedder.is_usable


@pytest.mark.parametrize(
    "fault", ["import time; time.sleep(600)", "from signal import *; raise_signal(SIGSTOP)"]
)
async def test_a_model_that_hangs_gives_way_to_words(monkeypatch, tmp_path, fault):
    async def obtain(advance):
        return tmp_path

    monkeypatch.setattr("agent.embedding.embedder.obtain", obtain)
    monkeypatch.setattr("agent.embedding.embedder.partial", lambda *work: partial(exec, fault, {}))
    monkeypatch.setattr("agent.embedding.embedder._DEADLINE_SECONDS", 0.1)
    monkeypatch.setattr("agent.processes.child._START_SECONDS", 1)
    warnings = asyncio.Queue()
    embedder = Embedder(is_wanted=True, on_warning=warnings.put_nowait)
    await embedder.ready()
    assert await asyncio.to_thread(embedder.embed, [("", "text")]) == []
    assert "stopped answering" in await warnings.get() and not embedder.is_usable
