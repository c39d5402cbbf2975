import pytest

from agent.history.entries import Notice, Question
from store import passages
from store.database import Database

ALL = [("", position) for position in range(4)]


@pytest.fixture
async def database(tmp_path):
    opened = await Database.open(tmp_path / "test.db")
    texts = [
        (1, "Prompt caching in agents"),
        (1, "Zürich qwertzuiop"),
        (2, "Caching"),
        (2, "caching 万里长城"),
    ]
    async with opened.transaction() as connection:
        for position, (key, text) in enumerate(texts):
            await passages.insert(connection, key, passages.prepare(position, Question(text)))
    yield opened
    await opened.close()


def test_only_what_was_said_or_retrieved_is_indexed():
    assert passages.prepare(0, Notice("Told.")) == passages.prepare(0, Question("  ")) == []


async def test_a_search_stays_within_its_conversation(database):
    assert await passages.Passages(database, lambda: 1).search("caches", ALL, 9) == [(("", 0), 0)]
    assert await passages.Passages(database, lambda: None).search("caches", ALL, 9) == []


@pytest.mark.parametrize(
    ("typed", "keys"),
    [("cachi", [2, 1]), ("ZURICH prom", [1]), ("长城", [2]), ("长", [2]), ("prom caching", []), ("", [])],
)
async def test_conversations_are_found_while_typing(database, typed, keys):
    assert await passages.matching_conversations(database, typed) == keys


@pytest.mark.parametrize(
    "text", ['"', "NOT x", "x* OR (", "terms:x", "NEAR(x y)", "^-+", "\0", "\ud800", "'; --"]
)
async def test_text_is_never_query_syntax(database, text):
    assert await passages.matching_conversations(database, text) == []
    assert await passages.Passages(database, lambda: 1).search(text, ALL, 9) == []


async def test_a_forgotten_conversation_leaves_no_word_in_the_file(database):
    async with database.transaction() as connection:
        await passages.forget(connection, 1)
    assert await passages.matching_conversations(database, "caching") == [2]
    await database.rows("PRAGMA wal_checkpoint(TRUNCATE)")
    assert b"tzuiop" not in database.path.read_bytes()
