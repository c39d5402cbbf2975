"""A model of the provider's prompt cache, to price a request before it is sent."""

from agent.accounting.prices import cache_minimum, cache_seconds
from agent.history.manifests import Trace
from agent.history.request import Usage


class PromptCache:
    """A prefix is cached only where a breakpoint wrote it, and only until its lifetime runs out."""

    def __init__(self) -> None:
        self._expiry: dict[int, float] = {}

    def usage(self, trace: Trace, now: float, output: int = 0) -> Usage:
        record, total = trace.record, trace.record.estimate.total
        if record.cache == "off" or total < cache_minimum(record.model):
            return Usage(total, output)
        longest_first = reversed(trace.prefixes)
        cached = next((tokens for key, tokens in longest_first if self._expiry.get(key, -1) > now), 0)
        return Usage(total, output, cached, total - cached)

    def remember(self, trace: Trace, now: float) -> None:
        record = trace.record
        if record.cache == "off":
            return
        marked = {0, len(trace.sent), *(at + 1 for at in record.breakpoints)}
        minimum, expiry = cache_minimum(record.model), now + cache_seconds(record.model, record.cache)
        for length, (key, tokens) in enumerate(trace.prefixes):
            if tokens >= minimum and (length in marked or self._expiry.get(key, -1) > now):
                self._expiry[key] = expiry
