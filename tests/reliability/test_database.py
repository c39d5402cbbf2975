import asyncio
import sqlite3
import stat
from contextlib import closing

import pytest

from agent.history.entries import RequestRecord
from agent.loop import run_turn
from store import database
from store.database import Database, StoreError
from tests.fakes.server import Reply
from tests.scripted import check_log, entries, fetch, researching
from tests.support import ask, prose


def execute(path, script):
    path.parent.mkdir(exist_ok=True)
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)


async def limit_pages(chat, pages):
    await chat.journal._database.rows(f"PRAGMA max_page_count = {pages}")  # never below the present size


async def test_a_locked_database_is_waited_for_with_a_message(server, own_home):
    async with researching(server) as chat:
        told = asyncio.Queue()
        chat.journal._database.on_wait = told.put_nowait
        with closing(sqlite3.connect(own_home / "satchel.db")) as other:
            other.execute("BEGIN IMMEDIATE")
            turn = asyncio.create_task(ask(chat, "Hi"))
            assert "Waiting for another program" in await told.get()
            assert server.received == []
        await turn
    assert chat.log.turns[0].answer


async def test_a_lock_that_lasts_is_explained(server, own_home, monkeypatch):
    monkeypatch.setattr(database, "LOCK_PATIENCE", 0)
    monkeypatch.setattr(database, "_LOCK_POLL", 0.01)
    async with researching(server) as chat:
        with closing(sqlite3.connect(own_home / "satchel.db")) as other:
            other.execute("BEGIN IMMEDIATE")
            with pytest.raises(StoreError, match="stayed locked"):
                await ask(chat, "One")
        await ask(chat, "Two")
    assert [turn.question.text for turn in chat.log.turns] == ["Two"]


@pytest.mark.parametrize("large", ["answer", "result"])
async def test_a_full_disk_is_explained_and_loses_nothing_once_space_is_freed(server, large):
    text = prose("moth", 800)
    server.script = ["One.", Reply(text, chunk=9_000) if large == "answer" else Reply(calls=[fetch(800)])]
    async with researching(server) as chat:
        await ask(chat, "One")
        [(pages,)] = await chat.journal._database.rows("PRAGMA page_count")
        await limit_pages(chat, pages + 4)
        for question in ("Two", "Still full"):
            with pytest.raises(StoreError, match="is full"):
                await ask(chat, question)
        await limit_pages(chat, 10**6)
        await ask(chat, "Three")
    async with researching(server, resume="") as reopened:
        assert reopened.log.entries == chat.log.entries
    check_log(chat.log)
    second = chat.log.turns[1]
    assert text == (second.answer if large == "answer" else second.outcomes[0].result.text)
    assert second.steps[0].reply.ending == "complete"
    assert [record.usage for record in entries(chat, RequestRecord)] == [r.usage for r in server.received]


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("CREATE TABLE recipes (name)", "another program"),
        ("CREATE TABLE recipes (name); PRAGMA user_version = 1", "another program"),
        ("CREATE TABLE conversation (name); PRAGMA user_version = 2", "another program"),
        ("CREATE TABLE conversation (name); PRAGMA user_version = 99", "newer Satchel"),
        (None, "damaged"),
    ],
)
async def test_a_file_that_is_not_ours_is_explained_and_left_as_it_is(own_home, script, cause):
    path = own_home / "satchel.db"
    execute(path, script or "")
    if script is None:
        path.write_bytes(b"Not a database. " * 500)
    before = path.read_bytes(), path.stat().st_mode
    with pytest.raises(StoreError, match=cause):
        await Database.open(path)
    assert (path.read_bytes(), path.stat().st_mode) == before


@pytest.mark.parametrize("damage", ["pages", "truncation", "entry"])
async def test_a_damaged_database_is_explained_and_left_as_it_is(server, own_home, damage):
    async with researching(server) as chat:
        await ask(chat, "moth: 300")
    path = own_home / "satchel.db"
    data = path.read_bytes()
    if damage == "entry":
        execute(path, "INSERT INTO entry SELECT 1, count(*), 'reply', '{\"mess', 3 FROM entry")
    else:
        path.write_bytes(data[:8_192] + (b"\xff" * (len(data) - 8_192) if damage == "pages" else b""))
    before = path.read_bytes()
    with pytest.raises(StoreError, match="left as it is"):
        async with researching(server, resume=""):
            pass
    assert path.read_bytes() == before


async def test_an_old_database_is_upgraded_whole_or_not_at_all(own_home, tmp_path):
    first, second, *_ = sorted(database.MIGRATIONS.glob("*.sql"))
    path = own_home / "satchel.db"
    execute(path, f"{first.read_text()}; INSERT INTO preference VALUES ('a', '1'); PRAGMA user_version = 1")
    (tmp_path / first.name).write_text(first.read_text())
    (tmp_path / second.name).write_text(f"{second.read_text()}\nNOT SQL;\n")
    with pytest.raises(StoreError):
        await Database.open(path, tmp_path)
    upgraded = await Database.open(path)
    try:
        assert await upgraded.rows("SELECT name, (SELECT count(*) FROM passage) FROM preference") == [
            ("a", 0)
        ]
    finally:
        await upgraded.close()


async def test_only_the_owner_can_read_it_even_after_a_restore(server, own_home):
    for _ in ("fresh", "restored"):
        async with researching(server) as chat:
            await ask(chat, "Hi")
            modes = [stat.S_IMODE(path.stat().st_mode) for path in own_home.glob("satchel.db*")]
        assert modes == [0o600] * 3
        (own_home / "satchel.db").chmod(0o644)


async def test_two_instances_share_a_database_that_neither_has_made_yet(server):
    async def instance(topic):
        async with researching(server) as chat:
            for _ in range(3):
                await ask(chat, f"{topic}: 20")
        return chat

    for chat in await asyncio.gather(instance("moth"), instance("wasp")):
        async with researching(server, resume=chat.journal.id) as reopened:
            assert reopened.log.entries == chat.log.entries


async def test_a_second_instance_on_one_conversation_is_told_and_changes_nothing(server):
    async with researching(server) as chat:
        turn = run_turn(chat, "moth: hang")
        await anext(turn)
        with pytest.raises(StoreError, match="open in another Satchel"):
            async with researching(server, resume=""):
                pass
        await turn.aclose()
    async with researching(server, resume="") as reopened:
        assert reopened.log.entries == chat.log.entries
