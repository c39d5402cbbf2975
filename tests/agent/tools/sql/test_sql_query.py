import sqlite3
from contextlib import closing

import pytest

from agent.errors import SatchelError, ToolError
from agent.tools.sql import sql_query
from agent.tools.sql.sql_query import SqlQuery

COUNTING = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) "
SCHEMA = """
CREATE TABLE "blog authors"(id INTEGER PRIMARY KEY, name TEXT);
CREATE TABLE posts(id INTEGER PRIMARY KEY AUTOINCREMENT, title TEXT, author REFERENCES "blog authors");
INSERT INTO posts(title) VALUES ('Café'), ('a|b' || char(10) || 'c');
CREATE VIRTUAL TABLE notes USING fts5(body);
INSERT INTO notes VALUES ('prompt caching');
CREATE VIEW broken AS SELECT * FROM gone;
"""


def create(path, script=SCHEMA):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(f"PRAGMA synchronous = OFF; {script}")
    return path


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def database(tmp_path):
    return create(tmp_path / "my café?mode=rw #1 %20.db")


async def ask(path, sql):
    return (await SqlQuery(path).run({"sql": sql})).text


def test_the_model_is_told_the_schema(database):
    description = SqlQuery(database).schema.description
    assert 'posts(id INTEGER, title TEXT, author REFERENCES "blog authors")\nnotes(body)\n' in description
    assert "sqlite_sequence" not in description and "notes_data" not in description


def test_a_large_schema_is_cut_and_says_where_the_rest_is(tmp_path):
    tables = "".join(f"CREATE TABLE table_{n}(first TEXT, second TEXT);" for n in range(400))
    description = SqlQuery(create(tmp_path / "wide.db", f"BEGIN; {tables} COMMIT")).schema.description
    assert len(description) < 4_200
    assert description.endswith("more, listed in sqlite_master")


@pytest.mark.parametrize(("content", "cause"), [(None, "no file at"), (b"id,name\n1,a\n", "not a database")])
def test_a_file_that_is_not_a_database_is_reported(tmp_path, content, cause):
    if content:
        (tmp_path / "a.db").write_bytes(content)
    before = files(tmp_path)
    with pytest.raises(SatchelError, match=cause):
        SqlQuery(tmp_path / "a.db")
    assert files(tmp_path) == before


@pytest.mark.parametrize(
    ("name", "remedy"), [("a.CSV", "--attach"), ("a.xlsx", "--attach"), ("a.sql", "sqlite3")]
)
def test_a_spreadsheet_or_a_dump_is_given_its_remedy(tmp_path, name, remedy):
    (tmp_path / name).write_text("id;name\n1;a\n")
    with pytest.raises(SatchelError) as raised:
        SqlQuery(tmp_path / name)
    assert remedy in str(raised.value)


@pytest.mark.parametrize("encoding", ["UTF-8", "UTF-16"])
async def test_a_table_imported_from_a_spreadsheet_is_described_as_it_must_be_queried(tmp_path, encoding):
    script = f"""PRAGMA encoding = '{encoding}';
    CREATE TABLE "Order"(Site TEXT, "Group" TEXT, "Depth (m)" REAL, Day TEXT, Year INTEGER);
    INSERT INTO "Order" VALUES ('Café', 'a', '1.234,5', '31/01/2024', '2024'), ('', '', '', '', '');"""
    path = create(tmp_path / "a.sqlite3", script)
    assert SqlQuery(path).schema.description.endswith(
        """"Order"(Site TEXT, "Group" TEXT, "Depth (m)" REAL /* text, such as '1.234,5' */, """
        "Day TEXT /* text, such as '31/01/2024' */, Year INTEGER)"
    )
    assert "| Café | a |" in await ask(path, 'SELECT Site, "Group" FROM "Order"')


async def test_an_ordinary_with_gives_a_table(database):
    assert await ask(
        database, "WITH p AS (SELECT * FROM posts) SELECT title, author, x'0001' AS b FROM p;"
    ) == (
        "| title | author | b |\n|---|---|---|\n| Café | NULL | (2-byte blob) |\n"
        "| a\\|b\\nc | NULL | (2-byte blob) |\n\n2 rows."
    )


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        ("SELECT body FROM notes WHERE notes MATCH 'caching'", "| prompt caching |"),
        ("SELECT sum(value) FROM json_each('[1, 2]')", "| 3 |"),
        ("PRAGMA TABLE_INFO(posts)", "| title | TEXT |"),
        ("SELECT CAST(x'41ff' AS TEXT)", "| A\ufffd |"),
        (f"{COUNTING} SELECT i FROM n", "| 200 |\n\nOnly the first 200 rows"),
        ("SELECT hex(zeroblob(50000))", "cut from 100,000 characters"),
        (f"{COUNTING} SELECT hex(zeroblob(1000)) FROM n", "Only the first 30 rows"),
    ],
)
async def test_reading_works_within_limits(database, sql, expected):
    assert expected in await ask(database, sql)


@pytest.mark.parametrize(
    "sql",
    [
        "WITH a AS (SELECT 1) DELETE FROM posts",
        "UPDATE posts SET title = '' RETURNING id",
        "INSERT INTO notes(notes) VALUES ('rebuild')",
        "DROP TABLE posts",
        "CREATE TEMP TABLE copy AS SELECT * FROM posts",
        "ATTACH 'file:new.db?mode=rwc' AS new",
        "VACUUM INTO 'copy.db'",
        "VACUUM",
        "SELECT load_extension('absent')",
        "ANALYZE",
        "BEGIN EXCLUSIVE",
        "PRAGMA journal_mode = WAL",
        "PRAGMA query_only = OFF",
    ],
)
async def test_no_statement_changes_or_creates_a_file(database, tmp_path, monkeypatch, sql):
    monkeypatch.chdir(tmp_path)
    before = files(tmp_path)
    with pytest.raises(ToolError, match="read-only"):
        await ask(database, sql)
    assert files(tmp_path) == before


@pytest.mark.parametrize(
    ("sql", "cause"),
    [
        ("SELECT 1; DELETE FROM posts", "one statement at a time"),
        ("SELECT nope FROM posts", "no such column: nope"),
        ("SELECT '\ud800'", "failed"),
        ("-- nothing", "not a query"),
        (f"{COUNTING} SELECT zeroblob(100000) || i AS b FROM n ORDER BY b", "256 MB of memory"),
    ],
    ids=ascii,
)
async def test_a_bad_query_says_why(database, sql, cause):
    with pytest.raises(ToolError, match=cause):
        await ask(database, sql)


async def test_an_endless_query_is_stopped(database, monkeypatch):
    monkeypatch.setattr(sql_query, "_DEADLINE_SECONDS", 0.5)
    with pytest.raises(ToolError, match=r"stopped after 0\.5 seconds"):
        await ask(database, f"{COUNTING} SELECT count(*) FROM n")


async def test_a_wal_database_gains_no_files(tmp_path):
    path = create(tmp_path / "wal.db", f"PRAGMA journal_mode = WAL; {SCHEMA}")
    before = files(tmp_path)
    assert "| 2 |" in await ask(path, "SELECT count(*) FROM posts")
    assert files(tmp_path) == before


async def test_what_another_program_has_just_written_is_seen(tmp_path):
    path = create(tmp_path / "wal.db", f"PRAGMA journal_mode = WAL; {SCHEMA}")
    tool = SqlQuery(path)
    with closing(sqlite3.connect(path, isolation_level=None)) as writer:
        writer.execute("INSERT INTO posts(title) VALUES ('New')")
        assert "| 3 |" in (await tool.run({"sql": "SELECT count(*) FROM posts"})).text
