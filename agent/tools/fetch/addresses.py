"""Which addresses a fetch may reach. A page can tell the model to fetch anything, even a router."""

import asyncio
import re
import socket
from collections.abc import Collection
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from urllib.parse import urlsplit

from agent.errors import SatchelError, ToolError
from agent.network.proxies import Proxy, literal_address

_NAT64 = ip_network("64:ff9b::/96")
_IPV6_UNICAST = ip_network("2000::/3")
_PROTOCOL_ASSIGNMENTS = ip_network("192.0.0.0/24")  # older Pythons take most of it for public
_STAND_INS = ip_network("198.18.0.0/15")  # a VPN such as Clash or Surge answers every lookup from this range
_PUBLIC_FORM = re.compile(r"([\w-]+\.)+[a-z][a-z0-9-]+")  # no odd spelling of an address ends in such a label
_PRIVATE_ENDING = re.compile(r"\.(localhost|localdomain|local|lan|home|corp|private|intranet|internal|arpa)$")
_LOOKUP_SECONDS = 3  # behind a proxy, this machine's own resolver may never answer


@dataclass(frozen=True, slots=True)
class Destination:
    """Without a proxy, connect to the addresses, not the name: a second lookup could answer differently."""

    addresses: tuple[str, ...]
    proxy: Proxy | None
    is_private: bool


class AddressGuard:
    def __init__(self, allowed_hosts: Collection[str]) -> None:
        self._allowed = {_host_and_port(typed) for typed in allowed_hosts if typed.strip()}

    def allows(self, host: str, port: int) -> bool:
        """Whether --allow-host names it."""
        name = host.lower().rstrip(".")
        return bool(self._allowed & {(name, None), (name, port)})

    async def check(self, host: str, port: int, proxy: Proxy | None) -> Destination:
        name = host.lower().rstrip(".")
        addresses = await _look_up(host, port, _LOOKUP_SECONDS if proxy else None)
        if not addresses and not proxy:
            raise ToolError(f"The host {host} was not found.")
        is_literal = literal_address(host) is not None
        stand_ins = () if is_literal else tuple(each for each in addresses if ip_address(each) in _STAND_INS)
        addresses = stand_ins or addresses  # its IPv6 stand-ins cannot be told from private addresses
        is_inside = not stand_ins and not all(_is_public(ip_address(each)) for each in addresses)
        if self.allows(host, port):
            return Destination(addresses, None if is_inside else proxy, is_private=True)
        # Where a proxy or a VPN finds the real address, the name is all that is left to judge.
        if is_inside or ((proxy or stand_ins) and not _looks_public(name)):
            raise ToolError(
                f"{host} is not a public address. The user can permit it with --allow-host {host}."
            )
        return Destination(addresses, proxy, is_private=False)


async def _look_up(host: str, port: int, seconds: float | None) -> tuple[str, ...]:
    try:
        async with asyncio.timeout(seconds):
            found = await asyncio.get_running_loop().getaddrinfo(host, port, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        return ()
    return tuple(dict.fromkeys(str(entry[4][0]) for entry in found))


def _looks_public(name: str) -> bool:
    if address := literal_address(name):
        return _is_public(address)
    return bool(_PUBLIC_FORM.fullmatch(name)) and not _PRIVATE_ENDING.search(name)


def _is_public(address: IPv4Address | IPv6Address) -> bool:
    if isinstance(address, IPv4Address):
        return address.is_global and not address.is_multicast and address not in _PROTOCOL_ASSIGNMENTS
    if address in _NAT64:
        return _is_public(IPv4Address(address.packed[-4:]))
    if embedded := address.ipv4_mapped or address.sixtofour:
        return _is_public(embedded)
    return address.is_global and address in _IPV6_UNICAST


def _host_and_port(typed: str) -> tuple[str, int | None]:
    text = typed.strip()
    if text.count(":") > 1 and "[" not in text and "/" not in text:
        text = f"[{text}]"  # a bare IPv6 address
    try:
        parts = urlsplit(text if "://" in text else f"//{text}")
        host, port = (parts.hostname or "").rstrip(".").encode("idna").decode(), parts.port
    except ValueError:
        host, port = "", None
    if not host or set(host) & set(" *,"):
        raise SatchelError(
            f"--allow-host {typed!r} is not a host.",
            "Name one host each time, such as wiki.lan or localhost:8080.",
        )
    return host, port
