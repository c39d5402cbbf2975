import json
from urllib.parse import urlsplit

import pytest

from tests.fakes.catalogues import FakeCatalogues
from tests.fakes.server import HttpError
from tests.fakes.web import FakeInternet, Reply, json_reply
from tui.cli.redaction import redacted


def findings(ran):
    return {each["topic"]: each for each in ran.json}


@pytest.fixture
def live(satchel, server, web, monkeypatch):
    """`doctor --live`, with a SearXNG of the test's own whose one result is a page beside it."""
    FakeInternet(web, monkeypatch, own_ports=[urlsplit(server.base_url).port])
    FakeCatalogues(web, monkeypatch)
    web.routes["/search"] = json_reply(
        {"results": [{"title": "Docs", "url": web.url("/docs"), "content": "Hi"}]}
    )
    options = ("--searxng-url", web.url(""), "--allow-host", "127.0.0.1")
    return lambda *more: satchel("doctor", "--live", *options, *more)


def test_live_tries_each_service_and_fetches_the_first_result(live, web):
    web.routes["/docs"] = Reply(b"All about SQLite.", "text/plain")
    found = findings(live("--json"))
    assert [web.visits[0].path, web.visits[-1].path] == ["/search", "/docs"]
    tried = [line.split()[0] for line in found["papers"]["detail"].splitlines()]
    assert tried == ["arxiv", "pubmed", "openalex", "wikipedia", "crossref", "europepmc's"]
    assert found["papers"]["status"] == "warning" and "arxiv gave 1 result" in found["papers"]["detail"]
    assert (found["search"]["status"], found["fetch"]["status"]) == ("ok", "ok")
    assert "1 result" in found["search"]["detail"]


def test_the_providers_search_is_tried_only_if_it_was_chosen(live, server):
    found = findings(live("--json", "--search", "provider"))
    assert "provider failed: It made no search" in found["search"]["detail"]
    assert [each.messages for each in server.received if "max_uses" in str(each.body)] == [
        [("user", "SQLite documentation")]
    ]


def test_the_report_names_each_problem_and_no_secret(live, server, monkeypatch):
    monkeypatch.setenv("GROQ_API_KEY", "gsk_very-secret")
    monkeypatch.setenv("HTTPS_PROXY", "http://me:very-secret@127.0.0.1:1")
    server.script = [HttpError(400, "Headers seen: gsk_very-secret")]
    ran = live()
    assert ran.status == 1
    assert all(
        text in ran.out for text in ("Python 3.", "Groq", "HTTPS_PROXY", "✗ fetch", "✗ live", "Headers seen")
    )
    assert "very-secret" not in ran.out + ran.err


def test_a_login_and_the_home_folder_are_left_out(monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    assert redacted(f"http://me:p@ss@box/a in {tmp_path}/notes") == "http://box/a in ~/notes"


@pytest.mark.parametrize(
    ("variable", "host"), [("GEMINI_API_KEY", "googleapis.com"), ("MISTRAL_API_KEY", "mistral.ai")]
)
def test_a_named_service_is_found_by_its_key_and_not_contacted(satchel, monkeypatch, variable, host):
    monkeypatch.setenv(variable, "a-key")
    model = findings(satchel("doctor", "--json"))["model"]
    assert model["status"] == "ok"
    assert host in model["detail"]


def test_a_broken_mcp_server_is_a_problem_and_the_model_never_gets_it(live, server, tmp_path):
    (tmp_path / "mcp.json").write_text(
        json.dumps({"mcpServers": {"gone": {"command": str(tmp_path / "gone")}}})
    )
    found = findings(live("--json", "--mcp", tmp_path / "mcp.json"))
    assert (found["mcp"]["status"], found["model"]["status"]) == ("problem", "ok")
    assert set(server.received[0].tools) == {"search_docs", "fetch_page", "recall", "view_page"}
