"""Fetches through a proxy that relays only to a FakeWeb. No outside name resolves, so all stays here."""

import socket

import pytest

from agent.errors import ToolError
from agent.tools.fetch.addresses import AddressGuard
from agent.tools.fetch.download import Downloader
from tests.fakes.proxy import FakeProxy
from tests.fakes.web import Reply, redirect

KNOWN_HERE = {"inside.example": "127.0.0.1", "127.0.0.1": "127.0.0.1"}


@pytest.fixture(params=["http", "socks5"])
def proxy(request, web, monkeypatch):
    def resolve(host, port, *_, **__):
        if host not in KNOWN_HERE:
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        return [(socket.AF_INET, socket.SOCK_STREAM, 0, "", (KNOWN_HERE[host], port))]

    web.routes["/"] = Reply(b"hello")
    monkeypatch.setattr(socket, "getaddrinfo", resolve)
    with FakeProxy(web) as fake:
        monkeypatch.setenv("ALL_PROXY", f"{request.param}://{fake.address}")
        yield fake


async def get(url, *allowed):
    return (await Downloader(AddressGuard(allowed)).get(url)).data


async def test_a_site_that_only_the_proxy_knows_is_read(proxy, monkeypatch, tmp_path):
    proxy.authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    assert [await get("http://a.example/"), await get("https://a.example/")] == [b"hello", b"hello"]
    assert proxy.asked == [("a.example", 80), ("a.example", 443)]


async def test_private_names_and_addresses_never_reach_the_proxy(web, proxy):
    names = ["inside.example", "wiki", "wiki.lan", "Printer.LOCAL.", "a.home.arpa", "a.internal", "a.%6can"]
    for host in [*names, "127.0.0.1", "127.0.0.1.", "127.1", "0x7f.0x1", "10.0.0.1", "[fd00::1]"]:
        with pytest.raises(ToolError, match=r"not a public address|was not found"):
            await get(f"http://{host}:{web.port}/")
    assert (proxy.asked, web.visits) == ([], [])


async def test_a_redirect_is_checked_through_the_proxy_too(web, proxy):
    web.routes["/out"] = redirect("http://wiki.lan/")
    with pytest.raises(ToolError, match="not a public address"):
        await get("http://a.example/out")
    assert proxy.asked == [("a.example", 80)]


async def test_an_allowed_host_is_direct_if_it_is_on_this_network(web, proxy):
    assert await get(f"http://inside.example:{web.port}/", "inside.example") == b"hello"
    assert await get("http://wiki.lan/", "wiki.lan") == b"hello"
    assert proxy.asked == [("wiki.lan", 80)]
