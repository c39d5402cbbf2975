"""Turns a failure into a fault, a cause and a remedy."""

import re
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime

from agent.network.proxies import proxy_for
from agent.providers import complaints
from agent.providers.base import Fault, ProviderError
from agent.providers.complaints import Complaint
from agent.providers.endpoint import Endpoint, is_private
from agent.providers.services import COMPAT, OLLAMA, OPENAI
from agent.text.unicode import mended

_LONGEST_QUOTE = 400
_SHORTEST_SECRET = 7  # people give local servers keys such as "x"
_LONG_WAIT = 3_600  # seconds
_SECONDS = {"h": 3_600, "m": 60, "s": 1, "ms": 0.001}
_TRY_LATER = "Try again shortly, or choose another model."


def refusal(endpoint: Endpoint, status: int, body: object, headers: Mapping[str, str]) -> ProviderError:
    """For an HTTP error, or with status 200 for an error inside the stream."""
    error = _refusal(endpoint, Complaint.read(status, body), headers)
    error.is_stated = True
    return error


def _refusal(endpoint: Endpoint, complaint: Complaint, headers: Mapping[str, str]) -> ProviderError:
    host = endpoint.host
    status, says = complaint.status, complaint.says
    said = _quote(complaint.message, endpoint.key) or f"HTTP {status}."

    wait = _retry_after(headers, complaint)
    if says("in_flight_budget_exhausted"):  # OpenRouter holds credit for each request until it ends
        cause = f"{host} is holding the account's credit for other requests."
        return ProviderError("transient", cause, "Add credit.", retry_after=wait, is_rate_limit=True)
    if lasting := _spent_quota(endpoint, complaint, headers, wait) or _lasting(endpoint, complaint, said):
        return ProviderError("fatal", *lasting)
    if status != 429 and says(complaints.NO_IMAGES):
        return ProviderError("images", f"{endpoint.model} takes no images: {said}", "Use --images off.")
    if status == 413 or says(complaints.OVERFLOW):
        cause = f"The request is too large for {endpoint.model}: {said}"
        remedy = "Lower --ceiling, or choose a policy that sends less."
        is_rate = status == 429 or says("per min")
        return ProviderError("overflow", cause, remedy, limit=complaint.limit, limit_is_rate=is_rate)
    is_passing = status in (408, 409, 429, 498) or status >= 500  # 498 is Groq's "over capacity"
    fault: Fault = "fatal"
    cause, remedy = f"{host} refused the request: {said}", "Choose another model with --model."
    if status in (400, 422) and says(complaints.EFFORT):
        return ProviderError("effort", cause, "Choose another level with --effort.")
    if status in (400, 404) and says(complaints.REASONING):
        fault, cause = "reasoning", f"{host} rejected the model's earlier reasoning: {said}"
        remedy = "If this keeps happening, start a new conversation."
    elif says(complaints.BAD_CALL):
        fault, cause = "transient", f"{endpoint.model} wrote a tool call that {host} could not use: {said}"
    elif status in (400, 404) and says(complaints.UNKNOWN_MODEL):
        cause, remedy = f"{host} does not offer {endpoint.model}: {said}", _models(endpoint)
    elif {"true": True, "false": False}.get(headers.get("x-should-retry", ""), is_passing):
        cause = f"{host} {'is limiting the rate of requests' if status == 429 else 'failed'}: {said}"
        return ProviderError("transient", cause, _TRY_LATER, retry_after=wait, is_rate_limit=status == 429)
    elif status < 400 or (status in (404, 405) and not says("no endpoints")):
        return not_an_api(endpoint, f"HTTP {status}")
    return ProviderError(fault, cause, remedy, complaint=complaint.clues)


def _spent_quota(
    endpoint: Endpoint, complaint: Complaint, headers: Mapping[str, str], wait: float | None
) -> tuple[str, str] | None:
    """The cause and remedy of a rate limit that no short wait will lift."""
    model, free = endpoint.model, endpoint.run_by.free_model
    other = f"--model {endpoint.run_by.prefix}:{free}" if free not in ("", endpoint.name) else ""
    remedy = (
        f"Turn on billing with the provider, or choose another model{f', such as {other}' if other else ''}."
    )
    if complaint.status != 429:
        return None
    if headers.get("x-ratelimit-limit-req-minute") == "0" or complaint.says(r"\blimit: 0\b"):
        return f"This key may not use {model}: its limit is 0 requests, so waiting will not help.", remedy
    if complaint.says("perday") or (wait or 0) > _LONG_WAIT:  # Gemini may name a short wait all the same
        when = f"in {wait / 3_600:.0f} h" if wait and wait > _LONG_WAIT else "tomorrow"
        return f"The daily quota for {model} is spent. It comes back {when}.", remedy
    return None


def _lasting(endpoint: Endpoint, complaint: Complaint, said: str) -> tuple[str, str] | None:
    """The cause and remedy of a refusal that no other form of the request would escape."""
    host, service, status, says = endpoint.host, endpoint.service, complaint.status, complaint.says
    for header, variable in service.account_headers:
        if status < 429 and says(header.lower()):
            return f"{host} refused the request: {said}", f"Set {variable} to the id that this key is for."
    if status == 401 or says(complaints.BAD_KEY):  # not quoted, because servers echo part of the key
        variable = service.key_variable or f"{COMPAT.key_variable}, with --model {COMPAT.prefix}:NAME,"
        problem = "rejected the API key" if endpoint.key else "wants an API key"
        return f"{host} {problem}.", f"Set {variable} to a valid key."
    if status == 407:
        return "The proxy wants a login.", "Write it in the proxy's variable: http://USER:PASSWORD@HOST:PORT."
    if status == 402 or says(complaints.SPENT):
        remedy = "Add credit or raise the limit with the provider, or choose another model."
        return f"The account at {host} has no quota left: {said}", remedy
    if status != 429 and says(complaints.POLICY):
        remedy = "Reword the question, /drop the result that it objects to, or choose another model."
        return f"{host} declined the request under its usage policy: {said}", remedy
    if service.api == "chat" and says(r"/responses|responses api"):
        gateway = "" if endpoint.run_by is OPENAI else ", with the same --base-url"
        remedy = f"Use --model {OPENAI.prefix}:{endpoint.name}{gateway}, and set {OPENAI.key_variable}."
        return f"{endpoint.model} needs the Responses API: {said}", remedy
    if says(complaints.NO_TOOLS):
        remedy = "Choose a model that can, or start the server with tool calling switched on."
        return f"{endpoint.model} cannot call tools at {host}: {said}", remedy
    return None


def unreachable(endpoint: Endpoint, error: BaseException) -> ProviderError:
    reason, proxy = _quote(str(error), endpoint.key) or "no answer.", proxy_for(endpoint.url)
    cause = f"The connection to {endpoint.host} failed: {reason}"
    if "certificate" in reason.lower():
        remedy = "If your network has its own certificate authority, name its PEM file in SSL_CERT_FILE."
        return ProviderError("fatal", cause, "" if "SSL_CERT_FILE" in reason else remedy)
    if proxy:
        remedy = f"Check the proxy in {proxy.variable}, or name this server in NO_PROXY."
    elif endpoint.service.start_hint:
        remedy = endpoint.service.start_hint
    elif is_private(endpoint.url) or not endpoint.run_by.is_hosted:
        remedy = "Check that the server is running, and that its address is right."
    else:
        remedy = "Check your network."
    return ProviderError("fatal" if re.search(r"\b407\b", reason) else "transient", cause, remedy)


def unfinished(endpoint: Endpoint) -> ProviderError:
    cause = f"The reply from {endpoint.host} ended before it was complete."
    return ProviderError("transient", cause, "Try again.")


def not_an_api(endpoint: Endpoint, answer: str) -> ProviderError:
    cause = f"{endpoint.host} answered with {answer}, not with a model's reply."
    return ProviderError("fatal", cause, "Check the base URL: most end in /v1.")


def send_again(cause: str) -> ProviderError:
    """For a refusal that the adapter has learned from."""
    return ProviderError("transient", cause, "Send it again.", retry_after=0)


def _quote(message: str, key: str) -> str:
    """One short sentence without the key; nothing for a proxy's HTML page."""
    if message.lstrip().startswith("<"):
        return ""
    text = " ".join(
        mended(message.replace(key, "[key]") if len(key) >= _SHORTEST_SECRET else message).split()
    )
    if len(text) > _LONGEST_QUOTE:
        return text[:_LONGEST_QUOTE] + "…"
    return text + "." if text and text[-1] not in ".!?" else text


def _models(endpoint: Endpoint) -> str:
    if endpoint.service is OLLAMA:
        return f"Run `ollama pull {endpoint.name}`, or pick one from `ollama list`."
    if others := [model for model in endpoint.service.suggested if model != endpoint.model]:
        return f"Check the name, or try --model {others[0]}."
    return "Check the name against the server's list of models."


def _retry_after(headers: Mapping[str, str], complaint: Complaint) -> float | None:
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        if re.fullmatch(r"\d{1,9}(\.\d+)?", value := headers.get(name, "")):
            return float(value) * unit
    with suppress(ValueError):
        return max(parsedate_to_datetime(headers.get("retry-after", "")).timestamp() - time.time(), 0)
    # Gemini sends no header.
    told = re.search(r"(?:retry|try again) in ((?:[\d.]{1,12}(?:ms|h|m|s))+)", complaint.clues)
    parts = re.findall(r"(\d+(?:\.\d+)?)(ms|h|m|s)", told[1]) if told else ()
    return sum(float(number) * _SECONDS[unit] for number, unit in parts) if parts else None
