import httpx
import pytest

from agent.errors import SatchelError
from agent.network.client import connection_options, new_client
from tests.fakes.proxy import FakeProxy
from tests.fakes.web import Reply, redirect


@pytest.fixture
def proxy(web, monkeypatch, tmp_path):
    web.routes["/"] = Reply(b"hello")
    with FakeProxy(web) as fake:
        fake.authority.cert_pem.write_to_path(tmp_path / "ca.pem")
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
        for name in ("SSL_CERT_DIR", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("ALL_PROXY", fake.address)
        yield fake


async def get(url):
    async with new_client(follow_redirects=True) as client:
        return (await client.get(url)).text


@pytest.mark.parametrize("kind", ["http", "socks", "socks5h"])
async def test_a_site_is_reached_through_the_proxy_and_its_authority(proxy, monkeypatch, kind):
    monkeypatch.setenv("ALL_PROXY", f"{kind}://{proxy.address}")
    monkeypatch.setenv("NO_PROXY", "fd07:b51a:cc66::/64")
    assert [await get("http://a.example/"), await get("https://a.example/")] == ["hello", "hello"]
    assert httpx.get("https://b.example/", **connection_options("https://b.example/")).text == "hello"
    assert proxy.asked == [("a.example", 80), ("a.example", 443), ("b.example", 443)]


async def test_each_hop_takes_its_own_route(web, proxy):
    web.routes["/out"] = redirect("http://a.example/")
    assert await get(web.url("/out")) == "hello"
    assert proxy.asked == [("a.example", 80)]


async def test_an_unknown_authority_is_refused_with_the_remedy(proxy, monkeypatch, tmp_path):
    monkeypatch.delenv("SSL_CERT_FILE")
    with pytest.raises(httpx.ConnectError, match="SSL_CERT_FILE"):
        await get("https://a.example/")
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "ca.pem"))
    assert await get("https://a.example/") == "hello"


async def test_a_missing_certificate_file_is_named_and_spares_plain_http(proxy, monkeypatch, tmp_path):
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "gone.pem"))
    assert await get("http://a.example/") == "hello"
    with pytest.raises(SatchelError, match=r"SSL_CERT_FILE names .*gone\.pem"):
        await get("https://a.example/")


async def test_a_proxy_that_wants_a_login_gets_it_or_is_named(proxy, monkeypatch):
    proxy.login = "me:p@ss"
    with pytest.raises(httpx.ProxyError, match="ALL_PROXY failed: 407"):
        await get("https://a.example/")
    monkeypatch.setenv("ALL_PROXY", f"http://me:p%40ss@{proxy.address}")
    assert await get("https://a.example/") == "hello"


@pytest.mark.parametrize("kind", ["http", "socks5"])
async def test_a_proxy_that_is_down_is_named(proxy, monkeypatch, kind):
    proxy.__exit__()
    monkeypatch.setenv("ALL_PROXY", f"{kind}://{proxy.address}")
    with pytest.raises(httpx.ProxyError, match="the proxy in ALL_PROXY failed"):
        await get("http://a.example/")
