"""How Satchel names itself to a site. Wikimedia blocks a program that gives no way to reach its operator."""

import os
import re

from agent.errors import SatchelError

_PRODUCT = "Satchel/0.1"
USER_AGENT = f"{_PRODUCT} (research chat for the terminal)"
_WIKIMEDIA = re.compile(
    r"(^|\.)(wiki(pedia|media|data|source|books|quote|news|versity|voyage|functions)|wiktionary|mediawiki)\.org\.?$"
)


def user_agent(host: str) -> str:
    """The user's contact goes to Wikimedia alone, in the form that its policy asks for."""
    return f"{_PRODUCT} ({contact()})" if is_wikimedia(host) and contact() else USER_AGENT


def is_wikimedia(host: str) -> bool:
    return bool(_WIKIMEDIA.search(host))


def wikimedia_remedy() -> str:
    if contact():
        return "Wikimedia refused although it got SATCHEL_CONTACT, which must be an e-mail address or a URL."
    return (
        "Wikimedia asks programs for a contact: the user can set SATCHEL_CONTACT to an e-mail address or URL."
    )


def contact() -> str:
    return header_variable("SATCHEL_CONTACT")


def header_variable(name: str) -> str:
    """The value of a variable that will be sent in a header."""
    value = os.environ.get(name, "").strip()
    if not (value.isascii() and value.isprintable()):
        raise SatchelError(f"{name} holds a character that cannot be sent.", "Set it again, in plain ASCII.")
    return value
