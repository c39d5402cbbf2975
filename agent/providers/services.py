"""The table of providers. A service that speaks one of the three APIs needs a row here, and nothing else."""

from dataclasses import dataclass
from typing import Literal
from urllib.parse import urlsplit

Api = Literal["messages", "responses", "chat"]  # Anthropic's, OpenAI's, and Chat Completions


@dataclass(frozen=True, slots=True)
class Habits:
    """How a Chat Completions server departs from the plain request."""

    output_limit: str = "max_tokens"  # the field's name
    most_output: int | None = None
    asks_for_usage: bool = True  # with `stream_options`, which some servers refuse
    obeys_tool_choice: bool = True
    takes_reasoning_back: bool = True
    demands_reasoning: bool = False  # `reasoning_content` on every step, even another model's
    demands_signatures: bool = False  # a thought signature on every step, even another model's
    takes_cache_marks: bool = False  # `cache_control`, which it passes on to Claude
    wants_plain_schemas: bool = False
    needs_reply_before_images: bool = False  # it refuses a user's message straight after a tool's
    nests_effort: bool = False  # as `reasoning.effort`


@dataclass(frozen=True, slots=True)
class Service:
    prefix: str  # what precedes the colon in a model's name
    title: str
    api: Api = "chat"
    address: str = ""  # none, if the user must give one
    address_variable: str = ""
    key_variable: str = ""
    key_prefixes: tuple[str, ...] = ("",)  # how its keys start
    account_headers: tuple[tuple[str, str], ...] = ()  # each header, and the variable that fills it
    start_hint: str = ""  # the remedy when it does not answer
    price_source: str = ""  # its id in genai-prices
    is_free: bool = False
    family: str = ""  # a pattern for the names of its own models
    models: tuple[str, ...] = ()  # those to suggest, the default first
    cheapest: str = ""
    free_model: str = ""  # the one that a free key can use most
    window_until_loaded: int | None = None  # assumed while the server has not stated one
    efforts: tuple[str, ...] = ("low", "medium", "high")  # its levels of thinking, lowest first
    habits: Habits = Habits()

    @property
    def is_hosted(self) -> bool:
        """Someone else runs it, so it needs a key."""
        return bool(self.price_source)

    @property
    def suggested(self) -> tuple[str, ...]:
        return tuple(f"{self.prefix}:{name}" for name in self.models)


ANTHROPIC = Service(
    "anthropic",
    "Anthropic",
    api="messages",
    address="https://api.anthropic.com/v1",
    address_variable="ANTHROPIC_BASE_URL",
    key_variable="ANTHROPIC_API_KEY",
    key_prefixes=("sk-ant-",),
    account_headers=(("anthropic-workspace-id", "ANTHROPIC_WORKSPACE_ID"),),
    price_source="anthropic",
    family="claude",
    models=("claude-sonnet-5-6", "claude-haiku-5-5", "claude-opus-5-6", "claude-fable-5-2"),
    cheapest="claude-haiku-5-5",
    efforts=("low", "medium", "high", "max"),
)
OPENAI = Service(
    "openai",
    "OpenAI",
    api="responses",
    address="https://api.openai.com/v1",
    address_variable="OPENAI_BASE_URL",
    key_variable="OPENAI_API_KEY",
    key_prefixes=("sk-",),
    account_headers=(("OpenAI-Organization", "OPENAI_ORG_ID"), ("OpenAI-Project", "OPENAI_PROJECT_ID")),
    price_source="openai",
    family=r"gpt-\d|chatgpt-|o\d",
    models=("gpt-6.2-sol", "gpt-6-luna", "gpt-6.1-terra", "gpt-6.3-astra"),
    cheapest="gpt-6-luna",
)
GEMINI = Service(
    "gemini",
    "Gemini",
    address="https://generativelanguage.googleapis.com/v1beta/openai",
    key_variable="GEMINI_API_KEY",
    key_prefixes=("AIza", "AQ."),
    price_source="google",
    family="gemini-",
    models=("gemini-3.8-flash", "gemini-3.5-flash-lite"),
    cheapest="gemini-3.5-flash-lite",
    free_model="gemini-3.5-flash-lite",
    habits=Habits(demands_signatures=True, wants_plain_schemas=True),
)
OPENROUTER = Service(
    "openrouter",
    "OpenRouter",
    address="https://openrouter.ai/api/v1",
    key_variable="OPENROUTER_API_KEY",
    key_prefixes=("sk-or-",),
    price_source="openrouter",
    models=("anthropic/claude-sonnet-5.5", "anthropic/claude-haiku-5.5"),
    cheapest="anthropic/claude-haiku-5.5",
    efforts=("low", "medium", "high", "xhigh"),
    habits=Habits(nests_effort=True),
)
GROQ = Service(
    "groq",
    "Groq",
    address="https://api.groq.com/openai/v1",
    key_variable="GROQ_API_KEY",
    key_prefixes=("gsk_",),
    price_source="groq",
    models=("openai/gpt-oss-120b", "openai/gpt-oss-20b"),
    cheapest="openai/gpt-oss-20b",
    habits=Habits(takes_reasoning_back=False),
)
MISTRAL = Service(
    "mistral",
    "Mistral",
    address="https://api.mistral.ai/v1",
    key_variable="MISTRAL_API_KEY",
    price_source="mistral",
    family="m(is|inis|agis)tral-",
    models=("mistral-medium-latest", "mistral-small-latest"),
    cheapest="mistral-small-latest",
    free_model="ministral-14b-latest",
    efforts=("none", "high"),
    # It reports usage unasked.
    habits=Habits(asks_for_usage=False, obeys_tool_choice=False, needs_reply_before_images=True),
)
DEEPSEEK = Service(
    "deepseek",
    "DeepSeek",
    address="https://api.deepseek.com/v1",
    key_variable="DEEPSEEK_API_KEY",
    key_prefixes=("sk-",),
    price_source="deepseek",
    family="deepseek",
    models=("deepseek-flash", "deepseek-v4-pro"),
    cheapest="deepseek-flash",
    efforts=("high", "max"),
    habits=Habits(demands_reasoning=True),
)
OLLAMA = Service(
    "ollama",
    "Ollama",
    address="http://127.0.0.1:11434/v1",
    address_variable="OLLAMA_HOST",
    start_hint="Check that Ollama is running (`ollama serve`), or set OLLAMA_HOST.",
    is_free=True,
    window_until_loaded=4_096,
    efforts=("low", "medium", "high", "max"),
    habits=Habits(obeys_tool_choice=False),
)
LM_STUDIO = Service(
    "lmstudio",
    "LM Studio",
    address="http://127.0.0.1:1234/v1",
    key_variable="LMSTUDIO_API_KEY",
    start_hint="Start LM Studio's server (`lms server start`), or give its address with --base-url.",
    is_free=True,
    efforts=(),
)
COMPAT = Service("compat", "a compatible server", key_variable="SATCHEL_API_KEY")
EMBEDDED = Service("local", "the embedded server", is_free=True, window_until_loaded=8_192, efforts=())

_ROWS = (ANTHROPIC, OPENAI, GEMINI, OPENROUTER, GROQ, MISTRAL, DEEPSEEK, OLLAMA, LM_STUDIO, COMPAT, EMBEDDED)
SERVICES = {service.prefix: service for service in _ROWS}
HOSTED = tuple(service for service in _ROWS if service.is_hosted)  # the first that has a key is the default


def service_of(model: str) -> Service:
    """A logged model may have any prefix, so one that is not in the table counts as a compatible server."""
    return SERVICES.get(model.partition(":")[0].strip().lower(), COMPAT)


def service_at(url: str) -> Service:
    """The hosted service that a compatible server's address belongs to, if any."""
    host = urlsplit(url).hostname
    return next((each for each in HOSTED if urlsplit(each.address).hostname == host), COMPAT)
