"""What a release stored must open whole in every later one. Add fixtures beside these; never remake them."""

import json
import shutil
from pathlib import Path

import pytest

from agent.history.records import Name
from agent.paths import data_folder
from store.codec import encode
from store.conversations import Conversations
from store.database import open_database
from store.importing import read_conversation
from store.preferences import Preferences

FIXTURES = Path(__file__).parent / "fixtures"
EXPORTED = json.loads((FIXTURES / "export-1.json").read_text("utf-8"))["entries"]
RUN = json.loads((FIXTURES / "export-2.json").read_text("utf-8"))


def keeps(now, then):
    """Later releases may add fields, but lose or change none."""
    if isinstance(then, dict):
        if record := now.get("record"):  # where a source's authors, year and DOI are now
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
