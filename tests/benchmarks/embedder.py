"""The real embedding model, with an empty cache of vectors."""

import asyncio
import os
import tempfile
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path
from unittest.mock import patch

from agent.embedding.embedder import Embedder
from agent.embedding.weights import obtain
from agent.paths import cache_folder


@contextmanager
def scratch_home():
    """It shares only the model's files with the user's own home, so they are downloaded once."""
    models = asyncio.run(obtain(lambda *progress: None)).parent
    with tempfile.TemporaryDirectory() as folder, patch.dict(os.environ, SATCHEL_HOME=folder):
        cache_folder().mkdir()
        (cache_folder() / models.name).symlink_to(models)
        yield Path(folder)


class Remembering(Embedder):
    """Every question can start with no stored vectors, and yet the model runs once for each passage."""

    def __init__(self):
        super().__init__(is_wanted=True, on_warning=print)
        self.known = {}

    def embed(self, passages, *, can_wait=False):
        if new := [each for each in passages if each not in self.known]:
            self.known.update(zip(new, super().embed(new), strict=True))
        return [self.known[each] for each in passages]


@asynccontextmanager
async def running(embedder):
    try:
        await embedder.ready(however_long=True)
        yield embedder
    finally:
        await embedder.aclose()
