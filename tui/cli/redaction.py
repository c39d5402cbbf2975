"""Makes a report safe to paste in public."""

import os
import re
from pathlib import Path

_SECRET_NAME = re.compile(r"KEY|TOKEN|SECRET|PASSWORD|CUSTOM_HEADERS|CONTACT", re.IGNORECASE)
_SHORTEST_SECRET = 8  # a shorter value, such as "1" or "true", would also match innocent text
_LOGIN = re.compile(r"(?<=://)[^/\s]+@")


def redacted(text: str) -> str:
    """Without the value of any secret variable, the login in any address, or the user's home folder."""
    secrets = {value.strip(): name for name, value in os.environ.items() if _SECRET_NAME.search(name)}
    for value in sorted(secrets, key=len, reverse=True):
        if len(value) >= _SHORTEST_SECRET:
            text = text.replace(value, f"[{secrets[value]}]")
    return _LOGIN.sub("", text).replace(f"{Path.home()}{os.sep}", f"~{os.sep}")
