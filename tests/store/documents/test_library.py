import json
import shutil
import sqlite3

import pytest

from agent.errors import SatchelError
from agent.history.records import Name, Record
from agent.history.sources import Source
from agent.retrieval.listing import by_record
from store import exporting
from store.documents.editing import add_paths, remove_named
from store.documents.keeping import keep_answer
from store.documents.roots import items_in
from tests.fakes.server import Call, Reply
from tests.fakes.web import Reply as Page
from tests.shared_data import DATA, needs_shared_data
from tests.support import ask, conversing, launch
from tui.screens.record_form import as_form, corrected
from tui.workspace import open_workspace

WEIR = "The weir at Marlow is 14 metres wide."
BIB = r"""
@string{jw = "Journal of Weirs"}
@ARTICLE{roux2017, Author = {Roux, {\'E}mile and Ada van der Berg and {Weirs and Co} and others},
  TITLE = {On {Low} Weirs: 50\% of $\alpha$}, journal = jw, year = 2017, pages = {1--9},
  file = {Full Text:files/a.md:text/plain}}
@inproceedings{lee2020, author = "Lee, Megan", title = "Eels", booktitle = {Fish}, date = {2020-03}
  abstract = {Eels climb ladders.}}
@book{lee2020, author = {Lee, Megan}, title = {More eels}, year = {2020}}
"""


def searching(query, answer="Done."):
    return [Reply(calls=[Call("search_docs", {"query": query})]), answer]


async def added(server, *paths):
    async with open_workspace(launch(server), print) as workspace:
        await add_paths(workspace.library, paths)
        await workspace.corpus().refresh()
        return workspace.corpus().entries


@pytest.fixture
def bib(tmp_path):
    (tmp_path / "files").mkdir()
    (tmp_path / "files/a.md").write_text(WEIR)
    (path := tmp_path / "mine.bib").write_text(BIB, "utf-16")
    return path


async def test_a_bibtex_file_gives_records_files_and_keys_to_every_later_conversation(server, bib):
    entries = await added(server, bib)
    record = entries["a.md"].source.record
    assert (record.title, record.container, record.pages) == (
        "On Low Weirs: 50% of α",
        "Journal of Weirs",
        "1-9",
    )
    assert record.authors == (
        Name("Roux", "Émile"),
        Name("van der Berg", "Ada"),
        Name(literal="Weirs and Co"),
    )
    server.script = [
        *searching("weir width", f"{WEIR[:-1]} [1].\n\n[1] a.md"),
        *searching("ladders"),
        *searching("Lee 2020"),
    ]
    async with conversing(server, policy="all") as chat:
        for question in ("How wide?", "Eels?", "By Lee?"):
            await ask(chat, question)
    assert chat.log.turns[0].end.claims[0].status == "matched"
    assert "no file" in chat.log.result("r2").text and "Eels climb ladders." in chat.log.result("r2").text
    assert chat.log.result("r3").text.startswith("2 documents have that author or year")
    assert "@article{roux2017," in exporting.export(chat.log, "", 0, "bib")


async def test_the_library_can_be_left_out_or_narrowed(server, bib, tmp_path):
    (tmp_path / "other").mkdir()
    (tmp_path / "other/b.md").write_text("A weir at Henley.")
    await added(server, bib, tmp_path / "other")
    async with conversing(server, library=False) as chat:
        assert "search_docs" not in chat.toolbox.traits
    server.script = searching("weir")
    async with conversing(server, collection="Other") as chat:
        await ask(chat, "Weirs?")
    assert [each.url for each in chat.log.result("r1").sources] == ["b.md"]
    with pytest.raises(SatchelError, match=r"It has: mine\.bib, other"):
        async with conversing(server, collection="absent"):
            pass


async def test_removing_takes_the_text_away_and_leaves_the_file(server, bib, own_home):
    await added(server, bib)
    async with open_workspace(launch(server), print) as workspace:
        await (corpus := workspace.corpus()).refresh()
        await remove_named(workspace.library, corpus, ["a.md"])
        assert "a.md" not in corpus.entries and (bib.parent / "files/a.md").exists()
        await remove_named(workspace.library, corpus, [str(bib)])
    stored = b"".join(each.read_bytes() for each in own_home.rglob("*") if each.is_file())
    assert b"marlow" not in stored and b"ladders" not in stored


async def test_a_kept_answer_is_labelled_and_checked_against_its_sources(server, web, own_home):
    web.routes["/"] = Page(WEIR.encode(), "text/plain")
    answer = f"{WEIR[:-1]} [1]. Otters hunt 300 eels there [1].\n\n[1] {web.url('/')}"
    server.script = [Reply(calls=[Call("fetch_page", {"url": web.url("/")})]), answer]
    async with open_workspace(launch(server), print) as workspace:
        await ask(chat := await workspace.first_conversation(), "Who hunts?")
        *_, kept = await keep_answer(
            workspace.library, workspace.documents(chat), chat.log, chat.log.turns[0]
        )
        await workspace.conversations.rename(chat.journal.key, "Gone")
    shutil.rmtree(own_home / "cache", ignore_errors=True)
    server.script = searching("otters hunt", answer.replace(web.url("/"), kept.url))
    async with conversing(server) as chat:
        await ask(chat, "Who hunts?")
    assert "a model's earlier answer, not a source" in chat.log.result("r1").text
    assert [claim.status == "matched" for claim in chat.log.turns[0].end.claims] == [True, False]


async def test_a_correction_reaches_the_export_of_an_earlier_conversation(server, bib):
    entry = (await added(server, bib))["a.md"]
    server.script = searching("weir", f"{WEIR[:-1]} [1].\n\n[1] a.md")
    async with open_workspace(launch(server), print) as workspace:
        await ask(chat := await workspace.first_conversation(), "How wide?")
        form = as_form(entry.source).replace("2017\n", "2018\n", 1).replace("Journal of Weirs", "")
        await workspace.library.set_record(entry.item, entry.source, corrected(entry.source.record, form))
        records = await workspace.library.records()
    [work] = json.loads(exporting.export(chat.log.snapshot(records.describe), "", 0, "csl"))
    assert work["issued"] == {"date-parts": [[2018]]} and "container-title" not in work
    assert len(work["author"]) == 3


async def test_a_removed_text_leaves_other_folders_indexes_and_returns_when_added(server, bib, own_home):
    await added(server, bib)
    async with open_workspace(launch(server), print) as workspace:
        folder, corpus = workspace.corpus((str(bib.parent / "files"),), None), workspace.corpus()
        for each in (folder, folder, corpus):
            await each.refresh()
        await remove_named(workspace.library, corpus, ["a.md"])
        assert b"marlow" not in (own_home / "cache/documents/index.db").read_bytes()
        await folder.refresh()  # which is still in use, and so reads it again
        assert await folder.read("a.md") == WEIR
    assert "a.md" in await added(server, bib)


async def test_works_that_share_a_file_or_have_none_keep_their_own_records(server, bib):
    (bib.parent / "files/b.md").write_text(WEIR)
    (other := bib.with_name("other.bib")).write_text("@book{dam, title={Dams Abroad}, file={files/b.md}}")
    (citing := bib.with_name("citing.md")).write_text("See Roux 2017, and Dams Abroad.")
    entries = await added(server, bib, other, citing)
    server.script = [*searching("dams abroad"), *searching("Roux 2017")]
    async with open_workspace(launch(server), print) as workspace:
        chat = await workspace.first_conversation()
        for result, key in (("r1", "dam"), ("r2", "roux2017")):
            await ask(chat, "Which?")
            assert key in [each.record.key for each in chat.log.result(result).sources]
        for entry in (entries["a.md"], entries["lee2020"]):
            await workspace.library.set_record(entry.item, entry.source, corrected(Record(), "year: 1999"))
        describe = (await workspace.corpus().records()).describe
    years = [describe(entries[name].source).record.year for name in ("a.md", "b.md", "lee2020")]
    assert years == [1999, None, 1999]
    assert describe(Source("attached.md", identity=entries["b.md"].source.identity)).record.key == "dam"


async def test_a_sheet_in_the_library_can_be_queried_through_a_link_that_stays_within_it(server, tmp_path):
    (docs := tmp_path / "docs").mkdir()
    for path, link in ((docs / "rain.csv", "near.csv"), (tmp_path / "secret.csv", "far.csv")):
        path.write_text("Year,Rain\n2020,47")
        (docs / link).symlink_to(path)
    await added(server, docs)
    server.script = [
        Reply(calls=[Call("sql_query", {"sql": f"SELECT * FROM {each}"}) for each in ("near", "far")])
    ]
    async with conversing(server) as chat:
        await ask(chat, "Rain?")
    assert "| 47 |" in chat.log.result("r1").text and chat.log.result("r2").is_error


@pytest.mark.parametrize(
    ("query", "is_found"),
    [("Roux's papers", True), ("2015-2018", True), ("roux_weirs", True), ("weirs", False), ("Adam", False)],
)
def test_a_record_is_found_by_family_name_years_or_whole_key(query, is_found):
    record = Record(authors=(Name("Roux", "Adam"),), year=2017, key="roux_weirs")
    assert bool(by_record(query, [Source("a", record=record)])) == is_found


@needs_shared_data
def test_zotero_is_read_while_it_holds_its_database(tmp_path):
    folder = shutil.copytree(
        DATA / "reference-managers/zotero", tmp_path / "Zotero", copy_function=shutil.copyfile
    )
    folder.chmod(0o700)
    running = sqlite3.connect(folder / "zotero.sqlite", isolation_level=None)
    running.executescript("""
        PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL;
        INSERT INTO collections (collectionID, collectionName, libraryID, key) VALUES (1, 'Maths', 1, 'A');
        INSERT INTO collections (collectionID, collectionName, parentCollectionID, libraryID, key)
            VALUES (2, 'Fluids', 1, 1, 'B');
        INSERT INTO collectionItems SELECT 2, parentItemID, 0 FROM itemAttachments WHERE path LIKE '%Euler%';
        INSERT INTO deletedItems (itemID) SELECT parentItemID FROM itemAttachments WHERE path LIKE '%Grubb%';
    """)
    items = {item.record.authors[0].family: item for item in items_in(str(folder))}
    running.close()
    assert len(items) == 4 and "Grubb" not in items
    euler = items["De Lellis"]
    assert (euler.record.year, euler.record.volume, euler.collections) == (
        2009,
        "170",
        ("Maths", "Fluids", "Maths/Fluids"),
    )
    assert "PIMHYJGK" in euler.path


@needs_shared_data
@pytest.mark.parametrize(
    ("name", "works", "files"),
    [("bibtex/zotero-library.bib", 5, 4), ("ris/pubmed_zotero.ris", 6, 0), ("ris/proquest.ris", 6, 0)],
)
def test_real_exports_are_read_whole(name, works, files):
    items = items_in(str(DATA / "reference-managers" / name))
    assert (len(items), sum(bool(each.path) for each in items)) == (works, files)
    assert all(each.record.title and each.record.year and each.record.authors[0].family for each in items)
