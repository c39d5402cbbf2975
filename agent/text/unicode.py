"""Mends text where it enters Satchel, so that nothing further in meets what cannot be printed or stored."""


def mended(text: str) -> str:
    """JSON and command lines can carry half of a surrogate pair. Halves that meet rejoin; others become �."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
