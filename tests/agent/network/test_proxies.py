import pytest

from agent.errors import SatchelError
from agent.network.proxies import Proxy, proxy_for

NO_PROXY = "a.example, .B.example,*.c.example d.example:8080,10.0.0.0/8,fd07:b51a:cc66::/64,[fd00::1]:80,,<x>"


@pytest.mark.parametrize(
    ("value", "meant"),
    [
        ("proxy.example:3128", "http://proxy.example:3128"),
        (" HTTP://me:pw@proxy.example/ ", "http://me:pw@proxy.example"),
        ("socks://127.0.0.1:1080/", "socks5://127.0.0.1:1080"),
        ("socks5h://[::1]:1080", "socks5://[::1]:1080"),
    ],
)
def test_a_proxy_is_taken_as_people_write_it(monkeypatch, value, meant):
    monkeypatch.setenv("all_proxy", value)
    assert proxy_for("https://a.example/") == Proxy("ALL_PROXY", meant)


def test_a_schemes_own_variable_comes_first(monkeypatch):
    monkeypatch.setenv("ALL_PROXY", "socks5://all.example:1")
    monkeypatch.setenv("HTTP_PROXY", "http://plain.example:1")
    assert [proxy_for(f"{scheme}://a.example").variable for scheme in ("http", "https")] == [
        "HTTP_PROXY",
        "ALL_PROXY",
    ]


@pytest.mark.parametrize(
    "value", ["socks4://me:secret@p.example:1", "http://me:secret@p:port", "http://", "[:"]
)
def test_an_unusable_proxy_is_named_without_its_password(monkeypatch, value):
    monkeypatch.setenv("HTTPS_PROXY", value)
    with pytest.raises(SatchelError, match="HTTPS_PROXY") as refusal:
        proxy_for("https://a.example/")
    assert "secret" not in str(refusal.value)


def test_this_machine_and_what_no_proxy_lists_are_direct(monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", "http://proxy.example:1")
    monkeypatch.setenv("NO_PROXY", NO_PROXY)
    own = ["localhost:8888", "app.localhost", "127.0.0.2", "[::1]", "0.0.0.0:1"]
    names = ["a.example", "www.a.example.", "b.example", "x.c.example", "d.example:8080"]
    direct = [*own, *names, "10.1.2.3", "[fd07:b51a:cc66::5]", "[fd00::1]"]
    proxied = ["nota.example", "d.example", "11.0.0.1", "[fd07:b51b::5]", "[fd00::1]:81", "localhost.example"]
    assert [host for host in direct + proxied if proxy_for(f"http://{host}/")] == proxied
    monkeypatch.setenv("NO_PROXY", "*")
    assert proxy_for("http://d.example/") is None
