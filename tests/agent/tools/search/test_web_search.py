import asyncio
import time

import pytest
from ddgs.exceptions import DDGSException, TimeoutException

from agent.errors import ToolError
from agent.history.messages import ToolCall
from agent.history.sources import Source
from agent.network import api
from agent.tools.search.setup import build_search
from agent.tools.toolbox import Toolbox
from tests.fakes.catalogues import ARXIV, OPENALEX, FakeCatalogues
from tests.fakes.search import BRAVE, KEY, SEARXNG, WIKIPEDIA, FakeSearch
from tests.fakes.web import FakeInternet, Reply, json_reply

SEARXNG_URL = "http://searx.example"
LISTING = "1. Prompt caching\nhttps://a.example/caching\nIt cuts cost."


@pytest.fixture
def web(web, monkeypatch):
    FakeInternet(web, monkeypatch)
    return web


@pytest.fixture(autouse=True)
def services(web, monkeypatch):
    for name in ("BRAVE", "TAVILY", "FIRECRAWL", "OPENALEX"):
        monkeypatch.setenv(f"{name}_API_KEY", KEY)
    FakeCatalogues(web, monkeypatch)
    return FakeSearch(web, monkeypatch)


async def search(setting="auto", url=None, query="prompt caching", **arguments):
    return await build_search(setting, url).run({"query": query, **arguments})


@pytest.mark.parametrize("setting", ["ddgs", "searxng", "brave", "tavily", "firecrawl"])
async def test_each_service_gives_the_same_listing(setting):
    findings = await search(setting, SEARXNG_URL, query="why " * 60)
    assert findings.text == LISTING
    assert findings.sources == (Source("https://a.example/caching", "Prompt caching", read=False),)


@pytest.mark.parametrize("url", [f"{SEARXNG_URL}/", f" {SEARXNG_URL}/search?q=x"])
async def test_the_searxng_url_is_taken_as_pasted(url):
    assert (await search("searxng", url)).text == LISTING


async def test_results_are_few_short_and_each_page_once(services):
    same = ["https://a.example/x", "http://www.A.example/x/", "https://a.example/x?utm_source=y#top"]
    others = [f"https://a.example/x?id={n}" for n in range(20)]
    services.pages = [
        ("Two\n\nlines\ud800", url, "1,234,567 " * 200) for url in ["javascript:x", None, *same, *others]
    ]
    findings = await search("tavily")
    assert [source.url for source in findings.sources] == [same[0], *others[:7]]
    for number, hit in enumerate(findings.text.split("\n\n"), 1):
        title, _, snippet = hit.split("\n")
        assert title == f"{number}. Two lines"
        assert len(snippet) < 300 and snippet.endswith(" 1,234,567…")


@pytest.mark.parametrize(
    ("reply", "note"),
    [
        (Reply(status=403), "blocked"),
        (Reply(status=429), "rate-limited"),
        (Reply(status=500), "answered 500"),
        (Reply(b"<html>Log in</html>"), "not a list of results"),
        (json_reply({"type": "search"}), "found nothing"),
    ],
)
async def test_a_setback_is_told_and_the_next_service_asked(web, reply, note):
    web.routes[BRAVE] = reply
    told, listing = (await search()).text.split("\n\n")
    assert told.startswith("brave") and note in told and told.endswith("These results are from tavily.")
    assert listing == LISTING


async def test_a_slow_service_is_given_up_on(web, monkeypatch):
    monkeypatch.setattr(api, "PATIENCE_SECONDS", 0.1)
    web.routes[SEARXNG] = lambda _: time.sleep(1) or Reply()
    with pytest.raises(ToolError, match="did not answer within"):
        await search("searxng", SEARXNG_URL)


async def test_a_rate_limited_service_is_left_alone_for_as_long_as_it_asks(web):
    web.routes[SEARXNG] = Reply(status=429, headers={"Retry-After": "3600"})
    tool = build_search("searxng", SEARXNG_URL)
    for _ in range(2):
        with pytest.raises(ToolError, match=r"rate-limited for another 3\d\d\d s"):
            await tool.run({"query": "q"})
    assert len(web.visits) == 1


async def test_nothing_found_anywhere_is_not_an_error(services):
    services.pages = []
    assert (await search("brave")).text.startswith("No results: brave found nothing. tavily found nothing.")


@pytest.mark.parametrize(
    ("error", "cause"),
    [
        (DDGSException("No results found."), "either blocked or found nothing"),
        (TimeoutException("timed out"), "did not answer in time"),
        (DDGSException("ConnectError"), "could not be reached"),
    ],
)
async def test_a_failure_of_ddgs_is_never_reported_as_no_results(services, error, cause):
    services.pages, services.ddgs_error = [], error
    with pytest.raises(ToolError, match=f"{cause}.*does not show that there is nothing"):
        await search()


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (Reply(status=403), "search.formats"),
        (json_reply({"results": [], "unresponsive_engines": [["google", "CAPTCHA"]]}), "google: CAPTCHA"),
    ],
)
async def test_a_blocked_searxng_says_why_and_the_query_goes_nowhere_else(web, services, reply, cause):
    web.routes[SEARXNG] = reply
    with pytest.raises(ToolError, match=cause):
        await search("searxng", SEARXNG_URL)
    assert (len(web.visits), services.ddgs_queries) == (1, [])


async def test_a_key_is_never_repeated(web, monkeypatch):
    monkeypatch.setenv("TAVILY_API_KEY", f"{KEY}-wrong")
    web.routes[OPENALEX] = lambda visit: json_reply(visit.params, 400)
    text = (await search("tavily", source="openalex")).text
    assert "The key was not accepted" in text and KEY not in text


@pytest.mark.parametrize("query", [" \n", "x" * 401])
async def test_an_empty_or_long_query_is_refused_unsent(web, query):
    with pytest.raises(ToolError, match="1 to 400 characters"):
        await search(query=query)
    assert web.visits == []


@pytest.mark.parametrize("body", [b"Rate exceeded.", b"<html><body>Down</body></html>"])
async def test_a_catalogue_that_fails_falls_back_on_the_web(web, body):
    web.routes[ARXIV] = Reply(body)
    text = (await search(source="arxiv")).text
    assert text.startswith("arxiv failed") and text.endswith(f"from brave.\n\n{LISTING}")


async def test_wikipedia_gets_the_contact_and_gives_plain_text(web, monkeypatch):
    monkeypatch.setenv("SATCHEL_CONTACT", "me@a.example")
    assert (await search(source="wikipedia")).text == (
        "1. C++ (café)?\nhttps://en.wikipedia.org/wiki/C%2B%2B_(caf%C3%A9)%3F\nA cache & more"
    )
    assert "me@a.example" in web.visits[0].headers["User-Agent"]


async def test_wikipedias_refusal_names_the_remedy(web):
    web.routes[WIKIPEDIA] = Reply(status=403)
    assert "set SATCHEL_CONTACT" in (await search(source="wikipedia")).text


async def test_arxiv_is_left_alone_after_a_406(web):
    web.routes[ARXIV] = Reply(status=406)
    assert "arxiv failed: It is rate-limited" in (await search(source="arxiv")).text


async def test_an_encyclopaedia_alone_is_a_degraded_search(services, monkeypatch):
    services.pages = [("Cache", "https://en.wikipedia.org/wiki/Cache", "A store.")]
    text = (await search("ddgs")).text
    assert text.startswith("ddgs is degraded") and "These results are from brave." in text
    for name in ("BRAVE", "TAVILY", "FIRECRAWL"):
        monkeypatch.delenv(f"{name}_API_KEY")
    findings = await search()
    assert findings.text.startswith("ddgs is degraded") and findings.text.endswith("A store.")
    assert [source.title for source in findings.sources] == ["Cache"]


async def test_ddgs_gets_the_proxy_in_its_own_spelling(services, monkeypatch):
    monkeypatch.setenv("ALL_PROXY", "socks://127.0.0.1:1")
    await search("ddgs")
    assert services.ddgs_proxy == "socks5h://127.0.0.1:1"


async def test_an_unusable_proxy_is_named_but_a_searxng_on_this_machine_needs_none(web, monkeypatch):
    monkeypatch.setenv("ALL_PROXY", "socks4://127.0.0.1:1")
    web.routes["/search"] = web.routes[SEARXNG]
    assert (await search("searxng", web.url(""))).text == LISTING
    with pytest.raises(ToolError, match=r"brave failed: ALL_PROXY.*ddgs failed: ALL_PROXY"):
        await search()


async def test_conversations_that_share_the_tool_share_its_pace(web):
    web.routes[SEARXNG] = Reply(status=429)
    tool = build_search("searxng", SEARXNG_URL)
    call = ToolCall("c", "web_search", '{"query": "q"}')
    results = await asyncio.gather(*(Toolbox([tool]).run(call, "r1") for _ in range(5)))
    assert all("rate-limited" in result.text for result in results)
    assert len(web.visits) == 1
