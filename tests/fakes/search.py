"""The search services as routes of a FakeWeb. Each rejects a request that its documentation rules out."""

import json

import ddgs
from ddgs.exceptions import DDGSException

from tests.fakes.web import Reply, json_reply

KEY = "secret-key-123"
BRAVE = "api.search.brave.com/res/v1/web/search"
TAVILY = "api.tavily.com/search"
FIRECRAWL = "api.firecrawl.dev/v2/search"
SCRAPE = "api.firecrawl.dev/v2/scrape"
SEARXNG = "searx.example/search"
WIKIPEDIA = "en.wikipedia.org/w/api.php"


class FakeSearch:
    """The web services all find `pages`, a list of (title, URL, snippet)."""

    def __init__(self, web, monkeypatch):
        self.pages = [("Prompt caching", "https://a.example/caching", "It cuts cost.")]
        self.ddgs_queries = []
        self.ddgs_error = self.ddgs_proxy = None
        web.routes |= {
            BRAVE: self._brave,
            TAVILY: self._tavily,
            FIRECRAWL: self._firecrawl,
            SEARXNG: self._searxng,
            SCRAPE: _scrape,
            WIKIPEDIA: _wikipedia,
        }
        monkeypatch.setattr(ddgs, "DDGS", self._ddgs)  # its native client would really connect

    def _ddgs(self, proxy, timeout):
        self.ddgs_proxy = proxy
        return self

    def text(self, query, max_results):
        self.ddgs_queries.append(query)
        if self.ddgs_error or not self.pages:
            raise self.ddgs_error or DDGSException("No results found.")
        return self._records("body", url="href")[:max_results]

    def _records(self, snippet, url="url"):
        return [dict(zip(("title", url, snippet), page, strict=True)) for page in self.pages]

    def _brave(self, visit):
        query = visit.params.get("q", "")
        fits = 0 < len(query) <= 400 and len(query.split()) <= 50 and int(visit.params.get("count", 20)) <= 20
        if visit.method != "GET" or visit.headers["X-Subscription-Token"] != KEY or not fits:
            return json_reply({"type": "ErrorResponse"}, 422)
        return json_reply(
            {"type": "search"} | ({"web": {"results": self._records("description")}} if self.pages else {})
        )

    def _tavily(self, visit):
        body = _posted(visit)
        if not body.get("query") or body.get("max_results", 5) > 20:
            return json_reply({"detail": {"error": "Bad request"}}, 400)
        return _unauthorised(visit) or json_reply({"results": self._records("content")})

    def _firecrawl(self, visit):
        body = _posted(visit)
        if not 0 < len(body.get("query", "")) <= 500 or body.get("limit", 5) > 100:
            return json_reply({"success": False, "error": "Bad request"}, 400)
        return _unauthorised(visit) or json_reply(
            {"success": True, "data": {"web": self._records("description")}}
        )

    def _searxng(self, visit):
        if "text/html" not in visit.headers["Accept"] or not visit.headers["Accept-Language"]:
            return Reply(b"Too Many Requests", status=429)  # its limiter
        if visit.params.get("format") != "json":
            return Reply(b"<html>results</html>")
        if not visit.params.get("q"):
            return json_reply({"error": "No query"}, 400)
        return json_reply({"results": self._records("content"), "unresponsive_engines": []})


def _posted(visit):
    is_json = visit.method == "POST" and visit.headers["Content-Type"] == "application/json"
    return json.loads(visit.body) if is_json else {}


def _unauthorised(visit):
    if (given := visit.headers["Authorization"]) != f"Bearer {KEY}":
        return json_reply({"error": f"Invalid token: {given}"}, 401)
    return None


def _scrape(visit):
    body = _posted(visit)
    if not body.get("url") or body.get("formats") != ["markdown"]:
        return json_reply({"success": False, "error": "Bad request"}, 400)
    about = {"title": "Rendered", "sourceURL": body["url"], "statusCode": 200}
    return _unauthorised(visit) or json_reply(
        {"success": True, "data": {"markdown": "Seen in a browser.", "metadata": about}}
    )


def _wikipedia(visit):
    if visit.headers["User-Agent"].startswith("python-"):
        return Reply(b"Please set a user-agent", "text/plain", 403)
    fixed = {"action": "query", "list": "search", "format": "json"}
    if not fixed.items() <= visit.params.items() or not 0 < len(visit.params.get("srsearch", "")) <= 300:
        return json_reply({"error": {"code": "badvalue", "info": "Bad search request."}})
    page = {
        "title": "C++ (café)?",
        "pageid": 1,
        "snippet": 'A <span class="searchmatch">cache</span> &amp; more',
    }
    return json_reply({"query": {"search": [page]}})
