"""What a server said about a failure, whatever the shape of its error, and the words that servers use."""

import re
from dataclasses import dataclass
from typing import Self

from agent.history.messages import Json

OVERFLOW = re.compile(
    r"(?:prompt|input) (?:is )?too long|context_length_exceeded|exceed_context_size|request too large"
    r"|maximum (?:context|model|prompt|input) (?:length|limit)|context (?:size has been|window) exceed"
    r"|(?:exceeds?|greater than|longer than) (?:the )?(?:available |model's )?context|context the overflows"
    r"|maximum number of tokens allowed|reduce the length of the messages|current length is \d+ while"
    r"|tokens exceed the configured limit|max_new_tokens` must be|exceeded model token limit"
    r"|token count of \d+ exceeds"
)
REASONING = re.compile(
    r"invalid `?signature|`(?:redacted_)?thinking`|encrypted.content|'reasoning'|reasoning (?:input )?item"
    r"|items are not persisted|reasoning_details|thought.signature"
)
EFFORT = re.compile(r"effort|thinking.level|not support thinking|unsupported value: .(xhigh|max)\b")
NO_IMAGES = re.compile(
    r"mmproj|image input|(not|n't) (support|accept|take)\w* (\w+ )?(image|vision|multimodal)|not a multimodal"
    r"|image_url.* (only supported|expected)|content must be a string"
)
SPENT = re.compile(
    r"insufficient_quota|spend_limit|billing_error|billing_hard_limit|credit balance|api usage limits"
)
BAD_KEY = re.compile(r"api.key.(?:not.valid|invalid|expired)|pass a valid api key|incorrect api key")
POLICY = re.compile(
    r"content.?(?:filter|policy|management)|usage polic|policy.?violation|_policy\b|invalid_prompt"
    r"|moderation|safety system|prohibited.content|data_inspection_failed|content exists risk"
)
UNKNOWN_MODEL = re.compile(
    r"model_not_found|not_found_error model|invalid.model|model_decommissioned|not a valid model"
    r"|model\b.*(?:not found|not exist)|models/\S+ is not found"
)
NO_TOOLS = re.compile(r"not support (?:tool|function)|support tool use|enable-auto-tool-choice|--jinja")
BAD_CALL = re.compile(r"tool_use_failed|output_parse_failed")  # the model's slip, which it may not repeat
_LIMITS = (
    r"n_ctx: (\d+)",
    r"with (\d+) maximum context",
    r"\d > (\d[\d,]*)",
    r"(?:tokens > |must be <= |tokens allowed \(?|limit(?: is| of|:) |: limit )(\d[\d,]*)",
    r"(?:context|model|prompt|input) (?:length|size) (?:is |of only |of |\()(\d[\d,]*)",
)
# An error inside a stream has no status of its own.
_STATUS_BY_TYPE = {
    "invalid_request_error": 400,
    "data_residency_mismatch": 400,
    "authentication_error": 401,
    "permission_error": 403,
    "not_found_error": 404,
    "rate_limit_error": 429,
    "rate_limit_exceeded": 429,
}


@dataclass(frozen=True, slots=True)
class Complaint:
    status: int
    message: str
    clues: str  # the message with its codes and details, in lower case
    limit: int | None  # tokens, if it names any

    @classmethod
    def read(cls, status: int, body: object) -> Self:
        """Status 200 is for an error inside a stream."""
        error = _error_object(body)
        message = str(error.get("message") or error.get("detail") or "")
        if isinstance(more := error.get("metadata"), dict) and more.get("raw"):  # a gateway's upstream
            message += f": {more['raw']}"
        labels = " ".join(str(error.get(name) or "") for name in ("param", "details", "code", "type"))
        labels = f"{more.get('reason', '')} {labels}" if isinstance(more, dict) else labels
        clues = f"{labels[:2000]} {message[:4000]}".lower()
        return cls(_implied_status(error) if status == 200 else status, message, clues, _limit(error, clues))

    def says(self, words: re.Pattern[str] | str) -> bool:
        return bool(re.search(words, self.clues))


def _error_object(body: object) -> Json:
    while isinstance(body, dict) and body.get("error"):
        if isinstance(body["error"], str) and body.get("message"):
            return body | {"type": body["error"]}
        body = body["error"]
    if isinstance(body, list) and body:
        return _error_object(body[0])
    return body if isinstance(body, dict) else {"message": body}


def _implied_status(error: Json) -> int:
    for name in ("code", "status_code"):
        if re.fullmatch(r"[45]\d\d", str(error.get(name))):
            return int(error[name])
    return _STATUS_BY_TYPE.get(str(error.get("code"))) or _STATUS_BY_TYPE.get(str(error.get("type")), 500)


def _limit(error: Json, clues: str) -> int | None:
    if isinstance(window := error.get("n_ctx"), int):
        return window
    found = next(filter(None, (re.search(pattern, clues) for pattern in _LIMITS)), None)
    return int(found[1].replace(",", "")) if found else None
