"""Bills a request as each API does, prompt cache included."""

import re
from itertools import accumulate

from agent.history.request import Usage
from tests.fakes.prompt import chain

_SECONDS = {"5m": 300, "30m": 1800, "1h": 3600, "12h": 43_200}
_LOOKBACK = 20
_REPLY_FRAMING = 3


class PromptCache:
    def __init__(self):
        self.now = 0  # seconds; only the test moves it
        self._entries = {}  # a prefix's digest: when it was last used, and its lifetime

    def bill(self, api, body, blocks):
        """Usage with no output yet."""
        sizes = list(accumulate(block.tokens for block in blocks))
        digests = _digests(api, body, blocks)
        marks, searched, is_charged = _plan(api, body, blocks)
        hit = max((at for at in searched if self._is_live(digests[at])), default=None)
        cached = 0 if hit is None else sizes[hit]
        if hit is not None:
            self._entries[digests[hit]] = (self.now, self._entries[digests[hit]][1])
        stored = [at for at in marks if sizes[at] >= _minimum(body["model"])]
        for at in stored:
            self._entries[digests[at]] = (self.now, _SECONDS[marks[at]])
        total = sizes[-1] + _REPLY_FRAMING
        if not is_charged:
            return Usage(total, 0, cached - cached % 128)
        return Usage(total, 0, cached, max(sizes[max(stored)] - cached, 0) if stored else 0)

    def _is_live(self, digest):
        used, lifetime = self._entries.get(digest, (0, 0))
        return self.now < used + lifetime


def _plan(api, body, blocks):
    """Where entries are written and for how long, where they are looked for, and whether writing costs."""
    marks = {at: block.ttl for at, block in enumerate(blocks) if block.ttl}
    tail = len(blocks) - 1
    if api == "anthropic" or "claude" in body["model"]:  # which a gateway does not cache unasked either
        if "cache_control" in body:
            marks[tail] = body["cache_control"].get("ttl", "5m")
        return marks, {at for mark in marks for at in range(max(mark - _LOOKBACK + 1, 0), mark + 1)}, True
    if api == "responses" and re.match(r"gpt-(5\.[6-9]|[6-9])", body["model"]):
        options = body.get("prompt_cache_options", {})
        places = list(marks)[-4:] if options.get("mode") == "explicit" else [*list(marks)[-3:], tail]
        return dict.fromkeys(places, options.get("ttl", "30m")), range(max(places, default=-1) + 1), True
    return dict.fromkeys(range(len(blocks)), "5m"), range(len(blocks)), False


def _digests(api, body, blocks):
    # On Anthropic, these settings belong to the prefix of the messages but not to that of tools and system.
    settings = str([body.get(name) for name in ("tool_choice", "thinking", "output_config")])
    digest, digests = f"{api} {body['model']} {body.get('prompt_cache_key')}", []
    for block in blocks:
        is_affected = api == "anthropic" and block.kind not in ("schema", "system")
        digest = chain(digest + settings if is_affected else digest, block)
        digests.append(digest)
    return digests


def _minimum(model):
    if "haiku-4-5" in model:
        return 4096
    return 512 if re.match(r"claude-[a-z]+-5-\d", model) else 1024
