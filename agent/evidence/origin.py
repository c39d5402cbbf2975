"""Says where a result came from, whether one of Satchel's tools made it or it was imported."""

from agent.history.entries import Result
from agent.history.sources import Source
from agent.text.addresses import addresses, is_web
from agent.text.tokens import clip

RECALL = "recall"
_SCANNED = 200_000  # characters of an imported result in which to look for listed addresses


def argument(result: Result, name: str) -> str:
    value = (result.call.parsed() or {}).get(name)
    return value if isinstance(value, str) else ""


def is_evidence(result: Result) -> bool:
    """`recall` only repeats other results, or the model's own words."""
    return not result.is_error and result.call.name != RECALL


def sources(result: Result) -> tuple[Source, ...]:
    """What the result read or listed. An imported one has only its call and its text to go by."""
    if not is_evidence(result):
        return ()
    if result.sources:
        return result.sources
    asked = result.call.arguments[:_SCANNED]
    if "search" not in result.call.name.lower() and (read := _web_addresses(asked)):
        return tuple(Source(url) for url in read)
    return tuple(Source(url, read=False) for url in _web_addresses(result.text[:_SCANNED]))


def page(result: Result) -> Source | None:
    """The one page that the result holds, if so. One that was redirected has two addresses."""
    read = [source for source in sources(result) if source.read]
    return read[0] if len(read) == 1 or (read and argument(result, "url")) else None


def describe(result: Result, limit: int) -> str:
    """The page's title and address, or else the call, in about `limit` tokens."""
    if not (source := page(result)):
        return clip(" ".join(f"{result.call.name} {result.call.arguments[:200]}".split()), limit)
    # A cut address is worse than a long one, so the title gives way first.
    return f"{clip(' '.join(source.title.split()), limit // 2)} {clip(source.url, 2 * limit)}".strip()


def _web_addresses(text: str) -> list[str]:
    return [url for url in dict.fromkeys(span.of(text) for span in addresses(text)) if is_web(url)]
