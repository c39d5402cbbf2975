import os
import shutil

import pytest

from agent.embedding.meaning import Meaning
from agent.errors import SatchelError, ToolError
from agent.tools.search_docs import SearchDocs
from store.documents.library import Library
from tests.agent.evidence.listening import reader
from tests.shared_data import DATA, needs_shared_data


@pytest.fixture
async def index(tmp_path):
    (tmp_path / "docs").mkdir()
    opened = Library(Meaning())
    await opened.add(tmp_path / "docs")
    yield opened
    await opened.close()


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
        await Library(Meaning()).add(tmp_path / "missing")
