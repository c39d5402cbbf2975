import asyncio
import json
import os
import shutil
from contextlib import asynccontextmanager
from pathlib import Path

import pytest

from agent.embedding.embedder import Embedder
from agent.errors import Crashed, ToolError
from agent.tools.search_docs import SearchDocs
from store.documents.corpus import Corpus
from store.documents.released import released_index, take_over
from tests.agent.embedding.thesaurus import Thesaurus, english
from tests.agent.retrieval.listening import reader
from tests.shared_data import DATA, needs_shared_data


@asynccontextmanager
async def library(folder, embedder=None):
    opened = Corpus(embedder or Embedder(), [str(folder)])
    opened.path, opened.embedder = folder, opened._embedder
    try:
        yield opened
    finally:
        await opened.close()


@pytest.fixture
async def index(tmp_path):
    (tmp_path / "docs").mkdir()
    async with library(tmp_path / "docs") as opened:
        yield opened


async def refresh(index, files=None):
    for name, content in (files or {}).items():
        path = index.path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return await index.refresh(lambda done, total: None)


async def search(index, **arguments):
    return await SearchDocs(reader(embedder=index.embedder), index).run(arguments)


async def test_files_as_people_save_them_are_found(index):
    files = {
        "My Notes/Café.MD": "\ufeff# Menu\r\n\r\nA zebra crossing.\r\n",
        "page.HTML": "<html><body><p>A zebra in a paragraph of a page.</p></body></html>",
        os.fsdecode(b"caf\xe9.txt"): "A zebra in Latin-1.",
        ".git/hidden.md": "A hidden zebra.",
    }
    assert (await refresh(index, files)).indexed == 3
    found = await search(index, query="zebras")
    assert {each.url for each in found.sources if each.read} == {
        "My Notes/Café.MD",
        "page.HTML",
        "caf\\xe9.txt",
    }
    assert "crossing" in (await search(index, file="cafe\u0301.md", offset=8)).text


async def test_only_changes_are_indexed_again(index):
    await refresh(index, {"a.md": "apple", "b.md": "banana", "c.md": "cherry"})
    (index.path / "c.md").unlink()
    (index.path / "b.md").write_text("blueberry")
    reports = []
    refreshed = await index.refresh(lambda *report: reports.append(report))
    assert (refreshed.indexed, refreshed.unchanged, reports) == (1, 1, [(0, 1), (1, 1)])
    assert (await search(index, query="banana cherry")).sources == ()
    assert "blueberry" in (await search(index, query="blueberry")).text


async def test_skipped_files_are_named_on_every_run(index):
    os.mkfifo(index.path / "pipe.txt")
    (index.path / "gone.md").symlink_to("nowhere")
    first = await refresh(index, {"photo.png": b"\x89PNG", "broken.pdf": b"%PDF-1.4 no", "empty.md": ""})
    assert [name for name, reason in first.skipped if reason] == sorted(
        each.name for each in index.path.iterdir()
    )
    assert await refresh(index) == first


async def test_nothing_outside_the_folder_can_be_read(index, tmp_path):
    (secret := tmp_path / "secret.md").write_text("password")
    (index.path / "link.md").symlink_to(secret)
    (index.path / "up").symlink_to(tmp_path)
    assert dict((await refresh(index)).skipped) == dict.fromkeys(
        ["link.md", "up"], "It links outside the folder."
    )
    for name in ("link.md", "../secret.md", "up/secret.md", str(secret)):
        with pytest.raises(ToolError, match=r"no document|links outside"):
            await search(index, file=name)


async def test_a_query_with_an_invented_file_name_searches_every_document(index):
    await refresh(index, {"notes.md": "red zebra"})
    found = await search(index, file="zebras.txt", query="zebra", offset=0)
    assert found.text.startswith("There is no document 'zebras.txt', so all were searched.")
    assert "red zebra" in found.text


async def test_a_search_says_which_name_it_did_not_find(index):
    await refresh(index, {"notes.md": "Each gene of the RNA was aligned."})
    found = await search(index, query="CRISPR OR RNAs gene")
    assert found.text.startswith("No matching passage has the word CRISPR.\n")
    assert found.sources[0].url == "notes.md"


async def test_a_name_that_fits_two_files_is_not_guessed(index):
    await refresh(index, {"a/notes.md": "red zebra", "b/notes.md": "blue zebra"})
    assert "red" not in (await search(index, file="b/notes.md", query="zebra")).text
    with pytest.raises(ToolError, match=r"a/notes\.md, b/notes\.md"):
        await search(index, file="notes.md")


@needs_shared_data
async def test_a_passage_of_a_pdf_has_its_page(index):
    shutil.copy(DATA / "pages" / "pdf" / "jose-00021-cfd-python.pdf", index.path / "paper.pdf")
    await refresh(index)
    assert (await search(index, query="Navier-Stokes")).text.startswith("[paper.pdf, page")


async def test_documents_gain_their_meaning_after_their_words(tmp_path):
    (tmp_path / "docs").mkdir()
    async with library(tmp_path / "docs", embedder := Thesaurus()) as index:
        await refresh(index, {"a.md": english(6, "A zebra crossed the weir."), "b.md": english(4)})
        await index.learned()
        assert "zebra crossed" in (await search(index, query="equine")).text
        embedder.embedded.clear()
        await refresh(index)
        await index.learned()
        assert not embedder.embedded


async def test_a_second_folders_documents_begin_with_its_name(index, tmp_path):
    (tmp_path / "more").mkdir()
    (tmp_path / "more" / "notes.md").write_text("blue zebra")
    index.folders.append(str(tmp_path / "more"))
    assert (await refresh(index, {"notes.md": "red zebra"})).indexed == 2
    assert {each.url for each in (await search(index, query="zebra")).sources} == {
        "notes.md",
        "more/notes.md",
    }
    assert "blue" in (await search(index, file="more/notes.md")).text
    assert index.overview == "more/notes.md; notes.md"


async def test_an_interrupted_index_says_that_it_is_partial_and_then_resumes(index, monkeypatch):
    monkeypatch.setattr("store.documents.indexing._SPELL", 0)
    monkeypatch.setattr("store.documents.corpus._PATIENCE", 0)
    for number in range(30):
        (index.path / f"{number:02}.md").write_text(f"zebra{number}")
    indexing = asyncio.create_task(index.refresh(lambda done, due: done and indexing.cancel()))
    await asyncio.wait([indexing])
    index.embedder.on_warning = (warnings := []).append
    async with index._refreshing:  # as while it is busy
        found = await search(index, query="zebra29")
    assert "of 30 documents are indexed so far" in warnings[0] and found.text.startswith(warnings[0])
    assert 0 < (await index._following).indexed < 30
    monkeypatch.setattr("store.documents.corpus._PATIENCE", 10)
    assert (await search(index, query="zebra29")).text.startswith("[29.md")


@pytest.mark.parametrize("fixture", ["documents-1.db", "documents-2.db"])
async def test_a_released_index_is_taken_over_and_then_follows_its_files(tmp_path, fixture):
    (folder := tmp_path / "docs").mkdir()
    (stored := released_index(str(folder))).parent.mkdir(parents=True)
    shutil.copy(Path(__file__).parents[1] / "fixtures" / fixture, stored)
    async with library(folder) as index:
        await take_over(str(folder), opened := (await index._open())[0])
        texts = [await opened.text(each.key) for _, each in (await opened.places(str(folder))).values()]
        assert any("412 crowns" in text for text in texts) and not stored.exists()
        await refresh(index, {"tides.md": "The lighthouse is dark."})
        assert [each.url for each in (await search(index, query="lighthouse zebra")).sources] == ["tides.md"]
        assert "crowns" not in (await search(index, query="lighthouse")).text


async def test_a_search_follows_the_folder_and_a_deleted_text_leaves_no_trace(index, own_home):
    await refresh(index, {"a.md": "The quagga is red.", "b.md": "The okapi is shy."})
    (index.path / "a.md").write_text("The quagga is blue.")
    (index.path / "b.md").unlink()
    found = (await search(index, query="quagga okapi")).text
    assert "blue" in found and "red" not in found and "shy" not in found
    assert not any(b"okapi" in each.read_bytes() for each in own_home.rglob("*") if each.is_file())


async def test_a_moved_or_copied_file_is_not_read_again_but_a_better_reader_reads_all(index, monkeypatch):
    await refresh(index, {"a.md": "apple"})
    (index.path / "a.md").rename(index.path / "b.md")
    assert (await refresh(index, {"sub/c.md": "apple"})).indexed == 0
    assert (await search(index, query="apple")).text.startswith("[b.md, offset 0]")
    for module in ("corpus", "indexing"):
        monkeypatch.setattr(f"store.documents.{module}.READER_VERSION", 99)
    async with library(index.path) as later:
        assert (await refresh(later)).indexed == 1


async def test_a_file_that_crashed_the_reader_is_named_and_tried_again_next_time(index, monkeypatch):
    async def crash(*_, **__):
        raise Crashed("The reader crashed on it.")

    with monkeypatch.context() as patch:
        patch.setattr("store.documents.indexing.run_in_child", crash)
        await refresh(index, {"a.md": "apple"})
        assert "cannot be read: a.md" in (await search(index, query="apple")).text
        with pytest.raises(ToolError, match=r"a\.md is among the user's files.*crashed"):
            await search(index, file="a.md", query="apple")
    async with library(index.path) as later:
        assert (await refresh(later)).indexed == 1


async def test_an_exact_search_is_complete_and_a_miss_sends_nothing(index):
    files = {f"{n}.md": f"Paper {n} trains on MIMIC-III. " * (n + 1) for n in range(3)}
    await refresh(index, files | {"x.md": "We use mimic\nIII too.", "y.md": "They mimic birds in part III."})
    found = await search(index, query="MIMIC-III", exact=True)
    assert found.text.startswith(
        "4 of 5 documents have 'MIMIC-III'. This list is complete.\n[2.md, offset 0: 3 times"
    )
    assert len(found.quotes) == len(found.sources) == 4
    acronym = (await search(index, query="MIMIC", exact=True)).text
    assert "5 of 5" in acronym and "In 2 of them it is never in capitals" in acronym
    assert "[y.md, offset 0: once, not in capitals" in acronym
    assert (
        "1 of 5 documents have 'birds they', though not"
        in (await search(index, query="birds they", exact=True)).text
    )
    assert (
        await search(index, query="quantum trainspotting lattice")
    ).text == "No passage matches. Try other words."


async def test_an_exact_search_finds_each_way_of_writing_a_name_or_a_figure(index):
    ways = ["CIFAR10; 10000; 5 μg; CO2; Lodz; C++", "CIFAR-10; 10,000; 5 µg; CO₂; Łódź; C++"]
    await refresh(index, {"a.md": f"{ways[0]} dataset", "b.md": f"{ways[1]} data set", "c.md": "Vitamin C"})
    for query in "; ".join([*ways, "data set"]).split("; "):
        assert (await search(index, query=query, exact=True)).text.startswith("2 of 3"), query


async def test_two_satchels_can_index_one_folder_at_once(index):
    async with library(index.path) as other:
        await asyncio.gather(refresh(index, {f"{n}.md": f"zebra{n}" for n in range(20)}), refresh(other))
        assert len(await index.catalogue()) == len(await other.catalogue()) == 20


async def test_tables_notebooks_and_tex_are_indexed(index):
    cell = {"cell_type": "markdown", "metadata": {}, "source": ["A zebra in a cell."]}
    notebook = {"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": [cell]}
    files = {
        "counts.CSV": "animal;count\r\nzebra;3\r\n",
        "analysis.ipynb": json.dumps(notebook),
        "paper.tex": r"\documentclass{article}\begin{document}\section{Herds} A zebra grazes.\end{document}",
    }
    assert (await refresh(index, files)).skipped == []
    assert {each.url for each in (await search(index, query="zebra")).sources} == set(files)
