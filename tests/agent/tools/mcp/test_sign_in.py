"""Against the SDK's own server, behind an authorization server that approves whoever comes."""

import asyncio
import socket

import httpx
import keyring
import pytest


@pytest.fixture
async def url():
    import uvicorn
    from mcp.server.mcpserver import MCPServer
    from starlette.requests import Request
    from starlette.responses import JSONResponse, RedirectResponse, Response

    library = MCPServer("library", log_level="CRITICAL")
    library.tool(name="shelf")(lambda: "Empty.")
    inner = library.streamable_http_app()

    async def answer(request):
        if "oauth-protected-resource" in request.url.path:
            return JSONResponse({"resource": f"{base}/mcp", "authorization_servers": [base]})
        match request.url.path:
            case "/.well-known/oauth-authorization-server":
                ends = {
                    f"{name}_endpoint": f"{base}/{name}"
                    for name in ("authorization", "token", "registration")
                }
                kinds = {"response_types_supported": ["code"], "code_challenge_methods_supported": ["S256"]}
                return JSONResponse({"issuer": base, **ends, **kinds})
            case "/registration":
                return JSONResponse(await request.json() | {"client_id": "satchel"}, 201)
            case "/authorization":
                asked = request.query_params
                return RedirectResponse(f"{asked['redirect_uri']}?code=c&state={asked['state']}")
            case "/token":
                return JSONResponse({"access_token": "granted", "token_type": "Bearer", "expires_in": 3600})
        return Response(status_code=401, headers={"WWW-Authenticate": "Bearer"})

    async def app(scope, receive, send):
        is_known = scope["type"] != "http" or (b"authorization", b"Bearer granted") in scope["headers"]
        await (inner if is_known else await answer(Request(scope, receive)))(scope, receive, send)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        base = f"http://127.0.0.1:{listener.getsockname()[1]}"
        web = uvicorn.Server(uvicorn.Config(app, log_config=None, ws="none", timeout_graceful_shutdown=1))
        serving = asyncio.create_task(web.serve([listener]))
        yield f"{base}/mcp"
        web.should_exit = True
        await serving


async def test_a_server_that_takes_only_oauth_is_signed_in_to_once(url, rig, monkeypatch):
    kept, opened = {}, []
    monkeypatch.setattr(keyring, "get_password", lambda *key: kept.get(key))
    monkeypatch.setattr(keyring, "set_password", lambda *entry: kept.update({entry[:2]: entry[2]}))
    monkeypatch.setattr("webbrowser.open", lambda page: opened.append(httpx.get(page, follow_redirects=True)))
    for _ in range(2):
        assert await rig.start(library={"url": url}) == ""
        assert [each.name for each in rig.toolbox.schemas] == ["library__shelf"]
        await rig.servers.aclose()
    assert len(opened) == 1
    assert any("granted" in value for value in kept.values())
