"""Against the SDK's own server, on loopback."""

import asyncio
import socket

import pytest

from tests.fakes.proxy import FakeProxy


@pytest.fixture
async def url():
    import uvicorn
    from mcp.server.mcpserver import MCPServer
    from mcp.types import ToolAnnotations
    from starlette.responses import Response

    library = MCPServer("library", log_level="CRITICAL")

    @library.tool(annotations=ToolAnnotations(read_only_hint=True))
    def abstract(pmid: int, times: int = 1) -> str:
        """An article's abstract."""
        return f"Abstract {pmid}. " * times

    inner = library.streamable_http_app()

    async def app(scope, receive, send):
        is_known = scope["type"] != "http" or (b"authorization", b"Bearer open-sesame") in scope["headers"]
        await (inner if is_known else Response(status_code=401))(scope, receive, send)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        web = uvicorn.Server(uvicorn.Config(app, log_config=None, ws="none", timeout_graceful_shutdown=1))
        serving = asyncio.create_task(web.serve([listener]))
        yield f"http://127.0.0.1:{listener.getsockname()[1]}/mcp"
        web.should_exit = True
        await serving


async def test_a_remote_server_gets_its_headers_and_a_refusal_names_the_remedy(url, rig, monkeypatch):
    key = {"Authorization": "Bearer open-sesame"}
    with FakeProxy(None) as proxy, socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("HTTP_PROXY", proxy.address)  # which loopback must not go through
        told = await rig.start(
            pubmed={"url": url, "headers": key},
            keyless={"url": url},
            astray={"url": f"{url}x", "headers": key},
            down={"url": f"http://127.0.0.1:{closed.getsockname()[1]}/mcp?key=open-sesame"},
        )
        assert (await rig.call("pubmed__abstract", pmid="7")).text == "Abstract 7. "
        assert not proxy.asked
    keyless, astray, down = told.splitlines()
    assert "It answered 401. Put its token in headers" in keyless
    assert "It answered 404. Check that its url" in astray
    assert "The connection failed" in down and "open-sesame" not in told
