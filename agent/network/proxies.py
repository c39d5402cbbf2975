"""Which proxy the user's environment asks for. httpx's own reading of it fails on common values."""

import re
from dataclasses import dataclass, field
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from urllib.parse import urlsplit

from agent.errors import SatchelError

_SCHEMES = {"http": "http", "https": "https", "socks": "socks5", "socks5": "socks5", "socks5h": "socks5"}
_HOST_AND_PORT = re.compile(r"\[(.*)\](?::(\d+))?|([^:]*):(\d+)")


@dataclass(frozen=True, slots=True)
class Proxy:
    variable: str
    url: str = field(repr=False)  # it may hold a password


def proxy_for(url: str) -> Proxy | None:
    """None for a direct connection, which is always right for this machine."""
    from urllib.request import getproxies

    target, settings = urlsplit(url), getproxies()
    kind = next((each for each in (target.scheme, "all") if settings.get(each, "").strip()), None)
    host, port = (target.hostname or "").rstrip("."), target.port or (443 if target.scheme == "https" else 80)
    exemptions = settings.get("no", "").lower().replace(",", " ").split()
    if kind is None or _is_this_machine(host) or any(_exempts(each, host, port) for each in exemptions):
        return None
    return _usable(f"{kind.upper()}_PROXY", settings[kind].strip())


def literal_address(host: str) -> IPv4Address | IPv6Address | None:
    try:
        return ip_address(host)
    except ValueError:
        return None


def _is_this_machine(host: str) -> bool:
    if address := literal_address(host):
        return address.is_loopback or address.is_unspecified
    return f".{host}".endswith(".localhost")


def _exempts(entry: str, host: str, port: int) -> bool:
    """An entry of NO_PROXY is `*`, a domain, an address or a range, perhaps with a scheme or a port."""
    entry = entry.rpartition("://")[2].rstrip("/")
    if parts := _HOST_AND_PORT.fullmatch(entry):
        if int(parts[2] or parts[4] or port) != port:
            return False
        entry = parts[1] or parts[3] or ""
    try:
        network = ip_network(entry, strict=False)
    except ValueError:
        return entry == "*" or f".{host}".endswith(f".{entry.strip('*.')}")
    address = literal_address(host)
    return address is not None and address in network


def _usable(variable: str, value: str) -> Proxy:
    try:
        parts = urlsplit(value if "://" in value else f"http://{value}")
        if parts.scheme in _SCHEMES and parts.hostname and parts.port != 0 and value.isprintable():
            return Proxy(variable, f"{_SCHEMES[parts.scheme]}://{parts.netloc}")
    except ValueError:
        pass
    raise SatchelError(
        f"{variable} does not name an HTTP or SOCKS5 proxy.",
        "Write it as http://HOST:PORT or socks5://HOST:PORT, or unset it.",
    )
