import os
from unittest.mock import patch

import pytest

from agent.providers.local import child

xllamacpp = pytest.importorskip("xllamacpp")


@pytest.mark.parametrize(("cores", "writers"), [(1, 1), (2, 1), (16, 8)])
def test_writing_leaves_cores_free_and_threads_spin_only_briefly(monkeypatch, cores, writers):
    monkeypatch.setattr(os, "cpu_count", lambda: cores)
    monkeypatch.setattr(xllamacpp, "Server", lambda params: params)
    with patch.dict(os.environ, clear=True):
        params = child._start({"path": "model.gguf", "api_key": "key", "window": 512, "chat_template": ""})
        assert 0 < int(os.environ["GOMP_SPINCOUNT"]) <= 1000
    assert (params.cpuparams.n_threads, params.cpuparams_batch.n_threads) == (writers, cores)
