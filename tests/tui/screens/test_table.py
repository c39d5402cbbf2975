from tests.scripted_table import papers, reader
from tests.support import CLAUDE
from tests.tui.driving import chatting


async def test_a_table_is_priced_tried_on_three_rows_filled_read_and_corrected(server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    server.script = reader
    async with chatting(server, size=(80, 24), model=CLAUDE, docs=papers(tmp_path / "papers", 5)) as app:
        await app.enter("/table Sample size; Place")
        await app.see("5 documents in papers", "2. Place", "at most $", "haiku", "fills the first 3")
        assert server.received == []
        await app.press("enter")
        await app.see("✓ 402", "f prices the other 2 rows")
        await app.press("f")
        await app.see("2 rows to fill")
        await app.press("enter")
        await app.see("✓ 404", "✓ 10 confirmed")
        await app.until(lambda: not app.chat.runner.is_busy)
        assert (len(server.received), len(app.log.turns)) == (5, 1)

        await app.press("s", "s")
        await app.see("▼ Sample size", "“We enrolled 404 adults.”")
        await app.press("enter")
        await app.see("The trial ran in Oslo")
        await app.press("escape", "slash", *"p1", "enter", "e", "9", "enter")
        await app.see("✎ 9", "The model had: 401.")
        assert "p2.txt" not in app.text
        await app.press("x", "enter")
        await app.told(".xlsx")
        await app.see("5 requests", "/table opens every row")


async def test_the_plan_takes_another_folder_and_says_that_commas_make_one_column(
    server, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    papers(tmp_path / "few", 2)
    async with chatting(server, size=(80, 24), model=CLAUDE, docs=papers(tmp_path / "papers", 5)) as app:
        await app.enter("/table Sample size, Place")
        await app.see("5 documents in papers", "That is one column.")
        await app.press("d")
        await app.see("another folder")
        await app.press("down", "enter")
        await app.see("A folder of documents")
        await app.press(*"few", "enter")
        await app.see("2 documents in few")
