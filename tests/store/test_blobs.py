from dataclasses import replace

import pytest

from agent.errors import SatchelError
from agent.history.blobs import Blob
from agent.history.entries import Result
from store import archive, blobs
from store.conversations import Conversations
from store.database import open_database
from store.importing import read_conversation
from tests.support import research

PDF = b"%PDF- of a paper"


def with_file():
    return [replace(each, file=Blob.of(PDF)) if isinstance(each, Result) else each for each in research(3, 3)]


async def test_a_blob_is_kept_once_travels_with_an_export_and_goes_with_its_last_user(tmp_path):
    async with open_database(print) as database:
        stored, path = Conversations(database), tmp_path / "export.json"
        log = await stored.read(first := await stored.add("One", with_file()))
        fork = await stored.fork("One", log, 1)
        path.write_text(archive.dump(log.entries, "One", 0, blobs=await blobs.all_of(database, log)))
        await stored.delete(first)
        assert await database.rows("SELECT data FROM blob") == [(PDF,)]
        await stored.delete(fork)
        assert await database.rows("SELECT data FROM blob") == []
        await stored.add("Back", read_conversation(path).entries)
        assert await database.rows("SELECT data FROM blob") == [(PDF,)]


def test_an_export_whose_bytes_were_changed_is_refused(tmp_path):
    (path := tmp_path / "export.json").write_text(
        archive.dump(with_file(), "One", 0, blobs={Blob.of(PDF).hash: b"x"})
    )
    with pytest.raises(SatchelError, match="does not hold the bytes"):
        read_conversation(path)
