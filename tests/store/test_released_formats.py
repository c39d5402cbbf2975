"""What a release stored must open whole in every later one. Add fixtures beside these; never remake them."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from agent.history.records import Name, Record
from agent.paths import cache_folder, data_folder
from store.blobs import all_of, blobs_in
from store.codec import encode
from store.conversations import Conversations
from store.database import open_database
from store.documents.index import Index
from store.documents.library import Library
from store.importing import read_conversation
from store.preferences import Preferences

FIXTURES = Path(__file__).parent / "fixtures"
EXPORTED = json.loads((FIXTURES / "export-1.json").read_text("utf-8"))["entries"]
RUN = json.loads((FIXTURES / "export-2.json").read_text("utf-8"))
TABLE = json.loads((FIXTURES / "export-3.json").read_text("utf-8"))


def keeps(now, then):
    """Later releases may add fields, but lose or change none."""
    if isinstance(then, dict):
        if "record" not in then and (
            record := now.get("record")
        ):  # where a source's authors, year and DOI are now
            now = now | record | {"title": now["title"], "url": now["url"], "pages": now["pages"]}
            now["authors"] = [str(Name(**each)) for each in record["authors"]]
        return all(name in now and keeps(now[name], value) for name, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(keeps, now, then))
    return now == then


def as_json(entries):
    return [{"kind": kind, "data": json.loads(data)} for kind, data in map(encode, entries)]


@pytest.fixture
async def database(request):
    data_folder().mkdir(parents=True, exist_ok=True)
    shutil.copy(FIXTURES / getattr(request, "param", "satchel-2.db"), data_folder() / "satchel.db")
    async with open_database(print) as database:
        yield database


def test_an_export_of_format_1_imports_whole():
    imported = read_conversation(FIXTURES / "export-1.json")
    assert imported.title == "Every kind of entry"
    assert keeps(as_json(imported.entries), EXPORTED)


async def test_a_database_of_format_2_has_every_entry(database):
    stored = Conversations(database)
    [listing] = await stored.search("Every kind")
    assert keeps(as_json((await stored.read(listing)).entries), EXPORTED)


async def test_a_database_of_format_2_keeps_its_index_partial_answer_and_preferences(database):
    stored, preferences = Conversations(database), Preferences(database)
    [listing] = await stored.search("station")
    assert (listing.title, listing.turns) == ("Killed while answering", 2)
    assert (await stored.read(listing)).turns[-1].answer == "Half an ans"
    assert (await preferences.all())["theme"] == "satchel-light"
    assert (await preferences.calibrations())["compat:any"].scale == 1.1


def test_an_export_of_format_2_imports_with_its_workers():
    imported = read_conversation(FIXTURES / "export-2.json")
    assert keeps(as_json(imported.entries), RUN["entries"])
    assert keeps({name: as_json(own) for name, own in imported.workers.items()}, RUN["workers"])


@pytest.mark.parametrize("database", ["satchel-3.db"], indirect=True)
async def test_a_database_of_format_3_has_a_run_and_its_workers(database):
    stored = Conversations(database)
    [listing] = await stored.search("station")
    log = await stored.read(listing)
    assert keeps(as_json(log.entries), RUN["entries"])
    assert list(log.workers) == ["w1", "w2"]
    assert keeps({name: as_json(own.entries) for name, own in log.workers.items()}, RUN["workers"])


def test_an_export_of_format_3_imports_with_its_table_and_its_images():
    imported = read_conversation(FIXTURES / "export-3.json")
    pairs = zip(as_json(imported.entries), TABLE["entries"], strict=True)
    assert [then["kind"] for now, then in pairs if not keeps(now, then)] == ["access"]  # it gains none
    assert {each.hash for each in blobs_in(imported.entries) if each.unstored} == TABLE["blobs"].keys()


@pytest.mark.parametrize("database", ["satchel-6.db"], indirect=True)
async def test_a_database_of_format_6_has_its_table_blobs_and_library(database):
    stored, library = Conversations(database), Library(database)
    [listing] = await stored.search("lighthouse")
    log = await stored.read(listing)
    assert keeps(as_json(log.entries), TABLE["entries"])
    assert log.turns[1].table.rows[0].cell("Place").value == "Bergen"
    assert (await all_of(database, log)).keys() == TABLE["blobs"].keys()
    kept = await library.kept()
    assert [("412 crowns" in await library.kept_text(each)) for each in kept] == [True, True]
    paper = replace(log.turns[1].table.rows[1].source, record=Record(), title="")
    assert (await library.records()).describe(paper).title == "Moths at night"


async def test_the_shared_index_of_format_1_has_its_texts():
    (folder := cache_folder() / "documents").mkdir(parents=True)
    shutil.copy(FIXTURES / "index-1.db", folder / "index.db")
    index = await Index.open()
    texts = [await index.text(each.key) for _, each in (await index.places("/mnt/papers")).values()]
    await index.close()
    assert sorted(text.count("We enrolled") for text in texts) == [1, 1]
