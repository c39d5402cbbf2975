import sqlite3
from contextlib import closing, contextmanager

from tests.support import research
from tests.tui.driving import chatting


@contextmanager
def locked(home):
    with closing(sqlite3.connect(home / "satchel.db", isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        yield


async def test_esc_gives_back_a_question_that_waits_for_a_locked_database(server, own_home, monkeypatch):
    monkeypatch.setattr("store.database._LOCK_POLL", 0.02)
    server.script = ["Now."]
    async with chatting(server, research(5), size=(80, 24)) as chat:
        with locked(own_home):
            await chat.enter("And then?")
            await chat.told("Waiting for another program")
            await chat.press("escape")
            await chat.until(lambda: chat.chat.composer.text == "And then?")
            await chat.chat.close()  # as quitting does
        assert not server.received
