"""Says where a result came from, whether one of Satchel's tools made it or it was imported."""

from agent.history.entries import Result
from agent.history.sources import Source
from agent.sources.cautions import flags
from agent.sources.inferred_sources import inferred_sources
from agent.text.tokens import clip

RECALL = "recall"
SQL_QUERY = "sql_query"


def argument(result: Result, name: str) -> str:
    value = (result.call.parsed() or {}).get(name)
    return value if isinstance(value, str) else ""


def is_evidence(result: Result) -> bool:
    return result.is_evidence and not result.is_error


def sources(result: Result) -> tuple[Source, ...]:
    """What the result read or listed."""
    if not is_evidence(result):
        return ()
    return result.sources or inferred_sources(result.call, result.text)


def page(result: Result) -> Source | None:
    """The one page that the result holds, if so. One that was redirected has two addresses."""
    read = [source for source in sources(result) if source.read]
    return read[0] if len(read) == 1 or (read and argument(result, "url")) else None


def describe(result: Result, limit: int) -> str:
    """The page's title and address, or else the call, in about `limit` tokens."""
    if not (source := page(result)):
        return clip(" ".join(f"{result.call.name} {result.call.arguments[:200]}".split()), limit)
    # A cut address is worse than a long one, so the title gives way first.
    title = " ".join(source.title.split())
    if (start := clip(title, limit // 2)) != title:
        title = f"{start.rsplit(' ', 1)[0]}…"
    return f"{flags(source)}{title} {clip(source.url, 2 * limit)}".strip()
