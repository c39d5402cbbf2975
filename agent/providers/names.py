"""How models are named, and which ones to suggest."""

import re

from agent.errors import SatchelError

SUGGESTED: dict[str, tuple[str, ...]] = {
    "anthropic": (
        "anthropic:claude-sonnet-5-6",
        "anthropic:claude-haiku-5-5",
        "anthropic:claude-opus-5-6",
        "anthropic:claude-fable-5-2",
    ),
    "openai": ("openai:gpt-6.2-sol", "openai:gpt-6-luna", "openai:gpt-6.1-terra", "openai:gpt-6.3-astra"),
}
_CHEAPEST = {"anthropic": "anthropic:claude-haiku-5-5", "openai": "openai:gpt-6-luna"}
_PROVIDERS = ("anthropic", "openai", "compat", "ollama", "local")
_FORMS = "anthropic:NAME, openai:NAME, compat:NAME (with --base-url), ollama:NAME, local or local:REPO|FILE"
_VERSIONS = {
    "claude": re.compile(r"claude-(?:[a-z]+-)?(\d+)(?:[-.](\d\d?)(?!\d))?"),  # a longer number is a date
    "gpt": re.compile(r"gpt-(\d+)(?:\.(\d+))?"),
}


def split(model: str) -> tuple[str, str]:
    """The provider and the name, which is empty for plain `local`."""
    provider, _, name = (part.strip() for part in model.partition(":"))
    provider = provider.lower()
    if provider in _PROVIDERS and (name or provider == "local"):
        return provider, name
    owner = {"claude": "anthropic", "gpt": "openai"}.get(provider.partition("-")[0])
    guess = f"Did you mean {owner}:{model.strip()}? " if owner else ""
    raise SatchelError(f"{model!r} does not name a provider and a model.", f"{guess}Write {_FORMS}.")


def default_model(provider: str) -> str:
    return SUGGESTED[provider][0]


def cheapest_model(model: str) -> str:
    """The cheapest from the same provider. A server of the user's own may have no other model."""
    return _CHEAPEST.get(split(model)[0], model)


def version(family: str, name: str) -> tuple[int, int]:
    """(5, 6) for `claude-sonnet-5-6` in the family `claude`; (0, 0) for a name outside the family."""
    found = _VERSIONS[family].match(name)
    return (int(found[1]), int(found[2] or 0)) if found else (0, 0)


def is_openai_reasoner(name: str) -> bool:
    return (version("gpt", name) >= (5, 0) and "-chat" not in name) or bool(re.match(r"o\d", name))
