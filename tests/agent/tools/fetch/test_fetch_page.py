import asyncio
import gzip
import itertools
import time
import zlib
from functools import partial

import pytest

from agent.errors import SatchelError, ToolError
from agent.history.records import Name, Record
from agent.processes import pool
from agent.processes.child import Child
from agent.processes.pool import POOL_SIZE, run_in_child
from agent.tools.fetch import pages
from agent.tools.fetch.fetch_page import FetchPage
from agent.tools.search.setup import build_scraper
from tests.fakes.search import KEY, SCRAPE, FakeSearch
from tests.fakes.web import PUBLIC_ADDRESS, FakeInternet, Reply, article, json_reply, pdf, redirect

PAGE = Reply(article("Caching cuts cost.", "Caching", '<meta name="date" content="2024-03-05">').encode())
APP = Reply(b"<html><body><div></div><script src=app.js></script></body></html>")
URL = "https://a.example/page"


@pytest.fixture
def web(web):
    web.routes["/page"] = PAGE
    return web


@pytest.fixture(autouse=True)
def internet(web, monkeypatch):
    return FakeInternet(web, monkeypatch)


@pytest.fixture
def scraper(web, monkeypatch):
    FakeSearch(web, monkeypatch)
    monkeypatch.setenv("FIRECRAWL_API_KEY", KEY)
    return build_scraper()


async def fetch(url=URL, **options):
    return await FetchPage(**options).run({"url": url})


@pytest.mark.parametrize("url", [URL, " a.example/page\n"])
async def test_a_page_comes_with_a_header_and_its_source(url):
    findings = await fetch(url)
    assert findings.text == f"Title: Caching\nURL: {URL}\nDate: 2024-03-05\n\nCaching cuts cost."
    assert [(each.url, each.title, each.read) for each in findings.sources] == [(URL, "Caching", True)]


async def test_a_redirect_carries_its_cookie_and_both_urls_count_as_read(web):
    web.routes["/doi"] = redirect("/page", **{"Set-Cookie": "seen=1"})
    findings = await fetch("https://a.example/doi")
    assert [source.url for source in findings.sources] == [URL, "https://a.example/doi"]
    assert web.visits[-1].headers["Cookie"] == "seen=1"


def pointer(address):
    return Reply(f'<meta http-equiv="refresh" content="0; url={address}">'.encode())


async def test_a_pointer_is_followed_to_the_real_page(web):
    web.routes["/old"] = pointer("/page")
    findings = await fetch("https://a.example/old")
    assert findings.text.endswith("That page was read instead.\n\nCaching cuts cost.")
    assert [source.url for source in findings.sources] == [URL, "https://a.example/old"]


@pytest.mark.parametrize(
    ("target", "cause"),
    [
        ("/back", "only points to other pages"),
        ("/gone", "points to .*/gone.*404"),
        ("//wiki.lan/", "not a public"),
    ],
)
async def test_a_pointer_that_leads_nowhere_is_not_read(web, internet, target, cause):
    internet.addresses["wiki.lan"] = ["127.0.0.1"]
    web.routes |= {"/page": pointer(target), "/back": pointer("/page")}
    with pytest.raises(ToolError, match=cause):
        await fetch()


async def test_the_model_and_the_source_get_a_papers_metadata(web):
    fields = {"author": "Roux, Émile", "date": "2017", "doi": "10.7717/a.118"}
    head = "".join(f'<meta name="citation_{name}" content="{value}">' for name, value in fields.items())
    web.routes["/page"] = Reply(article("Weirs hold.", "On Weirs", head).encode())
    findings = await fetch()
    assert "\nAuthors: Roux, Émile\nDate: 2017\nDOI: 10.7717/a.118\n" in findings.text
    record = Record(
        origin="stated", title="On Weirs", authors=(Name("Roux", "Émile"),), year=2017, doi=fields["doi"]
    )
    assert [(each.url, each.title, each.record) for each in findings.sources] == [(URL, "On Weirs", record)]


async def test_a_table_at_a_url_is_read_by_its_name(web):
    web.routes["/a.csv"] = Reply(b"Year;Depth\r\n1998;1,4\r\n", "application/octet-stream")
    assert (await fetch("https://a.example/a.csv?raw=1")).text.endswith("| 1998 | 1,4 |")


async def test_fifty_pdfs_at_once_share_a_few_processes(web, monkeypatch):
    started = []
    monkeypatch.setattr(pool, "Child", lambda: started.append(1) or Child())
    web.routes |= {f"/{n}": Reply(pdf(f"Paper {n}.")) for n in range(50)}
    papers = await asyncio.gather(*(fetch(f"https://a.example/{n}") for n in range(50)))
    assert [each.text.splitlines()[-1] for each in papers] == [f"Paper {n}." for n in range(50)]
    assert len(started) <= POOL_SIZE


async def test_waiting_for_a_reader_is_no_part_of_the_deadline(web, monkeypatch):
    web.routes["/page"] = Reply(b"Plain words.", "text/plain")
    monkeypatch.setattr(pages, "_DEADLINE_SECONDS", 1)
    busy = [run_in_child(partial(time.sleep, 1.2), seconds=30) for _ in range(POOL_SIZE)]
    *_, findings = await asyncio.gather(*busy, fetch())
    assert findings.text.endswith("Plain words.")


async def test_gbk_declared_in_the_header_is_readable(web):
    web.routes["/page"] = Reply(article("缓存降低成本。").encode("gbk"), "text/html; charset=GBK")
    assert (await fetch()).text.endswith("缓存降低成本。")


async def test_a_pdf_is_read_whatever_it_is_served_as(web):
    web.routes["/page"] = Reply(pdf("One.", "Two."))
    assert (await fetch()).text.endswith("[Page 1]\nOne.\n\n[Page 2]\nTwo.")


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (Reply(status=403), "answered 403 Forbidden"),
        (Reply(status=404), "answered 404 Not Found"),
        (Reply(pdf(" ")), "blank"),
        (APP, "needs JavaScript"),
        (redirect("/page"), "redirects more than 10 times"),
        (redirect("file:///notes.txt"), "Only http and https"),
        (redirect("http://a.example:port/"), "valid|Invalid"),
        (Reply(b"short", headers={"Content-Length": "99"}), "connection failed"),
        (Reply(b"plain", headers={"Content-Encoding": "gzip"}), "damaged"),
        (Reply(gzip.compress(PAGE.body)[:-20], headers={"Content-Encoding": "gzip"}), "incomplete"),
    ],
)
async def test_a_page_that_cannot_be_read_says_why(web, reply, cause):
    web.routes["/page"] = reply
    with pytest.raises(ToolError, match=cause):
        await fetch()


@pytest.mark.parametrize(
    "url",
    [
        "",
        "file:///notes.txt",
        "ftp://a.example/",
        "http://",
        "http://a.example:99999/",
        "http://me:pw@a.example/",
        "http://a\0b/",
        "http://xn--/",
        "http://a.example/\ud800",
    ],
    ids=ascii,
)
async def test_a_bad_url_is_refused_unsent(internet, url):
    with pytest.raises(ToolError):
        await fetch(url)
    assert internet.dialled == []


@pytest.mark.parametrize(
    "host",
    [
        *(
            "127.0.0.1",
            "127.1",
            "2130706433",
            "0x7f.1",
            "017700000001",
            "0177.0.0.1",
            "0.0.0.0",
            "[::1]",
            "[::]",
        ),
        *("[::ffff:127.0.0.1]", "[::127.0.0.1]", "[64:ff9b::7f00:1]", "[64:ff9b:1::1]", "[2002:7f00:1::]"),
    ],
)
async def test_no_spelling_of_a_local_address_is_fetched(internet, host):
    with pytest.raises(ToolError, match=r"not a public address|not a valid URL"):
        await fetch(f"http://{host}/page")
    assert internet.dialled == []


@pytest.mark.parametrize(
    "address",
    [
        "10.0.0.1",
        "192.168.0.1",
        "169.254.0.1",
        "100.64.0.1",
        "192.0.0.100",
        "224.0.0.1",
        "fd00::1",
        "fe80::1",
        "fec0::1",
    ],
)
async def test_a_name_with_any_private_address_is_refused(internet, address):
    internet.addresses["a.example"] = [PUBLIC_ADDRESS, address]
    with pytest.raises(ToolError, match=r"--allow-host a\.example"):
        await fetch()
    assert internet.dialled == []


async def test_a_redirect_to_a_private_address_is_refused(web):
    web.routes["/out"] = redirect(web.url("/page"))
    with pytest.raises(ToolError, match="not a public address"):
        await fetch("https://a.example/out", allowed_hosts=["a.example"])
    assert [visit.path for visit in web.visits] == ["/out"]


async def test_the_checked_addresses_are_dialled_in_turn_under_the_real_name(web, internet):
    nat64 = "64:ff9b::102:304"
    internet.addresses["a.example"] = [nat64, PUBLIC_ADDRESS]
    internet.dead_addresses.add(nat64)
    await fetch()
    assert internet.dialled == [(nat64, "a.example"), (PUBLIC_ADDRESS, "a.example")]
    assert web.visits[0].host == "a.example"


async def test_an_unknown_host_is_named(internet):
    internet.addresses["a.example"] = []
    with pytest.raises(ToolError, match=r"a\.example was not found"):
        await fetch()


@pytest.mark.parametrize(
    ("typed", "host"),
    [
        *(
            (typed, "wiki.lan")
            for typed in (" Wiki.LAN ", "wiki.lan:8080", "HTTP://wiki.lan:8080/a", "wiki.lan.")
        ),
        ("::1", "[::1]"),
        ("[::1]:8080", "[::1]"),
        ("Café.lan", "café.lan"),
    ],
)
async def test_an_allowed_host_is_matched_as_users_type_it(internet, typed, host):
    internet.addresses = {"wiki.lan": ["127.0.0.1"], "xn--caf-dma.lan": ["127.0.0.1"]}
    assert "Caching cuts cost." in (await fetch(f"http://{host}:8080/page", allowed_hosts=[typed])).text


async def test_allowing_one_port_does_not_allow_another(web):
    with pytest.raises(ToolError, match="not a public address"):
        await fetch(web.url("/page"), allowed_hosts=["127.0.0.1:1"])


@pytest.mark.parametrize("typed", ["wiki.lan:port", "*.lan", "http://"])
def test_an_allowed_host_that_is_not_one_is_reported(typed):
    with pytest.raises(SatchelError, match="is not a host"):
        FetchPage([typed])


@pytest.mark.parametrize(
    ("coding", "pack"),
    [
        ("gzip", gzip.compress),
        ("deflate", zlib.compress),
        ("gzip", lambda data: gzip.compress(data[:9]) + gzip.compress(data[9:])),
    ],
)
async def test_a_compressed_body_arrives_whole(web, coding, pack):
    text = "All of it. " * 200_000 + "End."
    web.routes["/page"] = Reply(pack(text.encode()), "text/plain", headers={"Content-Encoding": coding})
    assert (await fetch()).text.endswith(f"\n\n{text}")


def _gigabyte_of_gzip():
    packer = zlib.compressobj(wbits=31)
    opening, megabyte = (packer.compress(bytes(2**20)) + packer.flush(zlib.Z_FULL_FLUSH) for _ in range(2))
    return opening + megabyte * 1023


@pytest.mark.parametrize(
    "reply",
    [
        Reply(itertools.repeat(b"x" * 2**20)),
        Reply(_gigabyte_of_gzip(), headers={"Content-Encoding": "gzip"}),
        Reply(headers={"Content-Length": "50000001"}),
    ],
    ids=["endless", "bomb", "declared"],
)
async def test_a_body_past_the_limit_is_refused(web, reply):
    web.routes["/page"] = reply
    with pytest.raises(ToolError, match="limit of 50 MB"):
        await fetch()


async def test_the_body_of_a_redirect_is_not_read(web):
    web.routes["/out"] = Reply(itertools.repeat(b"x" * 1000), status=302, headers={"Location": "/page"})
    assert "Caching cuts cost." in (await fetch("https://a.example/out")).text


@pytest.mark.parametrize(
    "body",
    [
        (time.sleep(0.02) or b"x" for _ in itertools.count()),
        b"<html><body>" + b"<div><p>Word.</p></div>" * 200_000,
    ],
    ids=["slow to arrive", "slow to read"],
)
async def test_the_deadline_covers_the_whole_fetch(web, monkeypatch, body):
    monkeypatch.setattr(pages, "_DEADLINE_SECONDS", 0.3)
    web.routes["/page"] = Reply(body)
    with pytest.raises(ToolError, match=r"took over 0\.3 seconds"):
        await fetch()


@pytest.mark.parametrize(("reply", "obstacle"), [(Reply(status=403), "403"), (APP, "JavaScript")])
async def test_a_page_that_needs_a_browser_goes_to_the_scraper(web, scraper, reply, obstacle):
    web.routes["/page"] = reply
    findings = await fetch(scraper=scraper)
    assert obstacle in findings.text
    assert findings.text.endswith("Read through Firecrawl instead.\n\nSeen in a browser.")
    assert [(each.url, each.title, each.read) for each in findings.sources] == [(URL, "Rendered", True)]


@pytest.mark.parametrize(
    ("url", "allowed"),
    [
        ("http://wiki.lan/page", ["wiki.lan"]),
        ("http://wiki.lan/page", []),
        ("http://a.example/in", ["wiki.lan"]),
        ("http://a.example/missing", []),
    ],
)
async def test_the_scraper_never_hears_of_a_private_or_missing_page(web, internet, scraper, url, allowed):
    internet.addresses["wiki.lan"] = ["127.0.0.1"]
    web.routes |= {"/page": Reply(status=403), "/in": redirect("http://wiki.lan/page")}
    with pytest.raises(ToolError):
        await fetch(url, allowed_hosts=allowed, scraper=scraper)
    assert all(visit.host != "api.firecrawl.dev" for visit in web.visits)


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (json_reply({}, 402), "credit is spent"),
        (json_reply({"data": {"markdown": "Denied", "metadata": {"statusCode": 403}}}), "answered 403"),
        (json_reply({"success": False}), "not a page"),
    ],
)
async def test_both_failures_are_told_when_the_scraper_fails_too(web, scraper, reply, cause):
    web.routes |= {"/page": APP, SCRAPE: reply}
    with pytest.raises(ToolError, match=f"JavaScript.*Firecrawl failed too.*{cause}"):
        await fetch(scraper=scraper)


async def test_a_vpns_stand_in_address_is_dialled_for_a_public_name_only(internet):
    internet.addresses = {name: ["fc00::5", "198.18.0.5"] for name in ("a.example", "router.lan", "nas")}
    assert "Caching cuts cost." in (await fetch()).text
    for host in ("router.lan", "nas", "198.18.0.5", "3323068421"):
        with pytest.raises(ToolError, match="not a public address"):
            await fetch(f"http://{host}/page")
    assert internet.dialled == [("198.18.0.5", "a.example")]


async def test_the_contact_goes_to_wikimedia_and_no_further(web, monkeypatch):
    monkeypatch.setenv("SATCHEL_CONTACT", "me@a.example")
    web.routes["/wiki"] = redirect("https://notwikipedia.org/page")
    await fetch("https://de.wikipedia.org/wiki")
    assert ["me@a.example" in visit.headers["User-Agent"] for visit in web.visits] == [True, False]


async def test_wikimedias_refusal_names_the_remedy(web):
    web.routes["/page"] = Reply(status=403)
    with pytest.raises(ToolError, match=r"403.*set SATCHEL_CONTACT"):
        await fetch("https://en.wiktionary.org/page")
