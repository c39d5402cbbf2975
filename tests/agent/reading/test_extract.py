import io
import re
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent.errors import ToolError
from agent.reading.document import NeedsBrowser
from agent.reading.extract import extract
from tests.benchmarks.extraction import read_pages, snippet_scores
from tests.fakes.web import article, pdf
from tests.shared_data import needs_shared_data

CHINESE = "缓存可以降低每次请求的成本。朱镕基"
RUSSIAN = "Кэш снижает стоимость каждого запроса."


@pytest.mark.parametrize(
    ("text", "codec", "content_type", "head"),
    [
        (CHINESE, "gbk", "text/html; charset=GBK", ""),
        (CHINESE, "gbk", "text/html", '<meta charset="gb2312">'),
        (CHINESE, "gbk", 'TEXT/HTML; Charset="gbk"', '<meta charset="utf-8">'),
        (RUSSIAN, "koi8-r", "", '<meta http-equiv="Content-Type" content="text/html; charset=koi8-r">'),
        ("“Très” bon", "cp1252", "text/html; charset=iso-8859-1", ""),
        (RUSSIAN, "utf-16", "", ""),
        (RUSSIAN, "utf-8", "text/html; charset=nonsense", ""),
    ],
)
def test_html_is_read_in_its_declared_encoding(text, codec, content_type, head):
    assert extract(article(text, head=head).encode(codec), content_type=content_type).text == text


def test_html_keeps_its_title_date_table_and_code():
    page = """<html><head><title>Rates</title>
    <meta property="article:published_time" content="2024-03-05"></head>
    <body><nav><a href="/">Home</a></nav><article><p>The rates are as follows.</p>
    <table><tr><th>Year</th><th>Rate</th></tr><tr><td>2023</td><td>4.5%</td></tr></table>
    <pre><code>if high:\n    save()</code></pre></article></body></html>"""
    document = extract(page.encode())
    assert (document.title, document.date) == ("Rates", "2024-03-05")
    assert "| 2023 | 4.5% |" in document.text
    assert "```\nif high:\n    save()\n```" in document.text
    assert "Home" not in document.text


def test_a_fragment_of_html_is_read():
    assert extract(b"<p>Only this.</p>", name="note.HTM").text == "Only this."


@pytest.mark.parametrize(
    "body", ["", "Loading…", "<noscript>You need to enable JavaScript to run this app.</noscript>"]
)
def test_a_page_drawn_by_scripts_says_so(body):
    page = f'<html><head><title>App</title><script src="a.js"></script></head><body><div>{body}</div></html>'
    with pytest.raises(NeedsBrowser, match="JavaScript"):
        extract(page.encode())


def test_an_article_about_javascript_is_read():
    text = "Some sites require JavaScript, and this article explains why that is. " * 10
    assert "explains why" in extract(article(text, head="<script></script>").encode()).text


@pytest.mark.parametrize("codec", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_markdown_reads_the_same_however_it_was_saved(codec, newline):
    text = "# Café à Genève\n\n    List<int> <b>stays</b>"
    document = extract(text.replace("\n", newline).encode(codec), name="my notes.md")
    assert (document.title, document.text) == ("Café à Genève", text)


@pytest.mark.parametrize("text", ['{"html": "<p>x</p>"}', "A PDF starts with\n%PDF-1.7\nand goes on."])
def test_text_is_kept_as_it_is_and_titled_by_its_name(text):
    document = extract(text.encode(), name="a.txt")
    assert (document.title, document.text) == ("a.txt", text)


@pytest.mark.parametrize(
    ("claim", "text"),
    [
        ({"name": "a.md"}, "<html> is the root.\n\n`<b>x</b> &amp;` and List<int>, if a<b & b>c"),
        ({"name": "a.txt"}, '<meta charset="koi8-r"> is how a café says it.'),
        ({"name": "README"}, "<body> holds it all:\n\n* a\n* b"),
        ({"name": "a.log"}, "%PDF-1.4 is the header that we saw"),
        ({"content_type": "text/plain"}, "<html> opens it, and\n  <b>this</b> ends it: </html>"),
        ({"content_type": "application/xml"}, '<?xml version="1.0"?><a><title>x</title><p>y</p></a>'),
    ],
)
def test_a_file_that_mentions_markup_keeps_its_own_text(claim, text):
    assert extract(text.encode(), **claim).text == text


def test_a_pdf_has_numbered_pages_whatever_it_claims_to_be():
    document = extract(b"\n" + pdf("First page.", " ", "Third page."), content_type="text/html", name="a.txt")
    assert (
        document.text == "[Page 1]\nFirst page.\n\n[Page 2]\n(no text on this page)\n\n[Page 3]\nThird page."
    )


def test_html_that_claims_to_be_a_pdf_is_read_as_html():
    assert (
        extract(article("Please log in.").encode(), content_type="application/pdf").text == "Please log in."
    )


def test_pdfs_can_be_read_from_several_threads():
    with ThreadPoolExecutor(4) as pool:
        texts = list(pool.map(lambda n: extract(pdf(f"Number {n}")).text, range(20)))
    assert texts == [f"[Page 1]\nNumber {n}" for n in range(20)]


def _zip():
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("notes/a.txt", "text")
    return buffer.getvalue()


def _encrypted_pdf():
    lock = f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'11' * 32}>/U<{'22' * 32}>>>/ID[<33><33>]"
    return pdf("Secret").replace(b"/Root", lock.encode() + b"/Root")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"\x89PNG\r\n\x1a\n" + bytes(50), "picture"),
        (b"\xff\xd8\xff\xe0" + bytes(50), "picture"),
        (pdf(" ", " "), "blank"),
        (_encrypted_pdf(), "encrypted PDF"),
        (b"%PDF-1.4\nand no more", "damaged"),
        (_zip(), "binary data"),
        (b" \r\n", "empty"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_has_no_text_is_named(data, cause):
    with pytest.raises(ToolError, match=cause):
        extract(data)


@settings(max_examples=40)
@given(
    st.sampled_from([b"", b"<html><body><p>", b"%PDF-1.4\n", b"\xff\xfe", b"text\0\r" + b" words" * 40]),
    st.binary(max_size=60) | st.text(max_size=60).map(str.encode),
    st.sampled_from(
        ["", "text/html", *(f"text/plain; charset={name}" for name in ("utf-7", "hex", "idna", "utf-16"))]
    ),
)
def test_any_bytes_give_storable_text_or_a_tool_error(opening, rest, content_type):
    try:
        document = extract(opening + rest, content_type=content_type)
    except ToolError:
        return
    assert not re.search("[\0\r\ud800-\udfff]", document.title + document.text)


@needs_shared_data
def test_real_pages_keep_their_text_and_lose_their_clutter():
    *_, f1 = snippet_scores(read_pages())
    assert f1 >= 0.95
