import subprocess
import sys

import pytest

from agent.errors import SatchelError
from agent.tools.search.setup import build_scraper, build_search

URL = "http://localhost:8888"


@pytest.mark.parametrize(
    ("setting", "url", "keys", "order"),
    [
        ("auto", None, "", "ddgs"),
        ("auto", None, "TAVILY BRAVE", "brave tavily ddgs"),
        ("auto", URL, "", "searxng"),
        ("auto", URL, "FIRECRAWL", "searxng firecrawl"),
        ("searxng", URL, "BRAVE", "searxng"),
        ("tavily", None, "TAVILY BRAVE", "tavily brave"),
        ("ddgs", None, "BRAVE", "ddgs brave"),
    ],
)
def test_the_order_follows_the_setting_and_the_keys(monkeypatch, setting, url, keys, order):
    for name in keys.split():
        monkeypatch.setenv(f"{name}_API_KEY", "key\r\n")
    assert [service.name for service in build_search(setting, url).services] == order.split()


@pytest.mark.parametrize(
    ("setting", "url", "remedy"),
    [
        ("brave", None, "BRAVE_API_KEY"),
        ("searxng", None, "--searxng-url"),
        ("auto", "localhost:8888", "http://localhost:8888"),
        ("bing", None, "auto, ddgs"),
    ],
)
def test_a_service_that_cannot_work_comes_with_the_remedy(setting, url, remedy):
    with pytest.raises(SatchelError) as caught:
        build_search(setting, url)
    assert remedy in caught.value.remedy


def test_a_mangled_key_is_named_but_not_shown(monkeypatch):
    monkeypatch.setenv("BRAVE_API_KEY", "“secret”")
    with pytest.raises(SatchelError, match="BRAVE_API_KEY") as caught:
        build_search("auto", None)
    assert "secret" not in str(caught.value)


def test_there_is_no_scraper_without_its_key():
    assert build_scraper() is None


def test_building_the_tools_imports_nothing_heavy():
    code = """import sys, agent.tools.sql.sql_query
from agent.tools.search.setup import build_scraper, build_search
from agent.tools.fetch.fetch_page import FetchPage
build_search("auto", None).schema, FetchPage(["localhost"], build_scraper()).schema
print(*{"httpx", "ddgs", "trafilatura", "pypdfium2", "w3lib", "lxml"} & set(sys.modules))"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == []
