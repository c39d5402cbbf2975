"""How models are named, and which ones to suggest."""

import re

from agent.errors import SatchelError
from agent.providers.services import ANTHROPIC, COMPAT, EMBEDDED, HOSTED, OPENAI, SERVICES, Api, service_of

DEFAULT_MODEL = HOSTED[0].suggested[0]
FORMS = (
    ", ".join(f"{service.prefix}:NAME" for service in SERVICES.values() if service.address)
    + ", compat:NAME (with --base-url), local or local:REPO|FILE"
)
_VERSIONS = {
    "claude": re.compile(r"claude-(?:[a-z]+-)?(\d+)(?:[-.](\d\d?)(?!\d))?"),  # a longer number is a date
    "gpt": re.compile(r"gpt-(\d+)(?:\.(\d+))?"),
}


def split(model: str) -> tuple[str, str]:
    """The provider and the name, which is empty for plain `local`."""
    provider, _, name = (part.strip() for part in model.partition(":"))
    provider = provider.lower()
    if provider in SERVICES and (name or provider == EMBEDDED.prefix):
        return provider, name
    owner = next((each for each in HOSTED if each.family and re.match(each.family, provider)), None)
    guess = f"Did you mean {owner.prefix}:{model.strip()}? " if owner else ""
    raise SatchelError(f"{model!r} does not name a provider and a model.", f"{guess}Write {FORMS}.")


def with_provider(name: str, api: Api) -> str:
    """The model that another agent's log means by `name`, in a request to `api`."""
    prefix, colon, _ = name.partition(":")
    if name == EMBEDDED.prefix or (colon and prefix in SERVICES and not re.match(r"\w+:(latest|\d)", name)):
        return name  # but not `mistral:7b`, which is one of Ollama's tags
    makers = [maker for maker in (ANTHROPIC, OPENAI) if re.match(maker.family, name)]
    speakers = [maker for maker in (ANTHROPIC, OPENAI) if maker.api == api]
    return f"{(*makers, *speakers, COMPAT)[0].prefix}:{name}"


def default_model(provider: str) -> str:
    return SERVICES[provider].suggested[0]


def cheapest_model(model: str) -> str:
    """The cheapest from the same provider. A server of the user's own may have no other model."""
    service = service_of(model)
    return f"{service.prefix}:{service.cheapest}" if service.cheapest else model


def version(family: str, name: str) -> tuple[int, int]:
    """(5, 6) for `claude-sonnet-5-6` in the family `claude`; (0, 0) for a name outside the family."""
    found = _VERSIONS[family].match(name)
    return (int(found[1]), int(found[2] or 0)) if found else (0, 0)


def is_openai_reasoner(name: str) -> bool:
    return (version("gpt", name) >= (5, 0) and "-chat" not in name) or bool(re.match(r"o\d", name))


def is_only_hosted(model: str) -> bool:
    """Its weights are not published. Older GPT names do not count: local servers use them as aliases."""
    return bool(re.search(r"[:/](claude-|gpt-[5-9]|gemini-)", model))


def is_in_ollamas_cloud(model: str) -> bool:
    return model.endswith((":cloud", "-cloud"))


def is_known_to_see(model: str) -> bool:
    """Whether it takes images, for a server that does not say."""
    seeing = r"claude-(?!2|instant|3-5-haiku)|gpt-(4o|4\.|4-turbo|[5-9])|\bo[134](?!-mini)\b|o4-mini|gemini-"
    return bool(
        re.search(
            rf"{seeing}|^groq:qwen/qwen3\.[5-9]|^mistral:(mistral-(small|medium|large)|ministral)", model
        )
    )
