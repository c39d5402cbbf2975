"""Turns what a server said about a failure into a fault, a cause and a remedy."""

import re
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime

from agent.history.messages import Json
from agent.providers.base import ProviderError
from agent.providers.endpoint import NO_KEY, Endpoint
from agent.providers.readers.base import mend
from agent.providers.services import OLLAMA

_LONGEST_QUOTE = 400
_OVERFLOW = re.compile(
    r"prompt is too long|context_length_exceeded|exceed_context_size|maximum context length"
    r"|exceeds? (?:the )?(?:available )?context|context size has been exceeded|request too large"
    r"|maximum model length"
)
_LIMIT = re.compile(r"(?:\d > |tokens > |(?:context|model) length (?:is|of) |limit of |: limit )(\d[\d,]*)")
_REASONING = re.compile(
    r"invalid `?signature|`(?:redacted_)?thinking`|encrypted.content|'reasoning'|reasoning (?:input )?item"
    r"|items are not persisted|reasoning_details|thought.signature"
)
_SPENT = re.compile(r"insufficient_quota|spend_limit|billing_error|billing_hard_limit|credit balance")
_UNKNOWN_MODEL = re.compile(r"model_not_found|not_found_error model|model\b.*(?:not found|does not exist)")
# An error inside a stream has no status of its own.
_STATUS_BY_TYPE = {
    "invalid_request_error": 400,
    "invalid_prompt": 400,
    "authentication_error": 401,
    "permission_error": 403,
    "not_found_error": 404,
    "rate_limit_error": 429,
    "rate_limit_exceeded": 429,
}


def refusal(endpoint: Endpoint, status: int, body: object, headers: Mapping[str, str]) -> ProviderError:
    """For an HTTP error, or with status 200 for an error inside the stream."""
    error = _error_object(body)
    status = _implied_status(error) if status == 200 else status
    message = str(error.get("message") or error.get("detail") or "")
    labels = " ".join(str(error.get(name) or "") for name in ("details", "metadata", "code", "type"))
    clues = f"{labels} {message}"[:4000].lower()
    host, said = endpoint.host, _quote(message, endpoint.key) or f"HTTP {status}."

    if status == 401:  # not quoted, because servers echo part of the key
        return _bad_key(endpoint)
    if status == 402 or _SPENT.search(clues):
        remedy = "Add credit or raise the limit with the provider, or choose another model."
        return ProviderError("fatal", f"The account at {host} has no quota left: {said}", remedy)
    if status == 413 or _OVERFLOW.search(clues):
        cause = f"The request is too large for {endpoint.model}: {said}"
        remedy = "Lower --ceiling, or choose a policy that sends less."
        is_rate = status == 429 or "per min" in clues
        return ProviderError("overflow", cause, remedy, limit=_limit(error, clues), limit_is_rate=is_rate)
    if status in (400, 404) and _REASONING.search(clues):
        cause = f"{host} rejected the model's earlier reasoning: {said}"
        return ProviderError("reasoning", cause, "If this keeps happening, start a new conversation.")
    if status in (400, 404) and _UNKNOWN_MODEL.search(clues):
        return ProviderError("fatal", f"{host} does not offer {endpoint.model}: {said}", _models(endpoint))
    is_passing = status in (408, 409, 429) or status >= 500
    if {"true": True, "false": False}.get(headers.get("x-should-retry", ""), is_passing):
        cause = f"{host} {'is limiting the rate of requests' if status == 429 else 'failed'}: {said}"
        remedy = "Try again shortly, or choose another model."
        return ProviderError("transient", cause, remedy, retry_after=_retry_after(headers))
    if status < 400 or status in (404, 405):
        return not_an_api(endpoint, f"HTTP {status}")
    return ProviderError("fatal", f"{host} refused the request: {said}", "Choose another model with --model.")


def unreachable(endpoint: Endpoint, error: BaseException) -> ProviderError:
    while deeper := error.__cause__:
        error = deeper
    reason = _quote(str(error), endpoint.key) or f"{type(error).__name__}."
    if endpoint.service is OLLAMA:
        remedy = "Check that Ollama is running (`ollama serve`), or set OLLAMA_HOST."
    elif endpoint.is_loopback or not endpoint.service.is_hosted:
        remedy = "Check that the server is running, and that its address is right."
    else:
        remedy = "Check your network and proxy."
    return ProviderError("transient", f"The connection to {endpoint.host} failed: {reason}", remedy)


def not_an_api(endpoint: Endpoint, answer: str) -> ProviderError:
    return ProviderError(
        "fatal",
        f"{endpoint.host} answered with {answer}, not with a model's reply.",
        "Check the base URL: most end in /v1.",
    )


def _error_object(body: object) -> Json:
    while isinstance(body, dict) and body.get("error"):
        body = body["error"]
    if isinstance(body, list) and body:
        return _error_object(body[0])
    return body if isinstance(body, dict) else {"message": body}


def _implied_status(error: Json) -> int:
    code = error.get("code")
    if isinstance(code, int):
        return code if 400 <= code < 600 else 500
    return _STATUS_BY_TYPE.get(str(code)) or _STATUS_BY_TYPE.get(str(error.get("type")), 500)


def _quote(message: str, key: str) -> str:
    """One short sentence without the key; nothing for a proxy's HTML page."""
    if message.lstrip().startswith("<"):
        return ""
    text = " ".join(mend(message).replace(key, "[key]").split())
    if len(text) > _LONGEST_QUOTE:
        return text[:_LONGEST_QUOTE] + "…"
    return text + "." if text and text[-1] not in ".!?" else text


def _bad_key(endpoint: Endpoint) -> ProviderError:
    problem = "wants an API key" if endpoint.key == NO_KEY else "rejected the API key"
    variable = endpoint.service.key_variable
    remedy = f"Set {variable} to a valid key." if variable else "Use compat:NAME with SATCHEL_API_KEY."
    return ProviderError("fatal", f"{endpoint.host} {problem}.", remedy)


def _models(endpoint: Endpoint) -> str:
    if endpoint.service is OLLAMA:
        return f"Run `ollama pull {endpoint.name}`, or pick one from `ollama list`."
    if suggested := endpoint.service.suggested:
        return f"Check the name, or try --model {suggested[0]}."
    return "Check the name against the server's list of models."


def _limit(error: Json, clues: str) -> int | None:
    if isinstance(window := error.get("n_ctx"), int):
        return window
    found = _LIMIT.search(clues)
    return int(found[1].replace(",", "")) if found else None


def _retry_after(headers: Mapping[str, str]) -> float | None:
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        if re.fullmatch(r"\d{1,9}(\.\d+)?", value := headers.get(name, "")):
            return float(value) * unit
    with suppress(ValueError):
        return max(parsedate_to_datetime(headers.get("retry-after", "")).timestamp() - time.time(), 0)
    return None
