"""Signs in to a server that takes only OAuth, through the SDK's flow. Imports it: load off the event loop."""

import asyncio
import webbrowser
from collections.abc import Callable
from contextlib import suppress

import httpx2
import keyring
from keyring.errors import KeyringError
from mcp.client.oauth import BrowserAuth, InMemoryOAuthStore, StoreKey

from agent.network.client import connection_options

_SERVICE = "satchel-mcp"
_LASTING = ("tokens", "registration")


class KeyringStore(InMemoryOAuthStore):
    """Where there is no keyring, a sign-in lasts until Satchel is closed."""

    async def get(self, key: StoreKey) -> str | None:
        if (value := await super().get(key)) is None and key.kind in _LASTING:
            with suppress(KeyringError):
                if value := await asyncio.to_thread(keyring.get_password, _SERVICE, str(key)):
                    await super().compare_and_set(key, None, value, None)
        return value

    async def compare_and_set(
        self, key: StoreKey, expected: str | None, value: str | None, ttl: int | None
    ) -> bool:
        await self.get(key)
        is_stored = await super().compare_and_set(key, expected, value, ttl)
        if is_stored and key.kind in _LASTING:
            with suppress(KeyringError):
                if value is None:
                    await asyncio.to_thread(keyring.delete_password, _SERVICE, str(key))
                else:
                    await asyncio.to_thread(keyring.set_password, _SERVICE, str(key), value)
        return is_stored


def browser_auth(url: str, tell: Callable[[str], None]) -> BrowserAuth:
    async def open_url(address: str) -> None:
        tell(address)
        await asyncio.to_thread(webbrowser.open, address)

    return BrowserAuth(
        "Satchel",
        store=KeyringStore(),
        http_client_factory=lambda: httpx2.AsyncClient(timeout=30, **connection_options(url)),
        open_url=open_url,
    )
