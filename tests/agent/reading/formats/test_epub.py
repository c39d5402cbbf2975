import pytest

from agent.errors import ToolError
from agent.history.records import Name
from agent.reading.extract import extract
from tests.fakes.packed import epub


def test_chapters_come_in_the_books_order_with_its_metadata():
    book = extract(epub({"z": "<h1>First</h1><p>Café.</p>", "a": "<h1>Second</h1>"}))
    assert book.text == "# First\n\nCafé.\n\n# Second"
    assert (book.title, book.record.authors, book.record.year) == ("On Weirs", (Name("Roux", "Émile"),), 2017)


def test_a_missing_chapter_is_named():
    text = extract(epub({"a": "<p>Here.</p>"}, spine=["a", "b"])).text
    assert text.startswith("[Note: These chapters are missing from the file: text/b.xhtml.]")


def test_copy_protection_is_named():
    lock = {"META-INF/encryption.xml": '<CipherReference URI="text/a.xhtml"/>'}
    with pytest.raises(ToolError, match="copy protection"):
        extract(epub({"a": "x"}, others=lock))
