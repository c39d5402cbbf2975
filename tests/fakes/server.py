"""One loopback server that speaks Anthropic Messages, OpenAI Responses and Chat Completions.

with FakeServer([Reply(calls=[Call("fetch_page", {"url": url})]), "The answer."]) as server:
    provider = connect("compat:any", server.base_url)
"""

import itertools
import re
import threading
from dataclasses import astuple, dataclass, field, replace

from agent.history.request import Usage
from agent.text.tokens import count
from tests.fakes import images, rules
from tests.fakes.cache import PromptCache
from tests.fakes.dialects import DIALECTS
from tests.fakes.listener import Listener
from tests.fakes.listings import listing
from tests.fakes.model_handler import ModelHandler
from tests.fakes.prompt import Block, blocks_of, dialogue
from tests.fakes.replies import SPENT_QUOTA, Call, HttpError, Raw, Reply, rate_limit
from tests.fakes.rules import Rejected
from tests.fakes.signatures import without_unbound

__all__ = ["KEYS", "SPENT_QUOTA", "Call", "FakeServer", "HttpError", "Raw", "Received", "Reply", "rate_limit"]

KEYS = {"anthropic": "fake-anthropic-key", "responses": "fake-openai-key"}
_HOSTED_MODELS = {
    "anthropic": r"claude-(\d(-\d)?-)?(haiku|sonnet|opus|fable|mythos)(-\d+)+",
    "responses": r"(gpt-\d[\d.]*o?|o\d)(-(sol|terra|luna|astra|mini|nano))?",
}
_DEFAULT_ANSWER = "Done."


@dataclass
class Received:
    api: str  # anthropic, responses or chat
    body: dict
    headers: dict  # names in lower case
    blocks: list[Block] = field(repr=False)  # what the model reads: without thinking that was dropped
    path: str = ""
    usage: Usage | None = None  # None unless a Reply was streamed
    rejection: str | None = None
    abandoned: threading.Event = field(default_factory=threading.Event)  # the client left mid-stream

    @property
    def model(self):
        return self.body["model"]

    @property
    def messages(self):
        """(role, text) pairs, where the role is user, assistant or tool."""
        return dialogue(self.blocks)

    @property
    def instructions(self):
        return "".join(block.text for block in self.blocks if block.kind == "system")

    @property
    def images(self):
        return list(images.images_in(self.body))

    @property
    def effort(self):
        holder = self.body.get("output_config") or self.body.get("reasoning") or {}
        return holder.get("effort") or self.body.get("reasoning_effort")

    @property
    def max_output(self):
        return next(self.body[name] for name in self.body if re.fullmatch(r"max_\w*tokens", name))

    @property
    def tools(self):
        return [tool.get("function", tool)["name"] for tool in self.body.get("tools", ())]

    @property
    def tools_allowed(self):
        return bool(self.tools) and self.body.get("tool_choice") not in ("none", {"type": "none"})


class FakeServer:
    """`script` is a list of replies, or a function from a `Received` to one. A spent list answers "Done.".

    A rejected request takes nothing from the script. `flavour` is the kind of compatible server (llama.cpp,
    vllm, ollama, or one in `DIALECTS`): it decides what is rejected, how a reply is streamed, and how the
    window is looked up.
    """

    def __init__(self, script=(), *, window=1_000_000, flavour="llama.cpp"):
        self.script = script if callable(script) else list(script)
        self.window = window
        self.flavour = flavour
        self.supports_tools = self.obeys_tool_choice = True
        self.has_vision = False  # of a compatible server
        self.efforts = None  # the levels that it takes, if not those of its kind
        self.thirst = 1.0  # its tokeniser's count over ours
        self.compat_key = None  # set these two to make Chat Completions particular
        self.compat_models = None
        self.tokens_per_minute = None  # Groq's limit on one request's input and `max_tokens`
        self.most_output = 64_000  # DeepSeek's limit on `max_tokens`
        self.loaded = set()  # the models in memory
        self.loads_when_asked = True  # or only for a first reply
        self.received = []
        self.lookups = []
        self.is_closed = False
        self._cache = PromptCache()
        self._lock = threading.Lock()

    def __enter__(self):
        self._http = Listener(ModelHandler)
        self._http.fake, self._http.numbers = self, itertools.count(1)
        self.url = f"http://127.0.0.1:{self._http.server_port}"
        self.base_url = f"{self.url}/v1"
        self._http.start()
        return self

    def __exit__(self, *_):
        self.is_closed = True
        self._http.stop()

    def env(self):
        return {
            "ANTHROPIC_BASE_URL": self.url,
            "ANTHROPIC_API_KEY": KEYS["anthropic"],
            "OPENAI_BASE_URL": self.base_url,
            "OPENAI_API_KEY": KEYS["responses"],
        }

    @property
    def rejections(self):
        return [received.rejection for received in self.received if received.rejection]

    def advance(self, seconds):
        """Ages the prompt cache."""
        self._cache.now += seconds

    def answer(self, api, body, headers, path=""):
        received = Received(api, body, headers, blocks_of(api, body), path)
        self.received.append(received)
        try:
            self._admit(received)
        except Rejected as rejected:
            received.rejection = str(rejected)
            return received, rejected.error
        if callable(self.script):
            reply = self.script(received)
        else:
            reply = self.script.pop(0) if self.script else _DEFAULT_ANSWER
        reply = Reply(reply) if isinstance(reply, str) else reply
        if isinstance(reply, Reply):
            if reply.calls and not received.tools_allowed and self.obeys_tool_choice:
                reply = replace(reply, calls=(), text=reply.text or _DEFAULT_ANSWER)
            if reply.unseen:
                reply = _thought_through(received, reply)
            received.usage = self._bill(received, reply)
        return received, reply

    def look_up(self, path, body=None):
        self.lookups.append(path)
        name = path.removeprefix("/v1/models/")
        if re.fullmatch(_HOSTED_MODELS["anthropic"], name):
            thinking = {"types": {"adaptive": {"supported": rules.thinks_adaptively(name)}}}
            limits = {"max_input_tokens": self.window, "max_tokens": 128_000}
            return {"id": name, "capabilities": {"thinking": thinking}} | limits
        return listing(self, path, body)

    def _admit(self, received):
        api, body, model = received.api, received.body, received.model
        key = received.headers.get("authorization", "").removeprefix("Bearer ")
        if (wanted := KEYS.get(api, self.compat_key)) and key != wanted:
            message = "invalid x-api-key" if api == "anthropic" else f"Incorrect API key provided: {key}."
            raise Rejected(message, 401, None if api == "anthropic" else "invalid_api_key")
        if not (
            re.fullmatch(_HOSTED_MODELS[api], model)
            if api != "chat"
            else model in (self.compat_models or [model])
        ):
            if api == "anthropic":
                raise Rejected(f"model: {model}", 404)
            status = 400 if api == "responses" else 404
            raise Rejected(f"The requested model '{model}' does not exist.", status, "model_not_found")
        rules.check(api, body, received.headers.get("anthropic-beta", ""))
        images.check(api, body, self)
        rules.check_effort(received.effort, self.efforts or rules.efforts_of(api, self.flavour, model))
        if api == "anthropic":
            received.blocks = without_unbound(received.blocks)
        tokens = int(sum(block.tokens for block in received.blocks) * self.thirst)
        self.loaded.add(model)
        rules.check_size(api, self.flavour, tokens, body.get("max_tokens", 0), self.window)
        if api == "chat" and self.flavour in DIALECTS:
            DIALECTS[self.flavour].check(body, tokens, self)

    def _bill(self, received, reply):
        with self._lock:
            usage = self._cache.bill(received.api, received.body, received.blocks)
        usage = Usage(*(int(tokens * self.thirst) for tokens in astuple(usage)))
        usage = replace(
            usage, input=usage.input + sum(images.tokens(received.api, each) for each in received.images)
        )
        output = reply.unseen + _written(reply)
        if reply.input_tokens is not None:
            return Usage(reply.input_tokens, output)
        if self.flavour == "ollama" and received.api == "chat" and usage.input > self.window:
            return Usage(self.window, output)  # it drops the excess without a word
        return replace(usage, output=output, thinking=reply.unseen)


def _written(reply):
    calls = (f"{call.name} {call.text}" for call in reply.calls)
    return sum(map(count, (reply.thinking, reply.text, *calls)))


def _thought_through(received, reply):
    """Thinking comes first, and counts against the limit on output."""
    unseen = reply.unseen // 4 if received.effort == "low" else reply.unseen
    if unseen + _written(reply) <= received.max_output:
        return replace(reply, unseen=unseen)
    ending = "max_tokens" if reply.ending == "complete" else reply.ending
    return replace(reply, text="", calls=(), thinking="", unseen=received.max_output, ending=ending)
