"""API keys: from the environment or the system keyring, and never into a message."""

import os
import re

from agent.errors import SatchelError
from agent.providers.services import HOSTED, SERVICES, Service

_SERVICE = "satchel"


def find_key(provider: str) -> str | None:
    """May wait on the keyring: keep it off the UI loop."""
    service = SERVICES[provider]
    key = clean_key(os.environ.get(service.key_variable, ""), service.key_variable)
    return key or (_saved_key(provider) if service.is_hosted else None)


def likely_owners(key: str) -> list[Service]:
    """The services whose keys start as this one does. Several share `sk-`, and Mistral's have no prefix."""
    fitting = [(len(start), each) for each in HOSTED for start in each.key_prefixes if key.startswith(start)]
    longest = max(length for length, _ in fitting)
    return [service for length, service in fitting if length == longest]


def model_with_key() -> str:
    """The default model of the first service whose key is in the environment, or nothing."""
    return next((each.suggested[0] for each in HOSTED if os.environ.get(each.key_variable, "").strip()), "")


def save_key(provider: str, key: str) -> None:
    import keyring

    key = clean_key(key)
    if not key:
        raise SatchelError("The key is empty.", "Paste it again.")
    try:
        keyring.set_password(_SERVICE, provider, key)
    except Exception:  # each backend has errors of its own, which might quote the key
        raise SatchelError(
            "There is no system keyring that can keep the key.",
            f"Set {SERVICES[provider].key_variable} in your shell instead.",
        ) from None


def clean_key(key: str, origin: str = "The key") -> str:
    """Without the invisible characters that pasting leaves around it."""
    key = re.sub(r"^[\s\ufeff\u200b]+|[\s\ufeff\u200b]+$", "", key)
    if not re.fullmatch(r"[!-~]*", key):
        raise SatchelError(
            f"{origin} holds a space, a line break or a character outside ASCII, so it cannot be sent.",
            "Copy the key again, whole and on one line.",
        )
    return key


def _saved_key(provider: str) -> str | None:
    import keyring

    try:
        return keyring.get_password(_SERVICE, provider) or None
    except Exception:  # absent, locked or broken: all mean that no key is saved
        return None
