"""Which addresses a fetch may reach. A page can tell the model to fetch anything, even a router."""

import asyncio
import socket
from collections.abc import Collection
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from urllib.parse import urlsplit

from agent.errors import SatchelError, ToolError

_NAT64 = ip_network("64:ff9b::/96")
_IPV6_UNICAST = ip_network("2000::/3")
_PROTOCOL_ASSIGNMENTS = ip_network("192.0.0.0/24")  # older Pythons take most of it for public


@dataclass(frozen=True, slots=True)
class Destination:
    addresses: tuple[str, ...]
    is_private: bool


class AddressGuard:
    def __init__(self, allowed_hosts: Collection[str]) -> None:
        self._allowed = {_host_and_port(typed) for typed in allowed_hosts if typed.strip()}

    async def check(self, host: str, port: int) -> Destination:
        """Connect to the addresses returned, not to the name: a second lookup could answer differently."""
        try:
            found = await asyncio.get_running_loop().getaddrinfo(host, port, type=socket.SOCK_STREAM)
        except (OSError, UnicodeError) as error:
            raise ToolError(f"The host {host} was not found.") from error
        addresses = tuple(dict.fromkeys(str(entry[4][0]) for entry in found))
        name = host.lower().rstrip(".")
        if self._allowed & {(name, None), (name, port)}:
            return Destination(addresses, is_private=True)
        if not all(_is_public(ip_address(address)) for address in addresses):
            raise ToolError(
                f"{host} is not a public address. The user can permit it with --allow-host {host}."
            )
        return Destination(addresses, is_private=False)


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
