"""What each API adds around the text of a request, and how its tokeniser compares with `o200k_base`.

The constants come from recorded bills; `python -m tests.benchmarks.estimates` measures them.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, lru_cache

from agent.accounting.image_tokens import ImageRule, image_rule
from agent.accounting.schema_text import as_json, as_typescript
from agent.history.messages import AssistantMessage, Message, ToolOutput, ToolSchema
from agent.history.packing import held_text
from agent.history.request import Composition, Request
from agent.providers.services import service_of
from agent.text.tokens import count

# The same instructions and schemas are measured at every redraw.
_count_fixed = lru_cache(maxsize=128)(count)
_UNKNOWN_RULE = image_rule("")


@dataclass(frozen=True, slots=True)
class Framing:
    """One model family on one API. A request's estimate is the sum of its parts."""

    per_request: int
    per_system: int
    per_message: int
    per_call: int
    per_output: int
    tool_prompt: int
    per_tool: int = 0
    per_parallel_call: int = 0  # several calls in one reply are wrapped in one more call
    render: Callable[[ToolSchema], str] = as_typescript
    # The model's tokens for each `o200k_base` token. Where long words split further, that rises from
    # `ratio` to `prose_ratio` with the characters that a token holds.
    ratio: float = 1.0
    prose_ratio: float = 1.0
    characters_per_token: float = 3.0
    # Hidden prompts that only a captured request can switch on.
    forced_tool_prompt: int = 0
    format_prompt: int = 0
    adaptive_thinking_prompt: int = 0
    keeps_old_thinking: bool = False
    image_rule: ImageRule = _UNKNOWN_RULE

    def text(self, text: str) -> int:
        return self._scaled(_count_fixed(text), len(text))

    def instructions(self, text: str) -> int:
        """With what every request carries, so never zero."""
        return self.per_request + (self.per_system + self.text(text) if text else 0)

    def schemas(self, tools: tuple[ToolSchema, ...]) -> int:
        """With the hidden prompt that explains tools to the model."""
        if not tools:
            return 0
        return self.tool_prompt + sum(self.per_tool + self.text(self.render(tool)) for tool in tools)

    def message(self, message: Message) -> int:
        if isinstance(message, ToolOutput):
            return (
                self._scaled(message.tokens, len(held_text(message))) + self.per_output + self.images(message)
            )
        content = self._scaled(message.tokens, len(message.text))
        if isinstance(message, AssistantMessage) and (calls := len(message.calls)):
            content += calls * (self.per_call + (self.per_parallel_call if calls > 1 else 0))
        return content + self.per_message

    def images(self, message: Message) -> int:
        images = message.images if isinstance(message, ToolOutput) else ()
        return sum(self.image_rule.tokens(each.width, each.height) for each in images) if images else 0

    def compose(self, request: Request) -> Composition:
        return Composition(
            self.instructions(request.instructions),
            self.schemas(request.tools),
            sum(self.message(each) for each in request.messages if not isinstance(each, ToolOutput)),
            sum(self.message(each) for each in request.messages if isinstance(each, ToolOutput)),
            sum(map(self.images, request.messages)),
        )

    def _scaled(self, tokens: int, characters: int) -> int:
        if self.prose_ratio <= self.ratio:
            return round(tokens * self.ratio)
        by_length = characters / self.characters_per_token
        return round(min(max(by_length, tokens * self.ratio), tokens * self.prose_ratio))


_GPT_4_CHAT = Framing(
    per_request=3,
    per_system=4,
    per_message=4,
    per_call=4,
    per_output=7,
    tool_prompt=13,
    per_parallel_call=7,
    forced_tool_prompt=9,
    format_prompt=12,
)
_O_SERIES_CHAT = replace(
    _GPT_4_CHAT,
    per_request=2,
    per_call=7,
    per_output=9,
    tool_prompt=16,
    per_parallel_call=0,
    forced_tool_prompt=0,
)
_GPT_5_CHAT = replace(_O_SERIES_CHAT, tool_prompt=95)
_GPT_4_RESPONSES = replace(_GPT_4_CHAT, per_call=6, tool_prompt=9, per_parallel_call=0, format_prompt=6)
_GPT_5_RESPONSES = replace(_O_SERIES_CHAT, tool_prompt=15, format_prompt=5)

_CLAUDE_4 = Framing(
    per_request=4,
    per_system=1,
    per_message=3,
    per_call=28,
    per_output=28,
    tool_prompt=313,
    per_tool=8,
    render=as_json,
    ratio=1.1,
    format_prompt=122,
)
_CLAUDE_4_5 = replace(_CLAUDE_4, tool_prompt=497, forced_tool_prompt=92)
_CLAUDE_4_6 = replace(_CLAUDE_4_5, adaptive_thinking_prompt=17, keeps_old_thinking=True)
# The tokeniser changed with 4.7.
_CLAUDE_4_7 = replace(
    _CLAUDE_4_6,
    per_request=7,
    ratio=1.35,
    prose_ratio=1.7,
    per_call=20,
    per_output=20,
    per_tool=1,
    tool_prompt=675,
    forced_tool_prompt=125,
    format_prompt=167,
    adaptive_thinking_prompt=0,
)
_CLAUDE_OPUS_5 = replace(_CLAUDE_4_7, per_request=2, tool_prompt=286)
_CLAUDE_5 = replace(_CLAUDE_OPUS_5, tool_prompt=354)

# No bill was recorded for these: the figures are those of a ChatML template that lists tools as JSON.
_OPEN_MODEL = Framing(
    per_request=3,
    per_system=5,
    per_message=5,
    per_call=14,
    per_output=9,
    tool_prompt=80,
    per_tool=8,
    render=as_json,
    ratio=1.05,
)

# The first pattern to match a name decides, so each maker's last line takes the names that are newer.
_CLAUDE = (
    (r"claude-3|-4\b(?!-[5-9]\b)", _CLAUDE_4),
    (r"-4-5", _CLAUDE_4_5),
    (r"-4-6", _CLAUDE_4_6),
    (r"-4-7", _CLAUDE_4_7),
    (r"opus", _CLAUDE_OPUS_5),
    (r"", _CLAUDE_5),
)
_RESPONSES = ((r"gpt-[34]", _GPT_4_RESPONSES), (r"", _GPT_5_RESPONSES))
_CHAT = (
    (r"gpt-[34]", _GPT_4_CHAT),
    (r"\bo\d\b|gpt-oss", _O_SERIES_CHAT),
    (r"gpt-\d", _GPT_5_CHAT),
    (r"", _OPEN_MODEL),
)


@cache
def framing_for(model: str) -> Framing:
    api, name = service_of(model).api, model.lower().replace(".", "-").partition(":")[2]
    is_claude = api == "messages" or "claude" in name
    families = _CLAUDE if is_claude else _RESPONSES if api == "responses" else _CHAT
    framing = next(framing for pattern, framing in families if re.search(pattern, name))
    return replace(framing, image_rule=image_rule(model))
