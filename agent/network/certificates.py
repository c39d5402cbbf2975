"""The certificate authorities to trust: the system's, and any that the environment names."""

import os
import ssl
import sys
from functools import cache
from pathlib import Path

from agent.errors import SatchelError

_VARIABLES = ("SSL_CERT_FILE", "SSL_CERT_DIR", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE")


def certificates() -> ssl.SSLContext:
    """The first call reads them all, so make it off the event loop."""
    return _trusting(tuple((name, value) for name in _VARIABLES if (value := os.environ.get(name))))


@cache
def _trusting(named: tuple[tuple[str, str], ...]) -> ssl.SSLContext:
    defaults = ssl.get_default_verify_paths()
    if sys.platform == "linux" and defaults.cafile:  # truststore would read it again at every handshake
        context, loaded = ssl.create_default_context(), {defaults.cafile}
    else:
        import truststore

        context, loaded = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT), set()
    for variable, path in named:
        try:
            if variable == "SSL_CERT_DIR" or Path(path).is_dir():
                context.load_verify_locations(capath=path)
            elif path not in loaded:
                context.load_verify_locations(cafile=path)
        except OSError:
            raise SatchelError(
                f"{variable} names {path}, which is not a readable file of PEM certificates.",
                "Correct it, or unset it.",
            ) from None
        loaded.add(path)
    return context
