import asyncio
import json
import os
import shutil
from contextlib import asynccontextmanager
from pathlib import Path

import pytest

from agent.embedding.embedder import Embedder
from agent.errors import SatchelError, ToolError
from agent.tools.search_docs import SearchDocs
from store.documents.library import Library
from tests.agent.embedding.thesaurus import Thesaurus, english
from tests.agent.retrieval.listening import reader
from tests.shared_data import DATA, needs_shared_data


@asynccontextmanager
async def library(folder, embedder=None):
    opened = Library(embedder or Embedder())
    await opened.add(folder)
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
        path = index.folders[0] / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return await index.refresh(lambda done, total: None)


async def search(index, **arguments):
    return await SearchDocs(reader(), index).run(arguments)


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
    (index.folders[0] / "c.md").unlink()
    (index.folders[0] / "b.md").write_text("blueberry")
    reports = []
    refreshed = await index.refresh(lambda *report: reports.append(report))
    assert (refreshed.indexed, refreshed.unchanged, reports) == (1, 1, [(0, 1), (1, 1)])
    assert (await search(index, query="banana cherry")).sources == ()
    assert "blueberry" in (await search(index, query="blueberry")).text


async def test_skipped_files_are_named_on_every_run(index):
    os.mkfifo(index.folders[0] / "pipe.txt")
    (index.folders[0] / "gone.md").symlink_to("nowhere")
    first = await refresh(index, {"photo.png": b"\x89PNG", "broken.pdf": b"%PDF-1.4 no", "empty.md": ""})
    assert [name for name, reason in first.skipped if reason] == sorted(
        each.name for each in index.folders[0].iterdir()
    )
    assert await refresh(index) == first


async def test_nothing_outside_the_folder_can_be_read(index, tmp_path):
    (secret := tmp_path / "secret.md").write_text("password")
    (index.folders[0] / "link.md").symlink_to(secret)
    (index.folders[0] / "up").symlink_to(tmp_path)
    assert dict((await refresh(index)).skipped) == dict.fromkeys(
        ["link.md", "up"], "It links outside the folder."
    )
    for name in ("link.md", "../secret.md", "up/secret.md", str(secret)):
        with pytest.raises(ToolError, match="no document"):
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
    shutil.copy(DATA / "pages" / "pdf" / "jose-00021-cfd-python.pdf", index.folders[0] / "paper.pdf")
    await refresh(index)
    assert (await search(index, query="Navier-Stokes")).text.startswith("[paper.pdf, page ")


async def test_a_missing_folder_is_explained(tmp_path):
    with pytest.raises(SatchelError, match="not a folder"):
        await Library(Embedder()).add(tmp_path / "missing")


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
    for _ in range(2):
        await index.add(tmp_path / "more")
    assert (await refresh(index, {"notes.md": "red zebra"})).indexed == 2
    assert {each.url for each in (await search(index, query="zebra")).sources} == {
        "notes.md",
        "more/notes.md",
    }
    assert "blue" in (await search(index, file="more/notes.md")).text
    assert index.overview == "more/notes.md; notes.md"


async def test_an_interrupted_index_says_that_it_is_partial_and_then_resumes(index, monkeypatch):
    monkeypatch.setattr("store.documents.folder_index._SPELL", 0)
    for number in range(30):
        (index.folders[0] / f"{number:02}.md").write_text(f"zebra{number}")
    indexing = asyncio.create_task(index.refresh(lambda done, due: done and indexing.cancel()))
    await asyncio.wait([indexing])
    index.on_warning = (warnings := []).append
    found = await search(index, query="zebra29")
    assert "of 30 documents are indexed so far" in warnings[0] and found.text.startswith(warnings[0])
    assert 0 < (await refresh(index)).indexed < 30
    assert (await search(index, query="zebra29")).text.startswith("[29.md")


@pytest.mark.parametrize("fixture", ["documents-1.db", "documents-2.db"])
async def test_a_stored_index_is_searched_at_once_and_then_follows_its_files(tmp_path, own_home, fixture):
    (folder := tmp_path / "docs").mkdir()
    async with library(folder):
        [stored] = own_home.rglob("*.db")
    shutil.copy(Path(__file__).parents[1] / "fixtures" / fixture, stored)
    async with library(folder) as index:
        assert "412 crowns" in (await search(index, query="lighthouse")).text
        await refresh(index, {"tides.md": "The lighthouse is dark."})
        assert [each.url for each in (await search(index, query="lighthouse zebra")).sources] == ["tides.md"]
        assert "crowns" not in (await search(index, query="lighthouse")).text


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
