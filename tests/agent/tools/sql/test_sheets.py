import pytest

from agent.claims.legend import retrieval
from agent.errors import ToolError
from agent.history.log import Log
from agent.tools.attachment import read_attachment
from agent.tools.sql import sheets, sql_query
from agent.tools.sql.sheets import SheetFiles
from agent.tools.sql.sql_query import SqlQuery
from tests.agent.tools.sql.test_sql_query import create
from tests.fakes.packed import excel
from tests.fakes.replies import Call, Reply
from tests.support import ask, conversing, launch
from tui.workspace import open_workspace

RAIN = "Year;Rain\n" + "".join(f"{1000 + n};{n},5\n" for n in range(1000))


@pytest.fixture
def over(tmp_path, monkeypatch):
    """Queries over a folder's files, in this process: starting a child for each would be most of the time."""

    async def run_here(work, **_):
        return work()

    for module in (sheets, sql_query):
        monkeypatch.setattr(module, "run_in_child", run_here)
    monkeypatch.setattr("agent.tools.sql.database._HEAP_BYTES", 2**50)  # it would outlast the test

    def tool(files, database=None):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        paths = {name: tmp_path.resolve() / name for name in files}
        run = SqlQuery(database, SheetFiles(Log(), None, lambda: paths)).run
        return lambda sql: run({"sql": sql})

    return tool


async def test_an_attached_sheet_is_described_queried_cited_and_resumed(server, tmp_path):
    (path := tmp_path / "rain.csv").write_text(RAIN)
    query = Reply(calls=[Call("sql_query", {"sql": 'SELECT avg(Rain) AS "mean rain" FROM rain'})])
    answer = "The mean rain is {} [1].\n\n[1] rain.csv"
    server.script += ["Hello.", query, answer.format(500), query, answer.format(612)]
    async with conversing(server) as chat:
        await ask(chat, "Hi")
        assert "sql_query" not in server.received[0].tools
        file = await read_attachment(path, "rain.csv")
        assert "rain(Year INTEGER, Rain REAL), with 1,000 rows" in file.text and file.tokens < 200
        priced = chat.situation(attached=[file]).setup
        await ask(chat, "What is the mean?", attached=[file])
        assert priced == chat.log.setup and "sql_query" in server.received[1].tools
        assert [claim.status for claim in chat.log.turns[-1].end.claims] == ["matched"]
        turn = chat.log.turns[-1]
        assert retrieval(chat.log, turn, turn.end.references[0]) == "queried"
    path.unlink()
    async with conversing(server, resume="") as chat:
        await ask(chat, "And again?")
        turn = chat.log.turns[-1]
        assert "| 500.0 |" in turn.steps[0].outcomes[0].result.text
        assert [claim.status for claim in turn.end.claims] != ["matched"]


async def test_a_folder_brings_the_tool_only_if_it_has_a_sheet(server, tmp_path):
    (docs := tmp_path / "docs").mkdir()
    async with open_workspace(launch(server, docs=docs), print) as workspace:
        chat = await workspace.first_conversation()
        for has_sheet in (False, True):
            await workspace.documents(chat).refresh(lambda *_: None)
            assert ("sql_query" in [tool.name for tool in chat.setup.tools]) == has_sheet
            (docs / "rain.csv").write_text("Year,Rain\n2020,4")


async def test_statistics_pass_over_what_is_missing_and_refuse_words(over):
    run = over({"a.csv": "x,y,site\n1,2,Mill\n2,4,Lock\n3,9,Ford\n4,n/a,Weir"})
    found = await run("SELECT median(y), round(stddev(y), 3), round(corr(y, x), 3), slope(y, x) FROM a")
    assert "| 4.0 | 3.606 | 0.971 | 3.5 |" in found.text
    with pytest.raises(ToolError, match="no number"):
        await run("SELECT median(site) FROM a")


async def test_tables_are_named_after_files_and_sheets(over):
    def second(sheet):
        sheet.parent.create_sheet("Costs").append(["Sum"])
        sheet.parent["Costs"].append([7])

    book = excel([["n"], [1]], second)
    run = over({"Field notes.csv": "n\n5", "a/data.csv": "n\n2", "b/data.csv": "n\n3", "plan.xlsx": book})
    found = await run('SELECT * FROM field_notes, "a/data", costs, plan_Sheet')
    assert "| 5 | 2 | 7 | 1 |" in found.text
    assert [each.url for each in found.sources] == ["Field notes.csv", "a/data.csv", "plan.xlsx"]
    with pytest.raises(ToolError, match='"Field notes", "a/data", "b/data", Sheet, Costs'):
        await run("SELECT * FROM data")
    with pytest.raises(ToolError, match=r"no such column: Summ\nCosts\(Sum INTEGER\)"):
        await run('SELECT avg("Summ") FROM Costs')


async def test_a_doubt_comes_with_each_result_that_rests_on_it(over):
    run = over({"a.csv": "day,n\n01/02/2024,1\n03/04/2024,2"})
    assert "day is ambiguous" in (await run("SELECT * FROM a")).text
    assert "ambiguous" not in (await run("SELECT sum(n) FROM a")).text


@pytest.mark.parametrize(
    "sql", ["DELETE FROM a", "DROP TABLE a", "ATTACH 'x.db' AS a", "CREATE TABLE b AS SELECT * FROM a"]
)
async def test_a_sheet_cannot_be_changed(over, sql):
    with pytest.raises(ToolError, match="read-only"):
        await over({"a.csv": "n\n1"})(sql)


async def test_sheets_join_a_database_and_follow_their_files(over, tmp_path):
    run = over({"a.csv": "id\n1", "posts.csv": "id\n9"}, create(tmp_path / "blog.db"))
    found = await run("SELECT title FROM a JOIN posts USING (id)")
    assert "| Café |" in found.text and 'For the file, use "posts.csv"' in found.text
    assert [each.url for each in found.sources] == ["a.csv"]
    (tmp_path / "a.csv").write_text("id\n1\n2")
    assert "| 2 |" in (await run("SELECT count(*) FROM a")).text
    (tmp_path / "a.csv").unlink()
    (tmp_path / "a.csv").symlink_to(tmp_path / "posts.csv")
    with pytest.raises(ToolError, match="no such table"):
        await run("SELECT * FROM a")
